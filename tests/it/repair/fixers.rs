//! When a fixer's result is believed, and what no fix may destroy.

use super::*;

const DRAFT: &str = "kept\nmy draft TODO\n";

/// `notes.txt` has an uncommitted line that the command objects to.
fn with_fixer(script: &str) -> TestRepo {
    let config = command("tidy", "! grep -qs TODO notes.txt", &format!("fix = {}", shell(script)));
    let repo = TestRepo::with(&[("trueup.toml", &config), ("notes.txt", "kept\n")]);
    repo.write("notes.txt", DRAFT);
    repo
}

#[cfg(unix)]
#[test]
fn what_a_fixer_leaves_after_a_bad_end_is_dropped() {
    for (script, cause) in [
        ("echo ke > notes.txt; kill -9 $$", "was ended by"),
        ("grep -q TODO notes.txt || exit 0; echo ke > notes.txt; sh -c 'kill -9 $$'; exit $?", "exit status 137"),
        ("echo ke > notes.txt; exit 1", "on a second run too"),
        ("grep -q TODO notes.txt && { echo ke > notes.txt; exit 1; }; echo >> notes.txt", "changed the files again"),
        (": > notes.txt", "would empty `notes.txt`"),
        ("rm notes.txt", "would delete `notes.txt`"),
    ] {
        let repo = with_fixer(script);
        let before = State::of(&repo);
        repo.trueup(&["fix", "--trust", "--unsafe"]).exits(1).says(cause);
        before.still_holds(&repo);
        repo.stage_all().trueup(&["fix", "--trust", "--staged"]).exits(1).says(cause);
        assert_eq!((repo.read("notes.txt"), shown(&repo, ":notes.txt")), (DRAFT.into(), DRAFT.into()));
    }
}

#[test]
fn a_fixer_that_fails_to_say_that_it_changed_something_is_believed() {
    let repo =
        with_fixer("echo x >> run.log; grep -q TODO notes.txt || exit 0; echo tidy > notes.txt; git add -u; exit 1");
    repo.write(".gitignore", "*.log\n").trueup(&["fix", "--trust"]).exits(0);
    assert_eq!(repo.read("notes.txt"), "tidy\n");
}

#[cfg(unix)]
#[test]
fn a_kill_in_a_later_batch_is_not_hidden_by_an_earlier_failure() {
    let script = r#"test -f done && exit 0; test -f begun || { touch begun; exit 1; }; touch done; kill -9 $$"#;
    let fix = format!("files = ['**/*.txt', 'done']\nfix = ['sh', '-c', '{script}', 'sh', '{{files}}']");
    let repo = TestRepo::with(&[("trueup.toml", &command("tidy", "test -f done", &fix))]);
    let folder = vec!["f".repeat(200); 3].join("/");
    for number in 0..400 {
        repo.write(format!("{folder}/{number}.txt"), "");
    }
    repo.trueup(&["fix", "--trust"]).exits(1).says("was ended by");
    assert!(!repo.path("done").exists());
}

#[test]
fn a_file_marked_as_unchanged_is_judged_by_its_content() {
    let repo = with_fixer("rm notes.txt");
    repo.git(&["update-index", "--assume-unchanged", "notes.txt"]);
    repo.trueup(&["fix", "--trust"]).exits(1).says("git has no copy");
    assert_eq!(repo.read("notes.txt"), DRAFT);
}

#[test]
fn git_gets_a_copy_of_uncommitted_text_that_a_fix_replaces() {
    let repo = with_fixer("echo kept > notes.txt");
    repo.trueup(&["fix", "--trust"]).exits(0);
    assert_eq!(repo.read("notes.txt"), "kept\n");
    let found = repo.git(&["fsck", "--lost-found"]);
    assert_eq!(shown(&repo, found.strip_prefix("dangling blob ").unwrap()), DRAFT);
}

#[test]
fn a_fixer_runs_before_the_first_commit() {
    let repo = TestRepo::new();
    repo.write("trueup.toml", command("build", "test -f out", &format!("fix = {}", shell("echo made > out"))));
    repo.stage_all().trueup(&["fix", "--staged", "--trust"]).exits(0);
    assert_eq!(shown(&repo, ":out"), "made\n");
}
