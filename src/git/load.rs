//! Listing a commit, the index or the work tree.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use gix::index::entry::Flags;
use rayon::prelude::*;

use super::known_trees::KnownTrees;
use super::process::RunGit;
use super::{Entry, EntryKind, Listing, ObjectId, Repo, is_checkout_of, read_from_disk};
use crate::base::repo_path;

#[derive(Default)]
struct ListedIndex {
    /// In git's order.
    listing: Listing,
    /// The rows that `git status` does not look at: those marked skip-worktree or assume-unchanged.
    unwatched: Vec<usize>,
}

impl Repo {
    pub fn commit_listing(&self, commit: ObjectId) -> Result<Listing> {
        let mut listing = Listing::default();
        // Most directories of a commit that is checked are as the index has them, and that is far quicker to read.
        let staged = self.index_listing().unwrap_or_default();
        listing.trees = KnownTrees::new(Some(self.list_tree("", self.tree_of(commit)?, &staged, &mut listing)?));
        Ok(listing.sorted())
    }

    /// What would be committed. It starts no process and looks at no file of the work tree.
    pub fn index_listing(&self) -> Result<Listing> {
        self.require_work_tree()?;
        Ok(self.list_index()?.listing.sorted())
    }

    /// The tracked and unignored files, as they are on disk.
    pub fn work_tree_listing(&self) -> Result<Listing> {
        let root = self.require_work_tree()?;
        let (index, status) = rayon::join(|| self.list_index(), || self.status());
        let (ListedIndex { listing, unwatched }, status) = (index?, status?);
        let mut differences: BTreeMap<_, _> =
            status.split('\0').filter_map(|record| difference_from_index(record, root)).collect();
        let hidden = hidden_edits(root, &listing, &unwatched);
        differences.extend(hidden.iter().map(|(path, entry)| (path.as_str(), Some(*entry))));
        Ok(listing.sorted().with(&differences))
    }

    fn status(&self) -> Result<String> {
        let mut git = self.git();
        git.env("GIT_INDEX_FILE", self.index_file()).args(["status", "--porcelain=v2", "-z"]);
        git.args(["--untracked-files=all", "--no-renames", "--ignore-submodules=all"]).line()
    }

    pub(super) fn read_index(&self) -> Result<gix::index::File> {
        let file = self.index_file();
        // Git does not verify the checksum either, and it would double the time.
        let skip_checksum = true;
        gix::index::File::at(file, self.hash_kind(), skip_checksum, Default::default())
            .with_context(|| format!("cannot read the index {}", file.display()))
    }

    fn list_index(&self) -> Result<ListedIndex> {
        if !self.index_file().exists() {
            return Ok(ListedIndex::default());
        }
        let mut index = self.read_index()?;
        if is_ordinary(&index) {
            return Ok(ListedIndex { listing: list_without_copying(index)?, unwatched: Vec::new() });
        }
        let mut listing = Listing::with_capacity(index.entries().len(), index.path_backing().len());
        let mut unwatched = Vec::new();
        let mut last_conflicted = None;
        for entry in index.entries() {
            let name = entry.path(&index);
            if entry.flags.contains(Flags::INTENT_TO_ADD) {
                continue;
            }
            // A conflicted path has several entries, and only the first is listed.
            if entry.stage_raw() != 0 {
                if last_conflicted == Some(name) {
                    continue;
                }
                last_conflicted = Some(name);
            }
            let path = repo_path::from_bytes(name);
            if entry.mode.is_sparse() {
                self.list_tree(path.trim_end_matches('/'), entry.id, &Listing::default(), &mut listing)?;
            } else {
                if entry.flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID) {
                    unwatched.push(listing.len());
                }
                listing.push(&path, Entry { kind: EntryKind::from_mode(entry.mode.bits()), id: Some(entry.id) });
            }
        }
        listing.trees = KnownTrees::new(index.remove_tree());
        Ok(ListedIndex { listing, unwatched })
    }
}

/// Whether each entry is one row of the listing, and the paths lie one after another as a listing has them.
fn is_ordinary(index: &gix::index::State) -> bool {
    let special = Flags::INTENT_TO_ADD | Flags::SKIP_WORKTREE | Flags::ASSUME_VALID | Flags::STAGE_MASK;
    let mut rest = index.path_backing();
    let is_next = |entry: &gix::index::Entry| {
        let path = entry.path(index);
        let starts_the_rest = std::ptr::eq(path.as_ptr(), rest.as_ptr());
        rest = rest.get(path.len()..).unwrap_or_default();
        starts_the_rest && !entry.flags.intersects(special) && !entry.mode.is_sparse()
    };
    index.entries().iter().all(is_next) && rest.is_empty() && index.path_backing().is_ascii()
}

/// Copying the paths would be a sixth of a hook's time among 100,000 files.
fn list_without_copying(index: gix::index::File) -> Result<Listing> {
    let (mut state, _) = index.into_parts();
    let trees = KnownTrees::new(state.remove_tree());
    let lengths: Vec<_> = state.entries().iter().map(|entry| entry.path(&state).len() as u32).collect();
    let (entries, paths) = state.into_entries();
    let files = entries.iter().map(|entry| Entry { kind: EntryKind::from_mode(entry.mode.bits()), id: Some(entry.id) });
    let mut listing =
        Listing::of_joined_paths(String::from_utf8(paths)?, lengths.into_iter().map(|it| it as usize).zip(files));
    listing.trees = trees;
    Ok(listing)
}

/// The edited files that `git status` does not report. Such a file is read from the disk, so its entry
/// must not keep the id of the blob in the index.
fn hidden_edits(root: &Path, listing: &Listing, unwatched: &[usize]) -> Vec<(String, Entry)> {
    let edit = |row: &usize| {
        let (path, entry) = listing.row(*row);
        let on_disk = read_from_disk(&root.join(repo_path::to_os(path)), entry.kind).ok()?;
        if is_checkout_of(entry.id?, &on_disk) { None } else { Some((path.to_owned(), Entry { id: None, ..entry })) }
    };
    if unwatched.is_empty() { Vec::new() } else { unwatched.par_iter().filter_map(edit).collect() }
}

/// Reads one record of `git status --porcelain=v2`: a path that differs on disk, and what is there.
fn difference_from_index<'a>(record: &'a str, root: &Path) -> Option<(&'a str, Option<Entry>)> {
    let unstored = |kind| Entry { kind, id: None };
    let (mode_field, fields) = match record.split_once(' ')? {
        ("?", nested) if nested.ends_with('/') => {
            return Some((nested.trim_end_matches('/'), Some(unstored(EntryKind::Submodule))));
        }
        ("?", path) => return Some((path, EntryKind::on_disk(&root.join(repo_path::to_os(path))).map(unstored))),
        ("1", _) => (5, record.splitn(9, ' ').collect::<Vec<_>>()),
        ("u", _) => (6, record.splitn(11, ' ').collect()),
        _ => return None,
    };
    let is_same_as_index = fields.get(1)?.ends_with('.');
    if is_same_as_index {
        return None;
    }
    let mode = u32::from_str_radix(fields.get(mode_field)?, 8).ok()?;
    let is_deleted = mode == 0;
    Some((fields.last()?, if is_deleted { None } else { Some(unstored(EntryKind::from_mode(mode))) }))
}

impl EntryKind {
    /// What git would record for this path. `None` for a directory or nothing at all.
    pub fn on_disk(path: &Path) -> Option<Self> {
        let metadata = path.symlink_metadata().ok()?;
        match metadata.file_type() {
            kind if kind.is_symlink() => Some(Self::Symlink),
            kind if !kind.is_file() => None,
            #[cfg(unix)]
            _ => Some(Self::from_mode(std::os::unix::fs::MetadataExt::mode(&metadata))),
            #[cfg(not(unix))]
            _ => Some(Self::File),
        }
    }
}
