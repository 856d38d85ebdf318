//! What makes a reference proven dead, and what the message says of it.

use super::{repo_with, subjects};
use crate::support::{NONE, TestRepo};

fn message(repo: &TestRepo, flags: &[&str]) -> String {
    repo.check(flags)["findings"][0]["message"].as_str().unwrap().to_owned()
}

#[test]
fn renames_are_followed_through_chains_and_directories() {
    let repo = repo_with(
        ("AGENTS.md", "`src/auth/login.ts`\n\n`src/auth/`\n"),
        &["src/auth/login.ts", "src/auth/b.ts", "src/c.ts"],
    );
    repo.rename("src/auth/login.ts", "src/auth/session.ts");
    assert_eq!(message(&repo, &["--staged"]), "`src/auth/login.ts` was renamed to `src/auth/session.ts`");
    repo.commit("one")
        .rename("src/auth", "src/identity")
        .commit("two")
        .rename("src/identity/session.ts", "src/identity/user.ts")
        .commit("three");
    repo.trueup(&["check"])
        .exits(1)
        .says("`src/auth/login.ts` was renamed to `src/identity/user.ts`")
        .says("`src/auth/` was renamed to `src/identity`");
}

#[test]
fn a_removal_names_its_commit() {
    let repo = repo_with(("README.md", "Run `tools/sync.py`.\n"), &["tools/sync.py"]);
    let removal = repo.remove("tools").commit("remove").head();
    repo.commit("later");
    assert_eq!(message(&repo, &[]), format!("`tools/sync.py` no longer exists: it was removed in {}", &removal[..7]));
}

#[test]
fn a_file_that_is_edited_as_it_moves_is_still_a_rename() {
    let body: String = (0..20).map(|line| format!("line {line}\n")).collect();
    let repo = TestRepo::with(&[("AGENTS.md", "`src/a.ts`\n"), ("src/a.ts", &body)]);
    std::fs::remove_file(repo.path("src/a.ts")).unwrap();
    repo.write("src/b.ts", body + "one more\n");
    assert_eq!(message(&repo, &[]), "`src/a.ts` was renamed to `src/b.ts`");
}

#[test]
fn a_namesake_does_not_hide_what_resolved_exactly() {
    let repo = repo_with(("AGENTS.md", "`lib/pay.ts`\n"), &["lib/pay.ts", "demo/lib/pay.ts"]);
    repo.remove("lib/pay.ts");
    assert_eq!(subjects(&repo, &["--staged"]), ["lib/pay.ts"]);
    repo.commit("remove");
    assert_eq!(subjects(&repo, &[]), ["lib/pay.ts"]);
}

#[test]
fn the_end_of_a_path_is_proven_dead_when_its_file_goes() {
    let repo = repo_with(("AGENTS.md", "`routes/pay.ts`\n"), &["api/src/routes/pay.ts"]);
    repo.rename("api/src/routes/pay.ts", "api/src/routes/charge.ts");
    assert_eq!(repo.findings(&["--staged"]), ["high docs/dead-path AGENTS.md:1 routes/pay.ts"]);
}

#[test]
fn a_file_that_git_now_ignores_is_not_dead() {
    let repo = repo_with(("AGENTS.md", "`config/local.toml`\n"), &["config/local.toml", "config/base.toml"]);
    repo.remove("config/local.toml").write(".gitignore", "local.toml\n").stage_all();
    assert_eq!(repo.findings(&["--staged"]), NONE);
}

#[test]
fn a_stage_folder_may_be_empty_for_a_while() {
    let repo = repo_with(
        ("AGENTS.md", "Plans go in `plans/active/`, then `plans/done/`.\n"),
        &["plans/active/a.txt", "plans/done/b.txt"],
    );
    repo.rename("plans/active/a.txt", "plans/done/a.txt");
    assert_eq!(repo.findings(&["--staged"]), NONE);
    assert_eq!(subjects(repo.remove("plans"), &["--staged"]), ["plans/active/", "plans/done/"]);
}

#[test]
fn a_forbidden_file_is_not_dead_and_no_fix_rewrites_it() {
    let doc = "Never add `src/utils.ts`. Never edit `src/gen.ts`.\n";
    let repo = repo_with(("AGENTS.md", doc), &["src/utils.ts", "src/gen.ts"]);
    repo.rename("src/utils.ts", "src/text.ts").rename("src/gen.ts", "src/made.ts");
    assert_eq!(subjects(&repo, &[]), ["src/gen.ts"]);
    repo.trueup(&["fix"]).exits(0);
    assert_eq!(repo.read("AGENTS.md"), "Never add `src/utils.ts`. Never edit `src/made.ts`.\n");
}

#[test]
fn a_guide_s_common_names_are_the_reader_s_own() {
    let repo = repo_with(
        ("docs/guide.md", "Edit `tsconfig.json` and `src/index.ts`. Create `tools/setup.sh`.\n"),
        &["tsconfig.json", "src/index.ts", "tools/setup.sh"],
    );
    repo.remove("tsconfig.json").remove("src").remove("tools");
    assert_eq!(repo.findings(&["--staged"]), NONE);
}

#[test]
fn the_index_is_checked_and_not_the_disk() {
    let repo = repo_with(("AGENTS.md", "`a.ts`\n"), &["a.ts"]);
    repo.rename("a.ts", "b.ts").write("AGENTS.md", "`b.ts`\n");
    repo.trueup(&["hook", "pre-commit"]).exits(1).says("AGENTS.md:1:2").says("b.ts");
    repo.stage_all().trueup(&["hook", "pre-commit"]).exits(0);
}

#[test]
fn an_old_finding_fails_no_other_change_and_costs_no_history() {
    let repo = repo_with(("AGENTS.md", "`src/a.ts` and `src/b.ts`\n"), &["src/a.ts", "src/b.ts", "src/c.ts"]);
    repo.remove("src/a.ts").commit("old damage");
    repo.write("src/c.ts", "edited").write("AGENTS.md", "# Notes\n`src/a.ts` and `src/b.ts`\n").stage_all();
    repo.trueup(&["hook", "pre-commit"]).exits(0);
    assert_eq!(subjects(repo.remove("src/b.ts"), &["--staged"]), ["src/b.ts"]);
    assert!(!repo.path(".git/trueup/history.cache").exists());
}

#[test]
fn a_shallow_clone_still_judges_the_change_and_says_what_it_lacks() {
    let origin = repo_with(("README.md", "`src/a.ts` and `src/b.ts`\n"), &["src/a.ts", "src/b.ts"]);
    let clone = origin.remove("src/a.ts").commit("remove").clone_to("shallow", &["--depth=1"]);
    clone.trueup(&["check"]).exits(0).says("history was not available");
    assert_eq!(subjects(clone.remove("src/b.ts"), &["--staged"]), ["src/b.ts"]);
    clone.git(&["fetch", "-q", "--unshallow"]);
    assert_eq!(subjects(&clone, &[]), ["src/a.ts", "src/b.ts"]);
}

#[test]
fn the_history_cache_changes_only_the_time() {
    let repo = repo_with(("README.md", "`src/a.ts` and `src/b.ts`\n"), &["src/c.ts"]);
    let start = repo.head();
    for (branch, file) in [("one", "src/a.ts"), ("two", "src/b.ts")] {
        repo.git(&["checkout", "-q", "-b", branch, &start]);
        repo.write(file, file)
            .write("README.md", format!("`src/a.ts` and `src/b.ts` {branch}\n"))
            .commit("add")
            .remove(file)
            .commit("remove");
    }
    for (branch, dead) in [("one", "src/a.ts"), ("two", "src/b.ts"), ("one", "src/a.ts")] {
        assert_eq!(subjects(&repo, &["--rev", branch]), [dead]);
    }
    let cache = repo.path(".git/trueup/history.cache");
    let whole = std::fs::read(&cache).unwrap();
    for damaged in [&whole[..whole.len() / 2], &[0xFF; 64], &[]] {
        std::fs::write(&cache, damaged).unwrap();
        assert_eq!(subjects(&repo, &["--rev", "one"]), ["src/a.ts"]);
    }
}
