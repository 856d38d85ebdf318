//! A first check of a repository with many old findings, and following its advice.

use crate::support::{Ran, TestRepo};

const CITES_BOTH: &str = "See `src/old/a.ts`.\n\nAnd `src/old/b.ts`.\n";

/// One folder was renamed, which three docs cite. One of them also links to a page that was removed.
fn neglected() -> TestRepo {
    let repo = TestRepo::with(&[
        ("A guide.md", "Read [this](src/old/a.ts).\n\nThen [the plan](docs/plan.md).\n"),
        ("CLAUDE.md", CITES_BOTH),
        ("README.md", CITES_BOTH),
        ("docs/plan.md", "# Plan\n"),
        ("src/old/a.ts", "export const a = 1;\n"),
        ("src/old/b.ts", "export const b = 2;\n"),
    ]);
    repo.rename("src/old", "src/new").remove("docs/plan.md").commit("tidy");
    repo
}

/// Runs the command that stands in backticks after these words.
#[track_caller]
fn follow(repo: &TestRepo, said: &Ran, lead: &str) -> Ran {
    let output = said.says(lead).output();
    let command = output.split_once(lead).unwrap().1.split('`').nth(1).unwrap();
    let words = shlex::split(command).unwrap();
    repo.trueup(&words[1..].iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn one_rename_is_one_entry_that_starts_in_the_agent_doc() {
    let checked = neglected().trueup(&["check"]);
    let places: Vec<_> = checked.stdout.lines().filter_map(|line| line.trim().strip_prefix("--> ")).collect();
    assert_eq!(places, ["CLAUDE.md:1:6", "A guide.md:3:17"]);
    checked.says("the same cause in 4 more places").says("README.md:3 (`src/old/b.ts`)").says("(6 high) from 2 causes");
    let rows: Vec<_> =
        checked.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let first_file = rows.iter().position(|row| row.starts_with("File ")).unwrap() + 1;
    assert_eq!(rows[first_file], "CLAUDE.md 2 2 0");
    assert!(rows.contains(&"docs/dead-link 2 1 0".to_owned()), "{rows:?}");
}

#[test]
fn the_names_that_one_commit_removed_from_one_file_are_one_cause() {
    let repo = TestRepo::with(&[
        ("AGENTS.md", "Call `open_cart()`.\n\nThen `close_cart()`.\n"),
        ("cart.py", "def open_cart(): pass\ndef close_cart(): pass\n"),
    ]);
    let checked = repo.write("cart.py", "").commit("empty it").trueup(&["check"]);
    checked.says("AGENTS.md:3 (`close_cart").says("(2 high) from 1 cause");
}

#[test]
fn the_same_words_about_different_files_are_different_causes() {
    let page = "# Title\n\nSee [below](#nowhere).\n";
    let repo = TestRepo::with(&[("a/AGENTS.md", page), ("b/AGENTS.md", page)]);
    repo.trueup(&["check"]).says("2 findings").never_says("cause");
}

#[test]
fn concise_has_a_line_for_each_finding() {
    let checked = neglected().trueup(&["check", "--format", "concise"]);
    checked.exits(1).says("\nCLAUDE.md:3:6: high[docs/dead-path]: `src/old/b.ts` was renamed to `src/new/b.ts`");
    assert_eq!(checked.stdout.lines().count(), 6 + 1);
}

#[test]
fn the_advice_fixes_what_it_counts_in_any_scope() {
    let scopes: [(&[&str], usize); 4] =
        [(&[], 5), (&["A guide.md"], 1), (&["--select", "docs/dead-path"], 4), (&["--since", "HEAD^"], 5)];
    for (flags, fixable) in scopes {
        let repo = neglected();
        let checked = repo.trueup(&[&["check"], flags].concat());
        follow(&repo, &checked, &format!("{fixable} can be fixed safely")).says(&format!("fixed {fixable} finding"));
        assert_eq!(repo.findings(&[]).len(), 6 - fixable);
    }
}

#[test]
fn a_hook_s_advice_works_beside_a_finding_that_has_no_fix() {
    let repo = neglected();
    repo.git(&["reset", "-q", "--soft", "HEAD^"]);
    follow(&repo, &repo.trueup(&["hook", "pre-commit"]), "to fix:").says("fixed and staged 5 findings");
}

#[test]
fn no_fix_is_offered_for_a_protected_file() {
    let repo = neglected();
    let checked = repo.write("trueup.toml", "protected = ['*.md']\n").trueup(&["check"]);
    checked.says("`CLAUDE.md` is protected").never_says("trueup fix");
}

#[test]
fn earlier_failures_take_two_lines_and_a_team_can_allow_them() {
    let repo = neglected();
    let refused = repo.trueup(&["fix"]);
    refused.exits(1).says("5 findings can be fixed, but the check would still fail on 1 earlier finding");
    assert_eq!(refused.says("`trueup fix --allow-existing`").output().lines().count(), 2);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.write("trueup.toml", "[fix]\nallow-existing = true\n").trueup(&["fix"]).exits(1).says("fixed 5 findings");
}

#[test]
fn a_fix_of_some_paths_answers_only_for_those() {
    let repo = neglected();
    repo.trueup(&["fix", "README.md"]).exits(0).says("fixed 2 findings in `README.md`").never_says("plan");
    assert_eq!(repo.git(&["diff", "--name-only"]), "README.md");
    repo.trueup(&["fix", "nowhere.md"]).exits(2).says("there is no `nowhere.md`");
}

#[cfg(unix)]
#[test]
fn a_path_may_be_given_by_another_name_that_the_disk_knows() {
    let repo = neglected();
    repo.write("docs/AGENTS.md", "[a](gone.md)\n").symlink("manual", "docs");
    assert_eq!(repo.findings(&["manual/AGENTS.md"]).len(), 1);
}

#[test]
fn a_path_may_be_typed_with_its_accents_apart() {
    let repo = TestRepo::with(&[("caf\u{E9}/AGENTS.md", "[a](gone.md)\n")]);
    assert_eq!(repo.findings(&["cafe\u{301}"]).len(), 1);
}

#[test]
fn what_the_baseline_accepts_is_fixed_on_request() {
    let repo = neglected();
    repo.trueup(&["baseline"]).exits(0);
    let plain = repo.commit("accept").trueup(&["fix"]);
    plain.exits(0).says("mends 5 that the baseline accepts");
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    follow(&repo, &plain, "nothing to fix").exits(0).says("fixed 5 findings").never_says("plan");
    assert_eq!(repo.read("README.md"), CITES_BOTH.replace("old", "new"));
}

#[test]
fn a_self_audit_writes_one_task_for_a_cause() {
    let repo =
        TestRepo::with(&[("CLAUDE.md", "See `src/a.ts`.\n"), ("README.md", "See `src/a.ts`.\n\n[It](src/a.ts)\n")]);
    repo.write_all(&[("src/a.ts", "a"), ("src/b.ts", "b")]).commit("add").remove("src/a.ts").commit("remove");
    let reports = [1, 2, 3].map(|_| repo.trueup(&["self-audit"]).stdout);
    for folder in ["learnings", "tasks"] {
        let files: Vec<_> = repo.path(format!(".git/trueup/{folder}")).read_dir().unwrap().collect();
        assert_eq!(files.len(), 1, "{folder}");
        let text = repo.read(files[0].as_ref().unwrap().path());
        assert!(text.contains("`CLAUDE.md:1`") && text.contains("`README.md:3`"), "{text}");
    }
    let opening = reports[2].split("\n## Files changed").next().unwrap();
    assert!(opening.contains("Left to a person: 3 findings from 1 cause, 1 of them recurring"), "{opening}");
}
