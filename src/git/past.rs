//! The evidence of what a repository used to be: its bases, and its history.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rustc_hash::FxHashMap;

use super::{Change, History, ObjectId, Origin, Repo, Snapshot, Unreadable};

/// An earlier commit, and how the checked snapshot differs from it.
pub struct Base {
    pub commit: ObjectId,
    pub change: Change,
    snapshot: OnceLock<Snapshot>,
}

impl Base {
    pub fn new(commit: ObjectId, checked: &Snapshot) -> Result<Self> {
        Ok(Self { commit, change: Change::between(Some(commit), checked)?, snapshot: OnceLock::new() })
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.snapshot.get_or_init(|| self.change.undone(self.commit))
    }
}

/// Both sides of a comparison are judged on the same `Past`: that of the new side.
pub struct Past {
    repo: Repo,
    bases: Vec<Base>,
    tips: Vec<ObjectId>,
    history: OnceLock<Result<History, String>>,
    changes: Mutex<FxHashMap<ObjectId, Option<Arc<Change>>>>,
}

impl Past {
    pub fn new(checked: &Snapshot, bases: &[ObjectId]) -> Result<Self> {
        let repo = checked.repo().clone();
        let mut commits = bases.to_vec();
        let tips = match checked.origin() {
            Origin::Commit(commit) => vec![commit],
            Origin::Index | Origin::WorkTree => {
                let parents = repo.pending_parents()?;
                commits.extend(parents.iter().filter(|parent| !bases.contains(parent)));
                parents
            }
        };
        let bases = commits.into_iter().map(|commit| Base::new(commit, checked)).collect::<Result<_>>()?;
        Ok(Self { repo, bases, tips, history: OnceLock::new(), changes: Mutex::default() })
    }

    /// The run's bases, then for uncommitted work its parents-to-be.
    pub fn bases(&self) -> &[Base] {
        &self.bases
    }

    /// The newest commits of the checked snapshot's history.
    pub fn tips(&self) -> &[ObjectId] {
        &self.tips
    }

    /// Reads history on first use, which is slow without a cache: ask only when it decides something.
    pub fn history(&self) -> Option<&History> {
        self.history
            .get_or_init(|| History::load(&self.repo, &self.tips).map_err(|error| format!("{error:#}")))
            .as_ref()
            .ok()
    }

    /// Why history is incomplete or, if it was asked for, could not be read.
    pub fn history_gap(&self) -> Option<String> {
        match self.history.get() {
            Some(Err(cause)) => Some(format!("history was not available: {cause}")),
            _ if self.repo.is_shallow() => Some(
                "history was not available: this clone is shallow (`git fetch --unshallow` completes it)".to_owned(),
            ),
            _ => None,
        }
    }

    pub fn history_was_needed(&self) -> bool {
        self.history.get().is_some()
    }

    /// What a commit changed, unless this clone lacks its parent.
    pub fn change_of(&self, commit: ObjectId) -> Option<Arc<Change>> {
        let mut changes = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        changes.entry(commit).or_insert_with(|| Change::of_commit(&self.repo, commit).ok().map(Arc::new)).clone()
    }

    /// The day that it was for the committer.
    pub fn local_date(&self, commit: ObjectId) -> Option<Date> {
        let time = self.repo.with_gix(|gix| gix.find_commit(commit).ok()?.time().ok())?;
        let local = Timestamp::from_second(time.seconds.saturating_add(time.offset.into())).ok()?;
        Some(TimeZone::UTC.to_datetime(local).date())
    }

    pub fn is_parent_of_a_tip(&self, commit: ObjectId) -> bool {
        self.tips.iter().any(|tip| self.repo.parents(*tip).is_ok_and(|parents| parents.contains(&commit)))
    }

    pub fn first_parent(&self, commit: ObjectId) -> Option<ObjectId> {
        self.repo.parents(commit).ok()?.first().copied()
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        self.repo.blob(id)
    }

    pub fn read_at(&self, commit: ObjectId, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.repo.blob(self.repo.entry_at(commit, path).and_then(|entry| entry.id).ok_or(Unreadable::Absent)?)
    }
}
