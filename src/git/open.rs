//! Finding and opening a repository.
//!
//! Each way to open one takes the directory to start from, and finds what `git -C DIRECTORY` would: a relative
//! `GIT_DIR` or `GIT_WORK_TREE` is taken from there. The process's own directory never changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use gix::ThreadSafeRepository;

use super::acceptance::{self, DiscoveredRepo, Refusal};
use super::disk_store::DiskStore;
use super::{Repo, RepoParts};

impl Repo {
    pub fn discover(directory: &Path) -> Result<Self> {
        Self::open(directory, acceptance::refusal)
    }

    /// [`Self::discover`], for a command that is of no use unless it can write.
    pub fn discover_for_writing(directory: &Path) -> Result<Self> {
        let repo = Self::discover(directory)?;
        repo.require_accepted()?;
        Ok(repo)
    }

    /// [`Self::discover`] under `--trust`. That flag allows more than `safe.directory` would, so git's
    /// refusal is waived. A folder that is not a clone stays refused.
    pub fn discover_trusted(directory: &Path) -> Result<Self> {
        Self::open(directory, |found| match acceptance::refusal(found)? {
            None | Some(Refusal::ByGit(_)) => Ok(None),
            refusal @ Some(Refusal::NotAClone(_)) => Ok(refusal),
        })
    }

    fn open(directory: &Path, refusal_of: impl FnOnce(&DiscoveredRepo) -> Result<Option<Refusal>>) -> Result<Self> {
        let start = dunce::canonicalize(directory).with_context(|| format!("cannot enter {}", directory.display()))?;
        let gix = open_gix(&start)?;
        let handle = gix.to_thread_local();
        let absolute = |path: &Path| {
            let path = start.join(path);
            dunce::canonicalize(&path).unwrap_or(path)
        };
        let common_dir = absolute(handle.common_dir());
        let git_dir = absolute(handle.git_dir());
        // gix would take a relative value from the process's directory.
        let work_tree = path_variable("GIT_WORK_TREE").as_deref().or(handle.workdir()).map(absolute);
        let index_file = match path_variable("GIT_INDEX_FILE") {
            Some(named) => work_tree.as_ref().unwrap_or(&start).join(named),
            None => git_dir.join("index"),
        };
        let refusal = refusal_of(&DiscoveredRepo {
            start: &start,
            git_dir: &git_dir,
            common_dir: &common_dir,
            has_work_tree: work_tree.is_some(),
            is_owned: handle.git_dir_trust() == gix::sec::Trust::Full,
        })?;
        let store = Arc::new(DiskStore::new(gix, handle));
        Ok(Self(Arc::new(RepoParts { store, start, git_dir, common_dir, work_tree, index_file, refusal })))
    }
}

fn open_gix(start: &Path) -> Result<ThreadSafeRepository> {
    let opened = match path_variable("GIT_DIR") {
        Some(named) => {
            ThreadSafeRepository::open_opts(start.join(named), gix::open::Options::default().open_path_as_is(true))
        }
        None => {
            // Git passes over a `GIT_CEILING_DIRECTORIES` that is about other folders.
            let search = gix::discover::upwards::Options { match_ceiling_dir_or_error: false, ..Default::default() };
            ThreadSafeRepository::discover_with_environment_overrides_opts(start, search, |options, _| options)
        }
    };
    opened.map_err(|error| {
        if start.ancestors().any(|directory| directory.join(".git").exists()) {
            anyhow!("cannot open the git repository at {}: {error:#}", start.display())
        } else {
            anyhow!("{} is not a git repository; run trueup inside one, or name one with `-C DIR`", start.display())
        }
    })
}

/// An empty value counts as none.
fn path_variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name)?;
    if value.is_empty() { None } else { Some(value.into()) }
}
