//! Writes to the knowledge base.

use serde_json::json;

use super::{Board, EPIC, Fault, columns};

/// One story for each thing that can become of a write.
fn lagging(version: u8) -> Board {
    let mut board = Board::new(version);
    board
        .stories(&["needs-code-review/STEP-1", "pay/ready-to-work/NEW-1"])
        .file("pay/ready-to-work/NEW-1/story.yaml", "title: Refunds");
    board.record("in-progress/STEP-1", "in_progress");
    board.recorded("UAT/RETRIED-1", "failed_qa");
    board.recorded("UAT/LEAP-1", "ready");
    board.stories(&["UAT/AHEAD-1"]);
    board.record("completed/AHEAD-1", "completed");
    board.recorded("UAT/DISPUTED-1", "in_qa");
    board
        .file("UAT/DISPUTED-1/CHECKPOINT.yaml", "qa_verdict: PASS")
        .file("UAT/DISPUTED-1/QA-VERIFY.yaml", "verdict: FAIL");
    board.serve();
    board
}

fn writes_made(board: &Board) -> Vec<String> {
    let calls = board.stored().calls.into_iter().filter(|(tool, _)| !tool.contains("list") && !tool.contains("get"));
    calls.map(|(tool, arguments)| format!("{tool} {arguments}")).collect()
}

#[test]
fn each_version_gets_the_writes_that_it_can_take() {
    let expected: [&[&str]; 4] = [
        &[
            "LEAP-1 state written",
            "NEW-1 null manual",
            "RETRIED-1 state written",
            "STEP-1 state written",
            "STEP-1 null manual",
        ],
        &[
            "LEAP-1 state written",
            "NEW-1 null manual",
            "RETRIED-1 state failed",
            "STEP-1 state written",
            "STEP-1 null manual",
        ],
        &[
            "LEAP-1 state written",
            "NEW-1 insert written",
            "RETRIED-1 state failed",
            "STEP-1 state written",
            "STEP-1 story-dir written",
        ],
        &["LEAP-1 state failed", "NEW-1 insert written", "RETRIED-1 state written", "STEP-1 state written"],
    ];
    for (version, expected) in (1..).zip(expected) {
        let board = lagging(version);
        let files = board.repo.commit("start").head();
        let ran = board.audit(&["--fix", "--format", "json"]);
        assert_eq!(
            columns(&ran.json()["fixes"]["writes"], &["story", "kind", "result"]),
            expected,
            "version {version}"
        );
        ran.exits(if version == 1 { 0 } else { 1 });

        let state = |id| board.stored_story(id)["state"].clone();
        assert_eq!(state("STEP-1"), if version == 4 { "needs_code_review" } else { "ready_for_review" });
        assert_eq!(state("RETRIED-1"), if matches!(version, 2 | 3) { "failed_qa" } else { "in_qa" });
        assert_eq!(state("LEAP-1"), if version == 4 { "ready" } else { "in_qa" });
        let writes = writes_made(&board);
        let writes_to = |id| writes.iter().filter(|write| write.contains(id)).count();
        assert_eq!(["AHEAD-1", "DISPUTED-1", "RETRIED-1", "LEAP-1"].map(writes_to), [0, 0, 1, 1], "{writes:?}");
        assert!(board.calls_of("kb_update_story").is_empty());
        assert_eq!((board.repo.head(), board.repo.git(&["status", "--porcelain"])), (files, String::new()));
    }
}

#[test]
fn the_summary_counts_what_was_written_and_what_is_left() {
    let board = lagging(3);
    board.file("UAT/LEAP-1/DEFERRED-KB-WRITES.yaml", "");
    let ran = board.audit(&["--fix"]);
    ran.says("Applying fixes...")
        .says("RETRIED-1: could not set its state to `in_qa`: `kb_update_story_status` refused: failed_qa is final");
    ran.says(&format!("      {EPIC}/UAT/LEAP-1/DEFERRED-KB-WRITES.yaml")).says(
        "  ✓ 2 KB states updated\n  ✓ 1 story_dir paths corrected\n  ✓ 1 stories inserted\n  ✓ 0 orphaned worktree records closed\n  \
         ⚠ 0 untracked worktrees need manual review\n  ⚠ 1 deferred write files need manual processing\n  \
         ⚠ 1 artifact gaps need re-verification\n  ✗ 1 writes failed\n",
    );
    assert_eq!(
        board.calls_of("kb_create_story"),
        [
            json!({"story_id": "NEW-1", "title": "Refunds", "state": "ready", "story_dir": format!("{EPIC}/pay/ready-to-work/NEW-1"), "epic": "platform", "feature": "pay"}),
            json!({"story_id": "STEP-1", "story_dir": format!("{EPIC}/needs-code-review/STEP-1")}),
        ]
    );
    assert_eq!(
        columns(&board.report(&[])["mismatches"]["checked"], &["story"]),
        ["AHEAD-1", "DISPUTED-1", "RETRIED-1"]
    );
}

#[test]
fn only_fix_writes_and_only_for_what_is_reported() {
    let board = lagging(3);
    board.audit(&[]).exits(0).says("Run with --fix");
    board.repo.trueup(&["check", "--trust"]).says("stories/state");
    board
        .audit(&["--fix", "--dry-run"])
        .exits(0)
        .says("LEAP-1: would set its state to `in_qa`, with `kb_update_story_status`");
    assert_eq!(writes_made(&board), [""; 0]);
    board.file("UAT/RETRIED-1/RETRIED-1.md", "<!-- trueup: ignore-file stories/state -->\n");
    board.audit(&["--fix", "--story", "RETRIED-1"]).exits(0).says("nothing to write");
    board.audit(&["--fix", "--story", "LEAP-1", "--fail-on", "medium"]).exits(0);
    assert_eq!(writes_made(&board), [r#"kb_update_story_status {"story_id":"LEAP-1","state":"in_qa"}"#]);
}

#[test]
fn a_field_dropped_in_silence_is_no_fix() {
    for (field, lost) in [("state", "0 KB states updated"), ("story_dir", "0 story_dir paths corrected")] {
        let mut board = lagging(3);
        let ran = board.with_fault(Fault::Drops(field.into())).audit(&["--fix"]);
        ran.exits(1).says(lost).says("0 stories inserted").says(&format!("accepted it, but the reply's {field} is"));
    }
}

#[test]
fn a_record_that_changed_after_the_audit_is_left_alone() {
    let mut board = Board::new(1);
    board.recorded("UAT/A-1", "ready");
    board.with_fault(Fault::Races).audit(&["--fix"]).exits(1).says("someone has changed its state to `completed`");
    assert_eq!(writes_made(&board), [""; 0]);
}

#[test]
fn a_tie_never_decides_the_directory() {
    let mut board = Board::new(3);
    board.stories(&["a/UAT/A-1", "b/UAT/A-1", "a/UAT/A-2", "b/UAT/A-2"]);
    board.record("backlog/A-1", "backlog");
    board.serve().audit(&["--fix"]).says("1 KB states updated").says("1 stories inserted");
    assert!(writes_made(&board).iter().all(|write| !write.contains("story_dir")));
    assert_eq!(board.stored_story("A-2")["title"], "About A-2");
}

#[test]
fn orphaned_records_are_closed_only_on_their_own_flag() {
    let mut board = Board::new(1);
    board.recorded("completed/DONE-1", "completed");
    board.record("elsewhere/DONE-2", "completed");
    board.repo.commit("start");
    let untracked = board.worktree("story/LOOSE-1");
    board.worktree("story/LIVE-1");
    for story in ["DONE-1", "DONE-2", "DROPPED-1", "LIVE-1"] {
        board.worktree_record(story, &format!("story/{story}"));
    }
    board.with_fault(Fault::Answers("worktree_mark_complete".into(), json!(null)));
    board
        .audit(&["--fix", "--close-orphans"])
        .exits(1)
        .says("0 orphaned worktree records closed")
        .says("3 writes failed");

    board.database.fault = None;
    board.serve().audit(&["--close-orphans"]).exits(2);
    board.audit(&["--fix"]).exits(0).says("add --close-orphans").says("1 untracked worktrees");
    board
        .audit(&["--dry-run", "--close-orphans"])
        .says("DONE-1: would mark its worktree `trees/story/DONE-1` as merged");
    assert_eq!(writes_made(&board), [""; 0]);
    board.audit(&["--fix", "--close-orphans"]).exits(0).says("3 orphaned worktree records closed");
    assert_eq!(columns(&board.stored().worktrees.into(), &["status"]), ["merged", "merged", "abandoned", "active"]);
    assert!(untracked.root.exists());
}

#[test]
fn a_failure_in_one_section_does_not_hold_back_the_writes_of_another() {
    let mut board = lagging(1);
    let ran = board.with_fault(Fault::Errs("kb_list_artifacts".into())).audit(&["--fix"]);
    ran.exits(2).says("E. ARTIFACT SYNC GAPS (skipped)").says("3 KB states updated").says("? artifact gaps");
}

#[test]
fn the_general_fix_command_makes_the_same_writes_and_closes_no_record() {
    let mut board = Board::new(3);
    board.stories(&["UAT/A-1"]);
    board.record("backlog/A-1", "backlog");
    board.worktree_record("A-2", "story/A-2");
    board.serve().repo.commit("start").trueup(&["fix", "--trust", "--dry-run"]).says("set its state to `in_qa`");
    assert_eq!(writes_made(&board), [""; 0]);
    board.repo.trueup(&["fix", "--trust", "--unsafe"]).exits(0);
    assert_eq!(columns(&board.stored().stories.into(), &["state", "storyDir"]), [format!("in_qa {EPIC}/UAT/A-1")]);
    assert_eq!(writes_made(&board).len(), 2);
}

#[test]
fn a_completed_story_is_inserted_in_front_of_the_qa_gate_and_under_its_epic_s_name() {
    for (version, state, code) in [(3, "completed", 0), (4, "in_qa", 1)] {
        let board = Board::new(version);
        board.stories(&["completed/DONE-1"]).serve().audit(&["--fix"]).exits(code);
        assert_eq!(columns(&board.calls_of("kb_create_story").into(), &["state", "feature"]), ["in_qa platform"]);
        assert_eq!(board.stored_story("DONE-1")["state"], state);
    }
}

#[test]
fn the_stories_of_other_epics_are_not_counted_when_the_server_lists_them_all() {
    let mut board = Board::new(4);
    board.recorded("backlog/CART-1", "backlog");
    board.record("backlog/BLOG-1", "backlog")["epic"] = "blog".into();
    board.serve().audit(&[]).says("on disk | 1 in KB");
}
