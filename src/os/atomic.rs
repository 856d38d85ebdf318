//! Replacing a file so that a failure or a kill leaves the old one whole.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

/// Writes the file, and any folders above it. One that is there keeps its permissions.
pub fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    replace(file, bytes, |draft| match file.metadata() {
        Ok(old) => fs::set_permissions(draft, old.permissions()),
        Err(_) => Ok(()),
    })
}

pub fn write_executable(file: &Path, bytes: &[u8]) -> Result<()> {
    replace(file, bytes, |draft| crate::git::write::set_executable(draft, true))
}

fn replace(file: &Path, bytes: &[u8], set_mode: impl Fn(&Path) -> std::io::Result<()>) -> Result<()> {
    let attempt = || -> Result<()> {
        let folder = file.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        // Made this way it has the user's usual permissions, where a temporary file would be private.
        let mut draft =
            tempfile::Builder::new().prefix(".trueup-").make_in(folder, |path| fs::File::create_new(path))?;
        draft.write_all(bytes)?;
        set_mode(draft.path())?;
        Ok(draft.into_temp_path().persist(file)?)
    };
    attempt().with_context(|| format!("cannot write {}", file.display()))
}
