//! A work tree is read lazily, so a file can change after it was listed, or between two reads of it.
//! This records when that happens: a cache must not keep such an answer, and a fix must not overwrite such a file.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct DiskReads {
    is_watching: AtomicBool,
    hasher: RandomState,
    /// The hash of what each path held, or `None` once two reads have differed.
    seen: Mutex<FxHashMap<String, Option<u64>>>,
    has_stale_id: AtomicBool,
}

impl DiskReads {
    /// From now on, remembers what was read.
    pub fn watch(&self) {
        self.is_watching.store(true, Ordering::Relaxed);
    }

    /// Records a read, and says whether every read of the path since [`Self::watch`] gave the same.
    pub fn note(&self, path: &str, bytes: &[u8]) -> bool {
        if !self.is_watching.load(Ordering::Relaxed) {
            return false;
        }
        let hash = Some(self.hasher.hash_one(bytes));
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let first = seen.entry(path.to_owned()).or_insert(hash);
        if *first != hash {
            *first = None;
        }
        first.is_some()
    }

    pub fn note_stale_id(&self) {
        self.has_stale_id.store(true, Ordering::Relaxed);
    }

    /// Whether some file held other content than the blob that the listing names for it.
    pub fn has_stale_id(&self) -> bool {
        self.has_stale_id.load(Ordering::Relaxed)
    }
}
