use super::{command, repo_with};
use crate::hooks::{LINT, commit, handed};
use crate::support::{NONE, TestRepo};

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
