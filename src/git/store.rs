//! Where a repository's objects and history come from: the disk, or in tests, memory.
//!
//! Both stores give objects in git's own format, so everything above this trait is the same for both.

use anyhow::Result;
use gix::objs::Kind;
use serde::{Deserialize, Serialize};

use super::{ObjectId, Repo, Unreadable};
use crate::base::progress::OnSteps;

pub(super) trait ObjectStore: Send + Sync {
    fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable>;

    /// An encoded tree or commit.
    fn object(&self, id: ObjectId, kind: Kind) -> Result<Vec<u8>>;

    /// The current commit, or `None` before the first one.
    fn head(&self, repo: &Repo) -> Result<Option<ObjectId>>;

    /// The commits that `tips` reach and `excluded` do not, parents first. An excluded commit may be gone.
    fn commits_between(&self, repo: &Repo, tips: &[ObjectId], excluded: &[ObjectId]) -> Result<Vec<WalkedCommit>>;

    /// A merge touches only the paths that differ from every parent.
    fn paths_touched_by(&self, repo: &Repo, commits: &[WalkedCommit], on_steps: &OnSteps) -> Result<Vec<TouchedPaths>>;

    /// Lends a gix handle for what only a repository on disk has: config, refs and writing.
    /// A store in memory does not call `work`.
    fn lend_gix(&self, work: &mut dyn FnMut(&gix::Repository));
}

#[derive(Clone)]
pub(super) struct WalkedCommit {
    pub id: ObjectId,
    /// The committer's date, in seconds since 1970.
    pub time: i64,
    pub parents: Vec<ObjectId>,
}

/// What one commit did.
pub(super) struct TouchedPaths {
    pub id: ObjectId,
    pub paths: Vec<(Box<str>, TouchKind)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TouchKind {
    Added,
    Modified,
    Removed,
}

impl Repo {
    /// `None` for a repository in memory.
    pub(super) fn with_gix<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> Option<T> {
        let (mut work, mut result) = (Some(work), None);
        self.0.store.lend_gix(&mut |gix| result = work.take().map(|work| work(gix)));
        result
    }

    pub fn is_on_disk(&self) -> bool {
        self.with_gix(|_| ()).is_some()
    }

    /// A value of git's config.
    pub(super) fn setting(&self, key: &str) -> Option<String> {
        self.with_gix(|gix| gix.config_snapshot().string(key).map(|value| value.to_string()))?
    }

    /// A boolean value of git's config.
    pub(super) fn flag(&self, key: &str) -> Option<bool> {
        self.with_gix(|gix| gix.config_snapshot().boolean(key))?
    }
}
