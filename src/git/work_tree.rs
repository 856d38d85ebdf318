//! Reading files of the work tree, and comparing them with what git has stored.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Stat, stat};
use gix::index::fs::Metadata;
use rayon::prelude::*;

use super::objects::is_content_of;
use super::process::RunGit;
use super::{Entry, EntryKind, Repo, Unreadable};
use crate::base::{limits, repo_path};

/// Up to this many files are simply hashed, which is quicker than reading a large index again.
const FEW_FILES: usize = 16;
/// Paths given to one git process.
const PATHS_PER_CALL: usize = if cfg!(windows) { 64 } else { 256 };

enum Likeness {
    Same,
    Different,
    /// The bytes differ, but a filter or a line-ending conversion may be why.
    AskGit,
}

impl Repo {
    /// The first of these files that the disk under `root` lacks, or has with other content.
    /// When they all match, no process is started.
    pub fn first_unlike_disk(&self, root: &Path, files: &[(&str, Entry)]) -> Option<String> {
        let index = if files.len() > FEW_FILES { self.read_index().ok() } else { None };
        // An error stops the search, so it stands for a file that is known to differ.
        let compare = |&(path, entry): &(&str, Entry)| match self.likeness(root, path, entry, index.as_ref()) {
            Likeness::Same => None,
            Likeness::Different => Some(Err(path.to_owned())),
            Likeness::AskGit => Some(Ok((path.to_owned(), entry))),
        };
        let undecided: Result<Vec<_>, _> = match index {
            Some(_) => files.par_iter().filter_map(compare).collect(),
            None => files.iter().filter_map(compare).collect(),
        };
        match undecided {
            Ok(undecided) => undecided.chunks(PATHS_PER_CALL).find_map(|chunk| self.first_unlike_once_filtered(chunk)),
            Err(different) => Some(different),
        }
    }

    /// The first file at or below these paths that `matters` accepts, and that git does not ignore by any rule,
    /// the user's own excludes included. If git fails, the first path that it was asked about.
    pub fn first_unignored(&self, paths: &[String], matters: impl Fn(&str) -> bool) -> Option<String> {
        paths.chunks(PATHS_PER_CALL).find_map(|chunk| {
            let mut git = self.git();
            // With an empty index, git lists every file that is not ignored.
            git.env("GIT_INDEX_FILE", self.state_dir().join("no-index"));
            git.args(["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--"]);
            let Ok(listed) = git.args(chunk.iter().map(|path| repo_path::to_os(path))).line() else {
                return chunk.first().cloned();
            };
            let mut files = listed.split_terminator('\0').filter(|path| !path.ends_with('/'));
            files.find(|path| matters(path)).map(str::to_owned)
        })
    }

    fn likeness(&self, root: &Path, path: &str, entry: Entry, index: Option<&gix::index::File>) -> Likeness {
        if entry.kind == EntryKind::Submodule {
            return Likeness::Same;
        }
        let file = root.join(repo_path::to_os(path));
        let Ok(metadata) = Metadata::from_path_no_follow(&file) else {
            return Likeness::Different;
        };
        if index.is_some_and(|index| is_unchanged_since_staged(index, path, entry, &metadata)) {
            return Likeness::Same;
        }
        let is_right_kind = metadata.is_file() || (metadata.is_symlink() && entry.kind == EntryKind::Symlink);
        if !is_right_kind {
            return Likeness::Different;
        }
        let run_bit_differs = entry.kind.is_file() && metadata.is_executable() != (entry.kind == EntryKind::Executable);
        if run_bit_differs && self.sees_run_bits() {
            return Likeness::Different;
        }
        let Some(id) = entry.id else {
            return Likeness::Different;
        };
        if read_from_disk(&file, entry.kind).is_ok_and(|bytes| is_content_of(id, &bytes)) {
            Likeness::Same
        } else if entry.kind == EntryKind::Symlink {
            Likeness::Different
        } else {
            Likeness::AskGit
        }
    }

    fn first_unlike_once_filtered(&self, files: &[(String, Entry)]) -> Option<String> {
        let mut git = self.git();
        git.args(["hash-object", "--"]).args(files.iter().map(|(path, _)| repo_path::to_os(path)));
        let hashed = git.line().unwrap_or_default();
        let mut ids = hashed.lines().map(|line| line.parse().ok());
        files.iter().find(|(_, entry)| ids.next().flatten() != entry.id).map(|(path, _)| path.clone())
    }
}

/// Git's own test: the index has this content, and the file's times, size and inode are as recorded.
fn is_unchanged_since_staged(index: &gix::index::File, path: &str, entry: Entry, metadata: &Metadata) -> bool {
    let options = stat::Options { use_nsec: true, ..stat::Options::default() };
    index.entry_by_path(repo_path::to_bytes(path).as_bstr()).is_some_and(|staged| {
        Some(staged.id) == entry.id
            && EntryKind::from_mode(staged.mode.bits()) == entry.kind
            && !staged.flags.contains(Flags::INTENT_TO_ADD)
            && !staged.stat.is_racy(index.timestamp(), options)
            && Stat::from_fs(metadata).is_ok_and(|now| now.matches(&staged.stat, options))
    })
}

/// A file's bytes, or a symbolic link's target if `kind` says that it is one.
pub fn read_from_disk(path: &Path, kind: EntryKind) -> Result<Vec<u8>, Unreadable> {
    let failed = |error: std::io::Error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Unreadable::Absent,
        _ => Unreadable::Failed(error.to_string()),
    };
    let metadata = path.symlink_metadata().map_err(failed)?;
    if metadata.is_symlink() && kind == EntryKind::Symlink {
        // Git stores it with forward slashes, also on Windows.
        Ok(repo_path::to_bytes(&repo_path::from_os(&path.read_link().map_err(failed)?)).into_owned())
    } else if !metadata.is_file() {
        Err(Unreadable::Failed("it is not a regular file".to_owned()))
    } else if metadata.len() > limits::FILE_BYTES {
        Err(Unreadable::TooLarge)
    } else {
        std::fs::read(path).map_err(failed)
    }
}
