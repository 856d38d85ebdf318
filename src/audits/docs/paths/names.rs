//! Finding files and directories by the end of their path.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashMap;

use crate::git::Snapshot;
use crate::repo_path;

/// Building the index costs about as much as this many scans of every path.
const SCANS_BEFORE_INDEXING: usize = 48;

/// Searches a snapshot. A hook asks too few questions to repay an index.
pub struct Finder<'a> {
    snapshot: &'a Snapshot,
    asked: AtomicUsize,
    index: OnceLock<Names<'a>>,
}

impl<'a> Finder<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, asked: AtomicUsize::new(0), index: OnceLock::new() }
    }

    /// See [`Names::ending_with`].
    pub fn ending_with<'s>(&'s self, ending: &'s str) -> Box<dyn Iterator<Item = &'a str> + 's> {
        if self.asked.fetch_add(1, Ordering::Relaxed) >= SCANS_BEFORE_INDEXING {
            return Box::new(
                self.index
                    .get_or_init(|| Names::new(self.snapshot.files_below("").map(|(path, _)| path)))
                    .ending_with(ending),
            );
        }
        let few = Names::new(self.snapshot.paths_containing(ending));
        Box::new(few.ending_with(ending).collect::<Vec<_>>().into_iter())
    }
}

pub struct Names<'a> {
    /// For each name, the last of the paths that end in it.
    last: FxHashMap<&'a str, usize>,
    /// Each path, with the one before it that has the same name.
    paths: Vec<(&'a str, Option<usize>)>,
}

impl<'a> Names<'a> {
    /// `files` must be sorted, so that those of one directory come together.
    pub fn new(files: impl Iterator<Item = &'a str>) -> Self {
        let expected = files.size_hint().0;
        let mut names = Self {
            last: FxHashMap::with_capacity_and_hasher(expected, Default::default()),
            paths: Vec::with_capacity(expected),
        };
        let mut previous = "";
        for file in files {
            let is_new = |path: &&str| !path.is_empty() && !repo_path::is_within(previous, path);
            for path in repo_path::with_ancestors(file).take_while(is_new) {
                let earlier = names.last.insert(repo_path::file_name(path), names.paths.len());
                names.paths.push((path, earlier));
            }
            previous = file;
        }
        names
    }

    /// The paths whose last segments are `ending`, in reverse order.
    pub fn ending_with<'s>(&'s self, ending: &'s str) -> impl Iterator<Item = &'a str> + 's {
        let chain =
            std::iter::successors(self.last.get(repo_path::file_name(ending)).copied(), |index| self.paths[*index].1);
        chain
            .map(|index| self.paths[index].0)
            .filter(move |path| path.strip_suffix(ending).is_some_and(|above| above.is_empty() || above.ends_with('/')))
    }
}
