//! Tells the commits that the user made or checked out from those that were only fetched.

use anyhow::Result;

use super::process::RunGit;
use super::{ObjectId, Repo};

/// How a branch's reflog starts the entry for a commit made in this clone. Being on a local branch is
/// not enough, since `git fetch origin pull/1/head:review` makes one.
const MADE_HERE: [&str; 6] = ["commit", "cherry-pick", "revert", "rebase", "am:", "trueup"];

impl Repo {
    /// Whether this commit, or one that follows it, was made or checked out in this clone.
    pub fn is_own_commit(&self, commit: ObjectId) -> Result<bool> {
        let has_checkout = self.work_tree().is_some();
        if has_checkout && self.head()? == Some(commit) {
            return Ok(true);
        }
        let mut own: Vec<_> = self.worktrees()?.iter().filter_map(|worktree| worktree.commit).collect();
        for (id, message) in self.reflog("--branches") {
            if MADE_HERE.iter().any(|start| message.starts_with(start)) {
                own.push(id);
            }
        }
        if has_checkout {
            own.extend(["HEAD", "refs/stash"].into_iter().flat_map(|name| self.reflog(name)).map(|(id, _)| id));
        }
        let excluded: String = own.iter().map(|id| format!("^{id}\n")).collect();
        let mut git = self.git();
        git.args(["rev-list", "--max-count=1", "--stdin"]);
        Ok(git.with_input(format!("{commit}\n{excluded}").as_bytes())?.is_empty())
    }

    /// Each entry's commit and message. Git fails for a ref that does not exist, which has no entries.
    fn reflog(&self, refs: &str) -> Vec<(ObjectId, String)> {
        let mut git = self.git();
        git.args(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", refs, "--"]);
        let parse = |line: &str| {
            let (id, message) = line.split_once(' ')?;
            Some((id.parse().ok()?, message.to_owned()))
        };
        git.line().unwrap_or_default().lines().filter_map(parse).collect()
    }
}
