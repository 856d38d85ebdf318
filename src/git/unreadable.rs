//! Why a file cannot be read.

use std::fmt;

use super::ObjectId;
use crate::base::limits;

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
