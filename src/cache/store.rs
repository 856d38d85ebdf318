//! A cache file: a version, one value in postcard's format, and a checksum of both.
//!
//! A file that is missing, damaged or of another version reads as nothing. A repository that cannot be
//! written to goes without.

use serde::{Deserialize, Serialize};

use crate::git::Repo;

/// The bytes of a value whose checksum and version were right.
pub(super) struct CacheFile {
    bytes: Vec<u8>,
    value_start: usize,
}

impl CacheFile {
    pub fn read(repo: &Repo, name: &str, version: u64) -> Option<Self> {
        if !repo.is_on_disk() {
            return None;
        }
        Self::verify(std::fs::read(repo.state_dir().join(name)).ok()?, version)
    }

    pub fn write(repo: &Repo, name: &str, version: u64, value: &impl Serialize) {
        if !repo.is_on_disk() || repo.refusal().is_some() {
            return;
        }
        if let Some(bytes) = encode(version, value) {
            let _ = repo.write_state_file(&repo.state_dir().join(name), &bytes);
        }
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// The value may borrow from the file.
    pub fn decode<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        postcard::from_bytes(&self.bytes[self.value_start..]).ok()
    }

    fn verify(mut bytes: Vec<u8>, version: u64) -> Option<Self> {
        let (content, checksum) = bytes.split_last_chunk()?;
        let (stored_version, value) = postcard::take_from_bytes::<u64>(content).ok()?;
        if stored_version != version || crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let (value_start, value_end) = (content.len() - value.len(), content.len());
        bytes.truncate(value_end);
        Some(Self { bytes, value_start })
    }
}

fn encode(version: u64, value: &impl Serialize) -> Option<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(&(version, value)).ok()?;
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_intact_file_of_the_same_version_is_read() {
        let bytes = encode(7, &["one", "two"]).unwrap();
        assert_eq!(CacheFile::verify(bytes.clone(), 7).unwrap().decode(), Some(["one", "two"]));
        assert!(CacheFile::verify(bytes.clone(), 8).is_none());
        for index in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[index] ^= 1;
            assert!(CacheFile::verify(changed, 7).is_none(), "byte {index} changed");
            assert!(CacheFile::verify(bytes[..index].to_vec(), 7).is_none(), "cut at {index}");
        }
    }
}
