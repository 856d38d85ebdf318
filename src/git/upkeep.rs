//! Questions about the clone's housekeeping, and the two chores that a repair may do.

use anyhow::Result;

use super::Repo;
use super::process::Run;

impl Repo {
    /// Whether every remote is set to fetch named branches only, as after `clone --single-branch`.
    pub fn is_single_branch(&self) -> bool {
        let refspecs = self.git().args(["config", "--get-regexp", r"^remote\..*\.fetch$"]).line();
        refspecs.is_ok_and(|refspecs| !refspecs.contains('*'))
    }

    /// Whether a rebase is under way in any worktree.
    pub fn is_rebasing(&self) -> bool {
        let linked = self.common_dir().join("worktrees").read_dir().into_iter().flatten().flatten();
        let mut git_dirs = linked.map(|entry| entry.path()).chain([self.common_dir().to_owned()]);
        git_dirs.any(|git_dir| ["rebase-merge", "rebase-apply"].iter().any(|state| git_dir.join(state).exists()))
    }

    /// Drops the records of worktrees whose directories are gone, unless they are locked.
    pub fn prune_worktrees(&self) -> Result<()> {
        self.git().args(["worktree", "prune"]).bytes().map(drop)
    }

    /// Git refuses if the branch is checked out or holds unmerged commits.
    pub fn delete_merged_branch(&self, name: &str) -> Result<()> {
        let name = crate::repo_path::to_os(name);
        self.git().args(["branch", "--delete", "--"]).arg(name).bytes().map(drop)
    }
}
