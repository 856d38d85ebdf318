use super::{found, status_of};
use crate::support::{NONE, TestRepo};

const COMMITS: &str = "# Conventions\n[project.commits]\n";
const CHANGELOG: &str = "# Changelog\n\n## [Unreleased]\n\n## [1.0.0]\n\n### Added\n\n- The first release.\n";

fn on_a_branch(files: &[(&str, &str)]) -> TestRepo {
    let repo = TestRepo::with(files);
    repo.git(&["switch", "-qc", "topic"]);
    repo
}

fn bad_subject(repo: &TestRepo, subject: &str) -> String {
    format!("high commit-subject trueup.toml:2 {}", &repo.commit(subject).head()[..7])
}

#[test]
fn only_the_subjects_in_the_range_are_judged() {
    let repo = on_a_branch(&[("trueup.toml", COMMITS)]);
    repo.commit("feat(api)!: drop the old route").commit("Merge branch 'other'");
    assert_eq!(found(&repo, &["--since", "main"]), NONE);
    let mut expected = ["Fixed it", "style: spaces", "fix():", "fix:tight"].map(|subject| bad_subject(&repo, subject));
    expected.sort();
    for flags in
        [&[][..], &["--since", "main"], &["--since", "main", "--exhaustive"], &["--rev", "HEAD", "--since", "main"]]
    {
        assert_eq!(found(&repo, flags), expected, "{flags:?}");
    }
    repo.commit("docs: explain").write("a.txt", "a").stage_all();
    for flags in [&["--since", "HEAD^"][..], &["--staged"], &["--staged", "--exhaustive"]] {
        assert_eq!(found(&repo, flags), NONE, "{flags:?}");
    }
}

#[test]
fn subjects_are_unchecked_until_asked_for_and_the_types_can_be_chosen() {
    let repo = on_a_branch(&[("schemas/a.json", "{}")]);
    repo.commit("style: spaces");
    assert_eq!(found(&repo, &[]), NONE);
    assert_eq!(found(repo.write("trueup.toml", "[rules]\n\"project/commit-subject\" = \"low\"\n"), &[]).len(), 1);
    assert_eq!(found(repo.write("trueup.toml", format!("{COMMITS}types = [\"style\"]\n")), &[]), NONE);
    repo.write("trueup.toml", format!("[project]\nbase-branch = \"trunk\"\n{COMMITS}"));
    assert_eq!(
        status_of(&repo, "project/commit-subject", &[]),
        "skipped: there is no base branch to compare with (trunk)"
    );
}

#[test]
fn a_bad_subject_stops_the_push_but_no_commit() {
    let repo = TestRepo::with(&[("trueup.toml", COMMITS)]).clone_to("clone", &[]);
    repo.trueup(&["install"]).exits(0);
    for subject in ["Tweak things", "fix: a real fix"] {
        repo.write("a.txt", subject).stage_all().git(&["commit", "-qm", subject]);
    }
    repo.try_git(&["push", "origin", "HEAD:topic"]).exits(1).says("Tweak things").never_says("a real fix");
}

#[test]
fn a_shallow_clone_that_cuts_the_range_is_skipped() {
    let repo = on_a_branch(&[("trueup.toml", COMMITS)]);
    repo.commit("one").commit("two").commit("three");
    let clone = repo.clone_to("clone", &["--depth=1", "--no-single-branch"]);
    assert!(status_of(&clone, "project/commit-subject", &[]).starts_with("skipped"));
    clone.git(&["fetch", "-q", "--depth=2"]);
    assert_eq!(found(&clone, &["--since", "HEAD^"]).len(), 1);
}

#[test]
fn a_changelog_keeps_its_shape_when_asked_to() {
    let untidy = "# Changelog\n## 1.0.0\n### Fixes\n- A crash.\n### Added\n```\n- ### Code\n```\n### Removed\n#### API\n* A route.\n";
    let repo = TestRepo::with(&[("CHANGELOG.md", untidy)]);
    assert_eq!(found(&repo, &[]), NONE);
    repo.write("trueup.toml", "[project.changelog]\n");
    let expected = ["1 Unreleased", "3 Fixes", "5 Added"].map(|place| format!("high changelog CHANGELOG.md:{place}"));
    assert_eq!(found(&repo, &[]), expected);
    assert_eq!(
        found(repo.write("CHANGELOG.md", format!("{CHANGELOG}\n[Unreleased]: https://example.com\n")), &[]),
        NONE
    );
    repo.write("trueup.toml", "[project.changelog]\nfile = \"NEWS.md\"\n");
    assert_eq!(found(&repo, &[]), ["high changelog trueup.toml:1 NEWS.md"]);
}

#[test]
fn a_feature_needs_a_new_entry() {
    let repo = on_a_branch(&[("trueup.toml", "[project.changelog]\n"), ("CHANGELOG.md", CHANGELOG)]);
    let since_main = |repo: &TestRepo| found(repo, &["--since", "main"]);
    assert_eq!(since_main(repo.commit("chore: tidy")), NONE);
    assert_eq!(since_main(repo.commit("feat: export")), ["low changelog-entry CHANGELOG.md:3 Unreleased"]);
    repo.write("trueup.toml", "[project.changelog]\nrequire-entries = true\n").stage_all();
    assert_eq!(since_main(&repo), ["high changelog-entry CHANGELOG.md:3 Unreleased"]);
    assert_eq!(found(&repo, &["--staged"]), NONE);
    for heading in ["[Unreleased]\n", "[Unreleased]\n## [1.1.0]\n"] {
        repo.write("CHANGELOG.md", CHANGELOG.replace("[Unreleased]\n", &format!("{heading}### Added\n- Export.\n")));
        assert_eq!(since_main(&repo), NONE);
    }
}
