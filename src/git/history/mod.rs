//! The commits that some tips reach, and the paths that each touched.
//!
//! Listing commits is quick, and finding what they touched is not. So that is read in batches, newest first,
//! and only when a question reaches back to a batch. What was read is true on every branch, and is kept.

mod graph;
mod overrides;
mod period;
mod table;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::graph::PastCommit;
use self::graph::{CommitGraph, CommitIndex};
pub use self::period::Period;
use self::table::{FileTouches, TouchTable};
use super::{ObjectId, Repo, TouchKind};
use crate::base::progress::{self, OnSteps};

/// The commits in a batch. It takes about a second, which is all that an interrupted read loses.
const BATCH: usize = 8000;
/// Reading fewer commits and touches than these again is quicker than writing the whole table.
const COMMITS_WORTH_KEEPING: usize = 16;
const TOUCHES_WORTH_KEEPING: usize = 300;

/// One commit's change to one file. A merge counts only where it differs from every parent.
#[derive(Debug, Clone, Copy)]
pub struct Touch<'a> {
    pub path: &'a str,
    pub commit: &'a PastCommit,
    pub kind: TouchKind,
}

/// All that has been read of a clone's history, from any tips.
/// A change to what it holds needs a new `FORMAT` in `cache/history.rs`.
#[derive(Default, Serialize, Deserialize)]
pub struct KnownHistory {
    graph: CommitGraph,
    table: TouchTable,
}

impl KnownHistory {
    /// One that was read from a file must pass this before it is used.
    pub fn is_consistent(&self) -> bool {
        self.graph.is_consistent() && self.table.is_consistent(&self.graph)
    }

    #[cfg(test)]
    pub fn commits_read(&self) -> usize {
        self.table.commits().len()
    }
}

/// Hears how the reading of batches goes.
pub trait HistoryListener: Send + Sync {
    fn keep(&self, known: KnownHistory);

    /// Called for each question that needed a batch which cannot be read.
    fn note_failure(&self, cause: &str);
}

pub struct History {
    repo: Repo,
    known: Arc<KnownHistory>,
    /// The known graph, and the commits that it lacked.
    graph: CommitGraph,
    /// For each commit of the graph, whether the tips reach it.
    is_reached: Vec<bool>,
    /// Newest first.
    commits: Vec<PastCommit>,
    /// The commits that the known table lacks, newest first. They are read in this order.
    batches: Vec<Batch>,
    listener: Box<dyn HistoryListener>,
}

struct Batch {
    /// Newest first, and never empty.
    commits: Vec<CommitIndex>,
    table: OnceLock<Result<TouchTable, String>>,
}

impl History {
    pub fn new(
        repo: &Repo,
        tips: &[ObjectId],
        known: Arc<KnownHistory>,
        listener: Box<dyn HistoryListener>,
    ) -> Result<Self> {
        Self::with_batches_of(BATCH, repo, tips, known, listener)
    }

    fn with_batches_of(
        batch_size: usize,
        repo: &Repo,
        tips: &[ObjectId],
        known: Arc<KnownHistory>,
        listener: Box<dyn HistoryListener>,
    ) -> Result<Self> {
        let mut graph = known.graph.clone();
        let is_reached = graph.reach(repo, tips)?;
        let mut reached: Vec<_> = (0..graph.len() as CommitIndex).rev().filter(|it| is_reached[*it as usize]).collect();
        reached.sort_by_key(|index| Reverse(graph.commit(*index)));
        let commits = reached.iter().map(|index| *graph.commit(*index)).collect();

        let mut is_read = vec![false; graph.len()];
        known.table.commits().iter().for_each(|index| is_read[*index as usize] = true);
        reached.retain(|index| !is_read[*index as usize]);
        let batches = reached.chunks(batch_size).map(|it| Batch { commits: it.to_vec(), table: OnceLock::new() });
        let batches = batches.collect();
        Ok(Self { repo: repo.clone(), known, graph, is_reached, commits, batches, listener })
    }

    /// Newest first.
    pub fn commits(&self) -> &[PastCommit] {
        &self.commits
    }

    /// Reads the newest batch, which every question needs.
    pub fn read_latest(&self) -> Result<(), &str> {
        self.read_batches(self.batches.len().min(1));
        self.failure().map_or(Ok(()), Err)
    }

    /// Whether no question would have to read more.
    pub fn is_read(&self) -> bool {
        self.batches.iter().all(|batch| batch.table.get().is_some())
    }

    /// Why a batch that was needed could not be read.
    pub fn failure(&self) -> Option<&str> {
        self.batches.iter().find_map(|batch| batch.table.get()?.as_ref().err()).map(String::as_str)
    }

    /// From a commit to the tips. With `None`, all of it.
    pub fn back_to(&self, oldest: Option<PastCommit>) -> Period<'_> {
        let is_needed = |batch: &Batch| oldest.is_none_or(|oldest| *self.newest_of(batch) >= oldest);
        let needed = self.batches.partition_point(is_needed);
        self.read_batches(needed);
        Period::new(self, self.tables(needed), oldest)
    }

    /// The changes to one file, newest first. It reads further back only as more of them are asked for.
    pub fn touches(&self, path: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        let path = path.to_owned();
        let mut known = self.reached_touches(self.known.table.file(&path)).peekable();
        let mut of_batch = self.reached_touches(FileTouches::default()).peekable();
        let mut batches = self.batches.iter().enumerate().peekable();
        std::iter::from_fn(move || {
            let next_known = known.peek().map(|touch| touch.commit);
            while of_batch.peek().is_none()
                && let Some((position, batch)) = batches.next_if(|(_, batch)| Some(self.newest_of(batch)) > next_known)
            {
                self.read_batches(position + 1);
                let file = batch.read().map(|table| table.file(&path)).unwrap_or_default();
                of_batch = self.reached_touches(file).peekable();
            }
            if of_batch.peek().map(|touch| touch.commit) > next_known { of_batch.next() } else { known.next() }
        })
    }

    /// The changes to everything below a directory, by path and then newest first. It reads all of history.
    pub fn touches_below(&self, directory: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        self.back_to(None).touches_below(directory)
    }

    /// It reads all of history.
    pub fn removals_below(&self, directory: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        self.back_to(None).removals_below(directory)
    }

    /// The newest commit that removed this file, or anything in this directory. It reads no further back.
    pub fn last_removal(&self, path: &str) -> Option<PastCommit> {
        let oldest_of_each = self.batches.iter().filter_map(|batch| batch.commits.last());
        let mut starts = oldest_of_each.map(|index| Some(*self.graph.commit(*index))).chain([None]);
        starts.find_map(|oldest| self.back_to(oldest).last_removal(path))
    }

    fn newest_of(&self, batch: &Batch) -> &PastCommit {
        self.graph.commit(batch.commits[0])
    }

    fn reached_touches<'h>(&'h self, file: FileTouches<'h>) -> impl Iterator<Item = Touch<'h>> + use<'h> {
        let reached = file.touches.iter().filter(|touch| self.is_reached[touch.commit as usize]);
        reached.map(move |touch| Touch { path: file.path, commit: self.graph.commit(touch.commit), kind: touch.kind })
    }

    /// The known table, and those of the first batches.
    fn tables(&self, batches: usize) -> Vec<&TouchTable> {
        std::iter::once(&self.known.table).chain(self.batches[..batches].iter().filter_map(Batch::read)).collect()
    }

    /// Reads the first batches, unless that has been done.
    fn read_batches(&self, count: usize) {
        let mut on_steps: Option<OnSteps> = None;
        for (position, batch) in self.batches[..count].iter().enumerate() {
            let read = || {
                let left = self.batches[position..count].iter().map(|batch| batch.commits.len()).sum();
                let on_steps = on_steps.get_or_insert_with(|| start_progress(left));
                let table = self.read_batch(batch, on_steps).map_err(|error| format!("{error:#}"))?;
                self.keep(position, &table);
                Ok(table)
            };
            if let Err(cause) = batch.table.get_or_init(read) {
                self.listener.note_failure(cause);
                return;
            }
        }
    }

    fn read_batch(&self, batch: &Batch, on_steps: &OnSteps) -> Result<TouchTable> {
        let commits: Vec<_> = batch.commits.iter().map(|index| self.graph.walked(*index)).collect();
        let touched = self.repo.0.store.paths_touched_by(&self.repo, &commits, on_steps)?;
        Ok(TouchTable::new(&self.graph, &batch.commits, &touched))
    }

    /// `table` is that of the batch at `position`, and all before it have been read.
    fn keep(&self, position: usize, table: &TouchTable) {
        let is_quick_to_read_again =
            table.commits().len() < COMMITS_WORTH_KEEPING && table.touch_count() < TOUCHES_WORTH_KEEPING;
        if is_quick_to_read_again && self.known.graph.len() > 0 {
            return;
        }
        let mut tables = self.tables(position);
        tables.push(table);
        self.listener.keep(KnownHistory { graph: self.graph.clone(), table: TouchTable::merged(&self.graph, &tables) });
    }
}

impl Batch {
    /// `None` unless it has been read.
    fn read(&self) -> Option<&TouchTable> {
        self.table.get()?.as_ref().ok()
    }
}

fn start_progress(commits: usize) -> OnSteps {
    const WORTH_SHOWING: usize = 500;
    if commits > WORTH_SHOWING { progress::start_steps("reading history", commits) } else { Box::new(|_| {}) }
}
