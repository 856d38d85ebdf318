//! Every path that a history ever touched, with the commits that touched it.
//!
//! One walk builds the table. Moving it to other tips reads only the commits by which the two histories differ.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::process::RunGit;
use super::store::WalkedCommit;
use super::{ObjectId, Repo, TouchKind};
use crate::base::repo_path;

/// Commits are ordered oldest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PastCommit {
    /// The date, raised where needed so that a commit is always later than its parents.
    sequence: i64,
    #[serde(serialize_with = "serialize_id", deserialize_with = "deserialize_id")]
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

/// Flat lists that refer to each other by index, so that loading a large history takes few allocations.
/// A change to these fields needs a new `FORMAT` in `cache/history.rs`.
#[derive(Default, Serialize, Deserialize)]
pub struct History {
    tips: Vec<HistoryTip>,
    /// Newest first.
    commits: Vec<PastCommit>,
    /// Every file's path, one after another.
    paths: String,
    /// Sorted by path.
    files: Vec<FileHistory>,
    /// By file, then newest first.
    touches: Vec<StoredTouch>,
}

#[derive(Serialize, Deserialize)]
struct HistoryTip(#[serde(serialize_with = "serialize_id", deserialize_with = "deserialize_id")] ObjectId);

#[derive(Serialize, Deserialize)]
struct FileHistory {
    path: Range<u32>,
    touches: Range<u32>,
}

#[derive(Serialize, Deserialize)]
struct StoredTouch {
    commit: u32,
    kind: TouchKind,
}

impl History {
    pub fn tips(&self) -> Vec<ObjectId> {
        self.tips.iter().map(|tip| tip.0).collect()
    }

    /// Newest first.
    pub fn commits(&self) -> &[PastCommit] {
        &self.commits
    }

    /// The changes to one file, newest first.
    pub fn touches(&self, path: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        let found = self.files.binary_search_by(|file| self.path_of(file).cmp(path));
        found.into_iter().flat_map(|index| self.touches_of(&self.files[index]))
    }

    /// The changes to everything below a directory, by path and then newest first.
    pub fn touches_below(&self, directory: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        let prefix = repo_path::child(directory, "");
        let rest = &self.files[self.files.partition_point(|file| self.path_of(file) < prefix.as_str())..];
        let below = &rest[..rest.partition_point(|file| self.path_of(file).starts_with(&prefix))];
        below.iter().flat_map(|file| self.touches_of(file))
    }

    pub fn removals_below(&self, directory: &str) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        self.touches_below(directory).filter(|touch| touch.kind == TouchKind::Removed)
    }

    /// Whether every index is in range. A table that was read from a file must pass this before it is used.
    pub fn is_consistent(&self) -> bool {
        let is_in_range = |file: &FileHistory| {
            self.paths.get(widen(&file.path)).is_some() && self.touches.get(widen(&file.touches)).is_some()
        };
        self.files.iter().all(is_in_range)
            && self.touches.iter().all(|touch| (touch.commit as usize) < self.commits.len())
    }

    fn touches_of(&self, file: &FileHistory) -> impl Iterator<Item = Touch<'_>> + use<'_> {
        let path = self.path_of(file);
        let touches = self.touches[widen(&file.touches)].iter();
        touches.map(move |touch| Touch { path, commit: &self.commits[touch.commit as usize], kind: touch.kind })
    }

    fn path_of(&self, file: &FileHistory) -> &str {
        &self.paths[widen(&file.path)]
    }

    /// The table for other tips: without the commits that they lack, and with those that they add.
    pub fn moved_to(&self, repo: &Repo, tips: &[ObjectId]) -> Result<Self> {
        let (store, old_tips) = (&repo.0.store, self.tips());
        let gained = store.commits_between(repo, tips, &old_tips)?;
        let only_grew = old_tips.iter().all(|tip| gained.iter().any(|commit| commit.parents.contains(tip)));
        let lost = if only_grew { Vec::new() } else { store.commits_between(repo, &old_tips, tips)? };
        let replaced: FxHashSet<_> = lost.iter().chain(&gained).map(|commit| commit.id).collect();

        let kept_commits = self.commits.iter().filter(|commit| !replaced.contains(&commit.id));
        let commits = newest_first(kept_commits, &gained);
        let touched = store.paths_touched_by(repo, &gained)?;
        let kept = self.touches_below("").filter(|touch| !replaced.contains(&touch.commit.id));
        let kept = kept.map(|touch| (touch.path, touch.commit.id, touch.kind));
        let new = touched.iter().flat_map(|commit| commit.paths.iter().map(|(path, kind)| (&**path, commit.id, *kind)));
        Ok(Self::build(tips, commits, kept.chain(new)))
    }

    fn build<'a>(
        tips: &[ObjectId],
        commits: Vec<PastCommit>,
        touches: impl Iterator<Item = (&'a str, ObjectId, TouchKind)>,
    ) -> Self {
        let indices: FxHashMap<_, _> = commits.iter().zip(0..).map(|(commit, index)| (commit.id, index)).collect();
        // Grouped first, since comparing long paths is most of the cost of a sort.
        let mut by_path = FxHashMap::<&str, Vec<StoredTouch>>::default();
        for (path, id, kind) in touches {
            by_path.entry(path).or_default().extend(indices.get(&id).map(|&commit| StoredTouch { commit, kind }));
        }
        let mut by_path = Vec::from_iter(by_path);
        by_path.sort_unstable_by_key(|(path, _)| *path);

        let mut history = Self { tips: tips.iter().copied().map(HistoryTip).collect(), commits, ..Self::default() };
        for (path, mut touches) in by_path {
            touches.sort_by_key(|touch| touch.commit);
            let (path_start, touches_start) = (history.paths.len() as u32, history.touches.len() as u32);
            history.paths.push_str(path);
            history.touches.extend(touches);
            history.files.push(FileHistory {
                path: path_start..history.paths.len() as u32,
                touches: touches_start..history.touches.len() as u32,
            });
        }
        history
    }
}

/// `gained` must list parents before their children.
fn newest_first<'a>(kept: impl Iterator<Item = &'a PastCommit>, gained: &[WalkedCommit]) -> Vec<PastCommit> {
    let mut by_id: FxHashMap<_, _> = kept.map(|commit| (commit.id, *commit)).collect();
    for commit in gained {
        let parents = commit.parents.iter().filter_map(|parent| by_id.get(parent));
        let sequence = parents.map(|parent| parent.sequence.saturating_add(1)).fold(commit.time, i64::max);
        by_id.insert(commit.id, PastCommit { id: commit.id, time: commit.time, sequence });
    }
    let mut commits: Vec<_> = by_id.into_values().collect();
    commits.sort_by_key(|commit| Reverse(*commit));
    commits
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

fn serialize_id<S: Serializer>(id: &ObjectId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(id.as_bytes())
}

fn deserialize_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectId, D::Error> {
    ObjectId::try_from(<&[u8]>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

impl Repo {
    /// All that gives the same commits another history: a shallow clone's edge, grafts, and `git replace`.
    pub fn history_overrides(&self) -> [Vec<u8>; 3] {
        let read = |name| std::fs::read(self.common_dir().join(name)).unwrap_or_default();
        [read("shallow"), read("info/grafts"), self.replacements()]
    }

    /// Git is asked only if there may be any, which spares a process.
    fn replacements(&self) -> Vec<u8> {
        let directory = self.common_dir();
        let packed = std::fs::read(directory.join("packed-refs")).unwrap_or_default();
        let may_have_any = memchr::memmem::find(&packed, b" refs/replace/").is_some()
            || directory.join("refs/replace").exists()
            || directory.join("reftable").exists();
        if !may_have_any || self.flag("core.useReplaceRefs") == Some(false) {
            return Vec::new();
        }
        self.git().args(["for-each-ref", "refs/replace"]).bytes().unwrap_or_default()
    }
}
