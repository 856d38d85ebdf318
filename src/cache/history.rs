//! The last history that was read, in memory and on disk. The next one is made from it.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::digest;
use super::store::CacheFile;
use crate::git::{History, ObjectId, Repo};

const FILE: &str = "history.cache";
/// Changes with the fields of [`History`]. A new build alone keeps the file, since it is slow to make.
const FORMAT: u32 = 2;

/// It holds one history, whatever the number of runs.
#[derive(Default)]
pub struct HistoryCache(Mutex<Option<VersionedHistory>>);

struct VersionedHistory {
    version: u64,
    history: Arc<History>,
}

impl HistoryCache {
    pub fn load(&self, repo: &Repo, tips: &[ObjectId]) -> Result<Arc<History>> {
        if tips.is_empty() {
            return Ok(Arc::default());
        }
        let version = digest((FORMAT, repo.history_overrides()));
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut history = match last.take() {
            Some(last) if last.version == version => last.history,
            Some(_) | None => Arc::new(read(repo, version).unwrap_or_default()),
        };
        if history.tips() != tips {
            // The old tips may have been pruned since, and then the walk starts from nothing.
            history = Arc::new(history.moved_to(repo, tips).or_else(|_| History::default().moved_to(repo, tips))?);
            CacheFile::write(repo, FILE, version, &*history);
        }
        *last = Some(VersionedHistory { version, history: history.clone() });
        Ok(history)
    }
}

fn read(repo: &Repo, version: u64) -> Option<History> {
    CacheFile::read(repo, FILE, version)?.decode().filter(History::is_consistent)
}
