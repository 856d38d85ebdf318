use serde_json::Value;

use super::wazir::kit;
use super::{found, status_of};
use crate::support::{NONE, TestRepo};

const RULE: &str = "project/input-coverage";
const BRIEFING: &str = ".wazir/input/briefing.md";
const PLAN: &str = ".wazir/runs/run-20300101-120000/clarified/execution-plan.md";

fn with_a_run() -> TestRepo {
    let repo = kit();
    repo.commit("chore: an old mention of REQ-3").git(&["switch", "-qc", "topic"]);
    repo.write_all(&[
        (BRIEFING, "# Wishes\n- REQ-1: Import | *export*\n- **REQ-2** Search\n- REQ-3: Print\n- REQ-4: Undo\n- Be quick\n"),
        (PLAN, "## Phase 1\n- [x] T001 [P] Read files\n  - for REQ-1\n- [ ] T002 Index, for REQ-2 and REQ-30\n\nREQ-3 is prose.\n"),
        (".wazir/runs/latest", "run-20300101-120000\n"),
        (".wazir/runs/run-20300202-120000/clarified/execution-plan.md", "- [ ] T001 REQ-3\n"),
    ]);
    repo.commit("feat: read files\n\nCloses T001.").commit("feat(req-4): undo");
    repo
}

fn coverage(repo: &TestRepo) -> Value {
    repo.trueup(&["audit", "project", "--format", "json"]).json()["coverage"].clone()
}

#[test]
fn each_item_is_traced_to_its_tasks_and_commits() {
    let repo = with_a_run();
    let expected = [("medium", 2), ("high", 3), ("low", 4)]
        .map(|(severity, item)| format!("{severity} input-coverage {BRIEFING}:{} REQ-{item}", item + 1));
    assert_eq!(found(&repo, &[]), expected);
    let coverage = coverage(&repo);
    let first = &coverage["items"][0];
    assert_eq!([&first["status"], &first["tasks"][0]], ["pass", "T001"]);
    assert_eq!(first["commits"][0], repo.git(&["rev-parse", "--short=7", "HEAD^"]));
    assert_eq!(coverage["without_id"], 1);
    repo.trueup(&["audit", "project"]).exits(1).says("1 of 4 items").says("PARTIAL").says("MISSING").says("UNPLANNED");
    assert_eq!(found(&repo, &["--since", "main"]), NONE);
}

#[cfg(unix)]
#[test]
fn a_linked_worktree_reads_the_run_that_the_main_checkout_links_to() {
    let repo = with_a_run();
    std::fs::remove_file(repo.path(".wazir/runs/latest")).unwrap();
    repo.symlink(".wazir/runs/latest", "run-20300101-120000");
    repo.git(&["worktree", "add", "-q", "--detach", repo.beside("linked").to_str().unwrap()]);
    assert_eq!(coverage(&repo.at(repo.beside("linked")))["run"], "run-20300101-120000");
}

#[test]
fn without_a_run_or_ids_nothing_is_claimed() {
    assert_eq!(status_of(&kit(), RULE, &[]), "skipped: there is no run in `.wazir/runs/`");
    let repo = with_a_run();
    repo.write(BRIEFING, "Please add:\n- S3 uploads\n- search\n");
    assert!(status_of(&repo, RULE, &[]).starts_with("skipped: not checkable"));
    repo.trueup(&["audit", "project"]).exits(0).says("Input coverage is not checkable");
    repo.write("input/wishes.md", "1. REQ-1 Import\n").write("input/README.md", "- REQ-9: an example\n");
    assert_eq!((found(&repo, &[]), &coverage(&repo)["status"]), (Vec::new(), &"checked".into()));
}
