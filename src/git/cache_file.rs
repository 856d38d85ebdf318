//! Files in the state directory that can be lost: checksummed, and replaced in one step.

use std::io::Write;

use super::Repo;

/// `None` if it is missing or damaged.
pub fn read(repo: &Repo, name: &str) -> Option<Vec<u8>> {
    let mut bytes = std::fs::read(repo.state_dir().join(name)).ok()?;
    let (content, checksum) = bytes.split_last_chunk()?;
    let len = (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content.len())?;
    bytes.truncate(len);
    Some(bytes)
}

/// A read-only repository just goes without.
pub fn write(repo: &Repo, name: &str, mut bytes: Vec<u8>) {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    let _ = replace(repo, name, &bytes);
}

fn replace(repo: &Repo, name: &str, bytes: &[u8]) -> std::io::Result<()> {
    let directory = repo.state_dir();
    std::fs::create_dir_all(&directory)?;
    let mut file = tempfile::NamedTempFile::new_in(&directory)?;
    file.write_all(bytes)?;
    file.persist(directory.join(name))?;
    Ok(())
}
