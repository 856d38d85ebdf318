//! Kiloforge's merge lock: the directory `merge.lock`, shared by all worktrees of a clone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};

use crate::audits::kit::environment::Environment;
use crate::finding::Action;
use crate::git::Repo;

/// A holder renews the lock every 30 seconds, and Kiloforge waits this long before it gives up on one.
const STALE_AFTER: SignedDuration = SignedDuration::from_secs(240);
const MOST_INFO_BYTES: u64 = 4096;

#[derive(Debug, Clone, PartialEq)]
pub enum Lock {
    Free,
    /// Its holder is alive, or was a moment ago.
    Held(LockHolder),
    /// It names no holder, but is so new that one may be about to be written.
    BeingTaken,
    /// It looks abandoned, but the merge tool leaves it so on purpose when a rebase stops.
    KeptForRebase,
    Stale(LockHolder),
    /// It names no holder, so Kiloforge will never clear it.
    Debris,
}

#[derive(Debug, Clone, PartialEq)]
pub struct LockHolder {
    pub pid: i32,
    pub renewed: Timestamp,
    pub name: String,
}

impl LockHolder {
    /// The lock's `info` file is one line: a process id, a time and a name.
    fn parse(info: &str) -> Option<Self> {
        let mut fields = info.trim_start_matches('\u{FEFF}').trim().splitn(3, ' ');
        let pid = fields.next()?.parse().ok().filter(|pid| *pid > 0)?;
        Some(Self { pid, renewed: fields.next()?.parse().ok()?, name: fields.next()?.to_owned() })
    }

    /// Only "no such process" proves it: a probe that is denied means that someone has the pid.
    #[cfg(unix)]
    fn is_gone(&self) -> bool {
        use rustix::process::{Pid, test_kill_process};
        Pid::from_raw(self.pid).is_some_and(|pid| test_kill_process(pid) == Err(rustix::io::Errno::SRCH))
    }

    #[cfg(not(unix))]
    fn is_gone(&self) -> bool {
        false
    }
}

impl Environment {
    pub fn merge_lock(&self) -> Result<Lock> {
        inspect(&self.repo, self.now())
    }

    pub fn merge_lock_path(&self) -> PathBuf {
        path_in(&self.repo)
    }

    /// Removes the lock, if it is then still exactly as it was seen.
    pub fn release_of(&self, seen: &Lock) -> impl Action + 'static {
        ReleaseLock { repo: self.repo.clone(), seen: seen.clone() }
    }
}

fn path_in(repo: &Repo) -> PathBuf {
    repo.common_dir().join("merge.lock")
}

fn inspect(repo: &Repo, now: Timestamp) -> Result<Lock> {
    let directory = path_in(repo);
    if !directory.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        return Ok(Lock::Free);
    }
    let info = directory.join("info");
    let is_recent = |time: Timestamp| now.duration_since(time) < STALE_AFTER;
    let abandoned = match read_holder(&info).with_context(|| format!("cannot read {}", info.display()))? {
        Some(holder) => {
            if is_recent(holder.renewed) || !holder.is_gone() {
                return Ok(Lock::Held(holder));
            }
            Lock::Stale(holder)
        }
        None => {
            if modified(&directory).is_some_and(is_recent) || modified(&info).is_some_and(is_recent) {
                return Ok(Lock::BeingTaken);
            }
            Lock::Debris
        }
    };
    Ok(if repo.is_rebasing() { Lock::KeptForRebase } else { abandoned })
}

fn read_holder(info: &Path) -> std::io::Result<Option<LockHolder>> {
    match info.symlink_metadata() {
        Ok(metadata) if metadata.is_file() && metadata.len() <= MOST_INFO_BYTES => {
            Ok(LockHolder::parse(&String::from_utf8_lossy(&std::fs::read(info)?)))
        }
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error),
        _ => Ok(None),
    }
}

fn modified(path: &Path) -> Option<Timestamp> {
    path.symlink_metadata().ok()?.modified().ok()?.try_into().ok()
}

#[derive(Debug)]
struct ReleaseLock {
    repo: Repo,
    seen: Lock,
}

impl Action for ReleaseLock {
    fn would_destroy(&self) -> Result<Option<String>> {
        let mut entries = path_in(&self.repo).read_dir().into_iter().flatten().flatten();
        let foreign = entries.find(|entry| entry.file_name() != "info" || entry.path().is_dir());
        Ok(foreign.map(|entry| format!("`{}`, which is no part of a lock", entry.path().display())))
    }

    fn perform(&self) -> Result<()> {
        // The real clock, since a date given with `--now` must not age a lock that is in use.
        let lock = inspect(&self.repo, Timestamp::now())?;
        if lock != Lock::Free {
            ensure!(lock == self.seen, "the merge lock may be in use again, so it was left alone");
            let directory = path_in(&self.repo);
            std::fs::remove_dir_all(&directory).with_context(|| format!("cannot remove {}", directory.display()))?;
        }
        Ok(())
    }
}
