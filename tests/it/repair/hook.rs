//! `[hooks] fix = true`, under each way that git names the index.

use super::*;

fn hooked(more: &str) -> TestRepo {
    let repo = renamed(&[("trueup.toml", &format!("[hooks]\nfix = true\n{more}")), ("notes.txt", "one\n")]);
    repo.trueup(&["install"]).exits(0);
    repo
}

#[track_caller]
fn assert_committed_and_clean(repo: &TestRepo) {
    assert_eq!(shown(repo, "HEAD:AGENTS.md"), MENDED);
    assert_eq!(repo.git(&["ls-tree", "--name-only", "HEAD", "src/"]), "src/session.ts");
    assert_eq!(repo.git(&["status", "--short"]), "");
    assert_no_leftovers(repo);
}

#[test]
fn a_plain_commit_goes_through_with_the_docs_corrected() {
    let repo = hooked("");
    let ran = repo.at(repo.path("src")).try_git(&["commit", "-qm", "rename"]);
    assert_eq!(ran.exits(0).output(), "trueup: fixed and staged 1 finding in `AGENTS.md`\n");
    assert_committed_and_clean(&repo);
}

#[test]
fn so_does_an_amend() {
    let repo = hooked("");
    repo.git(&["commit", "--amend", "-qm", "start"]);
    assert_committed_and_clean(&repo);
}

#[test]
fn all_and_include_keep_the_users_change() {
    for flags in [&["-a"][..], &["-i", "notes.txt"]] {
        let repo = hooked(&command("uses-git", "git reset -q && git add -A && grep -q two notes.txt", ""));
        // With an untracked file the disk differs, so the command runs in a temporary worktree.
        repo.write("notes.txt", "two\n").write("draft.txt", "").git(&[&["commit", "-qm", "rename"], flags].concat());
        std::fs::remove_file(repo.path("draft.txt")).unwrap();
        assert_eq!(shown(&repo, "HEAD:notes.txt"), "two\n");
        assert_committed_and_clean(&repo);
    }
}

#[test]
fn a_linked_worktree_has_its_own_index() {
    let main = hooked("");
    for (name, flags) in [("plain", "-qm"), ("all", "-qam")] {
        main.git(&["worktree", "add", "-q", &format!("../{name}")]);
        let linked = main.at(main.beside(name));
        linked.rename("src/login.ts", "src/session.ts").git(&["commit", flags, "rename"]);
        assert_committed_and_clean(&linked);
    }
    assert_eq!(shown(&main, ":AGENTS.md"), STALE);
}

#[test]
fn a_commit_of_named_paths_is_told_the_fix() {
    let repo = hooked("");
    let before = State::of(&repo);
    repo.try_git(&["commit", "-qm", "rename", "src"])
        .exits(1)
        .says("`git commit PATH` cannot take a staged fix")
        .says("src/session.ts");
    before.still_holds(&repo);
}

#[test]
fn a_red_round_stops_the_commit_and_changes_nothing() {
    let repo = hooked(&command("test", "exit 1", ""));
    let before = State::of(&repo);
    repo.try_git(&["commit", "-qm", "rename"]).exits(1).says("nothing was changed");
    before.still_holds(&repo);
}

#[test]
fn a_failure_to_stage_stops_the_commit() {
    let repo = hooked("");
    repo.write(".git/index.lock.lock", "");
    let before = State::of(&repo);
    repo.try_git(&["commit", "-qam", "rename"]).exits(1).says("cannot stage the fixes");
    before.still_holds(&repo);
}

#[test]
fn no_other_hook_fires() {
    let repo = hooked(&command("test", "true", ""));
    repo.write_executable(".git/hooks/post-checkout", "#!/bin/sh\ntouch \"$HOME/fired\"\n")
        .git(&["commit", "-qm", "rename"]);
    assert_committed_and_clean(&repo);
    assert!(!repo.beside("home/fired").exists());
}

#[test]
fn the_fix_that_a_stopped_commit_of_everything_offers_works() {
    let repo = renamed(&[]);
    repo.trueup(&["install"]).exits(0);
    repo.git(&["reset", "-q", "--", "src/login.ts"]);
    repo.try_git(&["commit", "-qam", "rename"]).exits(1).says("run `trueup fix --since HEAD`");
    repo.trueup(&["fix", "--since", "HEAD"]).exits(0);
    repo.git(&["commit", "-qam", "rename"]);
    assert_committed_and_clean(&repo);
}

#[test]
fn a_command_that_misses_its_ignored_folder_in_the_trial_is_told_of_link() {
    let repo = hooked(&command("test", "test -d deps", ""));
    repo.write(".git/info/exclude", "deps/\n").write("deps/tool", "");
    repo.try_git(&["commit", "-qm", "rename"]).exits(1).says("reverted").says("only if its `link` names them");
}
