//! Removing a worktree's record or a merged branch, and the questions to ask before that.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use super::Repo;
use super::process::RunGit;
use crate::base::repo_path;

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

    /// The work that exists only in git's record of the worktree that was at `path`, as a phrase.
    pub fn work_held_by_worktree_record(&self, path: &Path) -> Result<Option<&'static str>> {
        let Some(record) = self.worktree_record(path) else { return Ok(None) };
        if record.join("modules").exists() {
            return Ok(Some("the repositories of its submodules"));
        }
        if ["rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD"].iter().any(|state| record.join(state).exists()) {
            return Ok(Some("its unfinished merge or rebase"));
        }
        let ask = |arguments: &[&str]| self.git().env("GIT_DIR", &record).args(arguments).line();
        if record.join("index").exists() && !ask(&["diff-index", "--cached", "--name-only", "HEAD", "--"])?.is_empty() {
            return Ok(Some("its staged changes"));
        }
        let list_commits_on_no_branch =
            ["rev-list", "-n1", "HEAD", "--glob=refs/worktree", "--not", "--branches", "--tags", "--remotes", "--"];
        if !ask(&list_commits_on_no_branch)?.is_empty() {
            return Ok(Some("its commits that are on no branch"));
        }
        Ok(None)
    }

    /// Removes this one record, where `git worktree prune` would remove those of all missing worktrees.
    pub fn remove_worktree_record(&self, path: &Path) -> Result<()> {
        let Some(record) = self.worktree_record(path) else { return Ok(()) };
        // Git passes over a record that lacks this file, so it never reads half of one.
        std::fs::remove_file(record.join("gitdir"))
            .and_then(|()| std::fs::remove_dir_all(&record))
            .with_context(|| format!("cannot remove {}", record.display()))
    }

    fn worktree_record(&self, path: &Path) -> Option<PathBuf> {
        let records = self.common_dir().join("worktrees").read_dir().ok()?;
        records.flatten().map(|entry| entry.path()).find(|record| worktree_of(record).as_deref() == Some(path))
    }

    /// Git refuses if the branch is checked out or holds unmerged commits.
    pub fn delete_merged_branch(&self, name: &str) -> Result<()> {
        let name = repo_path::to_os(name);
        self.git().args(["branch", "--delete", "--"]).arg(name).bytes().map(drop)
    }
}

/// Where a record says that its worktree is. It may say so relative to itself.
fn worktree_of(record: &Path) -> Option<PathBuf> {
    let named = std::fs::read(record.join("gitdir")).ok()?;
    let mut dot_git = PathBuf::new();
    for component in record.join(repo_path::to_os(repo_path::from_bytes(&named).trim_end())).components() {
        if component == Component::ParentDir {
            dot_git.pop();
        } else {
            dot_git.push(component);
        }
    }
    dot_git.parent().map(Path::to_owned)
}
