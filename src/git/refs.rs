//! Branches and worktrees: the state of the clone rather than of a commit.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::process::RunGit;
use super::{ObjectId, Repo};
use crate::base::repo_path;

#[derive(Debug, Clone)]
pub struct Branch {
    /// Without `refs/heads/` or the remote's name.
    pub name: String,
    /// Set for a remote-tracking branch.
    pub remote: Option<String>,
    pub commit: ObjectId,
}

#[derive(Debug, Clone, Default)]
pub struct Worktree {
    pub path: PathBuf,
    pub commit: Option<ObjectId>,
    pub branch: Option<String>,
    /// The reason for the lock, which may be empty.
    pub locked: Option<String>,
    /// Its directory is gone, so `git worktree prune` would drop the record.
    pub prunable: bool,
}

impl Repo {
    pub fn branches(&self) -> Result<Vec<Branch>> {
        let listed = self
            .git()
            .args(["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"])
            .line()?;
        let parse = |line: &str| {
            let (commit, reference) = line.split_once(' ')?;
            let (remote, name) = match reference.strip_prefix("refs/remotes/") {
                Some(tracking) => tracking.split_once('/').map(|(remote, name)| (Some(remote.to_owned()), name))?,
                None => (None, reference.strip_prefix("refs/heads/")?),
            };
            // `origin/HEAD` only points at another branch.
            if name == "HEAD" {
                return None;
            }
            Some(Branch { name: name.to_owned(), remote, commit: commit.parse().ok()? })
        };
        Ok(listed.lines().filter_map(parse).collect())
    }

    /// The branch that work is merged into, as this clone last saw it on `origin`, or on its only remote.
    pub fn default_remote_branch(&self) -> Option<Branch> {
        let branches = self.branches().ok()?;
        let remotes: BTreeSet<_> = branches.iter().filter_map(|branch| branch.remote.as_deref()).collect();
        let remote = if remotes.len() == 1 { remotes.first()? } else { "origin" };
        // Only a clone records where the remote's HEAD points. A remote that was added later has no such ref.
        let prefix = format!("refs/remotes/{remote}/");
        let head = self.git().args(["symbolic-ref", "--quiet", &format!("{prefix}HEAD")]).line().unwrap_or_default();
        let named = |name: &str| {
            branches.iter().find(|branch| branch.remote.as_deref() == Some(remote) && branch.name == name).cloned()
        };
        head.strip_prefix(&prefix).into_iter().chain(["main", "master", "trunk"]).find_map(named)
    }

    /// The main worktree first, then the linked ones. Our own temporary ones are left out.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let listed = self.git().args(["worktree", "list", "--porcelain", "-z"]).line()?;
        let mut worktrees: Vec<Worktree> = Vec::new();
        for field in listed.split('\0') {
            match (field.split_once(' ').unwrap_or((field, "")), worktrees.last_mut()) {
                (("worktree", path), _) => {
                    worktrees.push(Worktree { path: repo_path::to_os(path), ..Worktree::default() })
                }
                (("HEAD", id), Some(worktree)) => {
                    worktree.commit = id.parse().ok().filter(|id: &ObjectId| !id.is_null())
                }
                (("branch", name), Some(worktree)) => {
                    worktree.branch = name.strip_prefix("refs/heads/").map(str::to_owned)
                }
                (("locked", reason), Some(worktree)) => worktree.locked = Some(reason.to_owned()),
                (("prunable", _), Some(worktree)) => worktree.prunable = true,
                _ => {}
            }
        }
        worktrees.retain(|worktree| !super::scratch::is_temporary(&worktree.path));
        Ok(worktrees)
    }
}
