//! What a file's path alone says of it.

use crate::audits::docs::vocabulary::{self, WordList};
use crate::audits::kit::hosts;
use crate::base::repo_path;

/// Whether an agent loads this file without being asked.
pub fn is_memory_file(path: &str) -> bool {
    // On macOS and Windows any letter case is loaded. Deeper down, `agents.md` is a page about agents.
    let is_in_any_case = |name: &str| path.trim_start_matches(".claude/").eq_ignore_ascii_case(name);
    // `agent.md` is as likely to be a page about a product's agent.
    let is_it = |name: &str| repo_path::ends_with(path, name) || (name != "AGENT.md" && is_in_any_case(name));
    hosts::memory_files().any(is_it) || is_below(path, ".claude/rules/")
}

/// Claude Code and Gemini CLI expand `@path` in their own files. AGENTS.md has no such syntax.
pub fn always_imports(path: &str) -> bool {
    let name = repo_path::file_name(path).to_ascii_uppercase();
    is_below(path, ".claude/rules/")
        || (is_memory_file(path) && (name.starts_with("CLAUDE.") || name.starts_with("GEMINI.")))
}

pub fn is_agent_doc(path: &str) -> bool {
    is_memory_file(path) || repo_path::file_name(path) == "SKILL.md" || hosts::is_in_an_agents_folder(path)
}

/// A skill, a command or a subagent: it gives the steps of one job, and does not describe the repository.
pub fn is_a_procedure(path: &str) -> bool {
    let is_for_procedures = |folder: &str| matches!(folder, "agents" | "commands" | "prompts" | "skills" | "workflows");
    repo_path::file_name(path) == "SKILL.md"
        || (hosts::is_in_an_agents_folder(path) && repo_path::parent(path).split('/').any(is_for_procedures))
}

pub fn is_readme(path: &str) -> bool {
    repo_path::file_name(path).get(..6).is_some_and(|start| start.eq_ignore_ascii_case("readme"))
}

/// Whether it is written for those who work on the repository. A README is as much for its users.
pub fn is_for_contributors(path: &str) -> bool {
    let path = path.to_lowercase();
    let has = |stem| match stem {
        "readme" => false,
        // `building-plugins.md` is for users.
        "building" => path.split(['/', '.']).any(|name| name == stem),
        _ => path.contains(stem),
    };
    path.starts_with('.') || vocabulary::CONTRIBUTOR_DOC_STEMS.iter().any(has)
}

/// Whether a file is named as the model for another: `.env.example` for `.env`, `params_template.json` for `params.json`.
pub fn is_template_for<'n>(template: &'n str, name: &'n str) -> bool {
    let words = |name: &'n str| name.split(['.', '_', '-']).filter(|word| !word.is_empty());
    let others = words(template).filter(|word| !vocabulary::TEMPLATE_WORDS.contains(&word.to_lowercase()));
    words(template).count() == words(name).count() + 1 && others.eq(words(name))
}

/// Whether a doc is copied or generated to another place before anyone reads it, as `index.src.md` is.
pub fn is_a_template(path: &str) -> bool {
    let mut endings = repo_path::file_name(path).split('.').skip(1);
    path.to_lowercase().contains("template") || endings.any(|ending| vocabulary::TEMPLATE_WORDS.contains(ending))
}

pub fn is_archived(path: &str) -> bool {
    is_in(path, &vocabulary::ARCHIVE_DIRECTORIES)
}

pub fn is_named_for_records(folder: &str) -> bool {
    is_one_of(repo_path::file_name(folder), &vocabulary::RECORD_DIRECTORIES)
}

pub fn is_in_a_guide(path: &str) -> bool {
    is_in(path, &vocabulary::DOCS_DIRECTORIES)
}

pub fn is_foreign(path: &str) -> bool {
    let says_so_in_part = |name: &str| {
        vocabulary::FOREIGN_OPENINGS.iter().any(|opening| name.starts_with(opening))
            || vocabulary::FOREIGN_ENDINGS.iter().any(|ending| name.ends_with(ending))
    };
    let mut folders = repo_path::parent(path).split('/');
    folders.any(|name| is_one_of(name, &vocabulary::FOREIGN_DIRECTORIES) || says_so_in_part(name))
}

pub fn is_among_samples(path: &str) -> bool {
    is_in(path, &vocabulary::SAMPLE_WORDS)
}

pub fn is_in_a_scaffold(path: &str) -> bool {
    is_in(path, &vocabulary::SCAFFOLD_DIRECTORIES)
}

/// Whether another audit checks the state files around it.
pub fn is_in_a_record_tree(path: &str) -> bool {
    crate::audits::record_trees().any(|tree| is_below(path, tree))
}

/// Whether a directory holds work items, which move between its folders as they progress.
pub fn holds_work_items(directory: &str) -> bool {
    let inside = repo_path::child(directory, "");
    is_in(&inside, &vocabulary::WORK_ITEM_DIRECTORIES) || is_in_a_record_tree(&inside)
}

pub fn is_in(path: &str, directories: &WordList) -> bool {
    repo_path::parent(path).split('/').any(|name| is_one_of(name, directories))
}

/// Case, and marks such as those of `_archive`, `.changeset` and `__fixtures__`, do not count.
pub fn is_one_of(name: &str, directories: &WordList) -> bool {
    let plain = |byte: u8| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    let name = name.trim_matches(['_', '.']);
    directories.iter().any(|known| known.len() == name.len() && known.bytes().map(plain).eq(name.bytes().map(plain)))
}

fn is_below(path: &str, directory: &str) -> bool {
    path.match_indices(directory).any(|(at, _)| at == 0 || path[..at].ends_with('/'))
}
