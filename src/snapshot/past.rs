//! The evidence of what a repository used to be: its bases, and its history.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::{Change, EntryKind, Origin, Snapshot, Unreadable};
use crate::cache::HistoryCache;
use crate::git::{History, ObjectId, Repo, short};

/// An earlier commit, and how the checked snapshot differs from it.
pub struct Base {
    pub commit: ObjectId,
    pub change: Change,
    snapshot: OnceLock<Snapshot>,
}

impl Base {
    fn new(commit: ObjectId, checked: &Snapshot) -> Result<Self> {
        Ok(Self { commit, change: Change::between(Some(commit), checked)?, snapshot: OnceLock::new() })
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.snapshot.get_or_init(|| self.change.undone(self.commit))
    }
}

/// What came before the checked snapshot. When a base is checked for comparison, it gets this same `Past`.
pub struct Past {
    repo: Repo,
    /// Its log takes every failure to read the past.
    checked: Snapshot,
    bases: Vec<Base>,
    tips: Vec<ObjectId>,
    history_cache: Arc<HistoryCache>,
    history: OnceLock<Result<Arc<History>, String>>,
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
        Ok(Self {
            repo,
            checked: checked.clone(),
            bases,
            tips,
            history_cache: Arc::default(),
            history: OnceLock::new(),
            changes: Mutex::default(),
        })
    }

    /// Takes history from a cache that earlier runs may have filled.
    pub fn with_history_cache(self, history_cache: Arc<HistoryCache>) -> Self {
        Self { history_cache, ..self }
    }

    /// The run's bases. For uncommitted work, the parents that its commit would have come after them.
    pub fn bases(&self) -> &[Base] {
        &self.bases
    }

    /// The newest commits of the checked snapshot's history.
    pub fn tips(&self) -> &[ObjectId] {
        &self.tips
    }

    /// Reads history on first use, which is slow without a cache: ask only when it decides something.
    pub fn history(&self) -> Option<&History> {
        let load = || {
            self.history_cache
                .load(&self.repo, &self.tips)
                .map_err(|error| format!("history was not available: {error:#}"))
        };
        let history = self.history.get_or_init(load).as_deref();
        history.inspect_err(|reason| self.checked.read_log().note_reason((*reason).clone())).ok()
    }

    /// Why history is incomplete or, if it was asked for, could not be read.
    pub fn history_gap(&self) -> Option<String> {
        match self.history.get() {
            Some(Err(reason)) => Some(reason.clone()),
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
        let change =
            changes.entry(commit).or_insert_with(|| Change::of_commit(&self.checked, commit).ok().map(Arc::new));
        if change.is_none() {
            let reason = || format!("history was not available: this clone lacks the files of {}", short(commit));
            self.checked.read_log().note_reason(self.history_gap().unwrap_or_else(reason));
        }
        change.clone()
    }

    /// The day of a commit in its committer's time zone.
    pub fn local_date(&self, commit: ObjectId) -> Option<Date> {
        self.repo.local_commit_date(commit)
    }

    pub fn is_parent_of_a_tip(&self, commit: ObjectId) -> bool {
        self.tips.iter().any(|tip| self.repo.parents(*tip).is_ok_and(|parents| parents.contains(&commit)))
    }

    pub fn first_parent(&self, commit: ObjectId) -> Option<ObjectId> {
        self.repo.parents(commit).ok()?.first().copied()
    }

    /// The content of a blob that some earlier commit has at this path.
    pub fn read_blob(&self, path: &str, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        self.checked.content_of_blob(path, id).inspect_err(|cause| self.checked.read_log().note_earlier(path, cause))
    }

    /// What a file held in a commit.
    pub fn read_at(&self, commit: ObjectId, path: &str) -> Result<Vec<u8>, Unreadable> {
        let entry = self.repo.entry_at(commit, path);
        let entry = entry.inspect_err(|cause| self.checked.read_log().note_earlier(path, cause))?;
        match entry.id {
            Some(id) if entry.kind != EntryKind::Submodule => self.read_blob(path, id),
            _ => Err(Unreadable::Absent),
        }
    }
}
