//! The objects and history of a real repository. gix reads the objects, and the git program walks the history.

mod walk;

use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use gix::objs::Kind;

use super::store::{ObjectStore, TouchedPaths, WalkedCommit};
use super::touched::touched_paths;
use super::{ObjectId, Repo, Unreadable};
use crate::base::limits;
use crate::base::progress::OnSteps;

/// Comparing the trees of this many commits is quicker than starting git for them.
const FEW_COMMITS: usize = 32;

pub(super) struct DiskStore {
    shared: gix::ThreadSafeRepository,
    /// Kept for their warm pack caches.
    idle_handles: Mutex<Vec<gix::Repository>>,
}

impl DiskStore {
    pub fn new(shared: gix::ThreadSafeRepository, first_handle: gix::Repository) -> Self {
        Self { shared, idle_handles: Mutex::new(vec![first_handle]) }
    }

    fn with_handle<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let idle = || self.idle_handles.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let handle = reused.unwrap_or_else(|| self.shared.to_thread_local());
        let result = work(&handle);
        idle().push(handle);
        result
    }
}

impl ObjectStore for DiskStore {
    fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        let failed = |error: gix::Error| Unreadable::Failed(format!("{error:#}"));
        self.with_handle(|gix| match gix.try_find_header(id).map_err(failed)? {
            None => Err(Unreadable::NotFetched(id)),
            Some(header) if header.size() > limits::FILE_BYTES => Err(Unreadable::TooLarge),
            Some(_) => Ok(gix.find_object(id).map_err(failed)?.detach().data),
        })
    }

    fn object(&self, id: ObjectId, kind: Kind) -> Result<Vec<u8>> {
        let object = self.with_handle(|gix| gix.find_object(id).map(gix::Object::detach))?;
        anyhow::ensure!(object.kind == kind, "{id} is a {}, not a {kind}", object.kind);
        Ok(object.data)
    }

    fn head(&self, repo: &Repo) -> Result<Option<ObjectId>> {
        if !repo.gix_can_read_refs() {
            return Ok(repo.try_resolve("HEAD"));
        }
        self.with_handle(|gix| Ok(gix.head().context("cannot read HEAD")?.id().map(gix::Id::detach)))
    }

    fn commits_between(&self, repo: &Repo, tips: &[ObjectId], excluded: &[ObjectId]) -> Result<Vec<WalkedCommit>> {
        walk::commits(repo, tips, excluded)
    }

    fn paths_touched_by(&self, repo: &Repo, commits: &[WalkedCommit], on_steps: &OnSteps) -> Result<Vec<TouchedPaths>> {
        // Only git knows which tree a replaced commit has.
        if commits.len() <= FEW_COMMITS && repo.history_overrides().iter().all(Vec::is_empty) {
            return commits.iter().map(|commit| touched_paths(repo, commit)).collect();
        }
        walk::changed_paths(repo, commits, on_steps)
    }

    fn lend_gix(&self, work: &mut dyn FnMut(&gix::Repository)) {
        self.with_handle(work);
    }
}
