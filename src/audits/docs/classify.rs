//! Which Markdown files are checked, how strictly, and why.

use super::vocabulary;
use super::vocabulary::WordList;
use crate::base::repo_path;
use crate::config::Config;
use crate::finding::Reason;
use crate::formats::markdown::is_markdown;
use crate::snapshot::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DocKind {
    /// Instructions for coding agents, which are claims about this repository.
    Agent,
    /// May describe the reader's project or a website, so only proven findings count.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Classification {
    /// `None` for a file that is left out.
    pub kind: Option<DocKind>,
    pub reason: &'static Reason,
}

static EXCLUDED: Reason = Reason::new("excluded", "`exclude` in trueup.toml covers it");
static CONFIGURED: Reason = Reason::new("configured", "`[docs]` in trueup.toml says so");
static FOREIGN: Reason = Reason::new("foreign", "its folder holds someone else's files, or a test's");
static ARCHIVED: Reason = Reason::new("archived", "its folder is an archive");
static SCAFFOLD: Reason = Reason::new("scaffold", "it describes a project that will be made from this template");
static LOADED_BY_AGENTS: Reason = Reason::new("loaded-by-agents", "coding agents load a file of this name or place");
static LINKED_FOR_AGENTS: Reason = Reason::new("linked-for-agents", "an agent doc is a symbolic link to it");
static RECORD_FOLDER: Reason = Reason::new("record-folder", "its folder holds records of the past, or plans");
static RECORD_NAME: Reason = Reason::new("record-name", "it is named like a record of the past, or a plan");
static DATED: Reason = Reason::new("dated", "its path holds a date");
static ORDINARY: Reason = Reason::new("ordinary", "it is Markdown, and neither for agents nor a record");

const MEMORY_FILES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];
const AGENT_DIRECTORIES: [&str; 6] = [
    ".claude/context/",
    ".claude/rules/",
    ".claude/agents/",
    ".claude/commands/",
    ".cursor/rules/",
    ".github/instructions/",
];
const RECORD_TREES: [&str; 3] = [".agent/kf/", ".agents/workflows/", ".agents/state/"];

/// The docs to check, in path order.
pub fn list<'a>(snapshot: &'a Snapshot, config: &Config) -> Vec<(&'a str, DocKind)> {
    let classified = all(snapshot, config).into_iter();
    classified.filter_map(|(path, classification)| Some((path, classification.kind?))).collect()
}

/// Every Markdown file, in path order. A symlinked doc is checked at its target, as strictly as
/// either name asks for.
pub fn all<'a>(snapshot: &'a Snapshot, config: &Config) -> Vec<(&'a str, Classification)> {
    let markdown = snapshot.files_below("").filter(|(path, _)| is_markdown(path));
    let (files, links): (Vec<_>, Vec<_>) = markdown.partition(|(_, entry)| entry.kind.is_file());
    let agent_links = links.iter().filter(|(path, _)| kind_of(path, config) == Some(DocKind::Agent));
    let linked: Vec<_> = agent_links.filter_map(|(path, _)| snapshot.file_at(path)).collect();
    let classify = |path: &str| match by_path(path, config) {
        classification if classification.kind == Some(DocKind::Agent) => classification,
        _ if linked.iter().any(|target| target == path) => checked_as(DocKind::Agent, &LINKED_FOR_AGENTS),
        classification => classification,
    };
    files.into_iter().map(|(path, _)| (path, classify(path))).collect()
}

/// `None` for a file that is left out.
pub fn kind_of(path: &str, config: &Config) -> Option<DocKind> {
    by_path(path, config).kind
}

fn by_path(path: &str, config: &Config) -> Classification {
    if let Some(configured) = by_config(path, config) {
        return configured;
    }
    if is_foreign(path) {
        return left_out(&FOREIGN);
    }
    if is_in(path, &vocabulary::ARCHIVE_DIRECTORIES) {
        return left_out(&ARCHIVED);
    }
    let is_in_a_scaffold = is_in(path, &vocabulary::SCAFFOLD_DIRECTORIES);
    if is_agent_doc(path) {
        // A template below `.claude/` and the like is still this repository's own.
        return if is_in_a_scaffold && !path.starts_with('.') {
            checked_as(DocKind::Other, &SCAFFOLD)
        } else {
            checked_as(DocKind::Agent, &LOADED_BY_AGENTS)
        };
    }
    if let Some(reason) = sign_of_a_record(path) {
        return left_out(reason);
    }
    if is_in_a_scaffold && repo_path::file_name(path) != "README.md" {
        return left_out(&SCAFFOLD);
    }
    checked_as(DocKind::Other, &ORDINARY)
}

fn by_config(path: &str, config: &Config) -> Option<Classification> {
    if config.exclude.matches(path) {
        Some(left_out(&EXCLUDED))
    } else if config.docs.records.matches(path) {
        Some(left_out(&CONFIGURED))
    } else if config.docs.agent.matches(path) {
        Some(checked_as(DocKind::Agent, &CONFIGURED))
    } else if config.docs.other.matches(path) {
        Some(checked_as(DocKind::Other, &CONFIGURED))
    } else {
        None
    }
}

fn checked_as(kind: DocKind, reason: &'static Reason) -> Classification {
    Classification { kind: Some(kind), reason }
}

fn left_out(reason: &'static Reason) -> Classification {
    Classification { kind: None, reason }
}

/// Whether an agent loads this file's `@path` imports, relative to it.
pub fn is_memory_file(path: &str) -> bool {
    // On macOS and Windows any letter case is loaded. Deeper down, `agents.md` is a page about agents.
    let is_in_any_case = |name: &&str| path.trim_start_matches(".claude/").eq_ignore_ascii_case(name);
    MEMORY_FILES.contains(&repo_path::file_name(path))
        || MEMORY_FILES.iter().any(is_in_any_case)
        || is_below(path, ".claude/rules/")
}

pub fn is_foreign(path: &str) -> bool {
    is_in(path, &vocabulary::FOREIGN_DIRECTORIES)
}

/// Whether a directory holds work items, which move between its folders as they progress.
pub fn holds_work_items(directory: &str) -> bool {
    let inside = repo_path::child(directory, "");
    is_in(&inside, &vocabulary::WORK_ITEM_DIRECTORIES) || RECORD_TREES.iter().any(|tree| is_below(&inside, tree))
}

fn is_agent_doc(path: &str) -> bool {
    is_memory_file(path)
        || repo_path::file_name(path) == "SKILL.md"
        || path.ends_with(".github/copilot-instructions.md")
        || AGENT_DIRECTORIES.iter().any(|directory| is_below(path, directory))
}

fn sign_of_a_record(path: &str) -> Option<&'static Reason> {
    let is_in_a_record_tree = RECORD_TREES.iter().any(|tree| is_below(path, tree));
    if is_in_a_record_tree || is_in(path, &vocabulary::RECORD_DIRECTORIES) || is_feature_spec(path) {
        Some(&RECORD_FOLDER)
    } else if is_named_like_a_record(repo_path::file_name(path)) {
        Some(&RECORD_NAME)
    } else if path.split('/').any(is_dated) {
        Some(&DATED)
    } else {
        None
    }
}

fn is_named_like_a_record(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split(['-', '_', '.', ' ']).collect();
    words.iter().any(|word| vocabulary::RECORD_WORDS.contains(word))
        || words.windows(2).any(|pair| pair == ["release", "notes"] || pair[1] == "summary")
}

/// A name that holds a date such as `2031-05-04`.
fn is_dated(name: &str) -> bool {
    let fits = |window: &[u8]| {
        window.iter().zip(b"20dd-dd-dd").all(|(byte, form)| byte == form || (*form == b'd' && byte.is_ascii_digit()))
    };
    name.as_bytes().windows(10).any(fits)
}

/// Spec-driven tools keep one folder for each planned feature: `specs/012-login/`, or any below `.tool/specs/`.
fn is_feature_spec(path: &str) -> bool {
    let Some((above, feature)) = path.split_once("specs/") else { return false };
    let is_the_whole_name = above.is_empty() || above.ends_with('/');
    is_the_whole_name && (feature.starts_with(|first: char| first.is_ascii_digit()) || above.starts_with('.'))
}

fn is_below(path: &str, directory: &str) -> bool {
    path.match_indices(directory).any(|(at, _)| at == 0 || path[..at].ends_with('/'))
}

/// Case, and marks such as those of `_archive`, `.changeset` and `__fixtures__`, do not count.
fn is_in(path: &str, directories: &WordList) -> bool {
    let plain = |byte: u8| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    let mut names = repo_path::parent(path).split('/').map(|name| name.trim_matches(['_', '.']));
    names.any(|name| {
        directories
            .iter()
            .any(|known| known.len() == name.len() && known.bytes().map(plain).eq(name.bytes().map(plain)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_fall_into_three_groups() {
        let agent = [
            "web/AGENTS.md",
            "Claude.MD",
            ".claude/commands/changelog.md",
            "skills/plans/SKILL.md",
            "app/.cursor/rules/a.mdc",
        ];
        let other = ["README.md", "docs/planets.md", "docs/agents.md", "templates/app/CLAUDE.md", "docs/specs/api.md"];
        let left_out = [
            "CHANGELOG.md",
            "docs/adr/0001-queue.md",
            "docs/_Archive/CLAUDE.md",
            "tests/__fixtures__/AGENTS.md",
            "notes/2031-05-04-call.md",
            "specs/012-login/spec.md",
            "RELEASE_NOTES.md",
            ".agents/workflows/done/x/dossier.md",
        ];
        for (paths, kind) in [(&agent[..], Some(DocKind::Agent)), (&other, Some(DocKind::Other)), (&left_out, None)] {
            paths.iter().for_each(|path| assert_eq!(kind_of(path, &Config::default()), kind, "{path}"));
        }
    }
}
