//! `check` in each format, and `baseline`.

use super::fixtures::{self, LAST_COMMIT_DAY};
use super::{Transcript, commit_on};

#[test]
fn each_format() {
    let repo = fixtures::shop();
    fixtures::break_every_claim(&repo);
    for format in ["text", "json", "sarif", "github", "markdown"] {
        let mut transcript = Transcript::new(&repo);
        transcript.trueup(&format!("check --trust --notes --format {format}"));
        transcript.assert_matches(&format!("check-{format}"));
    }
}

#[test]
fn each_scope() {
    let repo = fixtures::shop();
    let mut transcript = Transcript::new(&repo);
    transcript.trueup("check");
    fixtures::move_cited_files(&repo);
    transcript.trueup("check --staged");
    commit_on(&repo, LAST_COMMIT_DAY, "move");
    transcript.trueup("check --since HEAD~ --select docs/dead-link --format json");
    transcript.trueup("check --rev HEAD~ --ignore commands");
    transcript.trueup("check src/session.ts");
    transcript.trueup("check --select docs/dead-link,workflows/orphan --format markdown");
    transcript.trueup("check --since nowhere");
    transcript.assert_matches("check-scopes");
}

#[test]
fn baseline() {
    let repo = fixtures::shop();
    fixtures::move_cited_files(&repo);
    commit_on(&repo, LAST_COMMIT_DAY, "move");
    let mut transcript = Transcript::new(&repo);
    transcript.trueup("baseline --trust");
    transcript.show_file("trueup-baseline.json");
    transcript.trueup("check --trust");
    transcript.assert_matches("baseline");
}
