//! Each way of going red leaves the work tree, index, refs and worktrees as they were.

use super::*;
#[cfg(unix)]
use crate::support::{BINARY, Ran};

/// Both scopes must refuse, for this reason.
#[track_caller]
fn assert_red(repo: &TestRepo, flags: &[&str], reason: &str) {
    let before = State::of(repo);
    for scope in [&[][..], &["--staged"]] {
        repo.trueup(&[&["fix"], scope, flags].concat()).exits(1).says(reason).says("nothing was changed");
        before.still_holds(repo);
    }
}

#[test]
fn a_failing_command() {
    let repo = renamed(&[("trueup.toml", &command("test", "echo spoilt > AGENTS.md; touch log; exit 3", ""))]);
    assert_red(&repo, &["--trust"], "`test` failed with exit status 3");
    repo.trueup(&["fix", "--trust", "--allow-existing"]).exits(1).says("fixed 1 finding");
    assert_eq!(repo.read("AGENTS.md"), MENDED);
}

#[test]
fn a_remaining_high_finding() {
    let repo = renamed(&[("CLAUDE.md", "Payments are in `src/pay.ts`.\n"), ("src/pay.ts", "export const pay = 2;\n")]);
    repo.remove("src/pay.ts");
    assert_red(&repo, &[], "at CLAUDE.md:1");
    repo.trueup(&["fix", "--fail-on", "critical"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), MENDED);
}

#[test]
fn a_protected_path_touched() {
    for (path, protected) in
        [("docs/api.txt", "protected = [\"docs\"]"), ("trueup.toml", ""), ("trueup-baseline.json", "")]
    {
        let fixer = command("gen", "test -f done", &format!("fix = {}", shell(&format!("touch done; echo >> {path}"))));
        let repo = renamed(&[("trueup.toml", &format!("{protected}\n{fixer}")), ("docs/api.txt", "")]);
        assert_red(
            &repo,
            &["--trust", "--allow-existing"],
            &format!("changed the protected path `{path}`, which is critical"),
        );
    }
}

#[test]
fn a_fix_aimed_at_a_protected_path_is_manual() {
    let repo = renamed(&[("trueup.toml", "protected = [\"CLAUDE.md\"]"), ("CLAUDE.md", STALE)]);
    assert_red(&repo, &[], "`CLAUDE.md` is protected");
    repo.trueup(&["fix", "--allow-existing"]).exits(1);
    assert_eq!((repo.read("AGENTS.md"), repo.read("CLAUDE.md")), (MENDED.into(), STALE.into()));
}

#[cfg(unix)]
#[test]
fn what_a_protected_link_leads_to_is_protected() {
    let repo = renamed(&[("trueup.toml", "protected = [\"CLAUDE.md\"]")]);
    repo.symlink("CLAUDE.md", "AGENTS.md").trueup(&["fix"]).exits(1).says("`AGENTS.md` is protected");
    assert_eq!(repo.read("AGENTS.md"), STALE);
}

#[test]
fn a_timeout() {
    let repo = renamed(&[("trueup.toml", &command("slow", "sleep 30", "timeout = \"50ms\""))]);
    assert_red(&repo, &["--trust", "--allow-existing"], "timed out");
}

#[test]
fn a_command_that_cannot_run() {
    let repo = renamed(&[("trueup.toml", "[[command]]\nname = \"lint\"\nrun = [\"no-such-linter\"]\n")]);
    assert_red(&repo, &["--allow-existing"], "is not trusted");
    assert_red(&repo, &["--allow-existing", "--select", "docs"], "is not trusted");
    assert_red(&repo, &["--allow-existing", "--trust"], "was not found");
    repo.trueup(&["fix", "--ignore", "commands/lint"]).exits(0);
}

#[test]
fn a_file_edited_meanwhile() {
    // The command stands in for an editor that saves once, early or late in the run.
    for (scope, moment) in [&[][..], &["--staged"]].into_iter().flat_map(|scope| [(scope, "login"), (scope, "session")])
    {
        let save = format!(
            "if grep -q {moment} AGENTS.md && mkdir \"$HOME/saved\"; then cp \"$HOME/edit\" \"$HOME/../repo/AGENTS.md\"; fi"
        );
        let repo = renamed(&[("trueup.toml", &command("editor", &save, ""))]);
        let edited = format!("A new first line.\n\n{STALE}");
        repo.write("../home/edit", &edited).write("AGENTS.md", &edited);
        let expected = State::of(&repo);
        repo.write("AGENTS.md", STALE).trueup(&[&["fix", "--trust"], scope].concat()).exits(1);
        expected.still_holds(&repo);
    }
}

#[test]
fn an_index_entry_changed_meanwhile() {
    let stage = "cd \"$HOME/../repo\" && git update-index --chmod=+x AGENTS.md";
    let repo = renamed(&[("trueup.toml", &command("stager", stage, ""))]);
    repo.trueup(&["fix", "--staged", "--trust"]).exits(1).says("`AGENTS.md` changed during the run");
    assert_eq!((repo.read("AGENTS.md"), shown(&repo, ":AGENTS.md")), (STALE.into(), STALE.into()));
}

#[test]
fn an_unstaged_edit_of_the_same_line() {
    let repo = renamed(&[("CLAUDE.md", STALE)]);
    repo.write("CLAUDE.md", STALE.replace("lives in", "is kept in"));
    let before = State::of(&repo);
    repo.trueup(&["fix", "--staged"]).exits(1).says("the fix of `CLAUDE.md` conflicts");
    before.still_holds(&repo);
}

#[test]
fn an_ignored_file_in_the_way() {
    let fixer =
        command("gen", "test -f out.txt", &format!("fix = {}", shell("echo made > out.txt; echo > .gitignore")));
    let repo = renamed(&[("trueup.toml", &fixer), (".gitignore", "out.txt\n"), ("out.txt", "precious")]);
    assert_red(&repo, &["--trust"], "the fix of `out.txt` conflicts");
}

#[test]
fn a_failure_to_stage_undoes_the_files() {
    let repo = renamed(&[("CLAUDE.md", STALE)]);
    repo.write(".git/index.lock", "");
    let before = State::of(&repo);
    repo.trueup(&["fix", "--staged"]).exits(2).says("nothing was changed: cannot stage the fixes");
    before.still_holds(&repo);
}

#[cfg(unix)]
#[test]
fn a_failed_write() {
    let repo = renamed(&[("CLAUDE.md", STALE)]);
    // Only the copy on disk is over the limit, so it is the last of the writes that fails.
    repo.write("CLAUDE.md", format!("{STALE}{}", "More.\n".repeat(20_000)));
    let before = State::of(&repo);
    let limited = "trap '' XFSZ; ulimit -f 64; exec \"$0\" fix --staged";
    Ran::of(repo.command("sh").args(["-c", limited, BINARY])).exits(2).says("cannot write the fix of `CLAUDE.md`");
    before.still_holds(&repo);
}
