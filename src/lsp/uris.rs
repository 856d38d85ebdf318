//! From `file:` URIs to files, and back.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::base::repo_path;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `None` for what is not a file, such as an untitled buffer or one side of a diff.
pub(super) fn to_file(uri: &str) -> Option<PathBuf> {
    let after_scheme = uri.strip_prefix("file:")?;
    let bytes: Vec<u8> = percent_decode_str(after_scheme.strip_prefix("//").unwrap_or(after_scheme)).collect();
    let decoded = repo_path::from_bytes(&bytes);
    let path = decoded.strip_prefix("localhost").unwrap_or(&decoded);
    let path = match path.strip_prefix('/') {
        Some(from_the_drive) if cfg!(windows) => from_the_drive.to_owned(),
        Some(_) => path.to_owned(),
        None if cfg!(windows) => format!("//{path}"),
        None => return None,
    };
    Some(repo_path::to_os(&path))
}

pub(super) fn of_file(file: &Path) -> Result<Uri> {
    let path = repo_path::from_os(file);
    let host_and_path = match path.strip_prefix("//") {
        Some(on_a_share) => on_a_share.to_owned(),
        None => format!("/{}", path.trim_start_matches('/')),
    };
    let uri = format!("file://{}", percent_encode(&repo_path::to_bytes(&host_and_path), ESCAPED));
    uri.parse().map_err(|_| anyhow!("{} cannot be written as a URI", file.display()))
}

/// The path with its links followed, as far as it exists.
pub(super) fn real_path(file: &Path) -> PathBuf {
    let resolved = |above: &Path| {
        let mut real = dunce::canonicalize(above).ok()?;
        real.extend(file.strip_prefix(above).ok()?);
        Some(real)
    };
    file.ancestors().find_map(resolved).unwrap_or_else(|| file.to_owned())
}
