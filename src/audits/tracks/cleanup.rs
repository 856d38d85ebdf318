//! The actions that tidy a clone's branches and worktrees.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::audits::kit::environment::Environment;
use crate::finding::Action;
use crate::git::{Branch, Repo, Worktree};

impl Environment {
    pub fn pruning_of(&self, worktree: &Worktree) -> impl Action + 'static {
        PruneWorktree { repo: self.repo.clone(), path: worktree.path.clone() }
    }

    pub fn deletion_of(&self, branch: &Branch) -> impl Action + 'static {
        DeleteBranch { repo: self.repo.clone(), branch: branch.clone() }
    }
}

#[derive(Debug)]
struct PruneWorktree {
    repo: Repo,
    path: PathBuf,
}

impl Action for PruneWorktree {
    fn would_destroy(&self) -> Result<Option<String>> {
        let held = self.repo.work_held_by_worktree_record(&self.path)?;
        Ok(held.map(|work| format!("{work}; if the worktree was moved, run `git worktree repair` in it")))
    }

    fn perform(&self) -> Result<()> {
        let is_dead = || -> Result<bool> {
            Ok(self.repo.worktrees()?.iter().any(|worktree| worktree.path == self.path && worktree.prunable))
        };
        if is_dead()? {
            self.repo.remove_worktree_record(&self.path)?;
            ensure!(!is_dead()?, "git kept its record of {}", self.path.display());
        }
        Ok(())
    }
}

#[derive(Debug)]
struct DeleteBranch {
    repo: Repo,
    branch: Branch,
}

impl Action for DeleteBranch {
    /// Git itself refuses to delete a branch that holds unmerged commits.
    fn would_destroy(&self) -> Result<Option<String>> {
        Ok(None)
    }

    fn perform(&self) -> Result<()> {
        let name = &self.branch.name;
        let tip = || self.repo.try_resolve(&format!("refs/heads/{name}"));
        if let Some(commit) = tip() {
            ensure!(commit == self.branch.commit, "`{name}` has moved since it was checked");
            self.repo.delete_merged_branch(name)?;
            ensure!(tip().is_none(), "`{name}` is still there");
        }
        Ok(())
    }
}
