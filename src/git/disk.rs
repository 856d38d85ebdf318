//! Whether the work tree on disk shows a snapshot's content, so that a program can run there.
//! When all is as it should be, no process is started. An overlaid snapshot is never on disk; do not ask.

use std::path::Path;

use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Stat, stat};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::process::Run;
use crate::base::repo_path;
use crate::snapshot::{Entry, EntryKind, Origin, Snapshot};

/// Up to this many files are hashed outright, which is quicker than reading a large index again.
const FEW_FILES: usize = 16;
/// Paths given to one git process.
const PATHS_PER_CALL: usize = if cfg!(windows) { 64 } else { 256 };

enum Likeness {
    Same,
    Different,
    /// The bytes differ, but a filter or a line-ending conversion may be why.
    AskGit,
}

impl Snapshot {
    /// The first of these files that the disk under `root` does not show as this snapshot has it.
    pub fn first_unlike_disk(&self, root: &Path, files: &[(&str, Entry)]) -> Option<String> {
        let index = (files.len() > FEW_FILES && self.origin() != Origin::WorkTree)
            .then(|| self.repo().read_index().ok())
            .flatten();
        let suspect = |&(path, entry): &(&str, Entry)| match self.likeness(root, path, entry, index.as_ref()) {
            Likeness::Same => None,
            Likeness::Different => Some(Err(path.to_owned())),
            Likeness::AskGit => Some(Ok((path.to_owned(), entry))),
        };
        let suspects: Result<Vec<_>, _> = match index {
            Some(_) => files.par_iter().filter_map(suspect).collect(),
            None => files.iter().filter_map(suspect).collect(),
        };
        match suspects {
            Ok(suspects) => suspects.chunks(PATHS_PER_CALL).find_map(|chunk| self.first_unlike_once_filtered(chunk)),
            Err(different) => Some(different),
        }
    }

    /// A file on disk that `covers` accepts, that git does not ignore and that this snapshot lacks.
    pub fn first_extra_on_disk(&self, root: &Path, covers: impl Fn(&str) -> bool + Sync) -> Option<String> {
        if self.origin() == Origin::WorkTree {
            return None;
        }
        let mut directories = FxHashSet::from_iter([""]);
        for (path, _) in self.files_below("") {
            let _ = repo_path::ancestors(path).find(|directory| !directories.insert(directory));
        }
        let strays_in = |directory: &&str| {
            let known: FxHashSet<_> = self.children(directory).into_iter().map(|(name, _)| name).collect();
            let listed = std::fs::read_dir(root.join(repo_path::to_os(directory))).into_iter().flatten().flatten();
            let stray = |found: std::fs::DirEntry| {
                let name = found.file_name();
                let name = repo_path::from_bytes(name.as_encoded_bytes());
                let path = (!known.contains(&*name) && name != ".git").then(|| repo_path::child(directory, &name))?;
                let is_directory = found.file_type().is_ok_and(|kind| kind.is_dir());
                ((is_directory || covers(&path)) && !self.is_ignored(&path, is_directory)).then_some(path)
            };
            listed.filter_map(stray).collect::<Vec<_>>()
        };
        let mut strays: Vec<_> = directories.par_iter().flat_map_iter(strays_in).collect();
        strays.sort();
        // Git knows the user's own excludes too. With an empty index it lists all that is not ignored.
        strays.chunks(PATHS_PER_CALL).find_map(|chunk| {
            let mut git = self.repo().git();
            git.env("GIT_INDEX_FILE", self.repo().state_dir().join("no-index"));
            git.args(["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--"]);
            let Ok(listed) = git.args(chunk.iter().map(|path| repo_path::to_os(path))).line() else {
                return chunk.first().cloned();
            };
            let mut files = listed.split_terminator('\0').filter(|path| !path.ends_with('/'));
            files.find(|path| covers(path) && !self.contains(path)).map(str::to_owned)
        })
    }

    fn likeness(&self, root: &Path, path: &str, entry: Entry, index: Option<&gix::index::File>) -> Likeness {
        if entry.kind == EntryKind::Submodule {
            return Likeness::Same;
        }
        let file = root.join(repo_path::to_os(path));
        let Ok(metadata) = gix::index::fs::Metadata::from_path_no_follow(&file) else {
            return Likeness::Different;
        };
        let is_recorded = |index| is_unchanged_since_staged(index, path, entry, &metadata);
        if self.origin() == Origin::WorkTree || index.is_some_and(is_recorded) {
            return Likeness::Same;
        }
        let is_right_kind = metadata.is_file() || (metadata.is_symlink() && entry.kind == EntryKind::Symlink);
        if !is_right_kind {
            return Likeness::Different;
        }
        let run_bit_differs = entry.kind.is_file() && metadata.is_executable() != (entry.kind == EntryKind::Executable);
        if run_bit_differs && self.repo().sees_run_bits() {
            return Likeness::Different;
        }
        let on_disk = crate::snapshot::read_from_disk(&file, entry.kind);
        let Some(id) = entry.id else {
            return Likeness::Different;
        };
        match on_disk.ok().and_then(|bytes| gix::objs::compute_hash(id.kind(), gix::objs::Kind::Blob, &bytes).ok()) {
            Some(hashed) if hashed == id => Likeness::Same,
            _ if entry.kind == EntryKind::Symlink => Likeness::Different,
            _ => Likeness::AskGit,
        }
    }

    fn first_unlike_once_filtered(&self, files: &[(String, Entry)]) -> Option<String> {
        let mut git = self.repo().git();
        git.args(["hash-object", "--"]).args(files.iter().map(|(path, _)| repo_path::to_os(path)));
        let hashed = git.line().unwrap_or_default();
        let mut ids = hashed.lines().map(|line| line.parse().ok());
        files.iter().find(|(_, entry)| ids.next().flatten() != entry.id).map(|(path, _)| path.clone())
    }
}

/// Git's own test: the index has this content, and the file's times, size and inode are as recorded.
fn is_unchanged_since_staged(
    index: &gix::index::File,
    path: &str,
    entry: Entry,
    metadata: &gix::index::fs::Metadata,
) -> bool {
    let options = stat::Options { use_nsec: true, ..stat::Options::default() };
    index.entry_by_path(repo_path::to_bytes(path).as_bstr()).is_some_and(|staged| {
        Some(staged.id) == entry.id
            && EntryKind::from_mode(staged.mode.bits()) == entry.kind
            && !staged.flags.contains(Flags::INTENT_TO_ADD)
            && !staged.stat.is_racy(index.timestamp(), options)
            && Stat::from_fs(metadata).is_ok_and(|now| now.matches(&staged.stat, options))
    })
}
