//! Answers about files, remembered on disk between runs. A question names its files by their blob ids.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::digest;
use super::store::CacheFile;
use crate::git::Repo;

/// A file that has grown past this is started afresh.
const MOST_BYTES: usize = 16 << 20;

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

/// Encoded answers, by the digest of their question.
type EncodedAnswers = FxHashMap<u64, Vec<u8>>;

/// New answers are written when it is dropped.
///
/// The encoding has no field names, so a question must always be answered with the same type, and that
/// type cannot use serde's `untagged`, `flatten` or `skip_serializing_if`.
pub struct Cache {
    source: Box<dyn AnswerSource>,
    /// Part of every key.
    conditions: u64,
    name: &'static str,
    stored: EncodedAnswers,
    added: Mutex<EncodedAnswers>,
}

impl Cache {
    pub fn open(source: &(impl AnswerSource + Clone + 'static), name: &'static str) -> Self {
        Self {
            source: Box::new(source.clone()),
            conditions: source.read_conditions(),
            name,
            stored: read(source.repo(), name).unwrap_or_default(),
            added: Mutex::default(),
        }
    }

    /// What an earlier run answered.
    pub fn get<T: DeserializeOwned>(&self, question: impl Hash) -> Option<T> {
        postcard::from_bytes(self.stored.get(&self.key(question))?).ok()
    }

    pub fn put(&self, question: impl Hash, answer: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(answer) {
            self.added.lock().unwrap_or_else(PoisonError::into_inner).insert(self.key(question), bytes);
        }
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
}

impl Drop for Cache {
    fn drop(&mut self) {
        let added = self.added.get_mut().unwrap_or_else(PoisonError::into_inner);
        // After a stale read, an answer could be filed under the id of content that it was not made from.
        if added.is_empty() || self.source.has_stale_id() {
            return;
        }
        self.stored.extend(added.drain());
        CacheFile::write(self.source.repo(), self.name, this_build(), &self.stored);
    }
}

fn read(repo: &Repo, name: &str) -> Option<EncodedAnswers> {
    let file = CacheFile::read(repo, name, this_build())?;
    if file.size() > MOST_BYTES {
        return None;
    }
    // As slices, since a `Vec<u8>` would be decoded one byte at a time.
    let answers: FxHashMap<u64, &[u8]> = file.decode()?;
    Some(answers.into_iter().map(|(key, answer)| (key, answer.to_vec())).collect())
}

/// Answers depend on the code that gave them, so no other build may use them.
fn this_build() -> u64 {
    let program = std::env::current_exe().and_then(std::fs::metadata).ok();
    digest((env!("CARGO_PKG_VERSION"), program.map(|program| (program.len(), program.modified().ok()))))
}
