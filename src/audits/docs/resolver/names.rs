//! Finding files and directories by the end of their path.

use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxBuildHasher;

use crate::audits::docs::memo::Memo;
use crate::base::repo_path;
use crate::snapshot::Snapshot;

/// Building the index costs about as much as this many scans of every path.
const SCANS_BEFORE_INDEXING: usize = 5;

/// Searches a snapshot. A hook often asks too few questions to repay an index.
pub struct PathFinder<'a> {
    snapshot: &'a Snapshot,
    scans: AtomicUsize,
    /// For some text, the paths that hold it.
    scanned: Memo<String, SuffixIndex<'a>>,
    index: OnceLock<SuffixIndex<'a>>,
}

impl<'a> PathFinder<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, scans: AtomicUsize::new(0), scanned: Memo::default(), index: OnceLock::new() }
    }

    /// See [`SuffixIndex::ending_with`].
    pub fn ending_with<'s>(&'s self, suffix: &'s str) -> Box<dyn Iterator<Item = &'a str> + 's> {
        if self.scans.load(Ordering::Relaxed) > SCANS_BEFORE_INDEXING {
            let files = || self.snapshot.files_below("").map(|(path, _)| path);
            return Box::new(self.index.get_or_init(|| SuffixIndex::new(files())).ending_with(suffix));
        }
        // One scan for the stem serves every extension that a path may have left off.
        let sought = match suffix.rsplit_once('.') {
            Some((stem, _)) if stem.contains('/') => stem,
            _ => suffix,
        };
        let few = self.scanned.get(sought.to_owned(), || {
            self.scans.fetch_add(1, Ordering::Relaxed);
            SuffixIndex::new(self.snapshot.paths_containing(sought))
        });
        Box::new(few.ending_with(suffix).collect::<Vec<_>>().into_iter())
    }
}

/// A hash table of last segments, kept in flat arrays. For 100,000 paths it fills in under a third of
/// the time that an `FxHashMap` with the same chains takes.
pub struct SuffixIndex<'a> {
    paths: Vec<&'a str>,
    /// For each bucket, the position of its last path.
    last: Vec<Option<u32>>,
    /// For each path, the position of the one before it in its bucket.
    earlier: Vec<Option<u32>>,
}

impl<'a> SuffixIndex<'a> {
    /// Holds the files and their directories. `files` must be sorted, so that those of one directory come together.
    pub fn new(files: impl Iterator<Item = &'a str>) -> Self {
        let mut paths = Vec::with_capacity(files.size_hint().0 * 5 / 4);
        let mut previous = "";
        for file in files {
            paths.extend(repo_path::with_ancestors(file).take_while(|path| !repo_path::is_within(previous, path)));
            previous = file;
        }
        let buckets = paths.len().next_power_of_two();
        let mut last = vec![None; buckets];
        let numbered = paths.iter().zip(0..);
        let earlier = numbered.map(|(path, position)| last[bucket(path, buckets)].replace(position)).collect();
        Self { paths, last, earlier }
    }

    /// The paths whose last segments are `suffix`, in reverse order.
    pub fn ending_with<'s>(&'s self, suffix: &'s str) -> impl Iterator<Item = &'a str> + 's {
        let last = self.last[bucket(suffix, self.last.len())];
        std::iter::successors(last, |position| self.earlier[*position as usize])
            .map(|position| self.paths[position as usize])
            .filter(move |path| repo_path::ends_with(path, suffix))
    }
}

/// `buckets` is a power of two.
fn bucket(path: &str, buckets: usize) -> usize {
    FxBuildHasher.hash_one(repo_path::file_name(path)) as usize & (buckets - 1)
}
