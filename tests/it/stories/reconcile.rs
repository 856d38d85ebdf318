//! What the audit makes of the knowledge base's records.

use serde_json::Value;

use super::{Board, EPIC, Fault, columns};

#[test]
fn each_version_is_read_to_its_last_page() {
    let mut board = Board::new(1);
    for number in 1..=230 {
        board.recorded(&format!("ready-to-work/CART-{number}"), if number == 229 { "backlog" } else { "ready" });
    }
    board.recorded("backlog/FILED-1", "backlog")["epic"] = "filed".into();
    board.record("backlog/GONE-1", "ready");
    board.stories(&["backlog/NEW-1"]);
    for version in 1..=4 {
        board.database.version = version;
        let report = board.serve().report(&[]);
        let found = columns(&report["mismatches"]["checked"], &["story", "action"]);
        assert_eq!(found, ["CART-229 UPDATE NEEDED", "NEW-1 INSERT NEEDED"], "version {version}");
        // The last version stores no epics, so nothing says whose GONE-1 is.
        assert_eq!(report["stories_in_kb"], if version == 4 { 231 } else { 232 });
        assert_eq!(columns(&board.calls_of("kb_list_stories").into(), &["offset"]), ["0", "100", "200"]);
        assert_eq!(board.calls_of("kb_get_story").len(), if version == 4 { 1 } else { 2 });
    }
}

#[test]
fn a_record_that_is_behind_needs_an_update_and_any_other_a_review() {
    let mut board = Board::new(3);
    board.recorded("UAT/BEHIND-1", "failed_qa");
    board.recorded("backlog/BEHIND-2", "")["state"] = Value::Null;
    board.recorded("backlog/MOVED-1", "backlog")["storyDir"] = "elsewhere".into();
    board.recorded("backlog/MOVED-2", "backlog")["storyDir"] = Value::Null;
    board.recorded("UAT/ODD-1", "completed");
    for (number, state) in [(2, "in_progress"), (3, "cancelled"), (4, "deferred"), (5, "blocked"), (6, "novel")] {
        board.recorded(&format!("ready-to-work/ODD-{number}"), state);
    }
    board.recorded("UAT/ODD-7", "ready").as_object_mut().unwrap().remove("state");
    board.recorded("elaboration/SAME-1", "elab");
    board.recorded("needs-code-review/SAME-2", "in_review");
    board.recorded("backlog/SAME-3", "backlog")["storyDir"] = format!("./{EPIC}/backlog/SAME-3/").into();
    let found = columns(&board.serve().report(&[])["mismatches"]["checked"], &["story", "action"]);
    assert_eq!(found[..4], ["BEHIND-1", "BEHIND-2", "MOVED-1", "MOVED-2"].map(|id| format!("{id} UPDATE NEEDED")));
    assert_eq!(found[4..], [1, 2, 3, 4, 5, 6, 7].map(|number| format!("ODD-{number} REVIEW")));

    let findings = board.repo.check(&["--select", "stories/state", "--trust"])["findings"].clone();
    assert_eq!(
        findings[0]["message"],
        "UPDATE NEEDED: BEHIND-1 is `in_qa` in `UAT/BEHIND-1`, but the knowledge base says `failed_qa`"
    );
    assert_eq!(findings[0]["fix"]["summary"], "set its state to `in_qa` in the knowledge base");
    assert_eq!(columns(&findings, &["subject", "fix"])[1], "ODD-1 null");
}

#[test]
fn worktrees_are_paired_with_their_records() {
    let mut board = Board::new(1);
    board.stories(&["backlog/A-1"]).repo.commit("start");
    for branch in ["story/A-1", "story/A-1-retry", "story/A-10", "story/A-2x", "feature/A-3"] {
        board.worktree(branch);
    }
    board.worktree("story/REBASING-1").git(&["checkout", "-q", "--detach"]);
    std::fs::remove_dir_all(board.worktree("story/DELETED-1").root).unwrap();
    for number in 0..1000 {
        board.worktree_record("MANY-1", &format!("story/MANY-1-{number}"));
    }
    for (story, branch) in [
        ("A-1", "story/A-1-retry"),
        ("A-3", "story/A-3"),
        ("REBASING-1", "story/REBASING-1"),
        ("DELETED-1", "story/DELETED-1"),
    ] {
        board.worktree_record(story, branch);
    }
    let report = board.serve().report(&[]);
    let mut rows = columns(&report["worktrees"]["checked"]["rows"], &["story", "branch", "status"]);
    rows.dedup();
    assert_eq!(
        rows,
        [
            "A-1 story/A-1-retry HEALTHY",
            "A-1 story/A-1 UNTRACKED",
            "A-10 story/A-10 UNTRACKED",
            "A-3 null ORPHANED",
            "DELETED-1 story/DELETED-1 REVIEW",
            "MANY-1 null ORPHANED",
            "REBASING-1 null HEALTHY",
        ]
    );
    board.audit(&[]).says("C. WORKTREES (4 in git, 1004 in KB)").says("(1001 orphaned, 2 untracked, 1 to review)");
}

#[test]
fn a_failed_list_of_worktrees_is_taken_as_empty_and_fails_nothing() {
    let mut board = Board::new(1);
    board.recorded("backlog/A-1", "backlog");
    board.repo.commit("start");
    board.worktree("story/A-1");
    board.serve().audit(&["--fail-on", "low"]).exits(1);
    board.with_fault(Fault::Errs("worktree_list_active".into()));
    board.audit(&["--fail-on", "low"]).exits(0).says("assumed empty").says("the pool is exhausted").says("UNTRACKED");
    let checks = &board.repo.check(&["--select", "stories/worktree", "--trust"])["checks"];
    assert_eq!(columns(checks, &["status"]), ["skipped"]);
}

#[test]
fn artifacts_are_sought_only_for_stories_that_have_one() {
    let mut board = Board::new(1);
    board
        .file("UAT/A-1/CHECKPOINT.yaml", "")
        .file("UAT/A-1/_implementation/EVIDENCE.yaml", "[")
        .file("UAT/A-1/QA-VERIFY.yaml", "");
    board.file("UAT/A-2/QA-VERIFY.yaml", "").file("UAT/A-3/EVIDENCE.yaml", "");
    board.file("UAT/A-4/_pm/EVIDENCE.yaml", "").file("backlog/A-4/EVIDENCE.yaml", "");
    let stored = [("A-1", "checkpoint"), ("A-2", "verification")]
        .into_iter()
        .chain([("A-3", "review"); 100])
        .chain([("A-3", "evidence")]);
    board.database.artifacts = stored.map(|(story, kind)| (story.to_owned(), kind.to_owned())).collect();
    let gaps = &board.serve().report(&[])["artifact_gaps"]["checked"];
    assert_eq!(columns(gaps, &["story", "in_kb", "missing"]), [r#"A-1 ["checkpoint"] ["evidence","qa_gate"]"#]);
    assert_eq!(columns(&board.calls_of("kb_list_artifacts").into(), &["story_id"]), ["A-1", "A-2", "A-3", "A-3"]);
    assert_eq!(
        board.repo.findings(&["--select", "stories/artifact", "--trust"]),
        [format!("low stories/artifact {EPIC}/UAT/A-1/_implementation/EVIDENCE.yaml:1 A-1")]
    );
}
