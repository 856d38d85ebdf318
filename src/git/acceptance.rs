//! Whether a repository is a real clone that git itself accepts for this user.
//!
//! Our git processes are given `GIT_DIR`, which skips git's own test, so the test is made here, once.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use crate::base::repo_path;

/// Why a repository is only read: nothing is written to it, and none of its programs run.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    /// A folder shaped like a git directory, whose config and trust record anyone may have written.
    NotAClone(PathBuf),
    /// `safe.directory` or `safe.bareRepository` forbids it. This holds git's own words.
    ByGit(String),
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotAClone(folder) => write!(
                formatter,
                "{} is shaped like a git directory but is not a clone of yours; `git clone` makes one of it",
                folder.display()
            ),
            Self::ByGit(words) => write!(
                formatter,
                "git does not accept this repository ({words}); `git status` says more, and `safe.directory` or \
                 `safe.bareRepository` in your git config allows it"
            ),
        }
    }
}

/// What discovery found. The paths are absolute.
pub struct DiscoveredRepo<'a> {
    pub start: &'a Path,
    pub git_dir: &'a Path,
    pub common_dir: &'a Path,
    pub has_work_tree: bool,
    /// The user owns it, or `safe.directory` in a config file lists it.
    pub is_owned: bool,
}

/// The usual clone, owned by the user and found through `.git`, costs no process.
pub fn refusal(found: &DiscoveredRepo) -> Result<Option<Refusal>> {
    for folder in [found.git_dir, found.common_dir] {
        if is_tracked(folder) {
            return Ok(Some(Refusal::NotAClone(folder.to_owned())));
        }
    }
    let started_in_git_dir = std::env::var_os("GIT_DIR").is_none() && found.start.starts_with(found.git_dir);
    // We started inside this git directory, and its config names a work tree. Any folder can be made to look so.
    if started_in_git_dir && found.has_work_tree && !passes_through_dot_git(found.git_dir) {
        return Ok(Some(Refusal::NotAClone(found.git_dir.to_owned())));
    }
    if found.is_owned && !started_in_git_dir {
        return Ok(None);
    }
    ask_git(found.start)
}

/// Whether a repository that encloses this folder tracks files in it.
fn is_tracked(folder: &Path) -> bool {
    for root in folder.ancestors().skip(1) {
        let Ok(inside) = folder.strip_prefix(root) else { continue };
        // Git checks out no path with `.git` in it.
        if passes_through_dot_git(inside) {
            return false;
        }
        // An index that cannot be read may well list the folder.
        if root.join(".git").exists() && index_lists(root, inside).unwrap_or(true) {
            return true;
        }
    }
    false
}

fn index_lists(root: &Path, folder: &Path) -> Result<bool> {
    let Ok(outer) = gix::open_opts(root.join(".git"), gix::open::Options::isolated()) else {
        return Ok(false);
    };
    let prefix = format!("{}/", repo_path::from_os(folder));
    let index = outer.index_or_empty()?;
    Ok(index.prefixed_entries(repo_path::to_bytes(&prefix).as_ref().into()).is_some_and(|entries| !entries.is_empty()))
}

fn passes_through_dot_git(path: &Path) -> bool {
    path.iter().any(|name| name == ".git")
}

/// Git gets the user's own directory and environment, so its answer is the one that the user would get.
fn ask_git(start: &Path) -> Result<Option<Refusal>> {
    let mut git = Command::new("git");
    git.current_dir(start).args(["rev-parse", "--git-dir"]).stdin(Stdio::null());
    let output = git.output().context("cannot start git; is it installed and on PATH?")?;
    if output.status.success() {
        return Ok(None);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    let first_line = message.lines().next().unwrap_or_default();
    Ok(Some(Refusal::ByGit(first_line.trim_start_matches("fatal: ").to_owned())))
}
