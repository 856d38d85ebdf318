//! Every path that some commits touched, with the commits that touched it.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::graph::{CommitGraph, CommitIndex};
use crate::base::repo_path;
use crate::git::TouchKind;
use crate::git::store::TouchedPaths;

/// Flat lists that refer to each other by index, so that loading a large history takes few allocations.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct TouchTable {
    /// The commits that it covers.
    commits: Vec<CommitIndex>,
    /// Every file's path, one after another.
    paths: String,
    /// Sorted by path.
    files: Vec<FileHistory>,
    /// By file, then newest first.
    touches: Vec<StoredTouch>,
}

#[derive(Serialize, Deserialize)]
struct FileHistory {
    path: Range<u32>,
    touches: Range<u32>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct StoredTouch {
    pub commit: CommitIndex,
    pub kind: TouchKind,
}

/// What one table knows of one file.
#[derive(Clone, Copy, Default)]
pub(super) struct FileTouches<'t> {
    pub path: &'t str,
    /// Newest first.
    pub touches: &'t [StoredTouch],
}

impl TouchTable {
    /// `touched` has what these commits did, in any order.
    pub fn new(graph: &CommitGraph, commits: &[CommitIndex], touched: &[TouchedPaths]) -> Self {
        let indices: FxHashMap<_, _> = commits.iter().map(|index| (graph.commit(*index).id, *index)).collect();
        // Grouped first, since comparing long paths is most of the cost of a sort.
        let mut by_path = FxHashMap::<&str, Vec<StoredTouch>>::default();
        for TouchedPaths { id, paths } in touched {
            let Some(&commit) = indices.get(id) else { continue };
            for (path, kind) in paths {
                by_path.entry(path).or_default().push(StoredTouch { commit, kind: *kind });
            }
        }
        let mut by_path = Vec::from_iter(by_path);
        by_path.sort_unstable_by_key(|(path, _)| *path);

        let mut table = Self { commits: commits.to_vec(), ..Self::default() };
        for (path, touches) in by_path {
            table.push_file(graph, path, touches.iter());
        }
        table
    }

    /// No two of the tables may cover the same commit.
    pub fn merged(graph: &CommitGraph, tables: &[&Self]) -> Self {
        let commits = tables.iter().flat_map(|table| &table.commits).copied().collect();
        let mut merged = Self { commits, ..Self::default() };
        for parts in files_below(tables, "").chunk_by(|a, b| a.path == b.path) {
            merged.push_file(graph, parts[0].path, parts.iter().flat_map(|part| part.touches));
        }
        merged
    }

    pub fn commits(&self) -> &[CommitIndex] {
        &self.commits
    }

    pub fn touch_count(&self) -> usize {
        self.touches.len()
    }

    /// It has no touches if the table does not know the path.
    pub fn file(&self, path: &str) -> FileTouches<'_> {
        match self.files.binary_search_by(|file| self.path_of(file).cmp(path)) {
            Ok(index) => self.touches_of(&self.files[index]),
            Err(_) => FileTouches::default(),
        }
    }

    /// Whether every index is in range.
    pub fn is_consistent(&self, graph: &CommitGraph) -> bool {
        let is_in_range = |file: &FileHistory| {
            self.paths.get(widen(&file.path)).is_some() && self.touches.get(widen(&file.touches)).is_some()
        };
        let mut commits = self.touches.iter().map(|touch| &touch.commit).chain(&self.commits);
        self.files.iter().all(is_in_range) && commits.all(|commit| (*commit as usize) < graph.len())
    }

    fn push_file<'t>(&mut self, graph: &CommitGraph, path: &str, touches: impl Iterator<Item = &'t StoredTouch>) {
        let (path_start, touches_start) = (self.paths.len(), self.touches.len());
        self.paths.push_str(path);
        self.touches.extend(touches);
        self.touches[touches_start..].sort_by_key(|touch| Reverse(graph.commit(touch.commit)));
        self.files.push(FileHistory {
            path: path_start as u32..self.paths.len() as u32,
            touches: touches_start as u32..self.touches.len() as u32,
        });
    }

    fn touches_of(&self, file: &FileHistory) -> FileTouches<'_> {
        FileTouches { path: self.path_of(file), touches: &self.touches[widen(&file.touches)] }
    }

    fn path_of(&self, file: &FileHistory) -> &str {
        &self.paths[widen(&file.path)]
    }
}

/// The files below a directory, sorted by path. A file comes once for each table that knows it.
pub(super) fn files_below<'t>(tables: &[&'t TouchTable], directory: &str) -> Vec<FileTouches<'t>> {
    let prefix = repo_path::child(directory, "");
    let mut files = Vec::new();
    for table in tables {
        let rest = &table.files[table.files.partition_point(|file| table.path_of(file) < prefix.as_str())..];
        let below = &rest[..rest.partition_point(|file| table.path_of(file).starts_with(&prefix))];
        files.extend(below.iter().map(|file| table.touches_of(file)));
    }
    if tables.len() > 1 {
        files.sort_by_key(|file| file.path);
    }
    files
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}
