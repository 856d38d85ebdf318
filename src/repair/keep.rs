//! Bringing a verified patch to the user's files and index: all of it, or none.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::{Obstacle, merge};
use crate::base::repo_path;
use crate::git::Repo;
use crate::git::scratch::{Swap, Swaps};
use crate::git::write::{IndexChange, Patch};
use crate::os::interrupt;
use crate::snapshot::{Entry, EntryKind, NewFile, Origin, Snapshot};

/// `None` if it was kept. On an obstacle or an error, everything is as it was.
pub fn keep(repo: &Repo, snapshot: &Snapshot, patch: &Patch, started: SystemTime) -> Result<Option<Obstacle>> {
    if patch.is_empty() {
        return Ok(None);
    }
    if snapshot.origin() == Origin::Index && repo.is_committing_named_paths() {
        return Ok(Some(Obstacle::PartialCommit));
    }
    let keeper = Keeper { repo, snapshot, root: repo.require_work_tree()?, started };
    // Two runs keep one after the other, so that the second sees what the first wrote.
    let _lock = repo.lock("keep")?;
    let mut swaps = Vec::new();
    for (path, fixed) in patch {
        match keeper.plan(path, fixed.as_ref()).with_context(|| format!("cannot read `{path}`; nothing was changed"))? {
            Ok(swap) => swaps.extend(swap),
            Err(obstacle) => return Ok(Some(obstacle)),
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

/// Turns stored content into what the disk may show for it.
type Form<'a> = &'a dyn Fn(&[u8]) -> Option<Vec<u8>>;

struct Keeper<'a> {
    repo: &'a Repo,
    snapshot: &'a Snapshot,
    root: &'a Path,
    started: SystemTime,
}

impl Keeper<'_> {
    /// What to do to the file on disk, if anything.
    fn plan(&self, path: &str, fixed: Option<&NewFile>) -> Result<Result<Option<Swap>, Obstacle>> {
        let conflict = || Ok(Err(Obstacle::Conflict(path.to_owned())));
        let changed = || Ok(Err(Obstacle::ChangedMeanwhile(path.to_owned())));
        let Some(target) = self.plain_place(path) else { return conflict() };
        let old = match fs::read(&target) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read?),
        };
        let entry = self.snapshot.entry(path);
        let staged = self.snapshot.origin() == Origin::Index;
        let new = match (entry, &old, fixed) {
            (None, Some(old), Some(fixed)) if **old == *fixed.bytes => return Ok(Ok(None)),
            (None, Some(_), _) => return conflict(),
            (None, None, _) => fixed.map(|fixed| fixed.bytes.to_vec()),
            // Deleted but not staged, or left out of a sparse checkout.
            (Some(_), None, _) if staged => return Ok(Ok(None)),
            (Some(_), Some(old), _) if staged && !self.was_written_meanwhile(&target) => {
                match self.over_unstaged_edits(path, fixed, old)? {
                    Some(new) => new,
                    None => return conflict(),
                }
            }
            (Some(_), Some(old), _) if !staged && self.snapshot.always_read_as(path, old) => {
                fixed.map(|fixed| fixed.bytes.to_vec())
            }
            (Some(_), ..) => return changed(),
        };
        let new_kind = fixed.map(|fixed| fixed.kind).filter(|kind| Some(*kind) != entry.map(|entry| entry.kind));
        let executable = new_kind.map(|kind| kind == EntryKind::Executable);
        Ok(Ok((new != old || executable.is_some()).then(|| Swap {
            path: path.to_owned(),
            target,
            old,
            new,
            executable,
        })))
    }

    /// The path on disk, if it is a regular file or nothing, and no link leads to it.
    fn plain_place(&self, path: &str) -> Option<PathBuf> {
        let place = |path| self.root.join(repo_path::to_os(path));
        let is_absent_or = |path, test: fn(&fs::Metadata) -> bool| {
            place(path).symlink_metadata().ok().is_none_or(|found| test(&found))
        };
        let mut folders = repo_path::ancestors(path).filter(|folder| !folder.is_empty());
        (folders.all(|folder| is_absent_or(folder, fs::Metadata::is_dir)) && is_absent_or(path, fs::Metadata::is_file))
            .then(|| place(path))
    }

    /// An editor that saved during the run may save again over the fix.
    fn was_written_meanwhile(&self, file: &Path) -> bool {
        let modified = file.metadata().and_then(|metadata| metadata.modified());
        modified.is_ok_and(|modified| self.started < modified && modified <= SystemTime::now())
    }

    /// The file's new content or its deletion, or `None` for a conflict. The disk may show the staged
    /// text as it is, as git checks it out, or with the line endings of an editor.
    fn over_unstaged_edits(&self, path: &str, fixed: Option<&NewFile>, disk: &[u8]) -> Result<Option<Option<Vec<u8>>>> {
        let base = self.snapshot.raw_bytes(path)?;
        let forms: [Form; 3] =
            [&|bytes| Some(bytes.to_vec()), &|bytes| self.repo.as_checked_out(path, bytes).ok(), &|bytes| {
                Some(merge::with_crlf(bytes))
            }];
        let merged = forms.into_iter().find_map(|form| match fixed {
            Some(fixed) => merge::three_way(&form(&base)?, &form(&fixed.bytes)?, disk).map(Some),
            None => (form(&base)? == disk).then_some(None),
        });
        if merged.is_none() {
            // A filter that fails is no conflict.
            self.repo.as_checked_out(path, &base).context("its smudge filter failed")?;
        }
        Ok(merged)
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
        let new_kind = |(path, fixed): (&String, &Option<NewFile>)| {
            Some((path.clone(), fixed.as_ref()?.kind))
                .filter(|(_, kind)| self.snapshot.entry(path).is_some_and(|old| old.kind != *kind))
        };
        let kinds: Vec<_> = patch.iter().filter_map(new_kind).collect();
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
