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
fn why() {
    let repo = fixtures::shop();
    fixtures::break_every_claim(&repo);
    repo.write("CHANGELOG.md", "Moved `src/login.ts`.\n");
    let mut transcript = Transcript::new(&repo);
    transcript.trueup("why AGENTS.md");
    transcript.trueup("why AGENTS.md:3:5 --format json");
    transcript.trueup("why AGENTS.md:1 --rev HEAD");
    transcript.trueup("why CHANGELOG.md");
    for bad_place in ["AGENTS.md:999", "package.json", "nowhere.md"] {
        transcript.trueup(&format!("why {bad_place}")).exits(2);
    }
    transcript.assert_matches("why");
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
