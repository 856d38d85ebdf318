//! What git records about one file, and how that differs between two states.

use std::sync::Arc;

use super::ObjectId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Executable,
    Symlink,
    Submodule,
}

impl EntryKind {
    pub fn is_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }

    pub(super) fn from_mode(mode: u32) -> Self {
        match mode & 0o170_000 {
            0o120_000 => Self::Symlink,
            0o160_000 => Self::Submodule,
            _ if mode & 0o100 != 0 => Self::Executable,
            _ => Self::File,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub kind: EntryKind,
    /// `None` for content that git has not stored: an edit on disk, or a trial fix.
    pub id: Option<ObjectId>,
}

/// One path that differs. `None` on a side means that the path is not there.
#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl FileChange {
    pub fn is_addition(&self) -> bool {
        self.old.is_none()
    }

    pub fn is_removal(&self) -> bool {
        self.new.is_none()
    }
}

/// Content that is not stored yet: a trial fix, or an editor's unsaved buffer.
#[derive(Debug, Clone, PartialEq)]
pub struct NewFile {
    pub kind: EntryKind,
    pub bytes: Arc<[u8]>,
}

/// The place that a set of files was listed from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    WorkTree,
    Index,
    Commit(ObjectId),
}
