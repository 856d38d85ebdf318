//! The only code that knows gix or starts git.
//!
//! [`Repo`] is declared here. The files beside this one each add the methods for one subject.

mod acceptance;
pub mod attributes;
mod ci;
mod cleanup;
mod disk_store;
mod entry;
mod head_log;
mod history;
pub mod hooks;
pub mod ignore;
mod known_trees;
mod listing;
mod load;
pub mod log;
#[cfg(test)]
pub mod memory_store;
mod objects;
mod open;
mod own_commits;
mod process;
mod rebase;
mod refs;
mod revisions;
pub mod scratch;
mod state_files;
mod store;
mod touched;
mod trees;
mod unreadable;
mod unreferenced;
mod work_tree;
pub mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
pub use gix::ObjectId;

use self::acceptance::Refusal;
pub use self::entry::{Entry, EntryKind, FileChange, NewFile, Origin};
pub use self::history::{History, HistoryListener, KnownHistory, PastCommit, Period, Touch};
pub use self::listing::Listing;
pub use self::objects::is_checkout_of;
pub use self::rebase::Rebase;
pub use self::refs::{Branch, Worktree};
use self::store::ObjectStore;
pub use self::store::TouchKind;
pub use self::unreadable::Unreadable;
pub use self::work_tree::read_from_disk;
use crate::base::repo_path;

/// A handle that is cheap to clone and can be shared between threads.
#[derive(Clone)]
pub struct Repo(Arc<RepoParts>);

struct RepoParts {
    store: Arc<dyn ObjectStore>,
    /// The directory that it was opened from, which may be below the root.
    start: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    work_tree: Option<PathBuf>,
    index_file: PathBuf,
    refusal: Option<Refusal>,
}

impl std::fmt::Debug for Repo {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.git_dir.fmt(formatter)
    }
}

impl Repo {
    /// Why this repository may only be read, if that is so.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.0.refusal.as_ref()
    }

    /// To be called before writing to the repository.
    pub fn require_accepted(&self) -> Result<()> {
        match self.refusal() {
            Some(refusal) => bail!("nothing is written here: {refusal}"),
            None => Ok(()),
        }
    }

    /// Where a path that the user typed is read from.
    pub fn start_directory(&self) -> &Path {
        &self.0.start
    }

    pub fn git_dir(&self) -> &Path {
        &self.0.git_dir
    }

    /// The git directory that all linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.0.common_dir
    }

    /// Where trueup keeps what belongs to this clone. It may not exist yet.
    pub fn state_dir(&self) -> PathBuf {
        self.0.common_dir.join("trueup")
    }

    pub fn work_tree(&self) -> Option<&Path> {
        self.0.work_tree.as_deref()
    }

    pub fn require_work_tree(&self) -> Result<&Path> {
        self.work_tree()
            .context("this is a bare repository, with no work tree or index; name a commit with `check --rev REV`")
    }

    /// The index that git named for this run, as an absolute path.
    pub fn index_file(&self) -> &Path {
        &self.0.index_file
    }

    pub fn is_shallow(&self) -> bool {
        self.0.common_dir.join("shallow").metadata().is_ok_and(|file| file.len() > 0)
    }

    /// Turns a path that the user typed, from the directory that this was opened from, into a repository path.
    pub fn path_from_argument(&self, argument: &Path) -> Result<String> {
        let outside = || format!("{} is outside the repository", argument.display());
        let Some(root) = self.work_tree() else {
            return repo_path::join("", &repo_path::from_os(argument)).with_context(outside);
        };
        let given = self.0.start.join(argument);
        let real = dunce::canonicalize(&given).unwrap_or_else(|_| given.clone());
        let inside = given.strip_prefix(root).or_else(|_| real.strip_prefix(root)).with_context(outside)?;
        repo_path::join("", &repo_path::from_os(inside)).with_context(outside)
    }
}

/// An id as people see it.
pub fn short(id: ObjectId) -> String {
    id.to_hex_with_len(7).to_string()
}
