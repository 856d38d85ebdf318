//! Opening a repository, and reading its objects and revisions.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, bail};

use super::acceptance::{Found, Refusal};
use super::process::Run;
use super::{ObjectId, acceptance};
use crate::base::{limits, repo_path};
use crate::snapshot::Unreadable;

/// A handle that is cheap to clone and can be shared between threads.
#[derive(Clone)]
pub struct Repo(Arc<Shared>);

struct Shared {
    gix: gix::ThreadSafeRepository,
    /// Idle handles, kept for their warm pack caches.
    handles: Mutex<Vec<gix::Repository>>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    work_tree: Option<PathBuf>,
    index_file: PathBuf,
    /// gix reads refs only as files in the git directory, so the git program answers for any other store.
    git_reads_refs: bool,
    refusal: Option<Refusal>,
}

impl std::fmt::Debug for Repo {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.git_dir.fmt(formatter)
    }
}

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
        // The value is a format's name, or a URI such as `files:///elsewhere`.
        let ref_storage = handle.config_snapshot().string("extensions.refStorage").map(|value| value.to_string());
        let git_reads_refs = ref_storage.is_some_and(|storage| storage != "files");
        let handles = Mutex::new(vec![handle]);
        Ok(Self(Arc::new(Shared { gix, handles, git_dir, common_dir, work_tree, index_file, git_reads_refs, refusal })))
    }

    /// Why this repository may only be read, if that is so.
    pub fn refusal(&self) -> Option<&Refusal> {
        self.0.refusal.as_ref()
    }

    /// To be called before writing to the repository.
    pub fn require_accepted(&self) -> Result<()> {
        match self.refusal() {
            Some(refusal) => bail!("nothing is written here: {refusal}"),
            None => Ok(()),
        }
    }

    pub fn git_dir(&self) -> &Path {
        &self.0.git_dir
    }

    /// The git directory that all linked worktrees share.
    pub fn common_dir(&self) -> &Path {
        &self.0.common_dir
    }

    /// Where trueup keeps what belongs to this clone. It may not exist yet.
    pub fn state_dir(&self) -> PathBuf {
        self.0.common_dir.join("trueup")
    }

    pub fn work_tree(&self) -> Option<&Path> {
        self.0.work_tree.as_deref()
    }

    pub fn require_work_tree(&self) -> Result<&Path> {
        self.work_tree()
            .context("this is a bare repository, with no work tree or index; name a commit with `check --rev REV`")
    }

    /// The index that git named for this run, as an absolute path.
    pub fn index_file(&self) -> &Path {
        &self.0.index_file
    }

    pub fn is_shallow(&self) -> bool {
        self.0.common_dir.join("shallow").metadata().is_ok_and(|file| file.len() > 0)
    }

    /// Turns a path that the user typed into a repository path.
    pub fn path_from_argument(&self, argument: &Path) -> Result<String> {
        let outside = || format!("{} is outside the repository", argument.display());
        let Some(root) = self.work_tree() else {
            return repo_path::join("", &repo_path::from_os(argument)).with_context(outside);
        };
        let given = std::env::current_dir()?.join(argument);
        let real = given.canonicalize().unwrap_or_else(|_| given.clone());
        let inside = given.strip_prefix(root).or_else(|_| real.strip_prefix(root)).with_context(outside)?;
        repo_path::join("", &repo_path::from_os(inside)).with_context(outside)
    }

    /// The current commit, or `None` before the first one.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        if self.0.git_reads_refs {
            return Ok(self.try_resolve("HEAD"));
        }
        self.with_gix(|gix| Ok(gix.head().context("cannot read HEAD")?.id().map(gix::Id::detach)))
    }

    /// The parents of the commit being prepared: HEAD, and in a merge the commits being merged.
    pub fn pending_parents(&self) -> Result<Vec<ObjectId>> {
        let merging = std::fs::read_to_string(self.0.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        Ok(self.head()?.into_iter().chain(merging.lines().filter_map(|line| line.trim().parse().ok())).collect())
    }

    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        match self.try_resolve(revision) {
            Some(commit) => Ok(commit),
            None if self.is_shallow() => {
                bail!("`{revision}` is not a commit in this shallow clone; fetch more history and try again")
            }
            None => bail!("`{revision}` is not a commit in this repository; check the spelling, or fetch it"),
        }
    }

    /// The commit that a revision names, through any tags.
    pub fn try_resolve(&self, revision: &str) -> Option<ObjectId> {
        let in_process =
            || self.with_gix(|gix| Some(gix.rev_parse_single(revision).ok()?.object().ok()?.peel_to_commit().ok()?.id));
        let by_git = || {
            let commit = format!("{revision}^{{commit}}");
            self.git().args(["rev-parse", "--quiet", "--verify", "--end-of-options", &commit]).line().ok()?.parse().ok()
        };
        if self.0.git_reads_refs { by_git() } else { in_process().or_else(by_git) }
    }

    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        self.git().arg("merge-base").args([one.to_string(), other.to_string()]).line().ok()?.parse().ok()
    }

    /// The parents that a commit records, whether or not this clone has them.
    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        self.with_gix(|gix| Ok(find_commit(gix, commit)?.parent_ids().map(gix::Id::detach).collect()))
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        self.with_gix(|gix| Ok(find_commit(gix, commit)?.tree_id()?.detach()))
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        let failed = |error: gix::Error| Unreadable::Failed(format!("{error:#}"));
        self.with_gix(|gix| match gix.try_find_header(id).map_err(failed)? {
            None => Err(Unreadable::NotFetched(id)),
            Some(header) if header.size() > limits::FILE_BYTES => Err(Unreadable::TooLarge),
            Some(_) => Ok(gix.find_object(id).map_err(failed)?.detach().data),
        })
    }

    pub fn hash_kind(&self) -> gix::hash::Kind {
        self.with_gix(gix::Repository::object_hash)
    }

    pub fn with_gix<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let idle = || self.0.handles.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let handle = reused.unwrap_or_else(|| self.0.gix.to_thread_local());
        let result = work(&handle);
        idle().push(handle);
        result
    }
}

fn find_commit(gix: &gix::Repository, id: ObjectId) -> Result<gix::Commit<'_>> {
    gix.find_commit(id).with_context(|| format!("cannot read commit {id}"))
}
