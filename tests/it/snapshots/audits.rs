//! The reports of `audit NAME`, but for the stories.

use super::Transcript;
use super::fixtures::{self, TODAY};
use crate::support::TestRepo;

/// Compares the audit's report, in text and in JSON, with `audit-NAME.snap`.
fn assert_reports(name: &str, repo: &TestRepo) {
    let mut transcript = Transcript::new(repo);
    transcript.trueup(&format!("audit {name} --now {TODAY}"));
    transcript.trueup(&format!("audit {name} --now {TODAY} --format json"));
    transcript.assert_matches(&format!("audit-{name}"));
}

/// Compares what `--fix` says and changes, in text and in JSON, with `audit-NAME-fix.snap`.
fn assert_fixes(name: &str, repo: &TestRepo) {
    let mut transcript = Transcript::new(repo);
    transcript.trueup(&format!("audit {name} --now {TODAY} --fix"));
    transcript.git("diff -U0");
    transcript.git("reset -q --hard");
    transcript.trueup(&format!("audit {name} --now {TODAY} --fix --unsafe --format json"));
    transcript.git("diff -U0");
    transcript.assert_matches(&format!("audit-{name}-fix"));
}

#[test]
fn context() {
    let repo = fixtures::context();
    assert_reports("context", &repo);
    assert_fixes("context", &repo);
}

#[test]
fn plans() {
    let repo = TestRepo::with(&crate::plans::FIXABLE);
    assert_reports("plans", &repo);
    assert_fixes("plans", &repo);
}

#[test]
fn project() {
    let repo = fixtures::project();
    assert_fixes("project", &repo);
    repo.git(&["reset", "-q", "--hard"]);
    fixtures::tangle_project(&repo);
    assert_reports("project", &repo);
}

#[test]
fn tracks() {
    let repo = fixtures::tracks();
    fixtures::tangle_tracks(&repo);
    assert_reports("tracks", &repo);
    assert_fixes("tracks", &fixtures::tracks());
}

#[test]
fn workflows() {
    let repo = fixtures::workflows();
    assert_fixes("workflows", &repo);
    repo.git(&["reset", "-q", "--hard"]);
    fixtures::tangle_workflows(&repo);
    assert_reports("workflows", &repo);
}

#[test]
fn in_a_repository_without_their_files() {
    let repo = TestRepo::new();
    let mut transcript = Transcript::new(&repo);
    for name in ["context", "plans", "project", "stories", "tracks", "workflows"] {
        transcript.trueup(&format!("audit {name} --now {TODAY}"));
    }
    transcript.assert_matches("audit-nothing");
}
