//! Every kind of repository gives the same answers.

use super::{commit, fill, filled, handed, installed, publish};
use crate::support::TestRepo;

/// A good commit passes and a bad one stops, with a command run in a temporary worktree; then the
/// same for a push, and a merge tells what it broke.
#[track_caller]
fn all_hooks_work(repo: &TestRepo) {
    repo.trueup(&["install"]).exits(0);
    repo.write("a.txt", "fine\n").stage_all().write("a.txt", "BAD unstaged\n");
    commit(repo, &[]).exits(0);
    assert_eq!(handed(repo), ["a.txt"]);
    assert_eq!(repo.git(&["show", "HEAD:a.txt"]), "fine");
    for flag in ["-a", "a.txt"] {
        commit(repo, &[flag]).exits(1).says("a.txt:BAD unstaged");
    }
    repo.git(&["checkout", "a.txt"]);
    repo.try_git(&["push", "origin", "HEAD:refs/heads/good"]).exits(0);

    repo.git(&["mv", "--sparse", "src/login.ts", "src/session.ts"]);
    commit(repo, &[]).exits(1).says("docs/dead-path").says("src/session.ts");
    commit(repo, &["--no-verify"]).exits(0);
    repo.try_git(&["push", "origin", "HEAD:refs/heads/bad"]).exits(1).says("docs/dead-path");

    let bad = repo.head();
    repo.git(&["reset", "-q", "--hard", "HEAD~"]);
    repo.try_git(&["merge", &bad]).exits(0).says("docs/dead-path");
}

fn published_with(flags: &[&str]) -> TestRepo {
    let repo = TestRepo::init(flags);
    fill(&repo);
    publish(&repo);
    repo
}

#[test]
fn sha_256() {
    all_hooks_work(&published_with(&["--object-format=sha256"]));
}

#[test]
#[ignore = "it needs a recent git: .ci/checks/recent-git runs it"]
fn refs_stored_at_a_uri() {
    for format in ["files", "reftable"] {
        let repo = TestRepo::new();
        std::fs::remove_dir_all(repo.path(".git")).unwrap();
        std::fs::create_dir(repo.beside("refs")).unwrap();
        let storage = format!("{format}://{}", repo.beside("refs").display());
        let mut init = repo.command("git");
        init.args(["init", "-q", "--template=", "-b", "main"]).env("GIT_REFERENCE_BACKEND", &storage);
        assert!(init.status().unwrap().success());
        let stored = repo.try_git(&["config", "extensions.refStorage"]).stdout;
        assert_eq!(stored.trim(), storage, "this git is too old to know GIT_REFERENCE_BACKEND");
        fill(&repo);
        publish(&repo);
        all_hooks_work(&repo);
    }
}

#[test]
#[ignore = "it needs git 2.45: .ci/checks/recent-git runs it"]
fn reftable() {
    all_hooks_work(&published_with(&["--ref-format=reftable"]));
}

#[test]
fn a_split_index_of_version_4() {
    let repo = published_with(&[]);
    repo.git(&["config", "core.splitIndex", "true"]);
    repo.git(&["config", "splitIndex.maxPercentChange", "100"]);
    repo.git(&["update-index", "--split-index", "--index-version", "4", "--untracked-cache"]);
    all_hooks_work(&repo);
}

#[test]
fn a_sparse_index_whose_cited_file_is_off_the_disk() {
    let repo = published_with(&[]);
    repo.git(&["sparse-checkout", "set", "--sparse-index", "elsewhere"]);
    assert!(!repo.path("src").exists());
    repo.write(
        "trueup.toml",
        format!("{}[[command]]\nname = 'whole'\nrun = ['test', '-f', 'src/other.ts']\n", super::LINT),
    );
    all_hooks_work(&repo);
}

#[test]
fn a_linked_worktree_uses_the_one_installation() {
    let repo = published_with(&[]);
    repo.git(&["worktree", "add", "-q", "../linked"]);
    all_hooks_work(&repo.at(repo.beside("linked")));
    commit(repo.write("b.txt", "BAD\n"), &["-a"]).exits(1).says("b.txt:BAD");
}

#[test]
fn a_shallow_clone() {
    let repo = filled();
    all_hooks_work(&repo.commit("second").clone_to("shallow", &["--depth=1"]));
}

#[test]
fn a_partial_clone() {
    let repo = filled();
    repo.write("b.txt", "later\n").commit("second").git(&["config", "uploadpack.allowFilter", "true"]);
    all_hooks_work(&repo.clone_to("partial", &["--filter=blob:none"]));
}

#[test]
fn inside_a_submodule_and_around_one() {
    let repo = installed();
    let library = repo.clone_to("library", &["--bare"]);
    repo.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.root.to_str().unwrap(),
        "sub.txt",
    ]);
    commit(repo.write("b.txt", "new\n"), &["-a"]).exits(0);
    assert_eq!(handed(&repo), ["b.txt"]);
    all_hooks_work(&repo.at(repo.path("sub.txt")));
    assert!(repo.path(".git/modules/sub.txt/hooks/pre-commit").exists());
}

#[test]
fn line_endings_that_git_converts_do_not_count_as_a_difference() {
    let repo = installed();
    repo.git(&["config", "core.autocrlf", "true"]);
    repo.write("a.txt", "BAD\r\n").stage_all();
    commit(&repo, &[]).exits(1).says("a.txt:BAD").never_says("temporary worktree");
}

#[test]
fn a_clone_with_the_settings_of_git_for_windows() {
    let origin = filled();
    origin.write("CLAUDE.md", "AGENTS.md").stage_all();
    let target = origin.git(&["rev-parse", ":CLAUDE.md"]);
    origin.git(&["update-index", "--cacheinfo", &format!("120000,{target},CLAUDE.md")]);
    origin.git(&["commit", "-qm", "a link"]);
    let settings = ["core.autocrlf=true", "core.symlinks=false", "core.ignoreCase=true", "core.fileMode=false"];
    let repo = origin.clone_to("laptop", &settings.map(|setting| ["--config", setting]).concat());
    repo.trueup(&["install"]).exits(0);

    // A name that differs only in case is another name to everyone else.
    repo.git(&["mv", "src/login.ts", "src/Login.ts"]);
    commit(&repo, &[]).exits(1).says("AGENTS.md:3").says("1 finding");
    repo.trueup(&["fix", "--staged"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), "# Guide\r\n\r\nLogin lives in `src/Login.ts`.\r\n");
    commit(&repo, &[]).exits(0);
    assert!(!repo.git(&["show", "HEAD:AGENTS.md"]).contains('\r'));

    repo.git(&["mv", "src/Login.ts", "src/session.ts"]);
    repo.trueup(&["fix"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), "# Guide\r\n\r\nLogin lives in `src/session.ts`.\r\n");
    assert_eq!(repo.read("CLAUDE.md"), "AGENTS.md");
    assert_eq!(repo.git(&["diff", "--name-only"]), "AGENTS.md");
}

#[cfg(unix)]
#[test]
fn unusual_names_reach_a_command_as_they_are() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let repo = installed();
    let mut names = vec![&b"-rf.txt"[..], b"a b$(x).txt", b"line\nbreak.txt", b"q\"uote'.txt"];
    // Other systems refuse a name that is not UTF-8.
    names.extend(cfg!(target_os = "linux").then_some(&b"caf\xE9.txt"[..]));
    for (index, name) in names.iter().map(|name| OsStr::from_bytes(name)).enumerate() {
        repo.write(name, format!("BAD {index}\n")).stage_all();
        commit(&repo, &[]).exits(1).says(&format!("BAD {index}")).never_says("temporary worktree");
        commit(repo.write(name, "fine\n"), &[]).exits(1).says(&format!("BAD {index}")).says("temporary worktree");
    }
    handed(&repo);
    commit(&repo, &["-a"]).exits(0);
    assert_eq!(handed(&repo)[..2], ["./-rf.txt", "a b$(x).txt"]);
}
