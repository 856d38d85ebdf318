//! Replacing files in the user's work tree. Each changes in one rename, and a failure undoes the rest.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::extended_attributes;
use super::site::{ScratchSite, SiteGuard};
use crate::git::Repo;
use crate::os::permissions::set_executable;

pub struct Swap {
    pub path: String,
    pub target: PathBuf,
    /// What must be there. `None` is no file.
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
    /// A change to the run bit. The rest of the mode stays.
    pub executable: Option<bool>,
}

/// Swaps whose old and new content is already on disk, so that neither making nor undoing them needs space.
pub struct Swaps {
    swaps: Vec<Swap>,
    guard: SiteGuard,
}

/// What has to be undone after a failure.
#[derive(Default)]
struct SwapProgress {
    swaps_done: usize,
    made_folders: Vec<PathBuf>,
}

impl Swaps {
    pub fn prepare(repo: &Repo, mut swaps: Vec<Swap>) -> Result<Self> {
        // New files first and deletions last, so that text which moves is not lost if the run dies half way.
        swaps.sort_by_key(|swap| (swap.old.is_some(), swap.new.is_none()));
        let prepared = Self { swaps, guard: SiteGuard::new(repo)? };
        repo.create_state_folder(&prepared.site().holding)?;
        for (number, swap) in prepared.swaps.iter().enumerate() {
            let [old, new] = prepared.copies(number);
            let write = || -> std::io::Result<()> {
                swap.old.iter().try_for_each(|bytes| write_like(&swap.target, &old, bytes, None))?;
                swap.new.iter().try_for_each(|bytes| write_like(&swap.target, &new, bytes, swap.executable))
            };
            write().with_context(|| format!("cannot write the fix of `{}`", swap.path))?;
        }
        Ok(prepared)
    }

    /// Makes the swaps, then calls `finish`. If a file is not as expected, it gives that path; then, as
    /// on any error, the swaps are undone.
    pub fn perform_then(&self, finish: impl FnOnce() -> Result<()>) -> Result<Option<String>> {
        if let Some(changed) = self.swaps.iter().find(|swap| !has_content(&swap.target, &swap.old)) {
            return Ok(Some(changed.path.clone()));
        }
        let mut progress = SwapProgress::default();
        let result = match self.swap_all(&mut progress) {
            Ok(None) => finish().map(|()| None),
            stopped => stopped,
        };
        if let Ok(None) = result {
            self.swaps.iter().filter(|swap| swap.new.is_none()).for_each(remove_emptied_folders);
            return result;
        }
        let not_undone = self.undo(&progress);
        if not_undone.is_empty() {
            result.context("nothing was changed")
        } else {
            result.with_context(|| format!("only {} kept the fix", not_undone.join(", ")))
        }
    }

    /// Stops at a file that is not as expected, and gives its path.
    fn swap_all(&self, progress: &mut SwapProgress) -> Result<Option<String>> {
        for (number, swap) in self.swaps.iter().enumerate() {
            if !has_content(&swap.target, &swap.old) {
                return Ok(Some(swap.path.clone()));
            }
            let [_, new] = self.copies(number);
            make_folders(&swap.target, &mut progress.made_folders)
                .and_then(|()| self.put(swap.new.as_ref().map(|_| &*new), &swap.target))
                .with_context(|| format!("cannot write `{}`", swap.path))?;
            progress.swaps_done += 1;
        }
        Ok(None)
    }

    /// Gives the quoted paths of the files that could not be put back, or that someone has changed since.
    fn undo(&self, progress: &SwapProgress) -> Vec<String> {
        let mut not_undone = Vec::new();
        for (number, swap) in self.swaps[..progress.swaps_done].iter().enumerate().rev() {
            let [old, _] = self.copies(number);
            let put_back = || self.put(swap.old.as_ref().map(|_| &*old), &swap.target);
            if !has_content(&swap.target, &swap.new) || put_back().is_err() {
                not_undone.push(format!("`{}`", swap.path));
            }
        }
        for folder in progress.made_folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
        not_undone
    }

    fn site(&self) -> &ScratchSite {
        &self.guard.site
    }

    fn copies(&self, number: usize) -> [PathBuf; 2] {
        ["old", "new"].map(|side| self.site().holding.join(format!("{number}.{side}")))
    }

    /// Moves a copy to the target, or with none, deletes the target.
    fn put(&self, copy: Option<&Path>, target: &Path) -> std::io::Result<()> {
        let Some(copy) = copy else { return fs::remove_file(target) };
        match fs::rename(copy, target) {
            // A linked worktree can be on another file system than the git directory.
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                let beside = self.site().draft_beside(target)?;
                // The copy's file system may not have held the extended attributes.
                let model = if target.exists() { target } else { copy };
                write_like(model, &beside, &fs::read(copy)?, None)?;
                fs::set_permissions(&beside, copy.metadata()?.permissions())?;
                fs::rename(beside, target)
            }
            renamed => renamed,
        }
    }
}

fn has_content(file: &Path, content: &Option<Vec<u8>>) -> bool {
    match content {
        Some(bytes) => {
            file.symlink_metadata().is_ok_and(|found| found.is_file())
                && fs::read(file).is_ok_and(|read| read == *bytes)
        }
        None => file.symlink_metadata().is_err(),
    }
}

/// A new file with the mode, owner and extended attributes of `model`, if that exists.
fn write_like(model: &Path, path: &Path, bytes: &[u8], executable: Option<bool>) -> std::io::Result<()> {
    let mut file = File::create_new(path)?;
    if let Ok(metadata) = model.metadata() {
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            // Only root may give a file away.
            let _ = std::os::unix::fs::fchown(&file, Some(metadata.uid()), Some(metadata.gid()));
        }
        extended_attributes::copy(model, &file)?;
        file.set_permissions(metadata.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    executable.map_or(Ok(()), |executable| set_executable(path, executable))
}

fn make_folders(file: &Path, made: &mut Vec<PathBuf>) -> std::io::Result<()> {
    let missing: Vec<_> = file.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    missing.into_iter().rev().try_for_each(|folder| fs::create_dir(folder).map(|()| made.push(folder.to_owned())))
}

fn remove_emptied_folders(deletion: &Swap) {
    let mut folders = deletion.target.ancestors().skip(1).take(deletion.path.matches('/').count());
    let _ = folders.try_for_each(fs::remove_dir);
}
