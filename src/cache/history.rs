//! What has been read of the clone's history, in memory and on disk. All branches and worktrees share it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::digest;
use super::store::CacheFile;
use crate::git::{KnownHistory, Repo};

const FILE: &str = "history.cache";
/// Changes with the fields of [`KnownHistory`]. A new build alone keeps the file, since it is slow to make.
const FORMAT: u32 = 3;

#[derive(Default)]
pub struct HistoryCache(Mutex<Option<VersionedHistory>>);

struct VersionedHistory {
    version: HistoryVersion,
    known: Arc<KnownHistory>,
}

/// What was read under one version is of no use under another.
#[derive(Clone, Copy, PartialEq)]
pub struct HistoryVersion(u64);

impl HistoryVersion {
    pub fn of(repo: &Repo) -> Self {
        Self(digest((FORMAT, repo.history_overrides())))
    }
}

impl HistoryCache {
    pub fn load(&self, repo: &Repo, version: HistoryVersion) -> Arc<KnownHistory> {
        let mut last = self.last();
        if let Some(last) = &*last
            && last.version == version
        {
            return last.known.clone();
        }
        let known = Arc::new(read(repo, version).unwrap_or_default());
        *last = Some(VersionedHistory { version, known: known.clone() });
        known
    }

    pub fn keep(&self, repo: &Repo, version: HistoryVersion, known: KnownHistory) {
        if let Ok(bytes) = postcard::to_stdvec(&known) {
            CacheFile::write(repo, FILE, version.0, &bytes);
        }
        *self.last() = Some(VersionedHistory { version, known: Arc::new(known) });
    }

    fn last(&self) -> MutexGuard<'_, Option<VersionedHistory>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn read(repo: &Repo, version: HistoryVersion) -> Option<KnownHistory> {
    postcard::from_bytes(CacheFile::read(repo, FILE, version.0)?.value()).ok().filter(KnownHistory::is_consistent)
}
