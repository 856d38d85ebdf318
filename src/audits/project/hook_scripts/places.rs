//! The files in which agents look for hooks and MCP servers.

use std::collections::BTreeSet;

use crate::audits::kit::hosts;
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
pub(super) const PLUGIN_SERVERS: &str = ".mcp.json";
pub(super) const PLUGIN_MANIFESTS: [&str; 3] =
    [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", ".cursor-plugin/plugin.json"];
pub(super) const MARKETPLACE: &str = ".claude-plugin/marketplace.json";

/// Those of every host that are here.
pub(super) fn settings_files(snapshot: &Snapshot) -> Vec<String> {
    let mut files = Vec::new();
    for place in hosts::settings() {
        match snapshot.locate(place) {
            Located::File(_) => files.push(place.to_owned()),
            Located::Directory(real) => {
                let names = snapshot.children(&real).into_iter().map(|(name, _)| name);
                files.extend(names.filter(|name| name.ends_with(".json")).map(|name| child(&real, name)));
            }
            Located::Elsewhere | Located::Missing => {}
        }
    }
    files
}

/// The file that makes a directory a plugin.
pub(super) fn plugin_file(snapshot: &Snapshot, directory: &str) -> Option<String> {
    let mut files = [PLUGIN_HOOKS].into_iter().chain(PLUGIN_MANIFESTS).map(|file| child(directory, file));
    files.find(|file| snapshot.entry(file).is_some())
}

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
    candidates.into_iter().filter(|plugin| plugin_file(snapshot, plugin).is_some()).collect()
}

/// The files that a plugin's manifests name under `hooks` and `mcpServers`.
pub(super) fn listed_files(snapshot: &Snapshot, plugin: &str) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for manifest in PLUGIN_MANIFESTS.iter().filter_map(|name| read_json(snapshot, &child(plugin, name))) {
        for value in ["hooks", "mcpServers"].iter().filter_map(|key| manifest.get(key)) {
            let paths = value.items().iter().chain([value]).filter_map(Node::as_str);
            files.extend(paths.filter(|path| path.ends_with(".json")).filter_map(|path| repo_path::join(plugin, path)));
        }
    }
    files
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
