//! Commits that nothing refers to, for checking a state that does not exist yet. Git prunes them in time.

use std::collections::BTreeMap;

use anyhow::Result;

use super::process::RunGit;
use super::write::set_index_entries;
use super::{Entry, ObjectId, Repo};

impl Repo {
    /// A commit in which each of these paths has the given entry, or is gone. No ref, index or file changes.
    pub fn commit_on_no_branch(
        &self,
        parent: Option<ObjectId>,
        entries: &BTreeMap<&str, Option<Entry>>,
    ) -> Result<ObjectId> {
        self.require_accepted()?;
        let folder = tempfile::tempdir()?;
        let git = || {
            let mut git = self.git();
            git.env("GIT_INDEX_FILE", folder.path().join("index"));
            for setting in ["core.splitIndex", "core.sparseCheckout", "core.fsmonitor", "index.sparse"] {
                git.arg("-c").arg(format!("{setting}=false"));
            }
            for role in ["AUTHOR", "COMMITTER"] {
                git.env(format!("GIT_{role}_NAME"), "trueup").env(format!("GIT_{role}_EMAIL"), "trueup@localhost");
            }
            git
        };
        let parent = parent.map(|parent| parent.to_string());
        git().args(["read-tree", parent.as_deref().unwrap_or("--empty")]).bytes()?;
        set_index_entries(git(), self.hash_kind(), entries.iter().map(|(path, entry)| (*path, *entry)))?;
        // A partial clone lacks some blobs.
        let tree = git().args(["write-tree", "--missing-ok"]).line()?;
        let parent_flag = parent.iter().flat_map(|parent| ["-p", parent]);
        Ok(git().args(["commit-tree", "--no-gpg-sign", "-m", "trueup", &tree]).args(parent_flag).line()?.parse()?)
    }
}
