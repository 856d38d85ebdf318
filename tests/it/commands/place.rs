//! Where a command runs, and what it sees there.

use super::{command, repo_with};
use crate::hooks::{commit, handed};
use crate::support::{Ran, TestRepo};

const NOTE_PLACE: &str = "pwd >> $HOME/handed";

fn ran_in_place(repo: &TestRepo) -> bool {
    repo.trueup(&["check", "--staged"]).exits(0);
    let places = handed(repo);
    assert_eq!(places.len(), 1);
    places[0] == repo.root.to_str().unwrap()
}

#[cfg(unix)]
#[test]
fn with_files_only_those_files_must_match_the_disk() {
    let repo = repo_with(&command("where", &format!("{NOTE_PLACE} # $@"), ""));
    repo.write("a.txt", "new").stage_all().write("b.txt", "unstaged").write("stray", "");
    assert!(ran_in_place(&repo));
    assert!(!ran_in_place(repo.write("a.txt", "NEW")));
    assert!(!ran_in_place(repo.write_executable("a.txt", "new")));
    assert_eq!(repo.path(".git/trueup/scratch").read_dir().into_iter().flatten().count(), 0);
    assert_eq!(std::fs::read_dir(repo.beside("tmp")).unwrap().count(), 0);
}

#[test]
fn without_files_all_that_is_covered_must_match_the_disk() {
    let repo = repo_with(&command("where", NOTE_PLACE, "files = ['**/*.txt']"));
    for number in 0..20 {
        repo.write(format!("many/{number}.txt"), "old");
    }
    repo.write(".gitignore", "built.txt\n").stage_all().write(".git/info/exclude", "private.txt\n");
    repo.write_all(&[("built.txt", ""), ("many/private.txt", ""), ("new/stray.md", "")]);
    assert!(ran_in_place(&repo));
    assert!(!ran_in_place(repo.write("many/7.txt", "new")));
    assert!(ran_in_place(repo.write("many/7.txt", "old")));
    assert!(!ran_in_place(repo.write("new/forgotten.txt", "")));
    assert!(ran_in_place(repo.stage_all()));
    std::fs::remove_file(repo.path("b.txt")).unwrap();
    assert!(!ran_in_place(&repo));
}

#[cfg(unix)]
#[test]
fn the_script_that_runs_is_the_one_being_committed() {
    let repo = repo_with("[[command]]\nname = 'own'\nrun = ['./tools/lint', '{files}']\nfiles = ['*.txt']\n");
    repo.write_executable("tools/lint", "#!/bin/sh\necho staged; exit 1\n").write("a.txt", "new").stage_all();
    commit(repo.write("tools/lint", "#!/bin/sh\n"), &[]).exits(1).says("staged").says("`tools/lint` on disk");
}

#[test]
fn linked_folders_are_there_and_outlive_the_worktree() {
    let config = command("linked", "cat deps/tool", "link = ['deps', 'deps/inner', 'absent']")
        + &command("bare", "cat other/tool", "");
    let repo = repo_with(&config);
    repo.write(".gitignore", "deps\nother\n").write_all(&[
        ("deps/tool", "x"),
        ("deps/inner/more", ""),
        ("other/tool", "x"),
    ]);
    repo.stage_all().write("a.txt", "unstaged");
    commit(&repo, &[]).exits(1).says("commands/bare").says("its `link`").never_says("commands/linked");
    assert_eq!(repo.read("deps/tool"), "x");
}

#[test]
fn a_large_repository_is_written_out_only_as_far_as_needed() {
    let script =
        r#"test -f many/1 && echo whole >> $HOME/handed || echo part >> $HOME/handed; test -f lint.ini && sh "$@""#;
    let repo = repo_with(&command("lint", script, "files = ['src']"));
    let empty = repo.git(&["hash-object", "-w", "/dev/null"]);
    let entries = (0..1001).map(|number| format!("100644,{empty},many/{number}"));
    Ran::of(
        repo.command("git")
            .args(["update-index", "--add"])
            .args(entries.flat_map(|entry| ["--cacheinfo".into(), entry])),
    )
    .exits(0);
    let check = |staged: &str, code| {
        repo.write("lint.ini", "").write("src/a", staged).git(&["add", "lint.ini", "src"]);
        repo.write("src/a", "unstaged").trueup(&["check", "--staged", "--select", "commands"]).exits(code);
        handed(&repo)
    };
    assert_eq!(check("true", 0), ["part"]);
    // A failure for want of a file that was left out is no failure.
    assert_eq!(check("test -f many/2", 0), ["part", "whole"]);
}

#[test]
fn a_command_that_runs_git_cannot_reach_the_commit_being_made() {
    let script = r#"env | grep -E "^GIT_(DIR|INDEX_FILE|WORK_TREE|PREFIX|CONFIG_PARAMETERS)=" && exit 1
        cd "$(mktemp -d)" && git init -q && touch x && git add x && git init -q --bare y"#;
    let repo = repo_with(&command("tests", script, ""));
    repo.write_executable(".git/hooks/post-checkout", "#!/bin/sh\necho post-checkout >> $HOME/handed\n");
    repo.git(&["worktree", "add", "-q", "../linked"]);
    assert_eq!(handed(&repo), ["post-checkout"]);
    for tree in [repo.at(repo.root.clone()), repo.at(repo.beside("linked"))] {
        // The stray file sends the second commit's command to a temporary worktree.
        for (text, stray) in [("first", None), ("second", Some("stray"))] {
            stray.map(|stray| tree.write(stray, ""));
            tree.write("a.txt", text).git(&["-c", "user.name=Test", "commit", "-qam", "change"]);
            assert_eq!(tree.git(&["show", "HEAD:a.txt"]), text);
            assert_eq!(tree.git(&["ls-files"]), "a.txt\nb.txt\ntrueup.toml");
        }
    }
    assert_eq!(repo.git(&["config", "core.bare"]), "false");
    assert!(handed(&repo).is_empty());
}

#[test]
fn a_commit_of_a_bare_repository_is_checked_in_a_temporary_worktree() {
    let bare = repo_with(&command("show", "cat b.txt; exit 1", "")).clone_to("bare.git", &["--bare"]);
    bare.trueup(&["check", "--rev", "main", "--trust"]).exits(1).says("= b");
}
