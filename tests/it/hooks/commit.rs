use super::{AGENTS, LINT, commit, handed, installed};
use crate::support::{NONE, Ran, TestRepo};

#[test]
fn moving_a_file_that_a_doc_names_stops_the_commit_and_says_what_to_do() {
    let repo = installed();
    let before = repo.head();
    repo.rename("src/login.ts", "src/session.ts");
    let stopped = commit(&repo, &[]);
    stopped.exits(1).says("high[docs/dead-path]").says("AGENTS.md:3:").says("src/session.ts");
    assert_eq!(repo.head(), before);

    repo.write("AGENTS.md", AGENTS.replace("login", "session"));
    commit(&repo, &[]).exits(1);
    assert_eq!(commit(repo.stage_all(), &[]).exits(0).output(), "");
}

#[test]
fn the_way_to_skip_that_it_offers_works() {
    let repo = installed();
    repo.remove("src/login.ts").write("a.txt", "BAD\n").stage_all();
    commit(&repo, &[]).exits(1).says("`TRUEUP_SKIP=commands/lint,docs/dead-path git commit`");
    let skipping = |names| Ran::of(repo.command("git").env("TRUEUP_SKIP", names).args(["commit", "-qm", "change"]));
    skipping("docs").exits(1).says("commands/lint").never_says("dead-path");
    skipping("dosc").exits(1).says("did you mean `docs`");
    skipping("commands/lint,docs/dead-path").exits(0);
    repo.write("b.txt", "BAD\n").stage_all();
    skipping("all").exits(0);
}

#[test]
fn an_old_finding_stops_nobody_and_a_minor_one_takes_one_line() {
    let repo = installed();
    repo.remove("src/login.ts").commit("break it");
    assert_eq!(commit(repo.write("a.txt", "new\n"), &["-a"]).exits(0).output(), "");

    repo.write("trueup.toml", "[rules]\ndocs = \"low\"\n")
        .write("AGENTS.md", "See [it](gone.md).\n\nAnd [that](lost.md).\n");
    let passed = commit(&repo, &["-a"]);
    assert_eq!(passed.exits(0).says("2 findings (2 low)").output().lines().count(), 1);
}

#[test]
fn the_staged_text_is_checked_and_the_unstaged_text_is_left() {
    let repo = installed();
    repo.write("a.txt", "BAD\n").stage_all().write("a.txt", "mended on disk\n");
    commit(&repo, &[]).exits(1).says("a.txt:BAD");
    repo.stage_all().write("a.txt", "BAD on disk\n");
    commit(&repo, &[]).exits(0);
    assert_eq!(repo.git(&["show", "HEAD:a.txt"]), "mended on disk");
    assert_eq!(repo.read("a.txt"), "BAD on disk\n");
    assert_eq!(repo.git(&["stash", "list"]), "");
}

#[test]
fn commit_all_and_commit_path_use_the_index_that_git_names() {
    let repo = installed();
    repo.write("a.txt", "BAD\n").write("b.txt", "fine\n");
    commit(&repo, &["-a"]).exits(1);
    assert_eq!(handed(&repo), ["a.txt", "b.txt"]);

    repo.git(&["add", "a.txt"]);
    commit(&repo, &["-i", "b.txt"]).exits(1);
    assert_eq!(handed(&repo), ["a.txt", "b.txt"]);
    commit(&repo.at(repo.path("src")), &["../b.txt"]).exits(0);
    assert_eq!(handed(&repo), ["b.txt"]);
    assert_eq!(repo.git(&["status", "--short"]), "M  a.txt");
}

#[test]
fn the_first_commit_is_checked_whole_and_keeps_unstaged_edits() {
    let repo = TestRepo::new();
    repo.write("trueup.toml", LINT).write("a.txt", "BAD\n").trueup(&["install"]).exits(0);
    repo.stage_all().write("a.txt", "unstaged\n");
    commit(&repo, &[]).exits(1).says("a.txt:BAD");
    assert_eq!(repo.read("a.txt"), "unstaged\n");
    commit(repo.stage_all(), &[]).exits(0);
}

#[test]
fn an_amend_checks_only_what_is_added_to_it() {
    let repo = installed();
    repo.write("a.txt", "BAD\n").commit("past the hook");
    commit(repo.write("b.txt", "more\n"), &["-a", "--amend"]).exits(0);
    assert_eq!(handed(&repo), ["b.txt"]);
}

#[test]
fn a_merge_in_progress_answers_only_for_what_every_parent_lacks() {
    let repo = installed();
    repo.git(&["switch", "-qc", "side"]);
    repo.remove("src/login.ts").write("incoming.txt", "BAD\n").write("a.txt", "side\n").commit("side");
    repo.git(&["switch", "-q", "main"]);
    repo.write("a.txt", "main\n").commit("main");
    repo.try_git(&["merge", "side"]).exits(1);

    repo.write("a.txt", "BAD\n").stage_all().write("a.txt", "both\n");
    commit(&repo, &[]).exits(1).never_says("dead-path");
    assert_eq!(handed(&repo), ["a.txt"]);
    commit(repo.stage_all(), &[]).exits(0);
    assert_eq!(repo.git(&["rev-parse", "HEAD^2"]), repo.git(&["rev-parse", "side"]));
}

#[test]
fn a_file_only_meant_to_be_added_is_left_out() {
    let repo = installed();
    repo.write("later.txt", "BAD\n").git(&["add", "-N", "later.txt"]);
    repo.write("a.txt", "new\n").git(&["add", "a.txt"]);
    commit(&repo, &[]).exits(0);
    assert_eq!(handed(&repo), ["a.txt"]);
}

#[test]
fn a_bad_config_stops_the_commit_with_its_line_and_a_way_past() {
    let repo = installed();
    commit(repo.write("trueup.toml", "\nfail_on = 1\n"), &["-a"]).exits(1).says("trueup.toml:2:1").says("--no-verify");
    assert_eq!(handed(&repo), NONE);
}

#[cfg(unix)]
#[test]
fn the_usual_commit_starts_nothing_but_trueup_and_the_command() {
    let repo = installed();
    repo.write("trueup.toml", "[[command]]\nname = 'all'\nrun = ['/bin/sh', '-c', 'echo $PWD > $HOME/handed']\n");
    repo.write_all(
        &(0..20)
            .map(|number| format!("many/{number}"))
            .collect::<Vec<_>>()
            .iter()
            .map(|path| (path.as_str(), ""))
            .collect::<Vec<_>>(),
    );
    repo.write(".gitignore", "built/\n").write("built/out", "").commit("settings").trueup(&["trust"]).exits(0);
    repo.write("src/other.ts", "export const other = 2;\n").stage_all();
    // With nothing on PATH, neither git nor any helper of the shell could start.
    assert_eq!(Ran::of(repo.command(repo.path(".git/hooks/pre-commit")).env("PATH", "/nowhere")).exits(0).output(), "");
    assert_eq!(handed(&repo), [repo.root.to_str().unwrap()]);
}

#[test]
fn with_fixing_on_a_verified_fix_joins_the_commit() {
    let repo = installed();
    repo.write("trueup.toml", format!("[hooks]\nfix = true\n{LINT}")).commit("turn it on");
    let passed = commit(repo.rename("src/login.ts", "src/session.ts"), &[]);
    assert_eq!(passed.exits(0).says("fixed and staged 1 finding").output().lines().count(), 1);
    assert!(repo.git(&["show", "HEAD:AGENTS.md"]).contains("src/session.ts"));

    commit(repo.rename("src/session.ts", "src/auth.ts").write("a.txt", "BAD\n"), &["-a"])
        .exits(1)
        .says("nothing was changed");
    assert!(repo.read("AGENTS.md").contains("src/session.ts"));
}
