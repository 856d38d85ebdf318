//! Every path that a history ever touched, with the commits that touched it.
//!
//! One walk builds the table. It is cached, and a later run reads only the commits by which its
//! own history differs from the cached one.

mod cache;

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ObjectId, Repo, TouchKind};
use crate::base::repo_path;

/// Commits are ordered oldest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PastCommit {
    /// The date, raised where needed so that a commit is always later than its parents.
    sequence: i64,
    pub id: ObjectId,
    /// The committer's date, in seconds since 1970.
    pub time: i64,
}

impl PastCommit {
    pub fn is_after(&self, other: &Self) -> bool {
        self > other
    }
}

/// One commit's change to one file. A merge counts only where it differs from every parent.
#[derive(Debug, Clone, Copy)]
pub struct Touch<'a> {
    pub path: &'a str,
    pub commit: &'a PastCommit,
    pub kind: TouchKind,
}

struct Row {
    path: Range<u32>,
    commit: u32,
    kind: TouchKind,
}

#[derive(Default)]
pub struct History {
    tips: Vec<ObjectId>,
    /// Newest first.
    commits: Vec<PastCommit>,
    paths: String,
    /// By path, then newest first.
    rows: Vec<Row>,
}

impl History {
    pub fn load(repo: &Repo, tips: &[ObjectId]) -> Result<Self> {
        if tips.is_empty() {
            return Ok(Self::default());
        }
        let cached = cache::read(repo).unwrap_or_default();
        if cached.tips == tips {
            return Ok(cached);
        }
        // The cached tips may have been pruned since.
        let history = cached.moved_to(repo, tips).or_else(|_| Self::default().moved_to(repo, tips))?;
        cache::write(repo, &history);
        Ok(history)
    }

    /// The changes to one file, newest first.
    pub fn touches(&self, path: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        let rest = &self.rows[self.first_at_or_after(path)..];
        rest[..rest.partition_point(|row| self.path_of(row) == path)].iter().map(|row| self.touch(row))
    }

    /// The changes to everything below a directory, by path and then newest first.
    pub fn touches_below(&self, directory: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        self.rows_below(directory).iter().map(|row| self.touch(row))
    }

    pub fn removals_below(&self, directory: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        self.rows_below(directory).iter().filter(|row| row.kind == TouchKind::Removed).map(|row| self.touch(row))
    }

    fn rows_below(&self, directory: &str) -> &[Row] {
        let prefix = repo_path::child(directory, "");
        let rest = &self.rows[self.first_at_or_after(&prefix)..];
        &rest[..rest.partition_point(|row| self.path_of(row).starts_with(&prefix))]
    }

    fn touch(&self, row: &Row) -> Touch<'_> {
        Touch { path: self.path_of(row), commit: &self.commits[row.commit as usize], kind: row.kind }
    }

    fn first_at_or_after(&self, path: &str) -> usize {
        self.rows.partition_point(|row| self.path_of(row) < path)
    }

    fn path_of(&self, row: &Row) -> &str {
        &self.paths[row.path.start as usize..row.path.end as usize]
    }

    /// The table for other tips: without the commits that they lack, and with those that they add.
    fn moved_to(&self, repo: &Repo, tips: &[ObjectId]) -> Result<Self> {
        let gained = repo.0.store.commits_between(repo, tips, &self.tips)?;
        let only_grew = self.tips.iter().all(|tip| gained.iter().any(|commit| commit.parents.contains(tip)));
        let lost = if only_grew { Vec::new() } else { repo.0.store.commits_between(repo, &self.tips, tips)? };
        let replaced: FxHashSet<_> = lost.iter().chain(&gained).map(|commit| commit.id).collect();

        let mut by_id: FxHashMap<_, _> = self
            .commits
            .iter()
            .filter(|commit| !replaced.contains(&commit.id))
            .map(|commit| (commit.id, *commit))
            .collect();
        for commit in &gained {
            let after_parents = commit
                .parents
                .iter()
                .filter_map(|parent| by_id.get(parent))
                .map(|parent| parent.sequence.saturating_add(1));
            let sequence = after_parents.fold(commit.time, i64::max);
            by_id.insert(commit.id, PastCommit { id: commit.id, time: commit.time, sequence });
        }
        let mut commits: Vec<_> = by_id.into_values().collect();
        commits.sort_by_key(|commit| Reverse(*commit));
        let numbers: FxHashMap<_, _> = commits.iter().zip(0..).map(|(commit, number)| (commit.id, number)).collect();

        let changed = repo.0.store.paths_touched_by(repo, &gained)?;
        let kept = self
            .touches_below("")
            .filter(|touch| !replaced.contains(&touch.commit.id))
            .map(|touch| (touch.path, touch.commit.id, touch.kind));
        let new = changed.iter().flat_map(|commit| commit.paths.iter().map(|(path, kind)| (&**path, commit.id, *kind)));
        // Grouped first, since comparing long paths is most of the cost of a sort.
        let mut by_path = FxHashMap::<&str, Vec<(u32, TouchKind)>>::default();
        for (path, id, kind) in kept.chain(new) {
            by_path.entry(path).or_default().extend(numbers.get(&id).map(|number| (*number, kind)));
        }
        let mut by_path = Vec::from_iter(by_path);
        by_path.sort_unstable_by_key(|(path, _)| *path);

        let mut history = Self { tips: tips.to_vec(), commits, ..Self::default() };
        for (path, mut touches) in by_path {
            let start = history.paths.len() as u32;
            history.paths.push_str(path);
            let path = start..history.paths.len() as u32;
            touches.sort_by_key(|(commit, _)| *commit);
            history.rows.extend(touches.into_iter().map(|(commit, kind)| Row { path: path.clone(), commit, kind }));
        }
        Ok(history)
    }
}
