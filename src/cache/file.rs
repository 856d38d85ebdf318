//! Files in the state directory that can be lost: checksummed, and replaced in one step.

use crate::git::Repo;

/// `None` if it is missing or damaged.
pub fn read(repo: &Repo, name: &str) -> Option<Vec<u8>> {
    if !repo.is_on_disk() {
        return None;
    }
    let mut bytes = std::fs::read(repo.state_dir().join(name)).ok()?;
    let (content, checksum) = bytes.split_last_chunk()?;
    let len = (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content.len())?;
    bytes.truncate(len);
    Some(bytes)
}

/// A read-only repository just goes without.
pub fn write(repo: &Repo, name: &str, mut bytes: Vec<u8>) {
    if !repo.is_on_disk() || repo.refusal().is_some() {
        return;
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    let _ = repo.write_state_file(&repo.state_dir().join(name), &bytes);
}
