//! What differs between an older state and a newer one.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::Result;

use super::listing::Listing;
use super::renames::Renames;
use super::{Entry, ObjectId, Origin, Repo, Snapshot, Unreadable};
use crate::repo_path;

#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl FileChange {
    pub fn is_addition(&self) -> bool {
        self.old.is_none()
    }

    pub fn is_removal(&self) -> bool {
        self.new.is_none()
    }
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

    /// Like [`Self::between`], for one directory.
    pub fn within(directory: &str, base: ObjectId, snapshot: &Snapshot) -> Result<Self> {
        let repo = snapshot.repo();
        let mut files = Vec::new();
        repo.compare_with_listing(directory, repo.subtree(base, directory)?, snapshot.listing(), &mut files)?;
        Ok(Self::new(files, snapshot.clone()))
    }

    /// What a commit did to its first parent.
    pub fn of_commit(repo: &Repo, commit: ObjectId) -> Result<Self> {
        let before = repo.parents(commit)?.first().map(|parent| repo.tree_of(*parent)).transpose()?;
        let mut files = Vec::new();
        repo.compare_trees("", [before, Some(repo.tree_of(commit)?)], &mut files)?;
        Ok(Self::new(files, Snapshot::new(repo, Origin::Commit(commit), Listing::default())))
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

    pub fn old_content(&self, file: &FileChange) -> Result<Vec<u8>, Unreadable> {
        self.after.repo().blob(file.old.and_then(|entry| entry.id).ok_or(Unreadable::Absent)?)
    }

    pub fn new_content(&self, file: &FileChange) -> Result<Vec<u8>, Unreadable> {
        self.after.read_entry(&file.path, file.new.ok_or(Unreadable::Absent)?)
    }

    /// The new name of a removed file.
    pub fn renamed_to(&self, old: &str) -> Option<&str> {
        self.get(old).filter(|file| file.is_removal())?;
        self.renames().new_name(old)
    }

    /// The old name of an added file.
    pub fn renamed_from(&self, new: &str) -> Option<&str> {
        self.get(new).filter(|file| file.is_addition())?;
        self.renames().old_name(new)
    }

    /// Where most of the files removed from a directory went, keeping their place in it, and
    /// whether every renamed one went there.
    pub fn directory_moved_to(&self, old: &str) -> Option<(&str, bool)> {
        let removed: Vec<_> = self.files_below(old).iter().filter(|file| file.is_removal()).collect();
        let renamed: Vec<_> =
            removed.iter().filter_map(|file| Some((&file.path[old.len()..], self.renamed_to(&file.path)?))).collect();
        let mut votes = BTreeMap::<&str, usize>::new();
        for target in renamed.iter().filter_map(|(tail, new)| new.strip_suffix(tail)) {
            *votes.entry(target).or_default() += 1;
        }
        let (target, count) = votes.into_iter().max_by_key(|(_, count)| *count)?;
        let unanimous = renamed.iter().all(|(_, new)| repo_path::is_within(new, target));
        (2 * count > removed.len()).then_some((target, unanimous))
    }

    /// The older state, made from the newer one so that no tree has to be read again.
    pub(super) fn undone(&self, base: ObjectId) -> Snapshot {
        let old_entries = self.files.iter().map(|file| (file.path.as_str(), file.old)).collect();
        Snapshot::new(self.after.repo(), Origin::Commit(base), self.after.listing().with(&old_entries))
    }

    fn renames(&self) -> &Renames {
        self.renames.get_or_init(|| Renames::detect(self))
    }
}
