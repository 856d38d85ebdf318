//! Asking git for commits and the paths that they changed.

use anyhow::{Context, Result, anyhow};
use indicatif::ProgressBar;

use super::TouchKind;
use crate::base::repo_path;
use crate::git::process::Run;
use crate::git::{ObjectId, Repo};
use crate::os::progress;

/// Commits for each git process: enough to repay its start, few enough for progress to move.
const BATCH: usize = 500;

pub struct WalkedCommit {
    pub id: ObjectId,
    pub time: i64,
    pub parents: Vec<ObjectId>,
}

/// The commits that `tips` reach and `excluded` do not, parents first.
pub fn commits(repo: &Repo, tips: &[ObjectId], excluded: &[ObjectId]) -> Result<Vec<WalkedCommit>> {
    let mut git = repo.git();
    git.args(["rev-list", "--timestamp", "--parents", "--topo-order", "--reverse"]);
    git.args(tips.iter().map(ObjectId::to_string)).args(excluded.iter().map(|commit| format!("^{commit}")));
    let parse = |line: &str| {
        let mut fields = line.split(' ');
        let (time, id) = (fields.next()?.parse().unwrap_or(0), fields.next()?.parse().ok()?);
        Some(WalkedCommit { id, time, parents: fields.filter_map(|parent| parent.parse().ok()).collect() })
    };
    git.arg("--").line()?.lines().map(|line| parse(line).context("unexpected output from `git rev-list`")).collect()
}

/// Logs for [`parse_log`], made by as many git processes at once as there are cores.
///
/// These are plain threads: the caller holds a lock that rayon's other jobs may be waiting for.
pub fn changed_paths(repo: &Repo, commits: &[WalkedCommit]) -> Result<Vec<String>> {
    let batches: Vec<_> = commits.chunks(BATCH).collect();
    let bar = if batches.len() > 1 { progress::bar("reading history", commits.len()) } else { ProgressBar::hidden() };
    let log = |batch: &&[WalkedCommit]| {
        let ids: String = batch.iter().rev().map(|commit| format!("{}\n", commit.id)).collect();
        let output = repo
            .git()
            .args(["diff-tree", "--stdin", "-r", "-c", "-z", "--root", "--no-renames", "--name-status"])
            .with_input(ids.as_bytes())?;
        bar.inc(batch.len() as u64);
        Ok(repo_path::from_bytes(&output).into_owned())
    };
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(batches.len());
    std::thread::scope(|scope| {
        let (batches, log) = (&batches, &log);
        let share = move |worker| batches.iter().skip(worker).step_by(workers).map(log).collect::<Result<Vec<_>>>();
        let threads: Vec<_> = (0..workers).map(|worker| scope.spawn(move || share(worker))).collect();
        let shares = threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|_| Err(anyhow!("the history walk stopped"))));
        Ok(shares.collect::<Result<Vec<_>>>()?.concat())
    })
}

/// A log is a commit id followed by pairs of status and path, over and over.
pub fn parse_log(log: &str) -> impl Iterator<Item = (&str, ObjectId, TouchKind)> {
    let mut fields = log.split('\0');
    let mut commit = None;
    std::iter::from_fn(move || {
        loop {
            let field = fields.next()?;
            let kind = match field {
                _ if !field.starts_with(|letter: char| letter.is_ascii_uppercase()) => {
                    commit = field.parse().ok();
                    continue;
                }
                _ if field.contains('D') => TouchKind::Removed,
                _ if field.bytes().all(|letter| letter == b'A') => TouchKind::Added,
                _ => TouchKind::Modified,
            };
            return Some((fields.next()?, commit?, kind));
        }
    })
}
