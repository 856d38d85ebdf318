//! The versions of source files that some earlier commits have, and the checked snapshot does not.
//!
//! Each commit is compared with the next in the list, so neighbours in time cost little however old they are.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::word_index::SearchedFile;
use crate::audits::kit::Context;
use crate::git::{Entry, FileChange, ObjectId};
use crate::snapshot::{Change, Unreadable};

/// A list of changed files can be as long as the repository, so only this many are held at once.
const COMPARISONS_AT_ONCE: usize = 16;

/// One version of a source file.
pub struct EarlierFile {
    pub path: String,
    pub blob: ObjectId,
    /// The positions of the commits that have it, in rising order.
    runs: Vec<Range<usize>>,
}

impl EarlierFile {
    /// The first of these positions whose commit has it.
    pub fn first_among(&self, positions: &Range<usize>) -> Option<usize> {
        let mut overlaps = self.runs.iter().map(|run| run.start.max(positions.start)..run.end.min(positions.end));
        overlaps.find(|overlap| !overlap.is_empty()).map(|overlap| overlap.start)
    }

    pub fn is_in(&self, position: usize) -> bool {
        self.runs.iter().any(|run| run.contains(&position))
    }

    pub fn to_search(&self) -> SearchedFile<'_> {
        SearchedFile { path: &self.path, blob: Some(self.blob), is_earlier: true }
    }

    /// A failure is logged.
    pub fn read(&self, cx: &Context) -> Result<Vec<u8>, Unreadable> {
        cx.past.read_blob(&self.path, self.blob)
    }
}

/// Sorted by path. A commit whose files this clone lacks is logged, and has none.
pub fn in_commits(cx: &Context, commits: &[ObjectId], is_wanted: fn(&str) -> bool) -> Vec<EarlierFile> {
    let mut versions = FileVersions::default();
    let mut newer = None;
    for (start, some) in (0..).step_by(COMPARISONS_AT_ONCE).zip(commits.chunks(COMPARISONS_AT_ONCE)) {
        let previous = |position: usize| position.checked_sub(1).map(|before| commits[before]);
        let compare = |(offset, commit): (usize, &ObjectId)| changes(cx, *commit, previous(start + offset), is_wanted);
        let lists: Vec<_> = some.par_iter().enumerate().map(compare).collect();
        for (position, list) in (start..).zip(lists) {
            let follows_a_gap = newer != previous(position);
            let list = if follows_a_gap { changes(cx, commits[position], None, is_wanted) } else { list };
            let Some(list) = list else {
                let reason = "history was not available: this clone lacks the files of an earlier commit";
                cx.snapshot.read_log().note_reason(cx.past.history_gap().unwrap_or_else(|| reason.to_owned()));
                versions.close_all(position);
                newer = None;
                continue;
            };
            for file in list {
                let is_as_now = file.old == cx.snapshot.entry(&file.path);
                versions.replace(file.path, if is_as_now { None } else { blob_of(file.old) }, position);
            }
            newer = Some(commits[position]);
        }
    }
    versions.close_all(commits.len());
    versions.closed.into_iter().map(|((path, blob), runs)| EarlierFile { path, blob, runs }).collect()
}

/// The source files that differ between a commit and another, or else the checked snapshot.
fn changes(
    cx: &Context,
    commit: ObjectId,
    other: Option<ObjectId>,
    is_wanted: fn(&str) -> bool,
) -> Option<Vec<FileChange>> {
    let repo = cx.snapshot.repo();
    let mut files = Vec::new();
    match other {
        Some(other) => {
            let trees = [Some(repo.tree_of(commit).ok()?), Some(repo.tree_of(other).ok()?)];
            repo.compare_trees("", trees, &mut files).ok()?;
        }
        None => files = Change::between(Some(commit), cx.snapshot).ok()?.files().to_vec(),
    }
    files.retain(|file| is_wanted(&file.path));
    Some(files)
}

fn blob_of(entry: Option<Entry>) -> Option<ObjectId> {
    let entry = entry?;
    if entry.kind.is_file() { entry.id } else { None }
}

#[derive(Default)]
struct FileVersions {
    /// By path, the version in the commit last seen, and the position from which it has been that.
    open: FxHashMap<String, (ObjectId, usize)>,
    closed: BTreeMap<(String, ObjectId), Vec<Range<usize>>>,
}

impl FileVersions {
    fn replace(&mut self, path: String, blob: Option<ObjectId>, position: usize) {
        if let Some((path, (old, start))) = self.open.remove_entry(&path) {
            self.closed.entry((path, old)).or_default().push(start..position);
        }
        if let Some(blob) = blob {
            self.open.insert(path, (blob, position));
        }
    }

    fn close_all(&mut self, position: usize) {
        for (path, (blob, start)) in self.open.drain() {
            self.closed.entry((path, blob)).or_default().push(start..position);
        }
    }
}
