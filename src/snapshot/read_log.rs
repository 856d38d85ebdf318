//! The log of failed reads, which a check turns into skips.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::git::{ObjectId, Unreadable};

/// Every read that failed. A reader may treat a failure as "nothing there", and the engine still
/// reports it from here, so that no rule passes on what it could not see.
#[derive(Default)]
pub struct ReadLog(Mutex<Failures>);

#[derive(Default)]
struct Failures {
    /// The reasons that nobody has taken yet.
    reasons: BTreeSet<String>,
    count: usize,
    missing_objects: BTreeSet<ObjectId>,
}

impl ReadLog {
    /// Notes a failure to read a file of the checked snapshot. A file that does not exist is not a failure.
    pub(super) fn note(&self, path: &str, cause: &Unreadable) {
        self.note_failure(cause, || cause.about(path));
    }

    /// The same, for a file as some earlier commit has it.
    pub fn note_earlier(&self, path: &str, cause: &Unreadable) {
        self.note_failure(cause, || cause.about_earlier(path));
    }

    /// Notes evidence that could not be read and that is not one file, such as history.
    pub fn note_reason(&self, reason: String) {
        let mut failures = self.failures();
        failures.count += 1;
        failures.reasons.insert(reason);
    }

    /// The reasons noted since the last call.
    pub fn take_reasons(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.failures().reasons)
    }

    /// How many failures there have been in all.
    pub fn count(&self) -> usize {
        self.failures().count
    }

    /// The objects that were asked for and that a partial clone lacks.
    pub fn missing_objects(&self) -> BTreeSet<ObjectId> {
        self.failures().missing_objects.clone()
    }

    fn note_failure(&self, cause: &Unreadable, reason: impl FnOnce() -> String) {
        match cause {
            Unreadable::Absent => return,
            Unreadable::NotFetched(id) => _ = self.failures().missing_objects.insert(*id),
            Unreadable::TooLarge | Unreadable::InLfs | Unreadable::Filtered(_) | Unreadable::Failed(_) => {}
        }
        self.note_reason(reason());
    }

    fn failures(&self) -> MutexGuard<'_, Failures> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
