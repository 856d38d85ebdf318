//! The objects and history of a real repository. gix reads the objects, and the git program walks the history.

mod recent;
mod walk;

use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};

use anyhow::{Context, Result};
use gix::objs::Kind;
use gix::odb::pack::cache::lru::MemoryCappedHashmap;

use self::recent::RecentObjects;
use super::store::{ObjectStore, TouchedPaths, WalkedCommit};
use super::touched::touched_paths;
use super::{ObjectId, Repo, Unreadable};
use crate::base::limits;
use crate::base::progress::OnSteps;

/// Comparing the trees of this many commits is quicker than starting git for them.
const FEW_COMMITS: usize = 32;
/// For each handle. Most objects are stored as a difference from another, which is then at hand.
const DELTA_BASE_BYTES: usize = 2 << 20;

pub(super) struct DiskStore {
    shared: gix::ThreadSafeRepository,
    /// Kept for their warm pack caches, each with the thread that used it last.
    idle_handles: Mutex<Vec<(ThreadId, gix::Repository)>>,
    /// Apart from the others, so that a search of all files does not push the trees out.
    recent_blobs: RecentObjects,
    recent_trees_and_commits: RecentObjects,
}

impl DiskStore {
    pub fn new(shared: gix::ThreadSafeRepository, first_handle: gix::Repository) -> Self {
        Self {
            shared,
            idle_handles: Mutex::new(vec![(thread::current().id(), with_delta_cache(first_handle))]),
            recent_blobs: RecentObjects::default(),
            recent_trees_and_commits: RecentObjects::default(),
        }
    }

    fn with_handle<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let (idle, this_thread) =
            (|| self.idle_handles.lock().unwrap_or_else(PoisonError::into_inner), thread::current().id());
        let reused = {
            let mut idle = idle();
            let own = idle.iter().position(|(thread, _)| *thread == this_thread);
            own.map(|position| idle.swap_remove(position)).or_else(|| idle.pop())
        };
        let handle = reused.map_or_else(|| with_delta_cache(self.shared.to_thread_local()), |(_, handle)| handle);
        let result = work(&handle);
        idle().push((this_thread, handle));
        result
    }
}

fn with_delta_cache(mut handle: gix::Repository) -> gix::Repository {
    handle.objects.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_BASE_BYTES)));
    handle
}

impl ObjectStore for DiskStore {
    fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        let failed = |error: gix::Error| Unreadable::Failed(format!("{error:#}"));
        let read = |gix: &gix::Repository| match gix.try_find_header(id).map_err(failed)? {
            None => Err(Unreadable::NotFetched(id)),
            Some(header) if header.size() > limits::FILE_BYTES => Err(Unreadable::TooLarge),
            Some(_) => Ok(gix.find_object(id).map_err(failed)?.data.as_slice().to_vec()),
        };
        self.recent_blobs.get_or_read(id, Kind::Blob, || self.with_handle(read))
    }

    fn object(&self, id: ObjectId, kind: Kind) -> Result<Vec<u8>> {
        let read = |gix: &gix::Repository| {
            let object = gix.find_object(id)?;
            anyhow::ensure!(object.kind == kind, "{id} is a {}, not a {kind}", object.kind);
            Ok(object.data.as_slice().to_vec())
        };
        self.recent_trees_and_commits.get_or_read(id, kind, || self.with_handle(read))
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
