//! Why a file cannot be read, and the log of such failures that a check turns into skips.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::base::limits;
use crate::git::ObjectId;

/// Why a file has no content to check.
#[derive(Debug, Clone, PartialEq)]
pub enum Unreadable {
    Absent,
    /// A partial clone lacks this blob or tree.
    NotFetched(ObjectId),
    TooLarge,
    /// Git holds only a pointer to the content.
    InLfs,
    /// Git holds what the clean filter of this name made of the file, which may be encrypted.
    Filtered(String),
    Failed(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => formatter.write_str("there is no such file"),
            Self::NotFetched(_) => formatter.write_str("its content is not in this clone"),
            Self::TooLarge => write!(formatter, "it is over the file size limit of {} MiB", limits::FILE_BYTES >> 20),
            Self::InLfs => formatter.write_str("it is stored in Git LFS"),
            Self::Filtered(filter) => write!(formatter, "git stores it through the filter `{filter}`"),
            Self::Failed(cause) => formatter.write_str(cause),
        }
    }
}

impl std::error::Error for Unreadable {}

impl Unreadable {
    /// The reason to give when a file is skipped.
    pub fn about(&self, path: &str) -> String {
        format!("`{path}` was not read: {self}")
    }

    /// The same, for a file as some earlier commit has it.
    pub fn about_earlier(&self, path: &str) -> String {
        format!("an earlier version of {}", self.about(path))
    }
}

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
    /// Notes a failure to read a file of the checked snapshot. A file that is not there is none.
    pub fn note(&self, path: &str, cause: &Unreadable) {
        self.note_failure(cause, || cause.about(path));
    }

    pub fn note_earlier(&self, path: &str, cause: &Unreadable) {
        self.note_failure(cause, || cause.about_earlier(path));
    }

    /// Notes evidence that was out of reach for some other reason than one file.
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
