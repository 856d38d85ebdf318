//! Bringing a verified patch to the user's files and index: all of it, or none.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::attempt::Obstacle;
use super::merge;
use crate::base::repo_path;
use crate::git::Repo;
use crate::git::scratch::{Swap, Swaps};
use crate::git::write::{IndexChange, Patch};
use crate::os::interrupt;
use crate::snapshot::{Entry, EntryKind, NewFile, Origin, Snapshot};

/// `None` if it was kept. On an obstacle or an error, everything is as it was.
pub(super) fn keep(repo: &Repo, snapshot: &Snapshot, patch: &Patch, started: SystemTime) -> Result<Option<Obstacle>> {
    if patch.is_empty() {
        return Ok(None);
    }
    if snapshot.origin() == Origin::Index && repo.is_committing_named_paths() {
        return Ok(Some(Obstacle::PartialCommit));
    }
    let keeper = Keeper { repo, snapshot, root: repo.require_work_tree()?, started };
    // Two runs write one after the other, so that the second sees what the first wrote.
    let _lock = repo.lock("keep")?;
    let mut swaps = Vec::new();
    for (path, fixed) in patch {
        let cannot_read = || format!("cannot read `{path}`; nothing was changed");
        let Some(target) = keeper.writable_place(path) else { return Ok(Some(Obstacle::Conflict(path.clone()))) };
        let old = read_if_present(&target).with_context(cannot_read)?;
        let new = match keeper.plan(path, &target, old.as_deref(), fixed.as_ref()).with_context(cannot_read)? {
            DiskChange::Leave => continue,
            DiskChange::Write(bytes) => Some(bytes),
            DiskChange::Delete => None,
            DiskChange::Conflict => return Ok(Some(Obstacle::Conflict(path.clone()))),
            DiskChange::ChangedMeanwhile => return Ok(Some(Obstacle::ChangedMeanwhile(path.clone()))),
        };
        let executable = keeper.new_run_bit(path, fixed.as_ref());
        if new != old || executable.is_some() {
            swaps.push(Swap { path: path.clone(), target, old, new, executable });
        }
    }
    let index_changes = keeper.index_changes(patch).context("cannot store the fixes; nothing was changed")?;
    // An edit may take out lines that were never committed.
    let replaced: Vec<_> = swaps.iter().filter(|swap| swap.old.is_some()).map(|swap| swap.path.as_str()).collect();
    repo.store_copies(&replaced).context("cannot keep a copy of the files to be fixed; nothing was changed")?;
    let swaps = Swaps::prepare(repo, swaps).context("nothing was changed")?;
    interrupt::uninterrupted(|| {
        let staging = match repo.prepare_staging(&index_changes)? {
            Ok(staging) => staging,
            Err(path) => return Ok(Some(Obstacle::ChangedMeanwhile(path))),
        };
        // The files go first. If the run dies in between, the next finds them fixed and stages the fix.
        let changed = swaps.perform_then(|| staging.write().context("cannot stage the fixes"))?;
        Ok(changed.map(Obstacle::ChangedMeanwhile))
    })
}

fn read_if_present(file: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => Ok(Some(read?)),
    }
}

/// What a fix comes to for the file on disk.
enum DiskChange {
    Leave,
    Write(Vec<u8>),
    Delete,
    Conflict,
    ChangedMeanwhile,
}

impl DiskChange {
    fn to_exactly(fixed: Option<&NewFile>) -> Self {
        fixed.map_or(Self::Delete, |fixed| Self::Write(fixed.bytes.to_vec()))
    }
}

/// The ways in which staged content may appear on disk.
#[derive(Clone, Copy)]
enum DiskForm {
    AsStored,
    AsCheckedOut,
    /// As an editor on Windows saves it.
    WithCrlf,
}

struct Keeper<'a> {
    repo: &'a Repo,
    snapshot: &'a Snapshot,
    root: &'a Path,
    started: SystemTime,
}

impl Keeper<'_> {
    /// `on_disk` is `None` if there is no file, and `fixed` if the fix deletes it.
    fn plan(&self, path: &str, target: &Path, on_disk: Option<&[u8]>, fixed: Option<&NewFile>) -> Result<DiskChange> {
        if self.snapshot.entry(path).is_none() {
            return Ok(match (on_disk, fixed) {
                (None, _) => DiskChange::to_exactly(fixed),
                (Some(on_disk), Some(fixed)) if *on_disk == *fixed.bytes => DiskChange::Leave,
                (Some(_), _) => DiskChange::Conflict,
            });
        }
        if self.snapshot.origin() != Origin::Index {
            let is_as_checked = on_disk.is_some_and(|on_disk| self.snapshot.always_read_as(path, on_disk));
            return Ok(if is_as_checked { DiskChange::to_exactly(fixed) } else { DiskChange::ChangedMeanwhile });
        }
        match on_disk {
            // Deleted but not staged, or left out of a sparse checkout.
            None => Ok(DiskChange::Leave),
            Some(_) if self.was_written_meanwhile(target) => Ok(DiskChange::ChangedMeanwhile),
            Some(on_disk) => self.merge_with_unstaged_edits(path, on_disk, fixed),
        }
    }

    /// Whether the file is to be executable, if the fix creates it or changes that.
    fn new_run_bit(&self, path: &str, fixed: Option<&NewFile>) -> Option<bool> {
        let kind = fixed?.kind;
        if self.snapshot.entry(path).is_some_and(|entry| entry.kind == kind) {
            return None;
        }
        Some(kind == EntryKind::Executable)
    }

    /// The path on disk, if it is a regular file or nothing, and no link leads to it.
    fn writable_place(&self, path: &str) -> Option<PathBuf> {
        let place = |path| self.root.join(repo_path::to_os(path));
        for folder in repo_path::ancestors(path).filter(|folder| !folder.is_empty()) {
            if place(folder).symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                return None;
            }
        }
        if place(path).symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return None;
        }
        Some(place(path))
    }

    /// An editor that saved during the run may save again over the fix.
    fn was_written_meanwhile(&self, file: &Path) -> bool {
        let modified = file.metadata().and_then(|metadata| metadata.modified());
        modified.is_ok_and(|modified| self.started < modified && modified <= SystemTime::now())
    }

    fn merge_with_unstaged_edits(&self, path: &str, on_disk: &[u8], fixed: Option<&NewFile>) -> Result<DiskChange> {
        let staged = self.snapshot.raw_bytes(path)?;
        for form in [DiskForm::AsStored, DiskForm::AsCheckedOut, DiskForm::WithCrlf] {
            let Some(base) = self.in_form(form, path, &staged) else { continue };
            let Some(fixed) = fixed else {
                if base == on_disk {
                    return Ok(DiskChange::Delete);
                }
                continue;
            };
            if let Some(fixed) = self.in_form(form, path, &fixed.bytes)
                && let Some(merged) = merge::three_way(&base, &fixed, on_disk)
            {
                return Ok(DiskChange::Write(merged));
            }
        }
        // If a failing filter is why nothing matched, that is an error and not a conflict.
        self.repo.as_checked_out(path, &staged).context("its smudge filter failed")?;
        Ok(DiskChange::Conflict)
    }

    fn in_form(&self, form: DiskForm, path: &str, stored: &[u8]) -> Option<Vec<u8>> {
        match form {
            DiskForm::AsStored => Some(stored.to_vec()),
            DiskForm::AsCheckedOut => self.repo.as_checked_out(path, stored).ok(),
            DiskForm::WithCrlf => Some(merge::with_crlf(stored)),
        }
    }

    fn index_changes(&self, patch: &Patch) -> Result<Vec<IndexChange>> {
        if self.snapshot.origin() != Origin::Index {
            return self.run_bits_that_git_would_miss(patch);
        }
        let change = |(path, fixed): (&String, &Option<NewFile>)| {
            let new = fixed.as_ref().map(|fixed| self.repo.store(fixed)).transpose()?;
            Ok(IndexChange { path: path.clone(), old: self.snapshot.entry(path), new })
        };
        patch.iter().map(change).collect()
    }

    /// With `core.fileMode` off, a run bit exists only in the index.
    fn run_bits_that_git_would_miss(&self, patch: &Patch) -> Result<Vec<IndexChange>> {
        let mut kinds = Vec::new();
        for (path, fixed) in patch {
            if let (Some(old), Some(fixed)) = (self.snapshot.entry(path), fixed)
                && old.kind != fixed.kind
            {
                kinds.push((path.clone(), fixed.kind));
            }
        }
        if kinds.is_empty() || self.repo.sees_run_bits() {
            return Ok(Vec::new());
        }
        let index = self.repo.index_snapshot()?;
        let change = |(path, kind): (String, EntryKind)| {
            let old = index.entry(&path)?;
            Some(IndexChange { path, old: Some(old), new: Some(Entry { kind, ..old }) })
        };
        Ok(kinds.into_iter().filter_map(change).collect())
    }
}
