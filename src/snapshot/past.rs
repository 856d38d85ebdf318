//! The evidence of what a repository used to be: its bases, and its history.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::Result;
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::lasting::LastingSnapshots;
use super::{Change, EntryKind, Located, Origin, Snapshot, Unreadable, history};
use crate::cache::HistoryCache;
use crate::git::{History, ObjectId, Rebase, Repo, short};

/// How many files the earlier snapshots that are kept for another use may list in all.
const MOST_FILES_KEPT: usize = 200_000;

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
    /// How many of `bases`, from the first, the run asked for.
    requested_bases: usize,
    tips: Vec<ObjectId>,
    history_cache: Arc<HistoryCache>,
    history: OnceLock<Result<History, String>>,
    changes: Mutex<FxHashMap<ObjectId, Option<Arc<Change>>>>,
    /// The latest made first.
    snapshots: Mutex<VecDeque<Snapshot>>,
    lasting: LastingSnapshots,
}

impl Past {
    pub fn new(checked: &Snapshot, bases: &[ObjectId]) -> Result<Self> {
        let repo = checked.repo().clone();
        let (mut commits, requested_bases) = (bases.to_vec(), bases.len());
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
            requested_bases,
            tips,
            history_cache: Arc::default(),
            history: OnceLock::new(),
            changes: Mutex::default(),
            snapshots: Mutex::default(),
            lasting: LastingSnapshots::new(checked),
        })
    }

    /// Takes history from a cache that earlier runs may have filled.
    pub fn with_history_cache(self, history_cache: Arc<HistoryCache>) -> Self {
        Self { history_cache, ..self }
    }

    /// The new side of the run, even while a base is being checked.
    pub fn checked(&self) -> &Snapshot {
        &self.checked
    }

    /// The run's bases. For uncommitted work, the parents that its commit would have come after them.
    pub fn bases(&self) -> &[Base] {
        &self.bases
    }

    pub fn is_a_base(&self, commit: ObjectId) -> bool {
        self.bases.iter().any(|base| base.commit == commit)
    }

    pub fn has_requested_bases(&self) -> bool {
        self.requested_bases > 0
    }

    /// The bases that the run asked for or, if it asked for none, those that the uncommitted edits are made on.
    pub fn compared_bases(&self) -> impl Iterator<Item = &Base> {
        self.bases.iter().take(if self.requested_bases == 0 { self.bases.len() } else { self.requested_bases })
    }

    /// The bases that the uncommitted edits are made on.
    pub fn last_commits(&self) -> impl Iterator<Item = &Base> {
        self.bases.iter().filter(|base| self.tips.contains(&base.commit))
    }

    /// The bases that are worth comparing with a snapshot: not that snapshot itself, nor one with no change.
    pub fn bases_other_than(&self, origin: Origin) -> impl Iterator<Item = &Base> {
        self.bases.iter().filter(move |base| !base.change.files().is_empty() && origin != Origin::Commit(base.commit))
    }

    /// The newest commits of the checked snapshot's history.
    pub fn tips(&self) -> &[ObjectId] {
        &self.tips
    }

    /// Reads history on first use, which is slow without a cache: ask only when it decides something.
    pub fn history(&self) -> Option<&History> {
        let open = || {
            let history = history::open(&self.checked, &self.tips, &self.history_cache)?;
            // Such a check asks about all of history, so it is read in one go.
            if !self.has_requested_bases() {
                history.back_to(None);
            }
            Ok(history)
        };
        let history = self.history.get_or_init(open).as_ref();
        history.inspect_err(|reason| self.checked.read_log().note_reason((*reason).clone())).ok()
    }

    /// Why history is incomplete or, if it was asked for, could not be read.
    pub fn history_gap(&self) -> Option<String> {
        match self.history.get() {
            Some(Err(reason)) => Some(reason.clone()),
            Some(Ok(history)) if history.failure().is_some() => history.failure().map(history::not_available),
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
            self.note_lacking(commit);
        }
        change.clone()
    }

    /// The files of a commit, unless this clone lacks them.
    pub fn snapshot_at(&self, commit: ObjectId) -> Option<Snapshot> {
        let kept = || self.snapshots.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(snapshot) = kept().iter().find(|snapshot| snapshot.origin() == Origin::Commit(commit)) {
            return Some(snapshot.clone());
        }
        let change = Change::between(Some(commit), &self.checked).inspect_err(|_| self.note_lacking(commit));
        let snapshot = change.ok()?.undone(commit);
        let mut kept = kept();
        kept.truncate(MOST_FILES_KEPT / snapshot.files_below("").len().max(1));
        kept.push_front(snapshot.clone());
        Some(snapshot)
    }

    /// The same for as long as the run lasts, if the commit is one of the few that are often asked for.
    pub fn lasting_snapshot_at(&self, commit: ObjectId) -> Option<&Snapshot> {
        self.lasting.get(commit, || self.snapshot_at(commit))
    }

    fn note_lacking(&self, commit: ObjectId) {
        let reason = || format!("history was not available: this clone lacks the files of {}", short(commit));
        self.checked.read_log().note_reason(self.history_gap().unwrap_or_else(reason));
    }

    /// The day of a commit in its committer's time zone.
    pub fn local_date(&self, commit: ObjectId) -> Option<Date> {
        self.repo.local_commit_date(commit)
    }

    pub fn is_parent_of_a_tip(&self, commit: ObjectId) -> bool {
        self.tips.iter().any(|tip| self.repo.parents(*tip).is_ok_and(|parents| parents.contains(&commit)))
    }

    pub fn first_parent(&self, commit: ObjectId) -> Option<ObjectId> {
        self.parents(commit).first().copied()
    }

    /// Those that this clone has.
    pub fn parents(&self, commit: ObjectId) -> Vec<ObjectId> {
        let mut parents = self.repo.parents(commit).unwrap_or_default();
        parents.retain(|parent| self.repo.tree_of(*parent).is_ok());
        parents
    }

    pub fn rebase_of(&self, commit: ObjectId) -> Option<Rebase> {
        self.repo.rebase_of(commit)
    }

    /// Whether a commit has a file or a directory at this path.
    pub fn had_path(&self, commit: ObjectId, path: &str) -> bool {
        self.repo.entry_at(commit, path).is_ok() || self.repo.subtree(commit, path).is_ok_and(|tree| tree.is_some())
    }

    /// The same, through the links that stay in the repository.
    pub fn had_real_path(&self, commit: ObjectId, path: &str) -> bool {
        let is_real = |then: Snapshot| matches!(then.locate(path), Located::File(_) | Located::Directory(_));
        self.had_path(commit, path) || self.snapshot_at(commit).is_some_and(is_real)
    }

    /// The blob that a commit has at this path, if any.
    pub fn blob_at(&self, commit: ObjectId, path: &str) -> Result<Option<ObjectId>, Unreadable> {
        match self.repo.entry_at(commit, path) {
            Ok(entry) if entry.kind != EntryKind::Submodule => Ok(entry.id),
            Ok(_) | Err(Unreadable::Absent) => Ok(None),
            Err(cause) => {
                self.checked.read_log().note_earlier(path, &cause);
                Err(cause)
            }
        }
    }

    /// The content of a blob that some earlier commit has at this path.
    pub fn read_blob(&self, path: &str, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        self.checked.content_of_blob(path, id).inspect_err(|cause| self.checked.read_log().note_earlier(path, cause))
    }

    /// What a file held in a commit.
    pub fn read_at(&self, commit: ObjectId, path: &str) -> Result<Vec<u8>, Unreadable> {
        self.read_blob(path, self.blob_at(commit, path)?.ok_or(Unreadable::Absent)?)
    }
}
