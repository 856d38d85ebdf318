//! Repositories that are only read: nothing of theirs runs, and nothing is written to them.

use super::command;
use crate::hooks::handed;
use crate::support::{BINARY, NONE, Ran, TestRepo};

/// A trusted repository whose command, file system monitor and filter each leave a line in `handed`.
fn with_programs() -> TestRepo {
    let repo = TestRepo::with(&[
        ("trueup.toml", &command("log", "echo command >> $HOME/handed", "")),
        (".gitattributes", "*.txt filter=a=b\n"),
        ("a.txt", "one\n"),
        ("AGENTS.md", "See [this](gone.md).\n"),
    ]);
    repo.trueup(&["trust"]).exits(0);
    repo.git(&["config", "core.fsmonitor", "echo monitor >> $HOME/handed; false"]);
    repo.git(&["config", "filter.a=b.clean", "echo filter >> $HOME/handed; cat"]);
    repo.git(&["config", "filter.a=b.required", "true"]);
    // At the same size, git has to read the file to see the change.
    repo.write("a.txt", "two\n");
    repo
}

#[track_caller]
fn assert_all_ran(repo: &TestRepo) {
    let ran = handed(repo);
    assert!(["command", "monitor", "filter"].iter().all(|name| ran.iter().any(|line| line == name)), "{ran:?}");
}

#[track_caller]
fn assert_only_read(repo: &TestRepo, cause: &str) {
    let list_files = || Ran::of(repo.command("ls").arg("-AR")).stdout;
    let before = list_files();
    repo.trueup(&["check"]).exits(1).says("gone.md").says(cause);
    repo.trueup(&["doctor"]).exits(0).says(cause);
    for writer in ["fix", "self-audit", "baseline", "init", "install", "uninstall", "trust"] {
        repo.trueup(&[writer]).exits(2).says(cause);
    }
    assert_eq!(handed(repo), NONE);
    assert_eq!(list_files(), before);
}

#[test]
fn a_tracked_folder_brings_neither_trust_nor_programs() {
    let source = with_programs();
    source.git(&["config", "core.worktree", "."]);
    let outer = source.at(source.beside("outer"));
    outer.write("README", "").git(&["init", "-q", "--template="]);
    Ran::of(
        source.command("sh").args(["-c", "mkdir ../outer/a && cp -R .git ../outer/a/b && cp * .gita* ../outer/a/b"]),
    )
    .exits(0);
    let clone = outer.commit("add a sample").clone_to("clone", &[]);
    let sample = clone.at(clone.path("a/b"));
    assert_only_read(&sample, "not a clone");
    sample.trueup(&["check", "--trust"]).says("not a clone");
    Ran::of(sample.command(BINARY).arg("check").env("GIT_DIR", &sample.root)).says("not a clone");
    assert_eq!(handed(&sample), NONE);

    sample.git(&["config", "--unset", "core.worktree"]);
    sample.git(&["config", "core.bare", "true"]);
    sample.trueup(&["check", "--rev", "HEAD"]).says("not a clone");
    assert_eq!(handed(&sample), NONE);

    // The same folder from an archive, with no repository around it.
    std::fs::remove_dir_all(outer.path(".git")).unwrap();
    assert_only_read(&outer.at(outer.path("a/b")), "not a clone");
}

#[test]
fn a_bare_repository_that_git_takes_for_another_users_runs_nothing_until_it_is_allowed() {
    let repo = with_programs();
    let bare = repo.clone_to("mirror.git", &["--bare"]);
    bare.trueup(&["trust", "--rev", "HEAD"]).exits(0);
    // Only git heeds this variable, and in a work tree that the user owns git is not asked.
    let check =
        || Ran::of(bare.command(BINARY).args(["check", "--rev", "HEAD"]).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"));
    check().exits(1).says("gone.md").says("dubious ownership");
    assert_eq!(handed(&repo), NONE);
    repo.git(&["config", "--global", "safe.directory", bare.root.to_str().unwrap()]);
    check().exits(1).never_says("dubious ownership");
    assert_eq!(handed(&repo), ["command"]);
}

#[test]
#[ignore = "only root can give files away: .ci/checks/other-owner runs it"]
fn another_users_repository_is_only_read_until_it_is_allowed() {
    let repo = with_programs();
    Ran::of(repo.command("chown").args(["-R", "65534", "."])).exits(0);
    assert_only_read(&repo, "safe.directory");
    repo.trueup(&["check", "--trust"]).exits(1);
    assert_all_ran(&repo);
    repo.git(&["config", "--global", "safe.directory", repo.root.to_str().unwrap()]);
    repo.trueup(&["check"]).exits(1);
    assert_all_ran(&repo);
}

#[test]
fn a_bare_repository_is_accepted_as_git_accepts_it() {
    let repo = with_programs();
    // Inside a work tree, but not tracked by it.
    let bare = repo.clone_to("repo/mirror.git", &["--bare"]);
    bare.trueup(&["trust", "--rev", "HEAD"]).exits(0);
    bare.trueup(&["check", "--rev", "HEAD"]).exits(1);
    assert_eq!(handed(&repo), ["command"]);

    repo.git(&["config", "--global", "safe.bareRepository", "explicit"]);
    bare.trueup(&["check", "--rev", "HEAD"]).exits(1).says("safe.bareRepository");
    assert_eq!(handed(&repo), NONE);
    Ran::of(bare.command(BINARY).args(["check", "--rev", "HEAD"]).env("GIT_DIR", &bare.root)).exits(1);
    assert_eq!(handed(&repo), ["command"]);
}

#[test]
fn a_clone_with_its_git_directory_elsewhere_is_accepted() {
    let repo = with_programs();
    repo.git(&["init", "-q", "--template=", "--separate-git-dir", "store"]);
    repo.trueup(&["check"]).exits(1);
    assert_all_ran(&repo);
}
