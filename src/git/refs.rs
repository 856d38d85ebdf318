//! Branches and worktrees: the state of the clone rather than of a commit.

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
