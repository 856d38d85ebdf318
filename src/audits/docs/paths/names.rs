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
pub struct Finder<'a> {
    snapshot: &'a Snapshot,
    scans: AtomicUsize,
    /// For some text, the paths that hold it.
    scanned: Memo<String, Names<'a>>,
    index: OnceLock<Names<'a>>,
}

impl<'a> Finder<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, scans: AtomicUsize::new(0), scanned: Memo::default(), index: OnceLock::new() }
    }

    /// See [`Names::ending_with`].
    pub fn ending_with<'s>(&'s self, ending: &'s str) -> Box<dyn Iterator<Item = &'a str> + 's> {
        if self.scans.load(Ordering::Relaxed) > SCANS_BEFORE_INDEXING {
            let index = self.index.get_or_init(|| Names::new(self.snapshot.files_below("").map(|(path, _)| path)));
            return Box::new(index.ending_with(ending));
        }
        // One scan then serves every extension that a path may have left off.
        let stem = ending.rsplit_once('.').filter(|(stem, _)| stem.contains('/')).map_or(ending, |(stem, _)| stem);
        let few = self.scanned.get(stem.to_owned(), || {
            self.scans.fetch_add(1, Ordering::Relaxed);
            Names::new(self.snapshot.paths_containing(stem))
        });
        Box::new(few.ending_with(ending).collect::<Vec<_>>().into_iter())
    }
}

/// A hash table of last segments, kept in flat arrays: for 100,000 files a general map takes
/// several times as long to fill.
pub struct Names<'a> {
    paths: Vec<&'a str>,
    /// For each bucket, the last of its paths. Paths count from 1, so that 0 is none.
    last: Vec<u32>,
    /// For each path, the one before it in its bucket.
    earlier: Vec<u32>,
}

impl<'a> Names<'a> {
    /// `files` must be sorted, so that those of one directory come together.
    pub fn new(files: impl Iterator<Item = &'a str>) -> Self {
        let mut paths = Vec::with_capacity(files.size_hint().0 * 5 / 4);
        let mut previous = "";
        for file in files {
            paths.extend(repo_path::with_ancestors(file).take_while(|path| !repo_path::is_within(previous, path)));
            previous = file;
        }
        let mut last = vec![0; paths.len().next_power_of_two()];
        let buckets = last.len();
        let numbered = paths.iter().zip(1..);
        let earlier =
            numbered.map(|(path, number)| std::mem::replace(&mut last[bucket(path, buckets)], number)).collect();
        Self { paths, last, earlier }
    }

    /// The paths whose last segments are `ending`, in reverse order.
    pub fn ending_with<'s>(&'s self, ending: &'s str) -> impl Iterator<Item = &'a str> + 's {
        let index = |number: u32| (number as usize).checked_sub(1);
        let first = index(self.last[bucket(ending, self.last.len())]);
        std::iter::successors(first, move |at| index(self.earlier[*at]))
            .map(|at| self.paths[at])
            .filter(move |path| repo_path::ends_with(path, ending))
    }
}

/// `buckets` is a power of two.
fn bucket(path: &str, buckets: usize) -> usize {
    FxBuildHasher.hash_one(repo_path::file_name(path)) as usize & (buckets - 1)
}
