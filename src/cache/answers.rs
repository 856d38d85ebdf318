//! Answers about files, remembered on disk between runs. A question names its files by their blob ids.

use std::hash::Hash;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::digest;
use super::store::CacheFile;
use super::table::KeyedBytes;
use crate::git::Repo;

/// A file that has grown past this is started afresh.
const MOST_BYTES: usize = 16 << 20;
/// The recent answers join the others once those are no more than this many times as large.
const MAIN_TO_RECENT: usize = 8;

/// The files that answers are worked out from. `Snapshot` implements it.
pub trait AnswerSource: Send + Sync {
    fn repo(&self) -> &Repo;

    /// A digest of all that decides, besides a blob's id, which content is read for it.
    fn read_conditions(&self) -> u64;

    /// How many reads have failed so far.
    fn failed_reads(&self) -> usize;

    /// Whether some file was read with other content than its blob id says, because it was saved meanwhile.
    fn has_stale_id(&self) -> bool;
}

/// New answers are written when it is dropped.
///
/// The encoding has no field names, so a question must always be answered with the same type, and that
/// type cannot use serde's `untagged`, `flatten` or `skip_serializing_if`.
pub struct Cache {
    source: Box<dyn AnswerSource>,
    /// Part of every key.
    conditions: u64,
    name: &'static str,
    main: Option<CacheFile>,
    /// The answers since `main` was written, so that a commit which adds a few does not write all again.
    recent: Option<CacheFile>,
    /// By the digest of their question.
    added: Mutex<FxHashMap<u64, Vec<u8>>>,
}

impl Cache {
    pub fn open(source: &(impl AnswerSource + Clone + 'static), name: &'static str) -> Self {
        let read = |name: &str| CacheFile::read(source.repo(), name, *THIS_BUILD);
        Self {
            source: Box::new(source.clone()),
            conditions: source.read_conditions(),
            name,
            main: read(name),
            recent: read(&recent_name(name)),
            added: Mutex::default(),
        }
    }

    /// What an earlier run answered.
    pub fn get<T: DeserializeOwned>(&self, question: impl Hash) -> Option<T> {
        postcard::from_bytes(self.stored(self.key(question))?).ok()
    }

    pub fn put(&self, question: impl Hash, answer: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(answer) {
            self.put_bytes(question, bytes);
        }
    }

    /// Looks at an answer of this run or an earlier one, without copying it.
    pub fn with_bytes<T>(&self, question: impl Hash, look: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let key = self.key(question);
        match self.stored(key) {
            Some(bytes) => Some(look(bytes)),
            None => Some(look(self.added().get(&key)?)),
        }
    }

    pub fn put_bytes(&self, question: impl Hash, answer: Vec<u8>) {
        let key = self.key(question);
        self.added().insert(key, answer);
    }

    /// The earlier answer, or else a new one, which is kept unless some read failed meanwhile.
    pub fn get_or_insert<T: Serialize + DeserializeOwned>(
        &self,
        question: impl Hash,
        work_out: impl FnOnce() -> T,
    ) -> T {
        if let Some(answer) = self.get(&question) {
            return answer;
        }
        let failures_before = self.source.failed_reads();
        let answer = work_out();
        if self.source.failed_reads() == failures_before {
            self.put(question, &answer);
        }
        answer
    }

    fn key(&self, question: impl Hash) -> u64 {
        digest((self.conditions, question))
    }

    fn stored(&self, key: u64) -> Option<&[u8]> {
        answers_in(&self.recent).get(key).or_else(|| answers_in(&self.main).get(key))
    }

    fn added(&self) -> MutexGuard<'_, FxHashMap<u64, Vec<u8>>> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        let added = self.added();
        // After a stale read, an answer could be filed under the id of content that it was not made from.
        if added.is_empty() || self.source.has_stale_id() {
            return;
        }
        let write =
            |name: &str, pairs| CacheFile::write(self.source.repo(), name, *THIS_BUILD, &KeyedBytes::encode(pairs));
        let mut pairs: Vec<_> = added.iter().map(|(key, answer)| (*key, answer.as_slice())).collect();
        pairs.extend(answers_in(&self.recent).pairs());
        let recent_bytes: usize = pairs.iter().map(|(key, answer)| size_of_val(key) + answer.len()).sum();
        let main_bytes = self.main.as_ref().map_or(0, |file| file.value().len());
        if recent_bytes * MAIN_TO_RECENT < main_bytes {
            write(&recent_name(self.name), pairs);
            return;
        }
        if main_bytes < MOST_BYTES {
            pairs.extend(answers_in(&self.main).pairs());
        }
        write(self.name, pairs);
        if self.recent.is_some() {
            write(&recent_name(self.name), Vec::new());
        }
    }
}

fn answers_in(file: &Option<CacheFile>) -> KeyedBytes<'_> {
    file.as_ref().and_then(|file| KeyedBytes::in_bytes(file.value())).unwrap_or_default()
}

fn recent_name(name: &str) -> String {
    format!("recent-{name}")
}

/// Answers depend on the code that gave them, so no other build may use them.
static THIS_BUILD: LazyLock<u64> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(std::fs::metadata).ok();
    digest((env!("CARGO_PKG_VERSION"), program.map(|program| (program.len(), program.modified().ok()))))
});
