//! The routes that a site's host or framework redirects.

use super::config_file::{ConfigFile, as_route};
use crate::base::repo_path;
use crate::formats::yaml::Node;
use crate::snapshot::Snapshot;

/// How the names of the files start that may list redirects.
pub const FILES: [&str; 6] =
    ["_redirects", "redirects.", "vercel.json", "netlify.toml", "next.config.", "firebase.json"];

const WILDCARDS: [char; 4] = ['*', ':', '(', '['];

/// Those listed directly in one of these folders.
pub fn in_folders<'f>(snapshot: &Snapshot, folders: impl Iterator<Item = &'f str>) -> Vec<String> {
    let mut routes = Vec::new();
    for folder in folders {
        let files = snapshot.children(folder).into_iter().filter(|(_, entry)| entry.is_some());
        for (name, _) in files.filter(|(name, _)| FILES.iter().any(|start| name.starts_with(start))) {
            let path = repo_path::child(folder, name);
            if name == "_redirects" {
                let Ok(text) = snapshot.text(&path) else { continue };
                let sources = text.as_str().lines().filter_map(|line| line.split_whitespace().next());
                routes.extend(sources.filter(|source| source.starts_with('/')).map(as_route));
            } else if let Some(file) = ConfigFile::read(snapshot, &path, folder) {
                routes.extend(sources_in(&file.tree));
            }
        }
    }
    // A rule for every route serves a 404 page, adds headers or moves the whole site.
    routes.retain(|route| !route.starts_with(['*', ':', '(']));
    routes
}

/// In the two usual shapes: `{ source: "/old" }` and `{ "/old": "/new" }`.
pub fn sources_in(tree: &Node) -> Vec<String> {
    let mut routes = Vec::new();
    for rule in tree.descendants().filter(|rule| rule.get("headers").is_none()) {
        for (key, value) in rule.pairs() {
            match key.as_str() {
                Some("source" | "from") => routes.extend(value.texts().map(as_route)),
                Some(old) if old.starts_with('/') => routes.push(as_route(old)),
                Some(_) | None => {}
            }
        }
    }
    routes
}

/// Whether the pattern is this very route. One with a wildcard may only pass requests on to the same pages.
pub fn names(pattern: &str, route: &str) -> bool {
    !pattern.contains(WILDCARDS) && covers(pattern, route)
}

/// A wildcard, a `:parameter` or a `[parameter]` is taken to match all the rest.
pub fn covers(pattern: &str, route: &str) -> bool {
    match pattern.find(WILDCARDS) {
        Some(wildcard) => route.starts_with(&pattern[..wildcard]) || route == pattern[..wildcard].trim_end_matches('/'),
        None => pattern.trim_end_matches(".html") == route.trim_end_matches(".html"),
    }
}

/// The `guide` of `guide/:page`.
pub fn folder_of(pattern: &str) -> &str {
    repo_path::parent(pattern.split(WILDCARDS).next().unwrap_or(pattern))
}
