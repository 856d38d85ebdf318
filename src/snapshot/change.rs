//! What differs between an older state and a newer one.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::Result;

use super::renames::Renames;
use super::{FileChange, Snapshot, Unreadable};
use crate::base::repo_path;
use crate::git::{Listing, ObjectId};

pub struct DirectoryMove<'a> {
    pub target: &'a str,
    /// Whether every renamed file of the directory went there, and not only most.
    pub is_unanimous: bool,
}

/// A rename is a removal and an addition here. They are paired only when someone asks.
pub struct Change {
    files: Vec<FileChange>,
    /// Where new content is read from.
    after: Snapshot,
    renames: OnceLock<Renames>,
}

impl Change {
    /// From a commit, or from nothing, to a snapshot.
    pub fn between(base: Option<ObjectId>, snapshot: &Snapshot) -> Result<Self> {
        let repo = snapshot.repo();
        let mut files = Vec::new();
        repo.compare_with_listing(
            "",
            base.map(|base| repo.tree_of(base)).transpose()?,
            snapshot.listing(),
            &mut files,
        )?;
        Ok(Self::new(files, snapshot.clone()))
    }

    /// What a commit did to its first parent.
    pub(super) fn of_commit(checked: &Snapshot, commit: ObjectId) -> Result<Self> {
        let repo = checked.repo();
        let before = repo.parents(commit)?.first().map(|parent| repo.tree_of(*parent)).transpose()?;
        let mut files = Vec::new();
        repo.compare_trees("", [before, Some(repo.tree_of(commit)?)], &mut files)?;
        Ok(Self::new(files, checked.earlier(commit, Listing::default())))
    }

    fn new(mut files: Vec<FileChange>, after: Snapshot) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self { files, after, renames: OnceLock::new() }
    }

    /// Sorted by path.
    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    pub fn get(&self, path: &str) -> Option<&FileChange> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|index| &self.files[index])
    }

    pub fn files_below(&self, directory: &str) -> &[FileChange] {
        let prefix = repo_path::child(directory, "");
        let rest = &self.files[self.files.partition_point(|file| file.path < prefix)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
    }

    /// Whether this file, or anything below this directory, changed.
    pub fn touches(&self, path: &str) -> bool {
        self.get(path).is_some() || !self.files_below(path).is_empty()
    }

    /// Both versions of a file, for deciding whether it needs a closer look. A failure is not logged,
    /// so take it to mean that anything may have changed.
    pub fn contents(&self, file: &FileChange) -> [Result<Vec<u8>, Unreadable>; 2] {
        let old = file.old.and_then(|entry| entry.id).ok_or(Unreadable::Absent);
        let new = file.new.ok_or(Unreadable::Absent);
        [
            old.and_then(|id| self.after.content_of_blob(&file.path, id)),
            new.and_then(|entry| self.after.content_of(&file.path, entry)),
        ]
    }

    /// What an added or a removed file holds, as git would compare it.
    fn raw_bytes(&self, file: &FileChange) -> Result<Vec<u8>, Unreadable> {
        match (file.old.and_then(|entry| entry.id), file.new) {
            (_, Some(entry)) => Ok(self.after.raw_bytes_of(&file.path, entry)?.0),
            (Some(id), None) => self.after.repo().blob(id),
            (None, None) => Err(Unreadable::Absent),
        }
    }

    /// The new name of a removed file.
    pub fn renamed_to(&self, old: &str) -> Option<&str> {
        if !self.get(old)?.is_removal() {
            return None;
        }
        let new = self.renames().new_name(old);
        if new.is_none() {
            self.log_unfetched_like(old);
        }
        new
    }

    /// How much of a renamed file stayed the same, in percent.
    pub fn similarity(&self, old: &str) -> usize {
        self.renames().similarity(old)
    }

    /// The old name of an added file.
    pub fn renamed_from(&self, new: &str) -> Option<&str> {
        if !self.get(new)?.is_addition() {
            return None;
        }
        let old = self.renames().old_name(new);
        if old.is_none() {
            self.log_unfetched_like(new);
        }
        old
    }

    /// Where a file was before the change, which is where it is unless it was renamed.
    pub fn path_before<'a>(&'a self, path: &'a str) -> &'a str {
        self.renamed_from(path).unwrap_or(path)
    }

    /// Whether this added file could be a rename that was not detected, because a partial clone lacks the old content.
    pub fn may_hide_rename_to(&self, new: &str) -> bool {
        self.get(new).is_some_and(FileChange::is_addition)
            && self.renames().old_name(new).is_none()
            && self.renames().unfetched_like(new).next().is_some()
    }

    fn log_unfetched_like(&self, path: &str) {
        for (other, id) in self.renames().unfetched_like(path) {
            self.after.read_log().note_earlier(other, &Unreadable::NotFetched(id));
        }
    }

    /// Where most of the files removed from a directory went, keeping their place in it.
    pub fn directory_moved_to(&self, old: &str) -> Option<DirectoryMove<'_>> {
        let removed: Vec<_> = self.files_below(old).iter().filter(|file| file.is_removal()).collect();
        let renamed: Vec<_> =
            removed.iter().filter_map(|file| Some((&file.path[old.len()..], self.renamed_to(&file.path)?))).collect();
        let mut votes = BTreeMap::<&str, usize>::new();
        for target in renamed.iter().filter_map(|(tail, new)| new.strip_suffix(tail)) {
            *votes.entry(target).or_default() += 1;
        }
        let (target, count) = votes.into_iter().max_by_key(|(_, count)| *count)?;
        let is_unanimous = renamed.iter().all(|(_, new)| repo_path::is_within(new, target));
        let is_majority = 2 * count > removed.len();
        if is_majority { Some(DirectoryMove { target, is_unanimous }) } else { None }
    }

    /// The older state, made from the newer one so that no tree has to be read again.
    pub(super) fn undone(&self, base: ObjectId) -> Snapshot {
        let old_entries = self.files.iter().map(|file| (file.path.as_str(), file.old)).collect();
        self.after.earlier(base, self.after.listing().with(&old_entries))
    }

    fn renames(&self) -> &Renames {
        self.renames.get_or_init(|| Renames::detect(&self.files, &|file| self.raw_bytes(file)))
    }
}
