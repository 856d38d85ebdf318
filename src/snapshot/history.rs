//! Opening the history of a run: from the cache, back into it, and with failures in the run's log.

use std::sync::Arc;

use super::Snapshot;
use crate::cache::{HistoryCache, HistoryVersion};
use crate::git::{History, HistoryListener, KnownHistory, ObjectId};

struct RunListener {
    checked: Snapshot,
    cache: Arc<HistoryCache>,
    version: HistoryVersion,
}

impl HistoryListener for RunListener {
    fn keep(&self, known: KnownHistory) {
        self.cache.keep(self.checked.repo(), self.version, known);
    }

    fn note_failure(&self, cause: &str) {
        self.checked.read_log().note_reason(not_available(cause));
    }
}

/// The error is the reason for a skip.
pub(super) fn open(checked: &Snapshot, tips: &[ObjectId], cache: &Arc<HistoryCache>) -> Result<History, String> {
    let (repo, version) = (checked.repo(), HistoryVersion::of(checked.repo()));
    let listener = Box::new(RunListener { checked: checked.clone(), cache: cache.clone(), version });
    let history = History::new(repo, tips, cache.load(repo, version), listener);
    let history = history.map_err(|error| not_available(&format!("{error:#}")))?;
    history.read_latest().map_err(not_available)?;
    Ok(history)
}

pub(super) fn not_available(cause: &str) -> String {
    format!("history was not available: {cause}")
}
