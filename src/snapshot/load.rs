//! Taking a snapshot of a commit, the index or the work tree.

use anyhow::Result;

use super::{Origin, Snapshot};
use crate::git::{ObjectId, Repo};

impl Repo {
    pub fn commit_snapshot(&self, commit: ObjectId) -> Result<Snapshot> {
        Ok(Snapshot::new(self, Origin::Commit(commit), self.commit_listing(commit)?))
    }

    /// What would be committed. It starts no process and looks at no file of the work tree.
    pub fn index_snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot::new(self, Origin::Index, self.index_listing()?))
    }

    /// The tracked and unignored files, as they are on disk.
    pub fn work_tree_snapshot(&self) -> Result<Snapshot> {
        Ok(Snapshot::new(self, Origin::WorkTree, self.work_tree_listing()?))
    }
}
