//! Finding and opening a repository.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::acceptance::{self, Found, Refusal};
use super::disk_store::DiskStore;
use super::{Repo, RepoParts};

impl Repo {
    /// The repository that git would use from the current directory and environment.
    pub fn discover() -> Result<Self> {
        Self::open(acceptance::refusal)
    }

    /// [`Self::discover`], for a command that is of no use unless it can write.
    pub fn discover_for_writing() -> Result<Self> {
        let repo = Self::discover()?;
        repo.require_accepted()?;
        Ok(repo)
    }

    /// [`Self::discover`] under `--trust`. To let a repository run anything is more than `safe.directory`
    /// would allow it, so git's refusal is waived. A folder that is no clone stays refused.
    pub fn discover_trusted() -> Result<Self> {
        Self::open(|found| Ok(acceptance::refusal(found)?.filter(|refusal| !matches!(refusal, Refusal::ByGit(_)))))
    }

    fn open(refusal_of: impl FnOnce(&Found) -> Result<Option<Refusal>>) -> Result<Self> {
        let here = std::env::current_dir().context("cannot read the current directory")?;
        let gix = gix::ThreadSafeRepository::discover_with_environment_overrides(&here).map_err(|error| match here
            .ancestors()
            .any(|directory| directory.join(".git").exists())
        {
            true => anyhow!("cannot open the git repository at {}: {error:#}", here.display()),
            false => {
                anyhow!("{} is not a git repository; run trueup inside one, or name one with `-C DIR`", here.display())
            }
        })?;
        let handle = gix.to_thread_local();
        let absolute = |path: &Path| {
            let path = here.join(path);
            // Canonical paths on Windows have a prefix that git does not accept.
            if cfg!(windows) { std::path::absolute(&path) } else { path.canonicalize() }.unwrap_or(path)
        };
        let common_dir = absolute(handle.common_dir());
        let git_dir = absolute(handle.git_dir());
        let work_tree = handle.workdir().map(absolute);
        let index_file = match std::env::var_os("GIT_INDEX_FILE").filter(|named| !named.is_empty()) {
            Some(named) => work_tree.as_ref().unwrap_or(&here).join(named),
            None => git_dir.join("index"),
        };
        let refusal = refusal_of(&Found {
            start: &absolute(&here),
            git_dir: &git_dir,
            common_dir: &common_dir,
            has_work_tree: work_tree.is_some(),
            is_owned: handle.git_dir_trust() == gix::sec::Trust::Full,
        })?;
        let store = Arc::new(DiskStore::new(gix, handle));
        Ok(Self(Arc::new(RepoParts { store, git_dir, common_dir, work_tree, index_file, refusal })))
    }
}
