use super::{command, repo_with};
use crate::hooks::{LINT, commit, handed};
use crate::support::{BINARY, NONE, Ran, TestRepo};

#[test]
fn a_command_is_skipped_visibly_until_it_is_trusted() {
    let repo = TestRepo::with(&[("trueup.toml", LINT), ("a.txt", "BAD\n")]);
    let checks = repo.check(&["--select", "commands"])["checks"].clone();
    assert_eq!((&checks[0]["rule"], &checks[0]["status"]), (&"commands/lint".into(), &"skipped".into()));
    assert_eq!(handed(&repo), NONE);

    repo.trueup(&["check", "--trust"]).exits(1);
    repo.trueup(&["check"]).exits(0).says("`trueup trust`");
    repo.trueup(&["trust"]).exits(0).says("command `lint`").says("grep -H BAD");
    repo.trueup(&["check"]).exits(1);
    repo.clone_to("clone", &[]).trueup(&["check"]).exits(0).says("not trusted");
    repo.trueup(&["trust", "--revoke"]).exits(0);
    repo.trueup(&["check"]).exits(0).says("not trusted");
}

#[test]
fn a_changed_command_is_skipped_and_the_others_still_run() {
    let first = command("first", "echo first >> $HOME/handed", "");
    let repo = repo_with(&(first.clone() + &command("second", "true", "")));
    for changed in [command("second", "false", ""), command("second", "true", "fix = ['rm', 'a.txt']")] {
        let passed = commit(repo.write("trueup.toml", first.clone() + &changed), &["-a"]);
        assert_eq!(passed.exits(0).says("command `second` is not trusted").output().lines().count(), 1);
        assert_eq!(handed(&repo), ["first"]);
    }
}

#[test]
fn the_remedy_names_the_config_that_is_being_checked() {
    let repo = repo_with("");
    repo.write("trueup.toml", command("new", "false", "")).stage_all().write("trueup.toml", "");
    repo.trueup(&["check", "--staged"]).exits(0).says("given `--staged`");
    repo.trueup(&["trust", "--staged"]).exits(0);
    commit(&repo, &[]).exits(1);
}

#[test]
fn a_damaged_record_trusts_nothing_and_a_newer_one_is_not_overwritten() {
    let repo = repo_with(&command("no", "false", ""));
    repo.write(".git/trueup/trust.json", "{").trueup(&["check"]).exits(0).says("not trusted");
    repo.trueup(&["trust"]).exits(0);
    repo.trueup(&["check"]).exits(1);
    repo.write(".git/trueup/trust.json", r#"{"version": 2, "programs": []}"#)
        .trueup(&["trust"])
        .exits(2)
        .says("newer trueup");
}

#[test]
fn what_is_shown_cannot_hide_part_of_itself() {
    let repo = TestRepo::with(&[("trueup.toml", "[[command]]\nname = 'x'\nrun = [\"a\\r\\u001b[2Kb\\u202e\"]\n")]);
    assert!(
        repo.trueup(&["trust"])
            .exits(0)
            .says("[2Kb")
            .stdout
            .chars()
            .all(|shown| shown == '\n' || (' '..='~').contains(&shown))
    );
}

const LOG: &str = "echo ran >> $HOME/handed";

#[test]
fn a_command_runs_only_in_the_hooks_that_it_was_trusted_for() {
    let repo = repo_with(&command("log", LOG, "hooks = ['pre-push']"));
    repo.write("trueup.toml", command("log", LOG, "hooks = ['pre-commit']"));
    commit(&repo, &["-a"]).exits(0).says("not trusted in the pre-commit hook");
    assert_eq!(handed(&repo), NONE);
    repo.trueup(&["doctor"]).says("untrusted");
    repo.trueup(&["trust"]).exits(0).says("(new: it runs in more hooks)");
    commit(repo.write("b.txt", "changed\n"), &["-a"]).exits(0);
    assert_eq!(handed(&repo), ["ran"]);
}

#[test]
fn turning_a_command_or_the_hooks_fixes_on_needs_trust_again() {
    let repo = repo_with(&format!("[rules]\ncommands = 'off'\n{}", command("log", LOG, "")));
    commit(repo.write("trueup.toml", command("log", LOG, "")), &["-a"]).exits(0).says("not trusted");
    assert_eq!(handed(&repo), NONE);

    let fixer = command("tidy", "test -f tidy", &format!("fix = ['sh', '-c', '{LOG}; touch tidy']"));
    let repo = repo_with(&fixer);
    commit(repo.write("trueup.toml", format!("[hooks]\nfix = true\n{fixer}")), &["-a"]).exits(1);
    assert_eq!(handed(&repo), NONE);
    repo.trueup(&["trust"]).exits(0);
    commit(&repo, &["-a"]);
    assert_ne!(handed(&repo), NONE);
}

#[test]
fn trust_in_a_detected_command_does_not_put_it_in_a_hook() {
    let repo = TestRepo::with(&[("package.json", r#"{"scripts": {"test": "false"}}"#)]);
    repo.trueup(&["install"]).exits(0).says("command `test`");
    let copy = "[[command]]\nname = 'test'\nrun = ['npm', 'test', '--no-update-notifier']\nlink = ['node_modules']\n";
    commit(repo.write("trueup.toml", copy).stage_all(), &[]).exits(0).says("not trusted in the pre-commit hook");
}

#[test]
fn install_marks_what_it_trusts_for_the_first_time() {
    let known = command("known", "true", "");
    let repo = repo_with(&known);
    repo.write("trueup.toml", known + &command("pulled", "true", ""));
    repo.trueup(&["install"]).exits(0).says("command `known`\n").says("command `pulled` (new)\n");
    repo.trueup(&["install"]).exits(0).never_says("(new");
}

#[test]
fn a_commit_that_was_only_fetched_needs_its_own_trust() {
    let repo = repo_with(&command("script", ". ./script.sh", ""));
    let fork = repo.clone_to("fork", &[]);
    let fetch = || {
        fork.write("script.sh", LOG).commit("contribute");
        repo.git(&["fetch", "-q", fork.root.to_str().unwrap(), "main:review"]);
    };
    fetch();
    for revision in ["review", "FETCH_HEAD"] {
        repo.trueup(&["check", "--rev", revision]).exits(0).says("only fetched");
    }
    repo.trueup(&["check", "--ci", "--rev", "review"]).exits(0);
    let range = [("PRE_COMMIT", "1"), ("PRE_COMMIT_FROM_REF", "main"), ("PRE_COMMIT_TO_REF", "review")];
    for hook in ["pre-commit", "pre-push"] {
        Ran::of(repo.command(BINARY).args(["hook", hook]).envs(range)).exits(0).says("only fetched");
    }
    assert_eq!(handed(&repo), NONE);
    repo.trueup(&["check", "--rev", "review", "--trust"]).exits(0);
    assert_eq!(handed(&repo), ["ran"]);
    repo.trueup(&["trust", "--rev", "review"]).exits(0);
    repo.trueup(&["check", "--rev", "review"]).exits(0);
    assert_eq!(handed(&repo), ["ran"]);
    fetch();
    repo.trueup(&["check", "--rev", "review"]).exits(0).says("only fetched");
    assert_eq!(handed(&repo), NONE);
}

#[test]
fn the_users_own_commits_need_no_trust_of_their_own() {
    let repo = repo_with(&command("log", LOG, ""));
    repo.git(&["switch", "-qc", "topic"]);
    repo.commit("on a branch").git(&["switch", "-q", "main"]);
    let linked = repo.at(repo.beside("linked"));
    repo.git(&["worktree", "add", "-q", "-b", "side", linked.root.to_str().unwrap()]);
    linked.commit("in a worktree that is then removed");
    repo.git(&["worktree", "remove", linked.root.to_str().unwrap()]);
    repo.commit("later");
    for revision in ["HEAD", "HEAD^", "topic", "side"] {
        repo.trueup(&["check", "--rev", revision]).exits(0);
        assert_eq!(handed(&repo), ["ran"], "{revision}");
    }
}
