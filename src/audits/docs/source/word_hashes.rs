//! The words of a text in three bytes each. They tell for certain that it lacks a word, and almost that it has one.

use std::hash::Hasher;

use rustc_hash::{FxHashSet, FxHasher};

const HASH_BYTES: usize = 3;
const REMEMBERED_WORDS: usize = 1 << 12;
const SIEVE_BITS: usize = 1 << 16;

pub struct WordHashes {
    bytes: Vec<u8>,
    /// Spares most repeated words a second entry.
    last_seen: Vec<u32>,
}

impl Default for WordHashes {
    fn default() -> Self {
        Self { bytes: Vec::new(), last_seen: vec![u32::MAX; REMEMBERED_WORDS] }
    }
}

impl WordHashes {
    pub fn add(&mut self, word: &[u8]) {
        let hash = hash_of(word);
        if std::mem::replace(&mut self.last_seen[hash as usize % REMEMBERED_WORDS], hash) != hash {
            self.bytes.extend_from_slice(&hash.to_le_bytes()[..HASH_BYTES]);
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

/// Words to look for among the bytes of a [`WordHashes`].
pub struct WantedHashes {
    hashes: FxHashSet<u32>,
    /// Turns most hashes away without a look into the set.
    sieve: Vec<u64>,
}

impl WantedHashes {
    pub fn new(hashes: impl Iterator<Item = u32>) -> Self {
        let (hashes, mut sieve) = (FxHashSet::from_iter(hashes), vec![0; SIEVE_BITS / 64]);
        for bit in hashes.iter().map(|hash| *hash as usize % SIEVE_BITS) {
            sieve[bit / 64] |= 1 << (bit % 64);
        }
        Self { hashes, sieve }
    }

    pub fn any_in(&self, bytes: &[u8]) -> bool {
        self.found_in(bytes).next().is_some()
    }

    pub fn found_in(&self, bytes: &[u8]) -> impl Iterator<Item = u32> {
        let held = bytes.as_chunks::<HASH_BYTES>().0.iter().map(|[a, b, c]| u32::from_le_bytes([*a, *b, *c, 0]));
        held.filter(|hash| {
            let bit = *hash as usize % SIEVE_BITS;
            self.sieve[bit / 64] >> (bit % 64) & 1 == 1 && self.hashes.contains(hash)
        })
    }
}

pub fn hash_of(word: &[u8]) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write(word);
    hasher.finish() as u32 & ((1 << (8 * HASH_BYTES)) - 1)
}
