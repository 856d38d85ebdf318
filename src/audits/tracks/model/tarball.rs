//! Members of a gzipped tar archive, read in memory.

use std::io::Read;

use flate2::read::GzDecoder;

use crate::base::{limits, repo_path};

/// Calls `visit` with the path and content of each member that has this file name. It stops at
/// damage or at the size limit, so a member that was not visited may still be there.
pub fn each_named(archive: &[u8], file_name: &str, mut visit: impl FnMut(&str, Vec<u8>)) -> std::io::Result<()> {
    let mut archive = tar::Archive::new(GzDecoder::new(archive).take(limits::ARCHIVE_BYTES));
    for member in archive.entries()? {
        let mut member = member?;
        let path = repo_path::from_bytes(&member.path_bytes()).into_owned();
        if repo_path::file_name(&path) == file_name && member.size() <= limits::FILE_BYTES {
            let mut content = Vec::new();
            if member.read_to_end(&mut content)? as u64 == member.size() {
                visit(&path, content);
            }
        }
    }
    Ok(())
}
