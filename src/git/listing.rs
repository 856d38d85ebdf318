//! The sorted list of the files in a commit, the index or the work tree.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::entry::Entry;
use super::known_trees::KnownTrees;

struct ListedFile {
    path: Range<u32>,
    entry: Entry,
}

/// All paths share one buffer, so that 100,000 files cost two allocations.
#[derive(Default)]
pub struct Listing {
    paths: String,
    rows: Vec<ListedFile>,
    pub(super) trees: KnownTrees,
}

impl Listing {
    pub fn with_capacity(files: usize, path_bytes: usize) -> Self {
        Self { paths: String::with_capacity(path_bytes), rows: Vec::with_capacity(files), trees: KnownTrees::default() }
    }

    /// `paths` has them all, one after another, and `files` gives the length of each.
    pub(super) fn of_joined_paths(paths: String, files: impl Iterator<Item = (usize, Entry)>) -> Self {
        let mut end = 0;
        let row = |(length, entry)| {
            let start = end;
            end += length as u32;
            ListedFile { path: start..end, entry }
        };
        Self { paths, rows: files.map(row).collect(), trees: KnownTrees::default() }
    }

    pub fn push(&mut self, path: &str, entry: Entry) {
        let start = self.paths.len() as u32;
        self.paths.push_str(path);
        self.rows.push(ListedFile { path: start..self.paths.len() as u32, entry });
    }

    /// Git lists paths in the order that we need, unless a name is not UTF-8 and has been escaped.
    pub(super) fn sorted(mut self) -> Self {
        if self.paths.is_ascii() || self.rows.is_sorted_by_key(|row| path_in(&self.paths, row)) {
            return self;
        }
        self.rows.sort_by_key(|row| path_in(&self.paths, row));
        // The buffer must be in the same order, for searching it.
        let mut copy = Self::with_capacity(self.len(), self.paths.len());
        self.rows(0..self.len()).for_each(|(path, entry)| copy.push(path, entry));
        Self { trees: self.trees, ..copy }
    }

    /// The wanted directories whose path ends with this text, apart from those inside another.
    pub fn directories_ending(&self, ending: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<&str> {
        let needle = format!("{ending}/");
        let finder = memchr::memmem::Finder::new(&needle);
        let (mut found, mut refused, mut from) = (Vec::new(), FxHashSet::default(), 0);
        while let Some(at) = finder.find(&self.paths.as_bytes()[from..]).map(|distance| from + distance) {
            from = at + 1;
            let Some(row) = self.rows.get(self.rows.partition_point(|row| row.path.end as usize <= at)) else { break };
            // A match can run from the end of one path into the next.
            if at + needle.len() > row.path.end as usize {
                continue;
            }
            let directory = &self.paths[row.path.start as usize..at + ending.len()];
            if refused.contains(directory) || !is_wanted(directory) {
                refused.insert(directory);
                continue;
            }
            found.push(directory);
            from = self.rows[self.below(directory).end - 1].path.end as usize;
        }
        found
    }

    /// The paths that contain this text. One search of the whole buffer is far quicker than one for each path.
    pub fn containing<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a str> {
        let (finder, mut from) = (memchr::memmem::Finder::new(text), 0);
        let candidates = std::iter::from_fn(move || {
            if text.is_empty() {
                return None;
            }
            let at = from + finder.find(self.paths.as_bytes().get(from..)?)?;
            let row = self.rows.get(self.rows.partition_point(|row| row.path.end as usize <= at))?;
            from = row.path.end as usize;
            Some(path_in(&self.paths, row))
        });
        // A match can run from the end of one path into the next.
        candidates.filter(move |path| path.contains(text))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn row(&self, index: usize) -> (&str, Entry) {
        let row = &self.rows[index];
        (path_in(&self.paths, row), row.entry)
    }

    pub fn rows(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = (&str, Entry)> {
        range.map(|index| self.row(index))
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        let index = self.first_at_or_after(path);
        if path_in(&self.paths, self.rows.get(index)?) == path { Some(index) } else { None }
    }

    pub fn get(&self, path: &str) -> Option<Entry> {
        self.index_of(path).map(|index| self.rows[index].entry)
    }

    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.rows.get(self.first_at_or_after(prefix)).is_some_and(|row| path_in(&self.paths, row).starts_with(prefix))
    }

    /// The symbolic links and submodules.
    pub fn links(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().filter(|row| !row.entry.kind.is_file()).map(|row| path_in(&self.paths, row))
    }

    /// The rows below a directory.
    pub fn below(&self, directory: &str) -> Range<usize> {
        if directory.is_empty() {
            return 0..self.rows.len();
        }
        let order = |row: &ListedFile| {
            let (path, directory) = (path_in(&self.paths, row).as_bytes(), directory.as_bytes());
            match path.split_at_checked(directory.len()) {
                Some((start, rest)) => start.cmp(directory).then_with(|| rest.first().cmp(&Some(&b'/'))),
                None => path.cmp(directory),
            }
        };
        let start = self.rows.partition_point(|row| order(row).is_lt());
        // Most directories are small, so the end is looked for near the start.
        let (rest, mut reach) = (&self.rows[start..], 1);
        while rest.get(reach - 1).is_some_and(|row| order(row).is_eq()) {
            reach *= 4;
        }
        start..start + rest[..rest.len().min(reach - 1)].partition_point(|row| order(row).is_eq())
    }

    /// A copy in which each of these paths has the given entry, or is gone.
    pub fn with(&self, changes: &BTreeMap<&str, Option<Entry>>) -> Self {
        let mut changed = Self::with_capacity(
            self.len() + changes.len(),
            self.paths.len() + changes.keys().map(|path| path.len()).sum::<usize>(),
        );
        let mut next = 0;
        for (path, entry) in changes {
            let at = self.first_at_or_after(path);
            changed.copy_from(self, next..at);
            next = at + usize::from(self.rows.get(at).is_some_and(|row| path_in(&self.paths, row) == *path));
            if let Some(entry) = entry {
                changed.push(path, *entry);
            }
        }
        changed.copy_from(self, next..self.len());
        changed.trees = self.trees.after_changes_to(changes.keys().copied());
        changed
    }

    pub(super) fn copy_from(&mut self, other: &Self, rows: Range<usize>) {
        let rows = &other.rows[rows];
        let Some((first, last)) = rows.first().zip(rows.last()) else { return };
        let start = self.paths.len() as u32;
        let moved = |at: u32| at - first.path.start + start;
        self.paths.push_str(&other.paths[first.path.start as usize..last.path.end as usize]);
        self.rows.extend(
            rows.iter().map(|row| ListedFile { path: moved(row.path.start)..moved(row.path.end), entry: row.entry }),
        );
    }

    fn first_at_or_after(&self, path: &str) -> usize {
        self.rows.partition_point(|row| path_in(&self.paths, row) < path)
    }
}

fn path_in<'a>(paths: &'a str, row: &ListedFile) -> &'a str {
    &paths[row.path.start as usize..row.path.end as usize]
}
