//! Asking git for commits and the paths that they changed.

use anyhow::{Context, Result, anyhow};

use crate::base::progress::OnSteps;
use crate::base::repo_path;
use crate::git::process::RunGit;
use crate::git::store::{TouchKind, TouchedPaths, WalkedCommit};
use crate::git::{ObjectId, Repo};

/// Commits for each git process: enough to repay its start, few enough for progress to move.
const BATCH: usize = 500;

/// The commits that `tips` reach and `excluded` do not, parents first.
pub fn commits(repo: &Repo, tips: &[ObjectId], excluded: &[ObjectId]) -> Result<Vec<WalkedCommit>> {
    let mut git = repo.git();
    git.args(["rev-list", "--timestamp", "--parents", "--topo-order", "--reverse", "--ignore-missing", "--stdin"]);
    let mut input: String = tips.iter().map(|commit| format!("{commit}\n")).collect();
    input.extend(excluded.iter().map(|commit| format!("^{commit}\n")));
    let listed = git.arg("--").with_input(input.as_bytes())?;
    let parse = |line: &str| {
        let mut fields = line.split(' ');
        let (time, id) = (fields.next()?.parse().unwrap_or(0), fields.next()?.parse().ok()?);
        Some(WalkedCommit { id, time, parents: fields.filter_map(|parent| parent.parse().ok()).collect() })
    };
    String::from_utf8_lossy(&listed)
        .lines()
        .map(|line| parse(line).context("unexpected output from `git rev-list`"))
        .collect()
}

/// Runs as many git processes at once as there are cores. Git is quickest with the newest commit first.
///
/// These are plain threads: the caller holds a lock that rayon's other jobs may be waiting for.
pub fn changed_paths(repo: &Repo, commits: &[WalkedCommit], on_steps: &OnSteps) -> Result<Vec<TouchedPaths>> {
    let batches: Vec<_> = commits.chunks(BATCH).collect();
    let log = |batch: &&[WalkedCommit]| {
        let ids: String = batch.iter().map(|commit| format!("{}\n", commit.id)).collect();
        let output = repo
            .git()
            .args(["diff-tree", "--stdin", "-r", "-c", "-z", "--root", "--no-renames", "--name-status"])
            .with_input(ids.as_bytes())?;
        on_steps(batch.len());
        Ok(parse_log(&repo_path::from_bytes(&output)))
    };
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(batches.len());
    std::thread::scope(|scope| {
        let (batches, log) = (&batches, &log);
        let share = move |worker| batches.iter().skip(worker).step_by(workers).map(log).collect::<Result<Vec<_>>>();
        let threads: Vec<_> = (0..workers).map(|worker| scope.spawn(move || share(worker))).collect();
        let shares = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|_| Err(anyhow!("the history walk stopped"))));
        Ok(shares.collect::<Result<Vec<_>>>()?.into_iter().flatten().flatten().collect())
    })
}

/// A log is a commit id followed by pairs of status and path, over and over.
fn parse_log(log: &str) -> Vec<TouchedPaths> {
    let mut commits = Vec::new();
    let mut fields = log.split('\0');
    while let Some(field) = fields.next() {
        let is_status = field.starts_with(|letter: char| letter.is_ascii_uppercase());
        if !is_status {
            commits.extend(field.parse().map(|id| TouchedPaths { id, paths: Vec::new() }));
        } else if let (Some(path), Some(commit)) = (fields.next(), commits.last_mut()) {
            commit.paths.push((path.into(), touch_kind(field)));
        }
    }
    commits
}

/// A status has one letter for each parent.
fn touch_kind(status: &str) -> TouchKind {
    if status.contains('D') {
        TouchKind::Removed
    } else if status.bytes().all(|letter| letter == b'A') {
        TouchKind::Added
    } else {
        TouchKind::Modified
    }
}
