//! The plans audit through real git. What each rule finds is in `tests/cases/plans`.

mod branches;
mod incremental;

use crate::support::{NONE, TestRepo};

const PLANS: [&str; 2] = ["--select", "plans"];

/// One fault with a safe fix for each format that has any.
pub const FIXABLE: [(&str, &str); 14] = [
    ("openspec/specs/labels/spec.md", "## Requirements\n### Requirement: Print labels\n"),
    ("openspec/changes/one/specs/labels/spec.md", "## MODIFIED Requirements\n### Requirement: Print Labels\n"),
    ("docs/adr/0001-queues.md", "# 1. Queues\n"),
    ("docs/adr/0002-cache.md", "# 1. Cache\n"),
    ("backlog/config.yml", "task_prefix: shop\n"),
    ("backlog/tasks/shop-1 - Print.md", "---\nid: shop-1\nstatus: To Do\n---\n"),
    ("backlog/tasks/shop-2 - Wiegen für.md", "---\nassignee: @zoë\nid: shop-2\ndependencies:\n  - task-1\n---\n"),
    ("_bmad-output/sprint-status.yaml", "development_status:\n  1-1-print: completed\n"),
    ("_bmad-output/1-1-print.md", "# Print\n\nStatus: review\n"),
    (".planning/ROADMAP.md", "- [ ] 01-01-PLAN.md\n"),
    (".planning/phases/01-labels/01-01-PLAN.md", "Print.\n"),
    (".planning/phases/01-labels/01-01-SUMMARY.md", "Printed.\n"),
    (".specify/memory/constitution.md", "Be brief.\n"),
    ("specs/001-labels/spec.md", "# Labels\n"),
];

/// Turns a text into the bytes that some editor would save.
type Editor = fn(&str) -> Vec<u8>;

#[test]
fn files_read_and_are_fixed_the_same_however_they_were_saved() {
    let plain = TestRepo::with(&FIXABLE);
    let findings = plain.findings(&PLANS);
    assert_eq!(findings.len(), 6);
    plain.trueup(&["audit", "plans", "--fix"]).exits(0);
    assert_eq!(plain.findings(&PLANS), NONE);

    let editors: [Editor; 3] = [
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| text.replace('\n', "  \n").into_bytes(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in editors {
        let repo = TestRepo::new();
        FIXABLE.iter().fold(&repo, |repo, (path, text)| repo.write(path, save(text))).commit("start");
        assert_eq!(repo.findings(&PLANS), findings);
        repo.trueup(&["audit", "plans", "--fix"]).exits(0);
        for (path, _) in FIXABLE {
            assert_eq!(std::fs::read(repo.path(path)).unwrap(), save(&plain.read(path)), "{path}");
        }
    }
}

#[test]
fn a_file_that_cannot_be_read_is_a_skip_and_causes_no_finding() {
    let repo = TestRepo::with(&FIXABLE[..2]);
    repo.write(FIXABLE[0].0, "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n").commit("large");
    assert_eq!(repo.findings(&PLANS), NONE);
    repo.trueup(&["audit", "plans"]).exits(0).says("skipped").says(FIXABLE[0].0).never_says("PASS");
}
