//! The objects that were read last. Several rules read the same trees and files, and inflating them is slow.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gix::objs::Kind;
use rustc_hash::FxHashMap;

use crate::git::ObjectId;

/// At most twice this is kept.
const GENERATION_BYTES: usize = 2 << 20;
/// What an entry costs besides its content.
const ENTRY_BYTES: usize = 100;

#[derive(Default)]
pub(super) struct RecentObjects(Mutex<Generations>);

/// When the young one is full, the old one is dropped. An object that is used moves to the young one.
#[derive(Default)]
struct Generations {
    young: FxHashMap<(ObjectId, Kind), Arc<[u8]>>,
    young_bytes: usize,
    old: FxHashMap<(ObjectId, Kind), Arc<[u8]>>,
}

impl RecentObjects {
    /// `read` runs without the lock.
    pub fn get_or_read<E>(
        &self,
        id: ObjectId,
        kind: Kind,
        read: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        let known = self.generations().get((id, kind));
        if let Some(content) = known {
            return Ok(content.to_vec());
        }
        let content = read()?;
        if content.len() < GENERATION_BYTES / 4 {
            let copy = content.as_slice().into();
            self.generations().insert((id, kind), copy);
        }
        Ok(content)
    }

    fn generations(&self) -> MutexGuard<'_, Generations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Generations {
    fn get(&mut self, key: (ObjectId, Kind)) -> Option<Arc<[u8]>> {
        if let Some(content) = self.young.get(&key) {
            return Some(content.clone());
        }
        let content = self.old.remove(&key)?;
        self.insert(key, content.clone());
        Some(content)
    }

    fn insert(&mut self, key: (ObjectId, Kind), content: Arc<[u8]>) {
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += content.len() + ENTRY_BYTES;
        self.young.insert(key, content);
    }
}
