//! Fetching the files that a sparse or blobless checkout left out, so that it gives a full clone's result.

use anyhow::{Context, Result, bail};

use crate::commands;
use crate::engine::{Run, Scope};
use crate::git::{ObjectId, Repo};

/// What was fetched can point to more. Real checks settle in three rounds or so.
const MOST_ROUNDS: usize = 10;

/// Without the change's own files nothing can be said of it, so a failure here is an error.
pub fn fetch_both_sides(repo: &Repo, head: ObjectId, bases: &[ObjectId]) -> Result<()> {
    if !repo.is_partial() {
        return Ok(());
    }
    repo.fetch_files(&[&[head], bases].concat()).context(
        "this sparse or partial checkout lacks files that the check needs, and they could not be fetched; \
         check out without `sparse-checkout` and `filter`, or with `persist-credentials: true`",
    )
}

/// Runs the audits to learn what they lack of history, and fetches that, until they lack nothing.
pub fn fetch_evidence(run: &Run, scope: &Scope) -> Result<()> {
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
