//! A cache file: a version, some bytes, and a checksum of both.
//!
//! A file that is missing, damaged or of another version reads as nothing. A repository that cannot be
//! written to goes without.

use crate::git::Repo;

/// The bytes of a value whose checksum and version were right.
pub(super) struct CacheFile(Vec<u8>);

const VERSION_BYTES: usize = 8;

impl CacheFile {
    pub fn read(repo: &Repo, name: &str, version: u64) -> Option<Self> {
        if !repo.is_on_disk() {
            return None;
        }
        Self::verify(std::fs::read(repo.state_dir().join(name)).ok()?, version)
    }

    pub fn write(repo: &Repo, name: &str, version: u64, value: &[u8]) {
        if repo.is_on_disk() && repo.refusal().is_none() {
            let _ = repo.write_state_file(&repo.state_dir().join(name), &encode(version, value));
        }
    }

    pub fn value(&self) -> &[u8] {
        &self.0[VERSION_BYTES..]
    }

    fn verify(mut bytes: Vec<u8>, version: u64) -> Option<Self> {
        let (content, checksum) = bytes.split_last_chunk()?;
        if !content.starts_with(&version.to_le_bytes()) || crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
            return None;
        }
        bytes.truncate(content.len());
        Some(Self(bytes))
    }
}

fn encode(version: u64, value: &[u8]) -> Vec<u8> {
    let (version, mut checksum) = (version.to_le_bytes(), crc32fast::Hasher::new());
    checksum.update(&version);
    checksum.update(value);
    [&version, value, &checksum.finalize().to_le_bytes()].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_intact_file_of_the_same_version_is_read() {
        let bytes = encode(7, b"value");
        assert_eq!(CacheFile::verify(bytes.clone(), 7).unwrap().value(), b"value");
        assert!(CacheFile::verify(bytes.clone(), 8).is_none());
        for index in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[index] ^= 1;
            assert!(CacheFile::verify(changed, 7).is_none(), "byte {index} changed");
            assert!(CacheFile::verify(bytes[..index].to_vec(), 7).is_none(), "cut at {index}");
        }
    }
}
