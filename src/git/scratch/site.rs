//! Where a temporary worktree lives, and how it goes away.
//!
//! Each has a claim: a file under the state folder that names its directory and is locked for as long
//! as its run lives. The system releases the lock however the run ends, so an unlocked claim marks a
//! leftover.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::repo_path;
use crate::git::Repo;
use crate::os::interrupt;
use crate::os::interrupt::Registration;

const PREFIX: &str = "trueup-scratch-";
/// Held while a claim is created and locked, so that no other run takes it for a leftover in between.
const CLAIMS_LOCK: &str = "scratch";

#[derive(Clone)]
pub(super) struct ScratchSite {
    claim: PathBuf,
    /// Holds the worktree. It is outside the repository, since tools search parent folders for their
    /// settings and skip whatever lies under `.git`.
    pub directory: PathBuf,
    /// The worktree's own git directory, beside the claim.
    pub record: PathBuf,
    /// Where version 0.1.0 put the record. A killed run of it may have left one.
    listed_record: PathBuf,
    /// For files on their way into the user's work tree, which is usually on the same file system.
    pub holding: PathBuf,
}

/// A site that is removed when this is dropped, or on an interrupt.
pub(super) struct SiteGuard {
    pub site: ScratchSite,
    _claim: File,
    _on_interrupt: Registration,
}

impl SiteGuard {
    pub fn new(repo: &Repo) -> Result<Self> {
        interrupt::uninterrupted(|| {
            let (site, claim) = ScratchSite::claim(repo)?;
            let to_remove = site.clone();
            Ok(Self { site, _claim: claim, _on_interrupt: interrupt::on_interrupt(move || to_remove.remove()) })
        })
    }
}

impl Drop for SiteGuard {
    fn drop(&mut self) {
        interrupt::uninterrupted(|| self.site.remove());
    }
}

impl ScratchSite {
    /// A new site, which is live until the returned file is closed.
    fn claim(repo: &Repo) -> Result<(Self, File)> {
        let claims = claims_folder(repo);
        repo.create_state_folder(&claims).with_context(|| format!("cannot create {}", claims.display()))?;
        let _lock = repo.lock(CLAIMS_LOCK)?;
        clear_unlocked(repo, &claims);
        let temporary = std::path::absolute(temporary_folder())?;
        let temporary = dunce::canonicalize(&temporary).unwrap_or(temporary);
        let (mut lock, claim) = tempfile::Builder::new().prefix(PREFIX).rand_bytes(12).tempfile_in(&claims)?.keep()?;
        repo.share(&claim);
        let site = Self::new(repo, claim, &temporary);
        lock.lock()?;
        lock.write_all(&repo_path::to_bytes(&repo_path::from_os(&temporary)))?;
        Ok((site, lock))
    }

    fn new(repo: &Repo, claim: PathBuf, temporary: &Path) -> Self {
        let name = claim.file_name().unwrap_or_default();
        Self {
            directory: temporary.join(name),
            listed_record: repo.common_dir().join("worktrees").join(name),
            record: claim.with_extension("record"),
            holding: claim.with_extension("holding"),
            claim,
        }
    }

    /// A name for a temporary file next to `file`, which is removed with the site. Its path is
    /// recorded, so that the next run can remove it after a kill.
    pub fn draft_beside(&self, file: &Path) -> std::io::Result<PathBuf> {
        let draft = file.with_file_name(self.claim.file_name().unwrap_or_default());
        self.remove_draft();
        fs::write(self.holding.join("stray"), repo_path::to_bytes(&repo_path::from_os(&draft)))?;
        Ok(draft)
    }

    fn remove_draft(&self) {
        let draft = path_in(&self.holding.join("stray"));
        if draft.file_name() == self.claim.file_name() {
            let _ = fs::remove_file(draft);
        }
    }

    /// If anything is left, so is the claim, and the next run tries again.
    fn remove(&self) {
        self.remove_draft();
        let folders = [&self.record, &self.listed_record, &self.directory, &self.holding];
        let are_gone = folders.map(|folder| remove_folder(folder));
        if !are_gone.contains(&false) {
            let _ = fs::remove_file(&self.claim);
        }
    }
}

/// Removes the temporary worktrees of runs that were killed.
pub fn clear_leftovers(repo: &Repo) {
    let claims = claims_folder(repo);
    if claims.is_dir()
        && let Ok(_lock) = repo.lock(CLAIMS_LOCK)
    {
        clear_unlocked(repo, &claims);
    }
}

/// Whether this is the root of one of our temporary worktrees.
pub(in crate::git) fn is_temporary(worktree: &Path) -> bool {
    worktree.parent().is_some_and(has_our_name)
}

/// An empty `TMPDIR` counts as none, as it does for `mktemp`.
pub(super) fn temporary_folder() -> PathBuf {
    let folder = std::env::temp_dir();
    if folder.as_os_str().is_empty() { "/tmp".into() } else { folder }
}

fn has_our_name(path: &Path) -> bool {
    path.extension().is_none() && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX))
}

fn claims_folder(repo: &Repo) -> PathBuf {
    repo.state_dir().join("scratch")
}

fn clear_unlocked(repo: &Repo, claims: &Path) {
    let listed = fs::read_dir(claims).into_iter().flatten().flatten().map(|entry| entry.path());
    for claim in listed.filter(|path| has_our_name(path)) {
        if File::open(&claim).is_ok_and(|file| file.try_lock().is_ok()) {
            let named = path_in(&claim);
            ScratchSite::new(repo, claim, &if named.is_absolute() { named } else { temporary_folder() }).remove();
        }
    }
}

fn path_in(file: &Path) -> PathBuf {
    repo_path::to_os(&repo_path::from_bytes(&fs::read(file).unwrap_or_default()))
}

/// Whether it is gone. Links in it are not followed.
fn remove_folder(folder: &Path) -> bool {
    let attempt = || fs::remove_dir_all(folder).err().is_none_or(|error| error.kind() == ErrorKind::NotFound);
    if attempt() {
        return true;
    }
    make_writable(folder);
    attempt()
}

/// Some tools, Go's among them, leave read-only folders behind.
fn make_writable(folder: &Path) {
    if !folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return;
    }
    #[cfg(unix)]
    let _ = fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700));
    fs::read_dir(folder).into_iter().flatten().flatten().for_each(|entry| make_writable(&entry.path()));
}
