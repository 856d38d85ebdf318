//! What a clone may be missing, and the actions that tidy its branches and worktrees.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::live::Live;
use crate::finding::Action;
use crate::git::{Branch, Repo, Worktree};

impl Live {
    /// Why a branch that is not here may exist all the same.
    pub fn branch_gap(&self) -> Option<&'static str> {
        if self.repo.is_shallow() {
            Some("this clone is shallow")
        } else {
            self.repo.is_single_branch().then_some("this clone fetches a single branch")
        }
    }

    pub fn is_ci(&self) -> bool {
        let is_set =
            |name| std::env::var(name).is_ok_and(|value| !matches!(&*value.to_lowercase(), "" | "0" | "false"));
        is_set("CI") || is_set("GITHUB_ACTIONS")
    }

    pub fn has_commits(&self) -> Result<bool> {
        Ok(self.repo.head()?.is_some())
    }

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
    fn perform(&self) -> Result<()> {
        let is_dead = || -> Result<bool> {
            Ok(self.repo.worktrees()?.iter().any(|worktree| worktree.path == self.path && worktree.prunable))
        };
        if is_dead()? {
            self.repo.prune_worktrees()?;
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
