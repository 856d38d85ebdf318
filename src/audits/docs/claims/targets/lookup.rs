//! The file or directory that a target stands for in one snapshot.

use super::target::{Target, TargetKind};
use crate::audits::docs::classify;
use crate::audits::docs::resolver::Resolver;
use crate::base::repo_path;

/// How many paths with the same ending are looked at.
const MOST_NAMESAKES: usize = 64;
/// In an agent's hidden folder or in a plugin, each file below one of these is a slash command.
const COMMAND_FOLDERS: [&str; 4] = ["command", "commands", "prompts", "workflows"];
const COMMAND_ENDINGS: [&str; 4] = [".prompt.md", "/SKILL.md", ".md", ".toml"];

pub(super) struct TargetLookup<'l, 'a> {
    pub paths: &'l Resolver<'a>,
    pub doc_path: &'l str,
    pub target: &'l Target,
}

impl TargetLookup<'_, '_> {
    /// For a test, the file that should define it.
    pub fn file(&self) -> Option<String> {
        let endings = endings_of(self.target);
        let snapshot = self.paths.snapshot;
        let mut namesakes = endings.iter().flat_map(|ending| {
            self.paths.names().ending_with(ending).take(MOST_NAMESAKES).map(move |path| (path, ending.as_str()))
        });
        let found = match self.target.kind {
            TargetKind::PythonModule => namesakes.find(|(path, ending)| self.is_importable(path, ending)),
            TargetKind::SlashCommand => namesakes.find(|(path, _)| self.is_a_slash_command(path)),
            TargetKind::Wrapper => namesakes.find(|(path, _)| snapshot.entry(path).is_some()),
            TargetKind::GoPackages | TargetKind::Test => {
                let near = endings.iter().find_map(|ending| self.near_the_doc(ending));
                let has_its_own_root = self.target.after_cd.is_none() && self.near_the_doc("go.mod").is_some();
                if near.is_some() || (self.target.kind == TargetKind::GoPackages && has_its_own_root) {
                    return near;
                }
                namesakes.next()
            }
        };
        found.map(|(path, _)| path.to_owned())
    }

    fn near_the_doc(&self, path: &str) -> Option<String> {
        let path = repo_path::child(self.target.after_cd.as_deref().unwrap_or_default(), path);
        let mut places = repo_path::ancestors(self.doc_path).filter_map(|directory| repo_path::join(directory, &path));
        places.find(|place| self.paths.exists(place))
    }

    /// `kiln/build/__main__.py` is not the module `build`.
    fn is_importable(&self, path: &str, ending: &str) -> bool {
        let root = path.strip_suffix(ending).unwrap_or_default();
        !classify::is_foreign(path) && !self.paths.snapshot.contains(&format!("{root}__init__.py"))
    }

    fn is_a_slash_command(&self, path: &str) -> bool {
        let is_in_a_command_folder = repo_path::parent(path).split('/').any(|name| COMMAND_FOLDERS.contains(&name));
        let is_loaded = path.split('/').any(|name| name.starts_with('.'))
            || classify::plugin_directory(self.paths.snapshot, path).is_some();
        path.ends_with("/SKILL.md") || (is_in_a_command_folder && is_loaded && !path.contains(".github/workflows/"))
    }
}

/// How the path of a target's file may end.
pub(super) fn endings_of(target: &Target) -> Vec<String> {
    let written = target.written.as_str();
    match target.kind {
        TargetKind::PythonModule => {
            let path = written.replace('.', "/");
            // A lone `build.py` is too easily the namesake of an installed module.
            let as_a_file = if written.contains('.') { Some(format!("{path}.py")) } else { None };
            as_a_file.into_iter().chain([format!("{path}/__main__.py")]).collect()
        }
        TargetKind::GoPackages => vec![written.trim_start_matches("./").trim_end_matches("/...").to_owned()],
        TargetKind::Test => Vec::from_iter(written.trim_start_matches("./").split("::").next().map(str::to_owned)),
        TargetKind::SlashCommand => {
            let name = written.rsplit(['/', ':']).next().unwrap_or_default();
            COMMAND_ENDINGS.iter().map(|ending| format!("{name}{ending}")).collect()
        }
        TargetKind::Wrapper => vec![written.trim_start_matches("./").to_owned()],
    }
}

/// How to write a target whose file has moved from `old` to `new`.
pub(super) fn respelled(target: &Target, old: &str, new: &str) -> Option<String> {
    let root = endings_of(target).iter().find_map(|ending| old.strip_suffix(ending.as_str()))?;
    match target.kind {
        TargetKind::PythonModule => {
            let path = new.strip_prefix(root)?.strip_suffix(".py")?;
            Some(path.trim_end_matches("/__main__").replace('/', "."))
        }
        TargetKind::GoPackages => Some(format!("./{}/...", new.strip_prefix(root)?)),
        TargetKind::SlashCommand => {
            let name = COMMAND_ENDINGS.iter().find_map(|ending| new.strip_prefix(root)?.strip_suffix(ending))?;
            let namespace = &target.written[..=target.written.rfind(['/', ':'])?];
            Some(format!("{namespace}{}", name.replace('/', ":")))
        }
        TargetKind::Test | TargetKind::Wrapper => None,
    }
}

/// The classes and functions that a Python file defines, at any depth.
pub(super) fn python_definitions(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| {
        let line = line.trim_start().trim_start_matches("async ");
        line.strip_prefix("def ").or_else(|| line.strip_prefix("class "))?.split(['(', ':', '[']).next()
    })
}
