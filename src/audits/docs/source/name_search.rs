//! Searching a source file for many names at once, without parsing it.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::word_hashes::{WantedHashes, hash_of};
use crate::formats::Span;
use crate::formats::languages::Language;
use crate::formats::languages::hints::{Surroundings, may_define};

/// Up to this many names, looking for each is quicker than cutting a file into words.
const FEW_NAMES: usize = 8;
const SIEVE_BITS: usize = 1 << 16;

/// What the lines of a file that hold a name suggest.
#[derive(Clone, Copy, Default)]
pub struct NameHints {
    pub may_define: bool,
    /// The nearest that any of them comes to being code.
    pub surroundings: Surroundings,
}

/// Names to look for as whole words.
pub struct NameSearch<'n> {
    pub names: FxHashSet<&'n str>,
    /// A Bloom filter, which turns most words away before they are hashed.
    sieve: Vec<u64>,
    hashes: OnceLock<WantedHashes>,
}

impl<'n> NameSearch<'n> {
    pub fn new(names: impl Iterator<Item = &'n str>) -> Self {
        let names: FxHashSet<_> = names.filter(|name| !name.is_empty()).collect();
        let mut sieve = vec![0; SIEVE_BITS / 64];
        for name in &names {
            let bit = sieve_bit(name.as_bytes());
            sieve[bit / 64] |= 1 << (bit % 64);
        }
        Self { names, sieve, hashes: OnceLock::new() }
    }

    pub fn hashes(&self) -> &WantedHashes {
        self.hashes.get_or_init(|| WantedHashes::new(self.names.iter().map(|name| hash_of(name.as_bytes()))))
    }

    /// Those that the source holds, each once.
    pub fn held_by(&self, source: &str) -> FxHashSet<&'n str> {
        let mut held = FxHashSet::default();
        self.each_in(source, |name, _| _ = held.insert(name));
        held
    }

    /// The same, with what their lines suggest.
    pub fn found_in(&self, path: &str, source: &str) -> FxHashMap<&'n str, NameHints> {
        let (language, mut found) = (Language::of_file(path), FxHashMap::<&str, NameHints>::default());
        self.each_in(source, |name, word| found.entry(name).or_default().add(source, word, language));
        found
    }

    fn each_in(&self, source: &str, mut visit: impl FnMut(&'n str, Span)) {
        let bytes = source.as_bytes();
        if self.names.len() <= FEW_NAMES
            && !self.names.iter().any(|name| memchr::memmem::find(bytes, name.as_bytes()).is_some())
        {
            return;
        }
        each_word(bytes, |word| {
            let bit = sieve_bit(&bytes[word.clone()]);
            let passes_sieve = self.sieve[bit / 64] >> (bit % 64) & 1 == 1;
            if passes_sieve && let Some(name) = self.names.get(&source[word.clone()]) {
                visit(name, word);
            }
        });
    }
}

impl NameHints {
    fn add(&mut self, source: &str, word: Span, language: Option<&Language>) {
        if !self.may_define
            && let Some(language) = language
        {
            self.may_define = may_define(source, word.clone(), language);
        }
        if self.surroundings != Surroundings::Code {
            self.surroundings = self.surroundings.max(Surroundings::of(source, word, language));
        }
    }
}

/// A cheap hash of a word's length and its first, middle and last bytes.
fn sieve_bit(word: &[u8]) -> usize {
    let len = word.len();
    let sample = u32::from_le_bytes([word[0], word[len / 2], word[len - 1], len as u8]);
    (sample.wrapping_mul(0x9e37_79b1) >> 16) as usize % SIEVE_BITS
}

/// Visits each word. It marks the word bytes of 64 at a time in a bit mask and steps from edge to edge in
/// that, which spares a branch for each byte.
///
/// With the sieve, it searches Rust and Python source at about 1,350 MB/s, for 20 names or 2,000. A loop over
/// the bytes reaches 500, this without the sieve 700, and Aho-Corasick 580 for 20 names and 200 for 2,000.
pub fn each_word(bytes: &[u8], mut visit: impl FnMut(Span)) {
    let (blocks, rest) = bytes.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..rest.len()].copy_from_slice(rest);
    // `carry` is 1 if the last block ended inside a word, and `open` is where that word starts.
    let (mut open, mut carry) = (0, 0);
    for (block, offset) in blocks.iter().chain([&last]).zip((0..).step_by(64)) {
        let inside = word_bits(block);
        let after_inside = inside << 1 | carry;
        let (mut starts, mut ends) = (inside & !after_inside, !inside & after_inside);
        let take_lowest =
            |bits: &mut u64| offset + std::mem::replace(bits, *bits & (*bits - 1)).trailing_zeros() as usize;
        if carry == 1 && ends != 0 {
            visit(open..take_lowest(&mut ends));
        }
        while ends != 0 {
            visit(take_lowest(&mut starts)..take_lowest(&mut ends));
        }
        if starts != 0 {
            open = take_lowest(&mut starts);
        }
        carry = inside >> 63;
    }
}

/// A bit for each byte that can be part of a name. The compiler turns this into vector code.
fn word_bits(block: &[u8; 64]) -> u64 {
    let mut flags = [0; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        *flag = u8::from(is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == b'_') | (byte == b'$') | (byte >= 0x80));
    }
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let gathered = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gathered(eight))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::languages::words::words;

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn words_are_cut_as_a_plain_split_cuts_them(source in "([a-zA-Z0-9_$é]{0,70}[ -~\n]{0,3}){0,8}") {
            let mut cut = Vec::new();
            each_word(source.as_bytes(), |word| cut.push(&source[word]));
            prop_assert_eq!(cut, Vec::from_iter(words(&source)));
        }
    }
}
