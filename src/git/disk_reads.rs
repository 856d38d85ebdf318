//! A work tree is read lazily, so a file can change between two reads of it. A repair must know.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct DiskReads {
    hasher: RandomState,
    /// The hash of what each path held, or `None` once two reads have differed.
    seen: Mutex<FxHashMap<String, Option<u64>>>,
}

impl DiskReads {
    /// Records a read, and says whether every read of the path so far gave the same.
    pub fn note(&self, path: &str, bytes: &[u8]) -> bool {
        let hash = Some(self.hasher.hash_one(bytes));
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let first = seen.entry(path.to_owned()).or_insert(hash);
        if *first != hash {
            *first = None;
        }
        first.is_some()
    }
}
