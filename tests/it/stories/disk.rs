//! What needs no knowledge base.

use super::{Board, EPIC, columns};
use crate::incremental;
use crate::support::{NONE, Random, TestRepo};

const STAGED: [&str; 3] = ["--staged", "--select", "stories"];

#[test]
fn a_copy_into_a_second_stage_is_stopped_and_a_move_passes() {
    let board = Board::new(1);
    let repo = &board.repo;
    board.stories(&["backlog/CART-1"]).repo.commit("start").trueup(&["install"]).exits(0);
    board.stories(&["in-progress/CART-1"]).repo.stage_all();
    repo.try_git(&["commit", "-m", "copy"]).exits(1).says("high[stories/duplicate]").says("`backlog/CART-1` is stale");
    repo.remove(&format!("{EPIC}/backlog")).try_git(&["commit", "-m", "move"]).exits(0);
}

#[test]
fn work_on_a_story_that_was_already_duplicated_passes() {
    let board = Board::new(1);
    let repo = &board.repo;
    board.stories(&["backlog/CART-1", "ready-to-work/CART-1", "in-progress/CART-1"]).repo.commit("start");
    let passes = || {
        assert_eq!(repo.stage_all().findings(&STAGED), NONE);
        assert_eq!(repo.commit("next").findings(&["--select", "stories"]).len(), 1);
    };
    board.file("in-progress/CART-1/ANALYSIS.md", "notes").file("backlog/CART-1/A.md", "more");
    passes();
    repo.rename(&format!("{EPIC}/in-progress/CART-1"), &format!("{EPIC}/UAT/CART-1"));
    passes();
    repo.remove(&format!("{EPIC}/UAT"));
    passes();
    repo.rename(&format!("{EPIC}/backlog/CART-1"), &format!("{EPIC}/failed-qa/CART-1"));
    passes();
    repo.remove(&format!("{EPIC}/failed-qa/CART-1/CART-1.md"));
    passes();
    assert_eq!(repo.findings(&["--select", "stories", "--since", "HEAD~5", "--exhaustive"]), NONE);
    assert_eq!(board.stories(&["completed/CART-1"]).repo.stage_all().findings(&STAGED).len(), 1);
}

#[test]
fn rank_picks_the_canonical_copy_then_depth_then_the_name() {
    let board = Board::new(1);
    board.stories(&[
        "ready-for-qa/CART-1",
        "failed-qa/CART-1",
        "failed-qa/CART-2",
        "pay/UAT/CART-2",
        "failed-code-review/CART-2",
    ]);
    board.stories(&[
        "UAT/CART-3",
        "b/UAT/CART-3",
        "a/UAT/CART-3",
        "needs-code-review/CART-4",
        "failed-code-review/CART-4",
    ]);
    let report = board.report(&[]);
    assert_eq!(
        columns(&report["stories"], &["id", "state", "tie"]),
        ["CART-1 failed_qa false", "CART-2 in_qa false", "CART-3 in_qa true", "CART-4 failed_code_review false"]
    );
    assert_eq!(report["stories"][2]["canonical"]["path"], format!("{EPIC}/a/UAT/CART-3"));
    board
        .audit(&[])
        .exits(1)
        .says("A. DUPLICATE DIRECTORIES (4 stories, 6 stale copies)")
        .says("pay/UAT/CART-2 (rank 7: in_qa)");
    assert_eq!(board.repo.findings(&["--select", "stories"]).len(), 4);
}

#[test]
fn only_a_story_directory_in_a_stage_counts() {
    let board = Board::new(1);
    board.stories(&["UAT/CART-4", "UAT/CART-04", "a/b/c/backlog/CART-5", "pay/CART-4"]);
    board.stories(&["UAT/CART-4/CART-4", "UAT/CART-4/old/backlog/CART-4", "CART-6", "a/b/c/d/backlog/CART-4"]);
    board.stories(&["backlog/cart-4", "backlog/CART-4-B"]).file("backlog/CART-4", "a file, not a directory");
    #[cfg(unix)]
    board.repo.symlink(&format!("{EPIC}/completed/CART-4"), "../UAT/CART-4");
    let report = board.report(&[]);
    assert_eq!(columns(&report["stories"], &["id", "stale"]), ["CART-04 []", "CART-4 []", "CART-5 []"]);
    assert_eq!(report["unstaged"], serde_json::json!([format!("{EPIC}/pay/CART-4")]));
    assert_eq!(
        columns(&board.repo.check(&["--select", "stories"])["findings"], &["severity", "rule"]),
        ["note stories/unstaged"]
    );
}

#[test]
fn a_pass_completes_a_story_in_uat_unless_a_failure_stands() {
    let board = Board::new(1);
    let verdict = |word: &str, day: u8| {
        format!("timestamp: '2030-01-0{day}T00:00:00Z'\nverdict: {word}\ncoverage:\n  verdict: PASS\n")
    };
    board.stories(&["UAT/A-1"]).file("UAT/A-2/QA-VERIFY.yaml", verdict("FAIL", 1));
    board
        .file("UAT/A-3/deep/er/CHECKPOINT.yaml", "qa_verdict: PASS")
        .file("ready-for-qa/A-4/QA-VERIFY.yaml", verdict("PASS", 1));
    for (id, failed_on) in [("A-5", 1), ("A-6", 3)] {
        board.file(&format!("UAT/{id}/_implementation/QA-VERIFY.yaml"), verdict("PASS", 2));
        board.file(&format!("UAT/{id}/QA-VERIFY.yaml"), verdict("FAIL", failed_on));
    }
    let stories = &board.report(&[])["stories"];
    assert_eq!(columns(stories, &["state"]), ["in_qa", "in_qa", "completed", "ready_for_qa", "completed", "completed"]);
    assert_eq!(columns(stories, &["review"])[..5], ["null"; 5]);
    board.audit(&[]).says("A-6 is completed on disk, but needs REVIEW: `QA-VERIFY.yaml` says FAIL");
}

#[test]
fn every_deferred_file_is_listed_however_it_was_saved() {
    let board = Board::new(1);
    let text = "---\ndeferred_at: \"2030-01-10T08:00:00Z\"\nreason: café closed\nwrites:\n  - story_id: CART-9\n";
    let utf16: Vec<_> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = text.chars().map(|character| character as u8).collect();
    for (index, bytes) in [text.into(), text.replace('\n', "\r\n").into(), utf16, latin1].into_iter().enumerate() {
        board.file(&format!("backlog/A-{index}/_pm/DEFERRED-KB-WRITES.yaml"), bytes);
    }
    board.file(
        "backlog/B-1/DEFERRED-KB-WRITES.yaml",
        "created: 2030-01-19\n---\n```sql\nx: [\n```\n# Reason: \u{1b}[2J",
    );
    board
        .file("backlog/B-2/DEFERRED-KB-WRITES.yaml", "status: flushed\n")
        .file("backlog/B-2/DEFERRED-KB-WRITE.yaml", "");
    board.file("pay/DEFERRED-KB-WRITES.yaml", "");
    let listed =
        columns(&board.report(&[])["deferred_writes"], &["story", "age_days", "reason", "invalid_yaml", "processed"]);
    assert_eq!(listed[..3], ["CART-9 10 café closed false false"; 3]);
    assert_eq!(listed[3], "CART-9 10 caf\u{FFFD} closed false false");
    assert_eq!(listed[4..], ["B-1 1 \u{1b}[2J true false", "B-2 null null false true", "null null null false false"]);
    board.audit(&[]).exits(0).says("(7 files, 1 invalid YAML, 1 processed)").says("10 days").never_says("\u{1b}");
    let findings = board.repo.findings(&["--select", "stories"]);
    assert_eq!(findings.len(), 6);
    assert_eq!(
        findings[2],
        format!("medium stories/deferred-write {EPIC}/backlog/A-2/_pm/DEFERRED-KB-WRITES.yaml:2 CART-9")
    );
}

#[test]
fn without_a_knowledge_base_the_rest_is_skipped_not_passed() {
    let board = Board::new(1);
    board.stories(&["backlog/CART-1"]).repo.write(".mcp.json", r#"{"mcpServers": {"other": {"command": "x"}}}"#);
    let checks = columns(&board.repo.check(&["--select", "stories"])["checks"], &["rule", "status", "reason"]);
    for rule in ["artifact", "state", "worktree"] {
        assert!(checks.contains(&format!("stories/{rule} skipped no knowledge base is configured")), "{checks:?}");
    }
    assert!(checks.contains(&"stories/duplicate passed null".to_owned()));
    board.audit(&[]).exits(0).says("B. KB STATE MISMATCHES (skipped)").says("Artifact gaps:       skipped");
}

#[test]
fn the_epic_and_the_story_can_be_chosen() {
    let board = Board::new(1);
    let subjects = || columns(&board.repo.check(&["--select", "stories"])["findings"], &["subject"]);
    board.repo.write("plans/future/shop/backlog/SHOP-1/a.md", "").write("plans/future/shop/UAT/SHOP-1/a.md", "");
    assert_eq!(subjects(), ["SHOP-1"]);
    board.stories(&["backlog/CART-1", "UAT/CART-1", "backlog/CART-2"]).file("UAT/CART-1/DEFERRED-KB-WRITES.yaml", "");
    assert_eq!(subjects(), ["CART-1", "CART-1"]);
    board.audit(&[]).says("Other epics (--epic NAME): shop").never_says("SHOP-1");
    board.audit(&["--epic", "shop"]).exits(1).says("SHOP-1").never_says("CART");
    board.audit(&["--story", "CART-2"]).exits(0).says("1 story on disk").never_says("CART-1");
    board.audit(&["--epic", "shops"]).exits(2).says("the epics are platform, shop");
    board.audit(&["--story", "CART-3"]).exits(2).says("there is no story `CART-3`");
    board.repo.write("trueup.toml", "[stories]\nepics = ['*']\n");
    assert_eq!(subjects(), ["CART-1", "CART-1", "SHOP-1"]);
}

#[test]
fn the_root_the_ids_and_the_stages_can_be_configured() {
    let config = r#"
        [stories]
        root = "work/"
        id-pattern = "t[0-9]+|bug"
        aliases = { wip = "doing" }
        stages = [
            { directories = ["todo"], state = "open" },
            { directories = ["doing"], state = "started", passed-state = "shipped" },
        ]"#;
    let board = Board::new(1);
    board.repo.write_all(&[
        ("trueup.toml", config),
        ("work/todo/t1/a", ""),
        ("work/wip/t1/QA-VERIFY.yaml", "verdict: PASS"),
    ]);
    board.repo.write_all(&[("work/todo/bug/a", ""), ("work/todo/t1x/a", ""), ("work/UAT/CART-1/a", "")]);
    assert_eq!(columns(&board.report(&[])["stories"], &["id", "state"]), ["bug open", "t1 shipped"]);
    assert_eq!(
        board.repo.findings(&["--select", "stories"]),
        ["high stories/duplicate work/wip/t1/QA-VERIFY.yaml:1 t1"]
    );

    for (setting, problem) in [
        ("id-pattern = '[A-Z'", "unclosed character class"),
        ("root = '../plans'", "not a path inside the repository"),
        ("aliases = { wip = 'doing' }", "`doing`, which is no stage's directory"),
        ("knowledge-base.env = 'TOKEN=hunter2'", "`env` must be a table of strings"),
    ] {
        let checked = board.repo.write("trueup.toml", format!("[stories]\n{setting}\n")).trueup(&["check"]);
        checked.exits(2).says("trueup.toml:2:").says(problem).never_says("hunter2");
    }
}

/// The law's oracle knows only git's renames, so a story with several copies is here never
/// rearranged, only added to or tidied, and never copied a third time. Those have tests of their own.
#[test]
fn an_incremental_run_equals_the_difference_of_two_full_ones() {
    incremental::holds_for("stories", 6, |repo: &TestRepo, random: &mut Random| {
        for (epic, id) in [("platform", "A-1"), ("platform", "A-2"), ("shop", "B-3")] {
            let places =
                ["backlog", "in-progress", "pay/UAT", "loose"].map(|stage| format!("plans/future/{epic}/{stage}/{id}"));
            let copies: Vec<_> = places.iter().filter(|path| repo.path(path).exists()).collect();
            let target = random.pick(&places);
            // No two files are alike, so that a rename has one reading.
            let content = format!("reason: {}\n", random.below(usize::MAX));
            match (random.below(5), &copies[..]) {
                (0, _) => copies
                    .iter()
                    .skip(random.below(2))
                    .for_each(|path| std::fs::remove_dir_all(repo.path(path)).unwrap()),
                (1, [only]) if **only != target => {
                    std::fs::create_dir_all(repo.path(&target).parent().unwrap()).unwrap();
                    std::fs::rename(repo.path(only), repo.path(&target)).unwrap();
                }
                (1 | 2, [_, ..]) => {
                    _ = repo.write(format!("{}/DEFERRED-KB-WRITES.yaml", random.pick(&copies)), content)
                }
                (_, [_, _, ..]) if !copies.contains(&&target) => {}
                _ => _ = repo.write(format!("{target}/{id}.md"), content),
            }
        }
    });
}

#[test]
fn a_third_copy_is_stopped_even_if_it_is_the_least_far_along() {
    let board = Board::new(1);
    board.stories(&["ready-to-work/CART-1", "in-progress/CART-1"]).repo.commit("start");
    let findings = board.stories(&["backlog/CART-1"]).repo.stage_all().findings(&STAGED);
    assert_eq!(findings, [format!("high stories/duplicate {EPIC}/in-progress/CART-1/CART-1.md:1 CART-1")]);
}
