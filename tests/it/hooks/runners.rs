//! What trueup does given the signs that a hook runner leaves. `.ci/checks/hook-runners` has the real runners.

use std::time::{Duration, SystemTime};

use super::{AGENTS, commit, filled, handed, installed};
use crate::support::{BINARY, NONE, Ran, TestRepo};

const PRE_COMMIT: (&str, &str) = ("PRE_COMMIT", "1");

fn with_a_fix_due() -> TestRepo {
    let repo = installed();
    repo.write("trueup.toml", "[hooks]\nfix = true\n").commit("fix on commit");
    repo.rename("src/login.ts", "src/session.ts");
    repo
}

fn assert_doc_is_untouched(repo: &TestRepo) {
    assert_eq!(repo.read("AGENTS.md"), AGENTS);
    assert_eq!(repo.git(&["diff", "--cached", "--name-only", "--", "AGENTS.md"]), "");
}

fn hook(repo: &TestRepo, variables: &[(&str, &str)]) -> Ran {
    Ran::of(repo.command(BINARY).args(["hook", "pre-commit"]).envs(variables.iter().copied()))
}

fn hook_on_range(repo: &TestRepo, from: &str, to: &str) -> Ran {
    hook(repo, &[PRE_COMMIT, ("PRE_COMMIT_FROM_REF", from), ("PRE_COMMIT_TO_REF", to)])
}

#[test]
fn under_pre_commit_a_fix_is_reported_and_not_staged() {
    let repo = with_a_fix_due();
    let stopped = Ran::of(repo.command("git").envs([PRE_COMMIT]).args(["commit", "-qm", "change"]));
    stopped.exits(1).says("no fix was staged").says("trueup fix --staged");
    Ran::of(repo.command(BINARY).envs([PRE_COMMIT]).args(["fix", "--staged"])).exits(2).says("outside the hook");
    assert_doc_is_untouched(&repo);
}

#[test]
fn no_fix_is_staged_while_a_runner_holds_edits_in_a_patch() {
    for (runner, patch) in
        [("lefthook", ".git/info/lefthook-unstaged.patch"), ("lint-staged", ".git/lint-staged_unstaged.patch")]
    {
        let repo = with_a_fix_due();
        commit(repo.write(patch, "edits"), &[]).exits(1).says(&format!("because {runner} hides"));
        assert_doc_is_untouched(&repo);

        let left_over = std::fs::File::options().write(true).open(repo.path(patch)).unwrap();
        left_over.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
        commit(&repo, &[]).exits(0);
        assert!(repo.git(&["show", "HEAD:AGENTS.md"]).contains("src/session.ts"));
    }
}

#[test]
fn a_range_is_checked_from_its_merge_base() {
    let repo = filled();
    repo.git(&["switch", "-qc", "topic"]);
    repo.remove("src/login.ts").commit("bad").write("a.txt", "new\n").commit("good");
    repo.git(&["switch", "-q", "main"]);
    repo.remove("src/login.ts").commit("the same mistake on main");
    hook_on_range(&repo, "main", "topic").exits(1).says("docs/dead-path").never_says("commit was stopped");
    hook_on_range(&repo, "topic^", "topic").exits(0);
    hook_on_range(&repo, "nowhere", "topic").exits(2).says("`nowhere` is not a commit");
}

#[test]
fn a_runner_with_nothing_staged_checks_everything() {
    let repo = filled();
    hook(&repo, &[PRE_COMMIT]).exits(0);
    repo.remove("src/login.ts").commit("bad");
    hook(&repo, &[PRE_COMMIT]).exits(1).says("docs/dead-path");
    hook(&repo, &[]).exits(0);
    repo.write("lefthook.yml", "").commit("lefthook");
    hook(&repo, &[]).exits(1).says("docs/dead-path");
    hook(repo.write("a.txt", "new\n").stage_all(), &[PRE_COMMIT]).exits(0);
}

#[test]
fn a_real_commit_with_nothing_staged_does_not_answer_for_old_findings() {
    let repo = installed();
    repo.remove("src/login.ts").write("lefthook.yml", "").commit("bad");
    let inherited = [PRE_COMMIT, ("PRE_COMMIT_FROM_REF", "HEAD^"), ("PRE_COMMIT_TO_REF", "HEAD")];
    for flag in ["--amend", "--allow-empty"] {
        Ran::of(repo.command("git").envs(inherited).args(["commit", "-qm", "words", flag])).exits(0);
    }
}

#[test]
fn a_range_runs_no_command_on_a_commit_that_was_only_fetched() {
    let repo = installed();
    repo.clone_to("theirs", &[]).write("a.txt", "theirs\n").commit("theirs");
    repo.git(&["fetch", "-q", "../theirs", "main:refs/remotes/theirs/main"]);
    hook_on_range(&repo, "main", "theirs/main").exits(0).says("only fetched");
    assert_eq!(handed(&repo), NONE);
    repo.write("b.txt", "ours\n").commit("ours");
    hook_on_range(&repo, "HEAD^", "HEAD").exits(0);
    assert_eq!(handed(&repo), ["b.txt"]);
}

#[test]
fn under_husky_a_push_is_checked_after_a_line_that_read_the_refs() {
    let repo = filled();
    super::publish(&repo);
    repo.write_executable(".husky/_/pre-push", "#!/bin/sh\nsh -e .husky/pre-push \"$@\"\n");
    repo.git(&["config", "core.hooksPath", ".husky/_"]);
    repo.git(&["switch", "-qc", "topic"]);
    repo.remove("src/login.ts").commit("bad");
    let push = |script: &str, branch: &str| {
        repo.write(".husky/pre-push", script);
        Ran::of(repo.command("git").args(["push", "origin", branch]).env("PATH", crate::support::path_with_trueup()))
    };
    push("cat >/dev/null\ntrueup hook pre-push \"$@\"\n", "topic")
        .exits(1)
        .says("HEAD was checked")
        .says("docs/dead-path");
    push("# Ours alone.\ntrueup hook pre-push \"$@\"\n", "main").exits(0).never_says("trueup");
}
