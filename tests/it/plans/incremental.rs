use crate::incremental;
use crate::support::{Random, TestRepo};

/// A number that a change adds is high, and the same clash in a full run need not be. This evens that out.
const CONFIG: &str = "[rules]\nplans = \"high\"\n";

/// Each file that the histories play with, and the texts that it may have. No number is on more than two items,
/// since going from three to two is the one change that gives a full run a finding and is not blamed for it.
const FILES: [(&str, &[&str]); 23] = [
    (
        "openspec/specs/a/spec.md",
        &["## Requirements\n### Requirement: One\n#### S\n", "## Requirements\n", "## ADDED Requirements\n"],
    ),
    (
        "openspec/changes/x/specs/a/spec.md",
        &["## MODIFIED Requirements\n### Requirement: One\n", "## ADDED Requirements\n### Requirement: One\n"],
    ),
    (
        "openspec/changes/y/specs/a/spec.md",
        &["## RENAMED Requirements\n- FROM: ### Requirement: Two\n- TO: ### Requirement: One\n"],
    ),
    ("openspec/changes/y/tasks.md", &["- [x] Print\n", "- [ ] Print\n"]),
    (".adr-dir", &["choices\n", "elsewhere\n"]),
    ("choices/0001-a.md", &["# 2. Queues\n", "Status: Superseded by 3\n"]),
    ("choices/0001-b.md", &["The cache.\n"]),
    ("choices/0003-c.md", &["Logs are kept.\n"]),
    ("backlog/config.yml", &["statuses: [To Do, Done]\n", "statuses: [Done, Open]\n", "statuses: [\n"]),
    ("backlog/tasks/task-1 - a.md", &["---\nid: task-1\nstatus: To Do\ndependencies: [2]\n---\n", "Bare.\n"]),
    (
        "backlog/tasks/task-2 - b.md",
        &["---\nid: 2\nstatus: Done\ndependencies: [task-1, task-3]\n---\n", "---\nid: task-1\n---\n"],
    ),
    ("backlog/archive/tasks/task-2.md", &["Put away.\n"]),
    (
        "out/sprint-status.yaml",
        &[
            "development_status:\n  1-1-a: done\n  1-2-b: review\n",
            "story_location: work\ndevelopment_status:\n  1-1-a: backlog\n  1-1-c: Done\n",
        ],
    ),
    ("out/1-2-b.md", &["Nothing is said.\n"]),
    ("out/1-1-a.md", &["Status: review\n", "Status: done\n"]),
    ("work/1-1-a.md", &["# Elsewhere\n\n**Status:** in-review\n"]),
    (".gitignore", &["", "specs/009*\n"]),
    (
        ".specify/feature.json",
        &["{\"feature_directory\": \"specs/009-z\"}", "{\"feature_directory\": \"specs/001-b\"}"],
    ),
    ("specs/001-a/spec.md", &["- **FR-1**: a\n- **FR-1**: b\n", "# [FEATURE NAME]\n"]),
    ("specs/001-b/tasks.md", &["## Phase 1\n- [ ] T1 a\n- [ ] T1 b\n", "## Phase 1\n- [ ] T1 a\n"]),
    (".planning/ROADMAP.md", &["- [ ] 01-01: a\n", "- [x] 01-01: a\n"]),
    (".planning/phases/01-a/01-01-PLAN.md", &["---\ndepends_on: [01-01]\n---\n", "---\ndepends_on: [01-05]\n---\n"]),
    (".planning/phases/01-a/01-01-SUMMARY.md", &["It was built.\n"]),
];

fn edit(repo: &TestRepo, random: &mut Random) {
    if !repo.path("trueup.toml").exists() {
        FILES
            .iter()
            .fold(repo.write("trueup.toml", CONFIG), |repo, (path, texts)| repo.write(path, random.pick(texts)));
    }
    for _ in 0..=random.below(3) {
        let (path, texts) = random.pick(&FILES);
        if random.one_in(3) {
            let _ = std::fs::remove_file(repo.path(path));
        } else {
            repo.write(path, random.pick(texts));
        }
    }
}

#[test]
fn an_incremental_run_equals_the_difference_of_full_runs() {
    incremental::holds_for("plans", 6, edit);
}
