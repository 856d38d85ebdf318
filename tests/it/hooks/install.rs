use std::collections::BTreeMap;
use std::fs::Permissions;
use std::path::{Path, PathBuf};

use super::{commit, filled, handed, installed, publish};
use crate::support::{BINARY, Ran, TestRepo, path_with_trueup};

/// Each file and link below a folder, with its mode and its content or target.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, (Permissions, Vec<u8>)> {
    let describe = |file: PathBuf| {
        let target = file.read_link().map(|target| target.into_os_string().into_encoded_bytes());
        let content = target.or_else(|_| std::fs::read(&file)).unwrap();
        (file.clone(), (file.symlink_metadata().unwrap().permissions(), content))
    };
    std::fs::read_dir(folder).unwrap().map(|entry| describe(entry.unwrap().path())).collect()
}

fn stops_a_bad_commit(repo: &TestRepo) -> Ran {
    let ran = commit(repo.write("a.txt", "BAD\n"), &["-a"]);
    ran.exits(1).says("a.txt:BAD");
    ran
}

#[test]
fn an_earlier_pre_push_hook_and_ours_both_get_the_refs() {
    let repo = filled();
    publish(&repo);
    repo.write_executable(".git/hooks/pre-push", "#!/bin/sh\ngrep refs/heads/main\n").trueup(&["install"]).exits(0);
    repo.write("a.txt", "BAD\n").commit("bad");
    repo.try_git(&["push", "origin", "main"]).exits(1).says(&format!("refs/heads/main {}", repo.head()));
    assert_eq!(handed(&repo), ["a.txt"]);
}

#[cfg(unix)]
#[test]
fn earlier_hooks_keep_running_with_their_arguments_and_input() {
    let repo = filled();
    publish(&repo);
    // Like many real ones, these find their work by their own name and their neighbours by their folder.
    repo.write(".git/hooks/shared.sh", "echo \"${0##*/} $*\" >> \"$HOME/earlier\"\n");
    let script = "#!/bin/sh\n. \"$(dirname \"$0\")/shared.sh\"\ncat >> \"$HOME/earlier\"\n! test -e \"$HOME/refuse\"\n";
    repo.write_executable(".git/hooks/pre-push", script).write_executable(".git/hooks/post-merge", script);
    repo.write_executable("tools/hook", script).symlink(".git/hooks/pre-commit", "../../tools/hook");
    repo.trueup(&["install"]).exits(0).says("which first runs");

    let old = repo.head();
    repo.git(&["switch", "-qc", "side"]);
    commit(repo.write("a.txt", "new\n"), &["-a"]).exits(0);
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "side"]);
    repo.git(&["push", "-q", "origin", "main"]);
    let (new, url) = (repo.head(), repo.beside("origin.git"));
    let pushed = format!("pre-push origin {}\nrefs/heads/main {new} refs/heads/main {old}\n", url.display());
    assert_eq!(repo.read(repo.beside("home/earlier")), format!("pre-commit \npost-merge 0\n{pushed}"));
    assert_eq!(handed(&repo), ["a.txt", "a.txt"]);

    repo.write(repo.beside("home/refuse"), "").write("a.txt", "newer\n");
    commit(&repo, &["-a"]).exits(1);
    repo.commit("past the hook").try_git(&["push", "origin", "main"]).exits(1);
}

#[cfg(unix)]
#[test]
fn installing_twice_is_harmless_and_uninstalling_restores_every_byte() {
    let repo = filled();
    repo.write_executable(".git/hooks/pre-commit", "#!/bin/sh\necho mine\n").write(".git/hooks/notes", "kept");
    repo.write(".git/hooks/pre-push", b"#!/bin/sh\r\nexit 1 # off: caf\xE9")
        .symlink(".git/hooks/post-merge", "../../gone");
    let before = files_in(&repo.path(".git/hooks"));
    repo.trueup(&["install"]).exits(0);
    let once = files_in(&repo.path(".git/hooks"));
    repo.trueup(&["install"]).exits(0);
    assert_eq!(files_in(&repo.path(".git/hooks")), once);
    assert_eq!(stops_a_bad_commit(&repo).output().matches("mine").count(), 1);
    publish(&repo);
    repo.git(&["push", "-q", "origin", "main"]);

    repo.trueup(&["uninstall"]).exits(0);
    assert_eq!(files_in(&repo.path(".git/hooks")), before);
    assert!(!repo.path(".git/hooks.before-trueup").exists());
    repo.trueup(&["uninstall"]).exits(0).says("nothing was installed");
    assert_eq!(files_in(&repo.path(".git/hooks")), before);
}

#[test]
fn nothing_is_lost_when_our_script_was_replaced_or_edited() {
    let repo = filled();
    repo.write_executable(".git/hooks/pre-commit", "#!/bin/sh\necho first\n").trueup(&["install"]).exits(0);
    repo.write_executable(".git/hooks/pre-commit", "#!/bin/sh\necho second\n");
    repo.trueup(&["uninstall"]).exits(0).says("is no longer ours");
    repo.trueup(&["install"]).exits(0).says("kept as .git/hooks/pre-commit.kept-1");
    stops_a_bad_commit(&repo).says("second");

    repo.write(".git/hooks/pre-push", repo.read(".git/hooks/pre-push") + "echo added\n");
    repo.trueup(&["uninstall"]).exits(0).says("kept as .git/hooks/pre-push.kept-1");
    for (file, word) in [("pre-commit", "second"), ("pre-commit.kept-1", "first"), ("pre-push.kept-1", "added")] {
        assert!(repo.read(format!(".git/hooks/{file}")).contains(word));
    }
}

#[cfg(unix)]
#[test]
fn the_recorded_path_is_tried_then_path_and_then_the_commit_fails() {
    let repo = filled();
    let (first, second) = (repo.beside("it's $here"), repo.beside("bin"));
    std::fs::create_dir(&first).unwrap();
    Ran::of(repo.command("sh").args(["-c", r#"ln "$0" "$1" || cp "$0" "$1""#, BINARY]).arg(first.join("trueup")))
        .exits(0);
    Ran::of(repo.command(first.join("trueup")).arg("install")).exits(0);
    repo.remove("src/login.ts");
    let git = which::which("git").unwrap();
    let from_an_editor = || Ran::of(repo.command(&git).env("PATH", &second).args(["commit", "-qm", "change"]));
    from_an_editor().exits(1).says("docs/dead-path");
    std::fs::rename(&first, &second).unwrap();
    from_an_editor().exits(1).says("docs/dead-path");
    std::fs::remove_dir_all(&second).unwrap();
    from_an_editor().exits(1).says("trueup: not found");
}

#[test]
fn a_hooks_path_of_this_clones_own_is_used() {
    let repo = installed();
    repo.git(&["config", "core.hooksPath", "private/hooks"]);
    repo.at(repo.path("src")).trueup(&["install"]).exits(0).says("private/hooks/pre-commit");
    stops_a_bad_commit(&repo);
    repo.trueup(&["uninstall"]).exits(0);
    assert!(files_in(&repo.path("private/hooks")).is_empty() && files_in(&repo.path(".git/hooks")).is_empty());

    if cfg!(unix) {
        repo.git(&["config", "core.hooksPath", "/dev/null"]);
        repo.trueup(&["install"]).exits(2).says("git runs no hooks");
    }
}

#[test]
fn a_tracked_or_shared_hooks_directory_needs_consent() {
    for (scope, why) in [("--local", "is tracked"), ("--global", "other repositories may share")] {
        let repo = filled();
        let folder = if scope == "--local" { repo.path("githooks") } else { repo.beside("home/githooks") };
        repo.write_executable(folder.join("pre-commit"), "#!/bin/sh\necho theirs\n").commit("hooks");
        repo.git(&["config", scope, "core.hooksPath", if scope == "--local" { "githooks" } else { "~/githooks" }]);
        let before = files_in(&folder);
        repo.trueup(&["install"]).exits(2).says(why).says("--shared").says(r#"trueup hook pre-push "$@""#);
        assert_eq!(files_in(&folder), before);

        repo.trueup(&["install", "--shared"]).exits(0);
        assert_eq!(repo.read(folder.join("pre-commit")).contains(BINARY), scope == "--global");
        repo.trueup(&["install"]).exits(0);
        repo.trueup(&["uninstall"]).exits(2).says("--shared");
        repo.trueup(&["uninstall", "--shared"]).exits(0);
        assert_eq!(files_in(&folder), before);
    }
}

#[test]
fn husky_is_left_alone_and_the_lines_given_for_it_work() {
    let repo = filled();
    for hook in ["pre-commit", "post-merge", "pre-push"] {
        repo.write_executable(format!(".husky/_/{hook}"), "#!/bin/sh\nsh -e \".husky/${0##*/}\" \"$@\"\n");
    }
    repo.git(&["config", "core.hooksPath", ".husky/_"]);
    let before = files_in(&repo.path(".husky/_"));
    let told = repo.trueup(&["install"]);
    let lines: Vec<_> = told.exits(2).says("husky").stderr.lines().skip(1).map(str::trim).collect();
    for pair in lines.chunks(2) {
        repo.write(pair[0].trim_start_matches("in ").trim_end_matches(':'), pair[1]);
    }
    repo.rename("src/login.ts", "src/session.ts");
    let mut commit = repo.command("git");
    Ran::of(commit.args(["commit", "-qm", "rename"]).env("PATH", path_with_trueup())).exits(1).says("docs/dead-path");
    if which::which("trueup").is_err() {
        repo.try_git(&["commit", "-qm", "rename"]).exits(0).says("trueup is not installed");
    }
    repo.trueup(&["install"]).exits(0).says("pre-push is already run by husky");
    assert_eq!(files_in(&repo.path(".husky/_")), before);
}

#[test]
fn lefthook_keeps_its_hooks_and_gets_lines_to_add() {
    let repo = filled();
    let script = "#!/bin/sh\ncall_lefthook run \"pre-push\" \"$@\"\n";
    repo.write(".lefthook.yml", "").write_executable(".git/hooks/pre-push", script);
    let told = repo.trueup(&["install"]);
    told.exits(2).says("add this to .lefthook.yml").says("use_stdin: true").says("pre-commit is installed");
    assert_eq!(repo.read(".git/hooks/pre-push"), script);
    assert!(!told.stderr.contains(r#"\""#), "lefthook on Windows would not escape a double quote");
    repo.write(".lefthook.yml", told.stderr.split_once("\n\n").unwrap().1);
    repo.trueup(&["install"]).exits(0).says("pre-push is already run by lefthook");

    let skipped = "pre-push:\n  commands:\n    trueup:\n      run: 'trueup hook pre-push # {files}'\n      files: echo lefthook.yml\n";
    repo.write(".lefthook.yml", skipped).trueup(&["doctor"]).says("lefthook does not run trueup");
    std::fs::rename(repo.path(".lefthook.yml"), repo.path("lefthook.yml")).unwrap();
    repo.trueup(&["doctor"]).says("run by lefthook");
}

#[test]
fn under_pre_commit_our_script_takes_the_place_that_it_chains_to() {
    let repo = filled();
    let script = "#!/bin/sh\n# File generated by pre-commit\n: hook-impl\necho runner\nexec \"$0.legacy\"\n";
    repo.write_executable(".git/hooks/pre-commit", script)
        .write_executable(".git/hooks/pre-commit.legacy", "echo mine\n");
    let before = files_in(&repo.path(".git/hooks"));
    repo.trueup(&["install"]).exits(0);
    assert_eq!(repo.read(".git/hooks/pre-commit"), script);
    stops_a_bad_commit(&repo).says("runner\nmine\n");
    repo.trueup(&["uninstall"]).exits(0);
    assert_eq!(files_in(&repo.path(".git/hooks")), before);

    repo.write(".pre-commit-config.yaml", "repos:\n- repo: x\n  hooks:\n  - id: trueup\n");
    repo.trueup(&["install"]).exits(0).says("pre-commit is already run by pre-commit or prek");
}

#[test]
fn another_runners_config_alone_stops_nothing() {
    let repo = filled();
    repo.write_all(&[
        ("lefthook.yml", ""),
        (".pre-commit-config.yaml", "repos: []\n"),
        (".husky/pre-commit", "npm test\n"),
    ]);
    repo.commit("runners").trueup(&["install"]).exits(0);
    stops_a_bad_commit(&repo);
}

#[test]
fn every_entry_offered_to_pre_commit_runs() {
    let repo = filled();
    let entries = include_str!("../../../.pre-commit-hooks.yaml")
        .lines()
        .filter_map(|line| line.strip_prefix("  entry: trueup "));
    assert_eq!(
        entries.map(|entry| repo.trueup(&entry.split(' ').collect::<Vec<_>>()).code).collect::<Vec<_>>(),
        [0; 8]
    );
}

#[cfg(unix)]
#[test]
fn one_script_that_serves_many_hooks_through_links_still_does() {
    let repo = filled();
    repo.write_executable(".git/hooks/pre-commit", "#!/bin/sh\necho \"${0##*/}\" >> \"$HOME/earlier\"\n");
    repo.symlink(".git/hooks/post-merge", "pre-commit").symlink(".git/hooks/post-checkout", "./pre-commit");
    let before = files_in(&repo.path(".git/hooks"));
    repo.trueup(&["install"]).exits(0);
    repo.trueup(&["install"]).exits(0);
    stops_a_bad_commit(&repo);
    assert_eq!(repo.stage_all().try_git(&["switch", "-qc", "side"]).exits(0).output(), "");
    repo.commit("past the hook").git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "side"]);
    assert_eq!(repo.read(repo.beside("home/earlier")), "pre-commit\npost-checkout\npost-checkout\npost-merge\n");
    repo.trueup(&["uninstall"]).exits(0);
    assert_eq!(files_in(&repo.path(".git/hooks")), before);
    assert!(!repo.path(".git/hooks.before-trueup").exists());
}

/// The system ends the process when it first writes to a file.
fn stopped_at_the_first_write(repo: &TestRepo, command: &str) {
    let status =
        repo.command("sh").args(["-c", r#"ulimit -c 0; ulimit -f 0; exec "$0" "$1""#, BINARY, command]).output();
    assert!(!status.unwrap().status.success());
}

#[test]
fn a_stopped_install_leaves_the_users_hook_running_and_can_be_finished_or_undone() {
    for commands in [&["install", "uninstall"][..], &["uninstall"]] {
        let repo = filled();
        repo.write_executable(".git/hooks/pre-commit", "#!/bin/sh\necho mine\n");
        stopped_at_the_first_write(&repo, "install");
        commit(&repo, &["--allow-empty"]).exits(0).says("mine");
        for command in commands {
            repo.trueup(&[command]).exits(0).never_says("kept as").never_says("no longer ours");
            assert_eq!(commit(&repo, &["--allow-empty"]).exits(0).output(), "mine\n");
        }
        assert!(!repo.path(".git/hooks.before-trueup").exists());
    }
}

#[cfg(unix)]
#[test]
fn an_uninstall_that_stops_half_way_leaves_linked_hooks_running() {
    let repo = filled();
    publish(&repo);
    repo.write_executable(".git/hooks/pre-commit", "#!/bin/sh\necho \"mine: ${0##*/}\"\n");
    repo.symlink(".git/hooks/pre-push", "pre-commit").trueup(&["install"]).exits(0);
    // Nothing can be put back from a folder, so it stops after pre-commit and before pre-push.
    repo.write(".git/hooks.before-trueup/post-merge/obstacle", "");
    repo.trueup(&["uninstall"]).exits(2);
    commit(&repo, &["--allow-empty"]).exits(0).says("mine: pre-commit");
    repo.try_git(&["push", "origin", "main"]).exits(0).says("mine: pre-push");

    std::fs::remove_dir_all(repo.path(".git/hooks.before-trueup/post-merge")).unwrap();
    repo.trueup(&["uninstall"]).exits(0).never_says("no longer ours");
    assert!(!repo.path(".git/hooks.before-trueup").exists());
}
