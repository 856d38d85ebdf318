//! Checking a snapshot of a [`MemoryRepo`](crate::snapshot::memory::MemoryRepo), for tests.

use anyhow::Result;

use super::{Options, Policy, Run, Scope, Selection, Workspace};
use crate::finding::Report;
use crate::git::ObjectId;
use crate::snapshot::Snapshot;

/// What `trueup check --select NAME` reports, under the snapshot's own config and baseline.
/// With `bases`, only what is new since them.
pub fn check_in_memory(snapshot: &Snapshot, bases: &[ObjectId], audit_or_rule: &str) -> Result<Report> {
    let options = Options { selection: Selection::only(audit_or_rule), ..Options::default() };
    with_run_in_memory(snapshot, bases, &options, |run| run.report())?
}

/// For a test that sets other options, or that calls an audit itself with [`Run::context`].
pub fn with_run_in_memory<T>(
    snapshot: &Snapshot,
    bases: &[ObjectId],
    options: &Options,
    work: impl FnOnce(&Run) -> T,
) -> Result<T> {
    let scope = Scope { snapshot: snapshot.clone(), bases: bases.to_vec() };
    let (policy, environment) =
        (Policy::load(snapshot)?, Workspace::new(snapshot.repo().clone()).environment(None, false));
    Ok(work(&Run::new(snapshot.repo(), &scope, &policy, &environment, options)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::memory::MemoryRepo;

    fn subjects(snapshot: &Snapshot, bases: &[ObjectId]) -> Vec<String> {
        let report = check_in_memory(snapshot, bases, "docs").unwrap();
        assert_eq!(report.skips(), []);
        report.problems().map(|finding| finding.subject.clone()).collect()
    }

    fn repo_that_cites_two_files() -> MemoryRepo {
        let mut repo = MemoryRepo::default();
        repo.write("README.md", "See `src/old.rs`.\n\nSee `src/other.rs`.\n");
        repo.write("src/old.rs", "a").write("src/other.rs", "b").write("src/main.rs", "c").commit();
        repo
    }

    #[test]
    fn history_proves_a_dead_path() {
        let mut repo = repo_that_cites_two_files();
        let removal = repo.remove("src/old.rs").commit();
        let head = repo.write("unrelated.txt", "d").commit();

        let report = check_in_memory(&repo.snapshot(head), &[], "docs").unwrap();

        let [finding] = &report.findings[..] else { panic!("{report:?}") };
        assert_eq!((finding.rule.id, finding.subject.as_str()), ("docs/dead-path", "src/old.rs"));
        assert!(format!("{finding:?}").contains(&crate::git::short(removal)), "{finding:?}");
    }

    #[test]
    fn a_base_takes_away_the_findings_that_it_had() {
        let mut repo = repo_that_cites_two_files();
        let base = repo.remove("src/old.rs").commit();
        repo.remove("src/other.rs");

        assert_eq!(subjects(&repo.staged(), &[]), ["src/old.rs", "src/other.rs"]);
        assert_eq!(subjects(&repo.staged(), &[base]), ["src/other.rs"]);
    }

    #[test]
    fn inline_ignores_and_the_config_apply() {
        let mut repo = repo_that_cites_two_files();
        repo.write("README.md", "See `src/old.rs`. <!-- trueup: ignore -->\n\nSee `src/other.rs`.\n").commit();
        repo.remove("src/old.rs").remove("src/other.rs");
        assert_eq!(subjects(&repo.staged(), &[]), ["src/other.rs"]);

        repo.write("trueup.toml", "exclude = [\"README.md\"]\n");
        assert_eq!(subjects(&repo.staged(), &[]), [""; 0]);
    }
}
