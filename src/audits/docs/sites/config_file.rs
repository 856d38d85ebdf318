//! Finding and reading a site's config, in whichever language it is written.

use crate::audits::docs::classify;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::formats::yaml::{Node, Value};
use crate::formats::{json, script_config, toml, yaml};
use crate::snapshot::Snapshot;

pub struct SiteFile<'s> {
    pub path: &'s str,
    /// The directory that its name is relative to.
    pub root: &'s str,
}

/// The files whose path ends in `name` and then an extension, if anything.
pub fn files_named<'s>(snapshot: &'s Snapshot, name: &'s str) -> impl Iterator<Item = SiteFile<'s>> {
    snapshot.paths_containing(name).filter_map(move |path| Some(SiteFile { path, root: root_of(path, name)? }))
}

pub fn root_of<'p>(path: &'p str, name: &str) -> Option<&'p str> {
    let (above, extension) = path.rsplit_once(name)?;
    let is_the_name = (above.is_empty() || above.ends_with('/')) && !extension.contains('/');
    let is_a_page_or_workflow = extension.starts_with("md") || above.ends_with("workflows/");
    if !is_the_name || is_a_page_or_workflow || classify::is_foreign(path) {
        return None;
    }
    Some(above.trim_end_matches('/'))
}

pub struct ConfigFile<'a> {
    pub snapshot: &'a Snapshot,
    pub path: &'a str,
    pub root: &'a str,
    pub text: Text,
    pub tree: Node,
}

impl<'a> ConfigFile<'a> {
    /// `None` if it cannot be read, or does not parse.
    pub fn read(snapshot: &'a Snapshot, path: &'a str, root: &'a str) -> Option<Self> {
        let text = snapshot.text(path).ok()?;
        let tree = match repo_path::extension(path) {
            Some("yml" | "yaml") => yaml::parse(text.as_str()).ok()?,
            Some("json" | "jsonc") => json::parse_relaxed(text.as_str()).ok()?,
            Some("toml") => toml::parse(text.as_str()).ok()?,
            Some("js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" | "py" | "exs") => {
                script_config::parse(text.as_str())
            }
            Some(_) | None => return None,
        };
        Some(Self { snapshot, path, root, text, tree })
    }

    /// The files below a folder whose names start like this.
    pub fn others_below(&self, folder: &str, name: &'static str) -> Vec<ConfigFile<'a>> {
        let below = files_named(self.snapshot, name).filter(|file| repo_path::is_within(file.root, folder));
        below.filter_map(|file| Self::read(self.snapshot, file.path, file.root)).collect()
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.as_str().contains(word))
    }

    /// The texts that a key has, at any depth.
    pub fn values<'c>(&'c self, key: &'c str) -> impl Iterator<Item = &'c str> {
        self.tree.find_all(key).flat_map(Node::texts)
    }

    /// The same, as routes.
    pub fn routes(&self, key: &str) -> Vec<String> {
        self.values(key).map(as_route).collect()
    }

    /// A path that the config gives from its own directory. One that leaves the repository leads to nothing.
    pub fn path_to(&self, written: &str) -> String {
        repo_path::join(self.root, written).unwrap_or_else(|| written.to_owned())
    }

    /// The folder that a key gives, or else the usual one.
    pub fn folder(&self, key: &str, usual: &str) -> String {
        self.path_to(self.values(key).next().unwrap_or(usual))
    }

    /// The first of these folders that exists.
    pub fn first_folder(&self, names: &[&str]) -> Option<String> {
        names.iter().map(|name| self.path_to(name)).find(|folder| self.snapshot.is_directory(folder))
    }

    pub fn is_a_map(&self) -> bool {
        matches!(self.tree.value, Value::Map(_))
    }
}

/// The route in a path from the root, or in a whole address.
pub fn as_route(address: &str) -> String {
    let path = match address.split_once("://") {
        Some((_, rest)) => rest.split_once('/').map_or("", |(_, path)| path),
        None => address,
    };
    path.split(['#', '?']).next().unwrap_or_default().trim_matches('/').to_owned()
}
