use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

/// Values worked out once and shared between threads.
pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    /// `make` runs without the lock, so two threads may both run it; one result is kept.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let values = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = values().get(&key).cloned();
        known.unwrap_or_else(|| {
            let value = Arc::new(make());
            values().entry(key).or_insert(value).clone()
        })
    }
}
