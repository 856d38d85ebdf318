//! The files in which Claude Code looks for hooks.

use std::collections::BTreeSet;

use crate::audits::kit::lookup::subdirectories;
use crate::base::repo_path;
use crate::base::repo_path::child;
use crate::formats::json;
use crate::formats::markdown::is_markdown;
use crate::formats::yaml::Node;
use crate::snapshot::{Located, Snapshot};

pub const SETTINGS: &str = ".claude/settings.json";
pub(super) const PLUGIN_HOOKS: &str = "hooks/hooks.json";
pub(super) const PLUGIN_METADATA: &str = ".claude-plugin";
pub(super) const PLUGIN_MANIFEST: &str = ".claude-plugin/plugin.json";
pub(super) const MARKETPLACE: &str = ".claude-plugin/marketplace.json";

/// The plugins that have hooks or a manifest: at the root, one level down, in `plugins/` or listed in the marketplace.
pub(super) fn plugins(snapshot: &Snapshot) -> BTreeSet<String> {
    let mut candidates = vec![String::new()];
    for directory in ["", "plugins"] {
        candidates.extend(subdirectories(snapshot, directory).map(|name| child(directory, name)));
    }
    if let Some(marketplace) = read_json(snapshot, MARKETPLACE) {
        let listed = marketplace.get("plugins").map_or(&[][..], Node::items);
        candidates.extend(listed.iter().filter_map(|plugin| repo_path::join("", plugin.get("source")?.as_str()?)));
    }
    let has = |plugin: &str, file| snapshot.entry(&child(plugin, file)).is_some();
    candidates.into_iter().filter(|plugin| has(plugin, PLUGIN_HOOKS) || has(plugin, PLUGIN_MANIFEST)).collect()
}

/// The files that a plugin's manifest names under `hooks`.
pub(super) fn listed_hook_files(snapshot: &Snapshot, plugin: &str) -> BTreeSet<String> {
    let Some(manifest) = read_json(snapshot, &child(plugin, PLUGIN_MANIFEST)) else { return BTreeSet::new() };
    let Some(hooks) = manifest.get("hooks") else { return BTreeSet::new() };
    let paths = hooks.items().iter().chain([hooks]).filter_map(Node::as_str);
    paths.filter_map(|path| repo_path::join(plugin, path)).collect()
}

/// The project's own skills, commands and agents, whose front matter may have hooks. Each is at its real path.
pub(super) fn own_docs(snapshot: &Snapshot) -> BTreeSet<String> {
    let mut docs = skills_and_commands(snapshot, ".claude");
    docs.extend(docs_below(snapshot, ".claude/agents"));
    docs
}

/// These are all that count in a plugin, since Claude Code ignores the hooks of a plugin's agents.
pub(super) fn skills_and_commands(snapshot: &Snapshot, directory: &str) -> BTreeSet<String> {
    let mut docs = docs_below(snapshot, &child(directory, "commands"));
    if let Located::Directory(skills) = snapshot.locate(&child(directory, "skills")) {
        let folders = snapshot.children(&skills).into_iter().map(|(name, _)| child(&skills, name));
        docs.extend(folders.filter_map(|folder| snapshot.file_at(&child(&folder, "SKILL.md"))));
    }
    docs
}

fn docs_below(snapshot: &Snapshot, directory: &str) -> BTreeSet<String> {
    let Located::Directory(real) = snapshot.locate(directory) else { return BTreeSet::new() };
    let docs = snapshot.files_below(&real).filter(|(path, _)| is_markdown(path));
    docs.filter_map(|(path, _)| snapshot.file_at(path)).collect()
}

fn read_json(snapshot: &Snapshot, path: &str) -> Option<Node> {
    json::parse(snapshot.text(path).ok()?.as_str()).ok()
}
