//! Fetching the files that a sparse or blobless checkout left out, so that it gives a full clone's result.

use anyhow::{Context, Result, bail};

use crate::commands;
use crate::engine::{Run, Scope};
use crate::git::{ObjectId, Repo};

/// A fetched file can lead the audits to ask for another. Real checks need about three rounds.
const MOST_ROUNDS: usize = 10;

/// Fetches the files of the commit and of its bases. Nothing can be checked without them, so a failure is an error.
pub(super) fn fetch_both_sides(repo: &Repo, head: ObjectId, bases: &[ObjectId]) -> Result<()> {
    if !repo.is_partial() {
        return Ok(());
    }
    repo.fetch_files(&[&[head], bases].concat()).context(
        "this sparse or partial checkout lacks files that the check needs, and they could not be fetched; \
         check out without `sparse-checkout` and `filter`, or with `persist-credentials: true`",
    )
}

/// Runs the audits, fetches the earlier versions of files that they could not read, and repeats until none is missing.
pub(super) fn fetch_evidence(run: &Run, scope: &Scope) -> Result<()> {
    if !run.repo.is_partial() {
        return Ok(());
    }
    let mut options = run.options.clone();
    options.selection.ignore.push(commands::AUDIT.to_owned());
    let log = scope.snapshot.read_log();
    for _ in 0..MOST_ROUNDS {
        let fetched = log.missing_objects();
        Run::new(run.repo, scope, run.policy, run.environment, &options)?.report()?;
        let wanted: Vec<_> = log.missing_objects().difference(&fetched).copied().collect();
        if wanted.is_empty() {
            return Ok(());
        }
        run.repo.fetch_objects(&wanted)?;
    }
    bail!("some were still missing after {MOST_ROUNDS} requests")
}
