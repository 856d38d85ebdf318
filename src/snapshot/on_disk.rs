//! Whether the work tree on disk shows a snapshot's content, so that a program can run there.
//! An overlay is not taken into account: the caller rules out an overlaid snapshot first.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Entry, EntryKind, Origin, PathKind, Snapshot};
use crate::base::repo_path;

impl Snapshot {
    /// The first of these files that the disk under `root` does not show as this snapshot has it.
    pub fn first_unlike_disk(&self, root: &Path, files: &[(&str, Entry)]) -> Option<String> {
        if self.origin() != Origin::WorkTree {
            return self.repo().first_unlike_disk(root, files);
        }
        // This snapshot is the disk, but for the files that a sparse checkout leaves out.
        let is_missing = |path: &str| root.join(repo_path::to_os(path)).symlink_metadata().is_err();
        let missing = files.iter().find(|(path, entry)| entry.kind != EntryKind::Submodule && is_missing(path));
        missing.map(|(path, _)| (*path).to_owned())
    }

    /// A file on disk that `covers` accepts, that git does not ignore and that this snapshot lacks.
    pub fn first_extra_on_disk(&self, root: &Path, covers: impl Fn(&str) -> bool + Sync) -> Option<String> {
        if self.origin() == Origin::WorkTree {
            return None;
        }
        let extras_in = |directory: &&str| self.extras_in(root, directory, &covers);
        let mut extras: Vec<_> = self.directories().par_iter().flat_map_iter(extras_in).collect();
        extras.sort();
        self.repo().first_unignored(&extras, |path| covers(path) && !self.contains(path))
    }

    fn directories(&self) -> FxHashSet<&str> {
        let mut directories = FxHashSet::from_iter([""]);
        for (path, _) in self.files_below("") {
            for directory in repo_path::ancestors(path) {
                let is_new = directories.insert(directory);
                if !is_new {
                    break;
                }
            }
        }
        directories
    }

    /// The covered files and the folders that are directly in a directory on disk, and that this snapshot
    /// neither has nor ignores.
    fn extras_in(&self, root: &Path, directory: &str, covers: impl Fn(&str) -> bool) -> Vec<String> {
        let known: FxHashSet<_> = self.children(directory).into_iter().map(|(name, _)| name).collect();
        let mut extras = Vec::new();
        for found in std::fs::read_dir(root.join(repo_path::to_os(directory))).into_iter().flatten().flatten() {
            let name = found.file_name();
            let name = repo_path::from_bytes(name.as_encoded_bytes());
            if known.contains(&*name) || name == ".git" {
                continue;
            }
            let path = repo_path::child(directory, &name);
            let is_directory = found.file_type().is_ok_and(|kind| kind.is_dir());
            let kind = if is_directory { PathKind::Directory } else { PathKind::File };
            if (is_directory || covers(&path)) && !self.is_ignored(&path, kind) {
                extras.push(path);
            }
        }
        extras
    }
}
