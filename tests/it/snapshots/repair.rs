//! `fix`, `self-audit` and `history`.

use super::fixtures::{self, LAST_COMMIT_DAY, TODAY};
use super::{Transcript, commit_on};

#[test]
fn a_fix_that_is_kept() {
    let repo = fixtures::shop();
    fixtures::move_cited_files(&repo);
    repo.write("notes.txt", "BAD\n");
    let mut transcript = Transcript::new(&repo);
    transcript.trueup("fix --trust --dry-run");
    transcript.trueup("fix --trust");
    transcript.git("diff -U0");
    transcript.trueup("fix --trust");
    transcript.assert_matches("fix-kept");
}

#[test]
fn a_fix_that_is_discarded() {
    let repo = fixtures::shop();
    fixtures::break_every_claim(&repo);
    let mut transcript = Transcript::new(&repo);
    transcript.trueup("fix --staged");
    transcript.trueup("fix --staged --trust");
    transcript.git("diff");
    transcript.trueup("fix --trust --unsafe --allow-existing --dry-run");
    transcript.assert_matches("fix-discarded");
}

#[test]
fn self_audit_and_history() {
    let repo = fixtures::shop();
    fixtures::move_cited_files(&repo);
    repo.remove("src/refund.ts");
    commit_on(&repo, LAST_COMMIT_DAY, "move");
    let mut transcript = Transcript::new(&repo);
    transcript.trueup("history");
    transcript.trueup(&format!("self-audit --trust --now {TODAY}"));
    transcript.trueup("self-audit --trust --now 2024-06-02 --allow-existing --branch mended --json ../report.json");
    transcript.show_file("../report.json");
    transcript.git("log --format=%B main..mended");
    transcript.trueup("history");
    transcript.trueup("history --format json");
    transcript.assert_matches("self-audit");
}
