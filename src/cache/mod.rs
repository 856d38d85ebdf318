//! Answers remembered between runs. A file that is missing or damaged only means working them out again.

pub mod file;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::file as cache_file;
use crate::snapshot::{Origin, Snapshot};

/// A file that has grown past this starts afresh.
const MOST_BYTES: usize = 16 << 20;

/// New answers are written when it is dropped.
pub struct Cache {
    snapshot: Snapshot,
    /// Part of every key: what decides, besides a blob's id, which content is read for it.
    conditions: u64,
    name: &'static str,
    stored: Vec<u8>,
    places: FxHashMap<u64, Range<usize>>,
    added: Mutex<FxHashMap<u64, Vec<u8>>>,
}

impl Cache {
    pub fn open(snapshot: &Snapshot, name: &'static str) -> Self {
        let is_from_disk = snapshot.origin() == Origin::WorkTree;
        let conditions = digest(snapshot.attributes().digest.map(|attributes| (attributes, is_from_disk)));
        let stored =
            cache_file::read(snapshot.repo(), name).filter(|stored| stored.len() <= MOST_BYTES).unwrap_or_default();
        let places = places_in(&stored).unwrap_or_default();
        Self { snapshot: snapshot.clone(), conditions, name, stored, places, added: Mutex::default() }
    }

    /// What an earlier run answered.
    pub fn get<Answer: DeserializeOwned>(&self, question: impl Hash) -> Option<Answer> {
        serde_json::from_slice(&self.stored[self.places.get(&self.key(question))?.clone()]).ok()
    }

    pub fn put(&self, question: impl Hash, answer: &impl Serialize) {
        if let Ok(bytes) = serde_json::to_vec(answer) {
            self.added.lock().unwrap_or_else(PoisonError::into_inner).insert(self.key(question), bytes);
        }
    }

    /// The earlier answer, or else a new one, which is kept unless some read failed meanwhile.
    pub fn get_or_insert<Answer>(&self, question: impl Hash, work_out: impl FnOnce() -> Answer) -> Answer
    where
        Answer: Serialize + DeserializeOwned,
    {
        if let Some(answer) = self.get(&question) {
            return answer;
        }
        let failures_before = self.snapshot.read_log().count();
        let answer = work_out();
        if self.snapshot.read_log().count() == failures_before {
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
        // An answer may then be filed under the id of content that was never read.
        let is_misfiled = self.snapshot.disk_reads().has_stale_id();
        if added.is_empty() || is_misfiled {
            return;
        }
        let kept = self.places.iter().filter(|(key, _)| !added.contains_key(key));
        let kept = kept.map(|(key, place)| (key, &self.stored[place.clone()]));
        let mut bytes = build().to_le_bytes().to_vec();
        for (key, answer) in kept.chain(added.iter().map(|(key, answer)| (key, answer.as_slice()))) {
            bytes.extend(key.to_le_bytes());
            bytes.extend((answer.len() as u32).to_le_bytes());
            bytes.extend(answer);
        }
        cache_file::write(self.snapshot.repo(), self.name, bytes);
    }
}

/// A hash that is the same in every run of this build.
pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// Answers depend on the code that gave them, so no other build may use them.
fn build() -> u64 {
    let program = std::env::current_exe().and_then(std::fs::metadata).ok();
    digest((env!("CARGO_PKG_VERSION"), program.map(|program| (program.len(), program.modified().ok()))))
}

fn places_in(stored: &[u8]) -> Option<FxHashMap<u64, Range<usize>>> {
    let mut rest = stored.strip_prefix(&build().to_le_bytes())?;
    let mut places = FxHashMap::default();
    while let Some((key, after_key)) = rest.split_first_chunk() {
        let (len, answer) = after_key.split_first_chunk()?;
        rest = answer.get(u32::from_le_bytes(*len) as usize..)?;
        places.insert(u64::from_le_bytes(*key), stored.len() - answer.len()..stored.len() - rest.len());
    }
    Some(places)
}
