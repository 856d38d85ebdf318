//! Which Markdown files are checked, and how strictly.

use crate::base::repo_path;
use crate::config::Config;
use crate::formats::markdown::is_markdown;
use crate::snapshot::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DocKind {
    /// Instructions for coding agents, which are claims about this repository.
    Agent,
    /// May describe the reader's project or a website, so only proven findings count.
    Other,
}

const MEMORY_FILES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md"];
const AGENT_DIRECTORIES: [&str; 6] = [
    ".claude/context/",
    ".claude/rules/",
    ".claude/agents/",
    ".claude/commands/",
    ".cursor/rules/",
    ".github/instructions/",
];

/// Trees that hold someone else's files, or files made up for a test.
const FOREIGN_DIRECTORIES: [&str; 13] = [
    "fixture",
    "fixtures",
    "mdtest",
    "node_modules",
    "site-packages",
    "snapshots",
    "test-data",
    "test-fixtures",
    "testdata",
    "third-party",
    "thirdparty",
    "vendor",
    "vendored",
];
/// What these hold describes the project that will be made from them.
const SCAFFOLD_DIRECTORIES: [&str; 4] = ["scaffold", "scaffolds", "template", "templates"];
const ARCHIVE_DIRECTORIES: [&str; 6] = ["archive", "archived", "archives", "attic", "deprecated", "obsolete"];
const RECORD_DIRECTORIES: [&str; 39] = [
    "bug-reports",
    "fixes",
    "versions",
    "adr",
    "adrs",
    "backlog",
    "blog",
    "changelog",
    "changelog.d",
    "changelogs",
    "changes",
    "changeset",
    "changesets",
    "completed",
    "decision-records",
    "decisions",
    "epics",
    "history",
    "incidents",
    "issues",
    "planning",
    "plans",
    "postmortems",
    "posts",
    "prds",
    "proposals",
    "release-notes",
    "releases",
    "reports",
    "research",
    "retrospectives",
    "rfc",
    "rfcs",
    "roadmap",
    "sessions",
    "stories",
    "tasks",
    "tracks",
    "versioned-docs",
];
const RECORD_TREES: [&str; 3] = [".agent/kf/", ".agents/workflows/", ".agents/state/"];
/// A word of a file's name that marks it as a record.
const RECORD_WORDS: [&str; 22] = [
    "findings",
    "rationale",
    "report",
    "adr",
    "changelog",
    "changes",
    "history",
    "migrating",
    "migration",
    "news",
    "plan",
    "postmortem",
    "prd",
    "proposal",
    "releasenotes",
    "releases",
    "retrospective",
    "rfc",
    "roadmap",
    "todo",
    "upgrade",
    "upgrading",
];

/// The docs to check, in path order. A symlinked doc is checked at its target, as strictly as
/// either name asks for.
pub fn list<'a>(snapshot: &'a Snapshot, config: &Config) -> Vec<(&'a str, DocKind)> {
    let markdown: Vec<_> = snapshot.files_below("").filter(|(path, _)| is_markdown(path)).collect();
    let agent_targets: Vec<_> = markdown
        .iter()
        .filter(|(path, entry)| !entry.kind.is_file() && kind_of(path, config) == Some(DocKind::Agent))
        .map(|(path, _)| snapshot.locate(path))
        .collect();
    let is_agent_target = |path: &str| {
        agent_targets.iter().any(|target| matches!(target, crate::snapshot::Located::File(file) if file == path))
    };
    let files = markdown.iter().filter(|(_, entry)| entry.kind.is_file());
    files
        .filter_map(|(path, _)| {
            Some((*path, if is_agent_target(path) { DocKind::Agent } else { kind_of(path, config)? }))
        })
        .collect()
}

/// `None` for a file that is left out.
pub fn kind_of(path: &str, config: &Config) -> Option<DocKind> {
    if config.exclude.matches(path) || config.docs.records.matches(path) {
        None
    } else if config.docs.agent.matches(path) {
        Some(DocKind::Agent)
    } else if config.docs.other.matches(path) {
        Some(DocKind::Other)
    } else if is_foreign(path) || is_in(path, &ARCHIVE_DIRECTORIES) {
        None
    } else if is_agent_doc(path) {
        Some(if is_in(path, &SCAFFOLD_DIRECTORIES) && !path.starts_with('.') { DocKind::Other } else { DocKind::Agent })
    } else {
        (!is_record(path) && (!is_in(path, &SCAFFOLD_DIRECTORIES) || repo_path::file_name(path) == "README.md"))
            .then_some(DocKind::Other)
    }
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
    is_in(path, &FOREIGN_DIRECTORIES)
}

/// Whether a directory holds work items, which move between its folders as they progress.
pub fn holds_records(directory: &str) -> bool {
    let inside = repo_path::child(directory, "");
    is_in(&inside, &["backlog", "epics", "plans", "stories"]) || RECORD_TREES.iter().any(|tree| is_below(&inside, tree))
}

fn is_agent_doc(path: &str) -> bool {
    is_memory_file(path)
        || repo_path::file_name(path) == "SKILL.md"
        || path.ends_with(".github/copilot-instructions.md")
        || AGENT_DIRECTORIES.iter().any(|directory| is_below(path, directory))
}

fn is_record(path: &str) -> bool {
    let name = repo_path::file_name(path).to_ascii_lowercase();
    let words: Vec<_> = name.split(['-', '_', '.', ' ']).collect();
    is_in(path, &RECORD_DIRECTORIES)
        || RECORD_TREES.iter().any(|tree| is_below(path, tree))
        || words.iter().any(|word| RECORD_WORDS.contains(word))
        || words.windows(2).any(|pair| pair == ["release", "notes"] || pair[1] == "summary")
        || path.split('/').any(is_dated)
        || is_feature_spec(path)
}

/// A name that holds a date such as `2031-05-04`.
fn is_dated(name: &str) -> bool {
    let fits = |window: &[u8]| {
        window.iter().zip(b"20dd-dd-dd").all(|(byte, form)| byte == form || (*form == b'd' && byte.is_ascii_digit()))
    };
    name.as_bytes().windows(10).any(fits)
}

/// Spec-driven tools keep one folder for each planned feature, such as `specs/012-login/`.
fn is_feature_spec(path: &str) -> bool {
    let feature = path.split_once("specs/").filter(|(above, _)| above.is_empty() || above.ends_with('/'));
    feature
        .is_some_and(|(above, rest)| rest.starts_with(|first: char| first.is_ascii_digit()) || above.starts_with('.'))
}

fn is_below(path: &str, directory: &str) -> bool {
    path.match_indices(directory).any(|(at, _)| at == 0 || path[..at].ends_with('/'))
}

/// Case, and marks such as those of `_archive`, `.changeset` and `__fixtures__`, do not count.
fn is_in(path: &str, directories: &[&str]) -> bool {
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
