use super::{command, repo_with};
use crate::hooks::{LINT, commit, handed};
use crate::support::{NONE, TestRepo};

#[test]
fn a_command_runs_only_when_a_matching_path_changed() {
    let repo = repo_with(&format!("exclude = ['vendor']\n{LINT}"));
    #[cfg(unix)]
    repo.symlink("link.txt", "other.rs");
    commit(repo.write("other.rs", "BAD").write("vendor/c.txt", "BAD").stage_all(), &[]).exits(0);
    commit(repo.remove("b.txt"), &[]).exits(0);
    assert_eq!(handed(&repo), NONE);
    repo.write("deep/c.txt", "c").trueup(&["check"]).exits(0);
    assert_eq!(handed(&repo), ["a.txt", "deep/c.txt"]);
    repo.write("deep/c.txt", "BAD").trueup(&["check", "deep"]).exits(1);
    assert_eq!(handed(&repo), ["deep/c.txt"]);
    repo.trueup(&["check", "--ignore", "commands/lint"]).exits(0);
}

#[test]
fn a_removal_makes_a_command_due_that_takes_no_files() {
    let repo = repo_with(&command("build", "test -f b.txt", "files = ['*.txt']"));
    commit(repo.remove("b.txt"), &[]).exits(1).says("`build` failed with exit status 1");
}

#[test]
fn each_hook_runs_its_own_commands_and_check_runs_all() {
    let repo =
        repo_with(&(command("slow", "exit 3", "hooks = ['pre-push']") + &command("by-hand", "exit 4", "hooks = []")));
    commit(repo.write("a.txt", "new"), &["-a"]).exits(0);
    repo.git(&["init", "-q", "--bare", "../origin.git"]);
    repo.try_git(&["push", "../origin.git", "main"]).exits(1).says("commands/slow").never_says("by-hand");
    assert_eq!(
        repo.findings(&[]),
        ["high commands/slow trueup.toml:2 slow", "high commands/by-hand trueup.toml:6 by-hand"]
    );
}

#[test]
fn excluding_the_config_does_not_hide_a_failure() {
    repo_with(&format!("exclude = ['*.toml']\n{}", command("no", "false", ""))).trueup(&["check"]).exits(1);
}

#[test]
fn a_mistake_is_an_error_with_its_line() {
    let repo = TestRepo::new();
    for (rest, problem) in [
        ("run = []", "3:7: the list is empty"),
        ("run = 'make test'", "3:7: invalid type"),
        ("run = ['sh', '-c', 'lint {files}']", "3:7: `{files}` must be an argument of its own"),
        ("run = ['a']\ntimeout = 'soon'", "4:11: `soon` is not a length of time"),
        ("run = ['a']\nhooks = ['post-merge']", "4:10: unknown value `post-merge`"),
        ("run = ['a']\nlink = ['../up']", "`../up` is not a folder inside the repository"),
        ("run = ['a']\nfile = []", "4:1: unknown key `file`; did you mean `files`?"),
        ("run = ['a']\n[[command]]\nname = 'x'\nrun = ['b']", "5:8: two commands are named `x`"),
        ("run = ['a']\n[[command]]\nname = 'a,b'\nrun = ['b']", "5:8: `a,b` cannot name a command"),
    ] {
        repo.write("trueup.toml", format!("[[command]]\nname = 'x'\n{rest}\n"))
            .trueup(&["check"])
            .exits(2)
            .says(problem);
    }
}
