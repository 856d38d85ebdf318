//! Kiloforge's `config.yaml`.

use std::sync::Arc;

use super::file::{File, Problems};
use super::registry::Fields;
use crate::snapshot::Snapshot;

pub const FILE: &str = "config.yaml";
pub const PRIMARY_BRANCH: &str = "primary_branch";
pub const DEFAULT_PRIMARY_BRANCH: &str = "main";

pub enum Settings {
    Absent,
    Unreadable,
    Read(Fields),
}

impl Settings {
    pub fn read(snapshot: &Snapshot, root: &str, problems: &mut Problems) -> Self {
        let path = format!("{root}/{FILE}");
        if snapshot.entry(&path).is_none() {
            return Self::Absent;
        }
        let fields = File::read(snapshot, path, problems)
            .and_then(|file| Some(Fields { map: Arc::new(file.map(FILE, problems)?), file }));
        fields.map_or(Self::Unreadable, Self::Read)
    }

    /// `None` if the file is there but cannot say.
    pub fn primary_branch(&self) -> Option<&str> {
        match self {
            Self::Absent => Some(DEFAULT_PRIMARY_BRANCH),
            Self::Unreadable => None,
            Self::Read(fields) => Some(fields.text(PRIMARY_BRANCH).map_or(DEFAULT_PRIMARY_BRANCH, |(_, name)| name)),
        }
    }
}
