//! The earlier snapshots that many docs ask about. They last as long as the run, so what is built on one can be shared.

use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::Snapshot;
use crate::git::ObjectId;

const MOST_SNAPSHOTS: usize = 24;
/// How many files they may list in all. One snapshot is kept whatever its size.
const MOST_FILES: usize = 150_000;
/// Most commits are asked about by one or two docs, and would only take the room.
const REQUESTS_BEFORE_KEEPING: usize = 3;

pub(super) struct LastingSnapshots {
    slots: Vec<OnceLock<Option<Snapshot>>>,
    requests: Mutex<Requests>,
}

#[derive(Default)]
struct Requests {
    counts: FxHashMap<ObjectId, usize>,
    /// The commit of each slot that is taken.
    kept: Vec<ObjectId>,
}

impl LastingSnapshots {
    pub fn new(checked: &Snapshot) -> Self {
        let count = (MOST_FILES / checked.files_below("").len().max(1)).clamp(1, MOST_SNAPSHOTS);
        Self { slots: (0..count).map(|_| OnceLock::new()).collect(), requests: Mutex::default() }
    }

    /// `None` until the commit has been asked for often enough, and once there is no room.
    pub fn get(&self, commit: ObjectId, make: impl FnOnce() -> Option<Snapshot>) -> Option<&Snapshot> {
        self.slots[self.slot_of(commit)?].get_or_init(make).as_ref()
    }

    fn slot_of(&self, commit: ObjectId) -> Option<usize> {
        let mut requests = self.requests.lock().unwrap_or_else(PoisonError::into_inner);
        let count = requests.counts.entry(commit).or_default();
        *count += 1;
        if *count == REQUESTS_BEFORE_KEEPING && requests.kept.len() < self.slots.len() {
            requests.kept.push(commit);
        }
        requests.kept.iter().position(|kept| *kept == commit)
    }
}
