//! Skills, prompts and templates that a repository publishes for other projects, whether or not it uses them too.

use super::places;
use crate::audits::docs::vocabulary;
use crate::base::repo_path;
use crate::formats::languages::manifest_names;
use crate::snapshot::Snapshot;

/// What agents load from a plugin.
const PLUGIN_PARTS: [&str; 4] = ["skills", "commands", "agents", "hooks"];

/// Copilot and Cursor load such files only from their own folders, so elsewhere they wait to be copied.
const PROMPT_ENDINGS: [&str; 5] = [".agent.md", ".chatmode.md", ".instructions.md", ".prompt.md", ".mdc"];

/// The folder of the skill that a doc is part of.
pub fn skill_directory<'p>(snapshot: &Snapshot, doc_path: &'p str) -> Option<&'p str> {
    repo_path::ancestors(doc_path).find(|above| snapshot.entry(&repo_path::child(above, "SKILL.md")).is_some())
}

/// Whether a doc lies in the `references` folder of a skill, which an agent reads as it does the skill itself.
pub fn is_a_skills_reference(snapshot: &Snapshot, doc_path: &str) -> bool {
    let is_in_its_references = |skill| {
        let folder = repo_path::strip_directory(doc_path, skill).and_then(|below| below.split_once('/'));
        matches!(folder, Some(("reference" | "references", _)))
    };
    doc_path.contains("reference") && skill_directory(snapshot, doc_path).is_some_and(is_in_its_references)
}

/// The root of the Claude Code plugin that a doc is part of. A marketplace may list a plugin that has no manifest.
pub fn plugin_directory<'p>(snapshot: &Snapshot, doc_path: &'p str) -> Option<&'p str> {
    let has = |directory: &str, name| snapshot.entry(&repo_path::child(directory, name)).is_some();
    if let Some(root) = repo_path::ancestors(doc_path).find(|above| has(above, ".claude-plugin/plugin.json")) {
        return Some(root);
    }
    let marketplace = repo_path::ancestors(doc_path).find(|above| has(above, ".claude-plugin/marketplace.json"))?;
    let part = repo_path::ancestors(doc_path).find(|above| PLUGIN_PARTS.contains(&repo_path::file_name(above)))?;
    if repo_path::is_within(repo_path::parent(part), marketplace) { Some(repo_path::parent(part)) } else { None }
}

/// The folder that travels with a doc of such a kind.
pub fn folder_of<'p>(snapshot: &Snapshot, doc_path: &'p str) -> Option<&'p str> {
    if is_a_rule_file_out_of_place(snapshot, doc_path) {
        return Some(repo_path::parent(doc_path));
    }
    if is_in_a_tool_folder(doc_path) {
        return None;
    }
    match skill_directory(snapshot, doc_path) {
        // Where the whole repository is one skill, its other docs are still about the repository.
        Some("") if doc_path != "SKILL.md" => {}
        Some(folder) => return Some(folder),
        None => {}
    }
    if let Some(root) = plugin_directory(snapshot, doc_path)
        && let Some((part, _)) = repo_path::strip_directory(doc_path, root)?.split_once('/')
        && PLUGIN_PARTS.contains(&part)
        && !places::is_memory_file(doc_path)
    {
        return Some(root);
    }
    let is_named_as_a_prompt = PROMPT_ENDINGS.iter().any(|ending| doc_path.ends_with(ending));
    let is_among_prompts =
        places::is_in(doc_path, &vocabulary::PROMPT_DIRECTORIES) && !places::is_memory_file(doc_path);
    let is_a_prompt = is_named_as_a_prompt || is_among_prompts;
    if is_a_prompt || places::is_in_a_scaffold(doc_path) { Some(repo_path::parent(doc_path)) } else { None }
}

/// An editor reads `.cursorrules` and its kin only at the root of the project that it has open.
fn is_a_rule_file_out_of_place(snapshot: &Snapshot, doc_path: &str) -> bool {
    let folder = repo_path::parent(doc_path);
    let is_a_project = || manifest_names().any(|name| snapshot.entry(&repo_path::child(folder, name)).is_some());
    doc_path.ends_with("rules") && !folder.is_empty() && !is_a_project()
}

/// Below `.claude/`, `.agents/` and the like. A hidden folder inside `skills/` only sorts them.
fn is_in_a_tool_folder(path: &str) -> bool {
    path.split('/').take_while(|name| *name != "skills").any(|name| name.starts_with('.'))
}
