//! Parsed files, kept in memory by their content.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::digest;

/// How much text may be kept in parsed form. What is parsed from it is a few times larger.
const BUDGET_BYTES: usize = 16 << 20;
/// Even an empty file takes room.
const LEAST_COST_BYTES: usize = 256;
/// An editor's every keystroke makes a text that is never seen again.
const MOST_IDLE_RUNS: u32 = 32;

/// The key is the text that was really read, and not a blob id, so an edit on disk or an unsaved buffer
/// can never get an old value.
#[derive(Default)]
pub struct ParseCache(Mutex<KeptValues>);

#[derive(Default)]
struct KeptValues {
    by_key: FxHashMap<u64, KeptValue>,
    cost: usize,
    /// Whether a value was turned away for lack of room.
    is_full: bool,
}

struct KeptValue {
    value: Arc<dyn Any + Send + Sync>,
    cost: usize,
    /// How many runs have started since it was last used.
    idle_runs: u32,
}

impl ParseCache {
    /// What `parse` gave before for this type, text and `inputs`, or else what it gives now.
    ///
    /// `inputs` is everything besides the text that the value depends on, such as the file's path, or `()`.
    /// `parse` runs without the lock, so two threads may both run it.
    pub fn get_or_insert<T: Send + Sync + 'static>(
        &self,
        text: &str,
        inputs: impl Hash,
        parse: impl FnOnce() -> T,
    ) -> Arc<T> {
        let key = digest((TypeId::of::<T>(), text, inputs));
        if let Some(value) = self.kept().get(key) {
            return value;
        }
        let value = Arc::new(parse());
        self.kept().insert(key, value.clone(), text.len().max(LEAST_COST_BYTES));
        value
    }

    /// Drops what has long been unused or, if the cache filled up, all that the last run did not use.
    ///
    /// Nothing is dropped during a run: with more docs than fit, each would be dropped just before its next use.
    pub fn start_run(&self) {
        let mut kept = self.kept();
        let most_idle_runs = if std::mem::take(&mut kept.is_full) { 0 } else { MOST_IDLE_RUNS };
        kept.by_key.retain(|_, value| value.idle_runs <= most_idle_runs);
        kept.cost = kept.by_key.values().map(|value| value.cost).sum();
        for value in kept.by_key.values_mut() {
            value.idle_runs += 1;
        }
    }

    fn kept(&self) -> MutexGuard<'_, KeptValues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl KeptValues {
    fn get<T: Send + Sync + 'static>(&mut self, key: u64) -> Option<Arc<T>> {
        let kept = self.by_key.get_mut(&key)?;
        kept.idle_runs = 0;
        kept.value.clone().downcast().ok()
    }

    fn insert(&mut self, key: u64, value: Arc<dyn Any + Send + Sync>, cost: usize) {
        if self.cost + cost > BUDGET_BYTES {
            self.is_full = true;
        } else if self.by_key.insert(key, KeptValue { value, cost, idle_runs: 0 }).is_none() {
            self.cost += cost;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_kept(cache: &ParseCache, text: &str) -> bool {
        let mut was_parsed = false;
        cache.get_or_insert(text, (), || was_parsed = true);
        !was_parsed
    }

    #[test]
    fn the_type_the_text_and_the_inputs_are_all_part_of_the_key() {
        let cache = ParseCache::default();
        cache.get_or_insert("text", "a.md", || 1_u8);

        assert_eq!(*cache.get_or_insert("text", "a.md", || 2_u8), 1);
        assert_eq!(*cache.get_or_insert("text", "a.md", || 3_u16), 3);
        assert_eq!(*cache.get_or_insert("other", "a.md", || 4_u8), 4);
        assert_eq!(*cache.get_or_insert("text", "b.md", || 5_u8), 5);
    }

    #[test]
    fn what_no_run_uses_is_dropped_in_time() {
        let cache = ParseCache::default();
        assert!(!is_kept(&cache, "typed once"));
        for _ in 0..MOST_IDLE_RUNS + 2 {
            is_kept(&cache, "in every run");
            cache.start_run();
        }
        assert_eq!(["in every run", "typed once"].map(|text| is_kept(&cache, text)), [true, false]);
    }

    #[test]
    fn a_full_cache_makes_room_by_dropping_what_the_last_run_did_not_use() {
        let cache = ParseCache::default();
        let [used, unused, new] = ["a", "b", "c"].map(|letter| letter.repeat(BUDGET_BYTES / 3 + 1));
        assert_eq!([&used, &unused].map(|text| is_kept(&cache, text)), [false, false]);

        cache.start_run();
        assert_eq!([&used, &new, &new].map(|text| is_kept(&cache, text)), [true, false, false]);

        cache.start_run();
        assert_eq!([&used, &unused].map(|text| is_kept(&cache, text)), [true, false]);
        assert!(is_kept(&cache, &unused), "there was room for it again");
    }
}
