//! Replacing a file so that a failure or a kill leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::permissions::set_executable;

/// Starts the name of every [`Draft`], so that one left by a killed run can be recognised.
pub const DRAFT_PREFIX: &str = ".trueup-";

/// Writes the file, and any folders above it. One that is there keeps its permissions.
pub fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    write_with_mode(file, bytes, |draft| match file.metadata() {
        Ok(old) => fs::set_permissions(draft, old.permissions()),
        Err(_) => Ok(()),
    })
}

pub fn write_executable(file: &Path, bytes: &[u8]) -> Result<()> {
    write_with_mode(file, bytes, |draft| set_executable(draft, true))
}

fn write_with_mode(file: &Path, bytes: &[u8], set_mode: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        let draft = Draft::with_bytes(file, bytes)?;
        set_mode(draft.path())?;
        draft.persist()
    };
    attempt().with_context(|| format!("cannot write {}", file.display()))
}

/// A file's new content, under a temporary name in the same folder. Dropping it deletes it.
pub struct Draft {
    temporary: TempPath,
    target: PathBuf,
}

impl Draft {
    /// It has the user's usual permissions, where an ordinary temporary file would be private.
    pub fn with_bytes(target: &Path, bytes: &[u8]) -> io::Result<Self> {
        let (mut file, draft) = Self::create(target, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        Ok(draft)
    }

    /// A copy of `source`. A link is copied as a link.
    pub fn copy_of(source: &Path, target: &Path) -> io::Result<Self> {
        let copy = |path: &Path| {
            #[cfg(unix)]
            if let Ok(link_target) = source.read_link() {
                return std::os::unix::fs::symlink(link_target, path);
            }
            // A hard link keeps the file's owner and times, but not every file system has them.
            fs::hard_link(source, path).or_else(|_| fs::copy(source, path).map(drop))
        };
        Self::create(target, copy).map(|((), draft)| draft)
    }

    fn create<T>(target: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let folder = target.parent().ok_or_else(|| io::Error::other("it has no folder"))?;
        fs::create_dir_all(folder)?;
        let (made, temporary) = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, make)?.into_parts();
        Ok((made, Self { temporary, target: target.to_owned() }))
    }

    pub fn path(&self) -> &Path {
        &self.temporary
    }

    /// Creates or replaces the target in one rename.
    pub fn persist(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.target)?)
    }

    /// Creates the target. One that is already there stays as it is.
    pub fn persist_if_absent(self) -> io::Result<()> {
        match self.temporary.persist_noclobber(self.target) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => Err(failed.error),
            _ => Ok(()),
        }
    }
}
