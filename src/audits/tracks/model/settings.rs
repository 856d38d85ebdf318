//! Kiloforge's `config.yaml`.

use super::file::{StateFile, YamlMap};
use crate::audits::tracks::problems::Problems;
use crate::snapshot::Snapshot;

pub const FILE: &str = "config.yaml";
pub const PRIMARY_BRANCH: &str = "primary_branch";
pub const DEFAULT_PRIMARY_BRANCH: &str = "main";

pub enum KiloforgeConfig {
    Absent,
    Unreadable,
    Read(YamlMap),
}

impl KiloforgeConfig {
    pub fn read(snapshot: &Snapshot, root: &str, problems: &mut Problems) -> Self {
        let path = format!("{root}/{FILE}");
        if snapshot.entry(&path).is_none() {
            return Self::Absent;
        }
        let fields = StateFile::read(snapshot, path, problems).and_then(|file| file.map(FILE, problems));
        fields.map_or(Self::Unreadable, Self::Read)
    }

    /// `None` if the file exists but could not be read.
    pub fn primary_branch(&self) -> Option<&str> {
        match self {
            Self::Absent => Some(DEFAULT_PRIMARY_BRANCH),
            Self::Unreadable => None,
            Self::Read(fields) => Some(fields.text(PRIMARY_BRANCH).map_or(DEFAULT_PRIMARY_BRANCH, |(_, name)| name)),
        }
    }
}
