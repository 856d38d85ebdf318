//! The state of all tracks in one snapshot, whichever layout holds it.

pub mod compactions;
pub mod file;
pub mod links;
pub mod registry;
pub mod settings;
mod tarball;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use self::compactions::Compactions;
use self::links::{SideFile, TrackLinks};
use self::registry::{CentralRegistry, TrackRecord};
use self::settings::KiloforgeConfig;
use super::problems::Problems;
use crate::audits::kit::lookup::subdirectories;
use crate::finding::Location;
use crate::snapshot::Snapshot;

pub const CENTRAL_FILE: &str = "tracks.yaml";
pub const META_FILE: &str = "meta.yaml";
pub const TRACK_FILE: &str = "track.yaml";
const DEPS_FILE: &str = "tracks/deps.yaml";
const CONFLICTS_FILE: &str = "tracks/conflicts.yaml";

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RegistryLayout {
    /// A `meta.yaml` in each track's directory.
    PerTrack,
    /// One `tracks.yaml`, with `deps.yaml` and `conflicts.yaml`.
    Central,
}

/// What the files say of an id.
#[derive(Debug, Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum TrackState {
    Pending,
    InProgress,
    Completed,
    Archived,
    Compacted,
    /// Registered, but its status is missing, invalid or unreadable.
    #[strum(serialize = "without a valid status")]
    InvalidStatus,
    /// It has a directory and no registry entry.
    Unregistered,
    /// No file mentions such a track.
    Unknown,
}

impl TrackState {
    /// The states that a registry can give.
    pub const STATUSES: [Self; 4] = [Self::Pending, Self::InProgress, Self::Completed, Self::Archived];

    pub fn from_status(status: &str) -> Option<Self> {
        Self::STATUSES.into_iter().find(|state| state.name() == status)
    }

    /// Also reads `In Progress` and `in_progress`, as people write them.
    pub fn from_loose_status(status: &str) -> Option<Self> {
        Self::from_status(&status.trim().to_lowercase().replace([' ', '_'], "-"))
    }

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_active(self) -> bool {
        matches!(self, Self::Pending | Self::InProgress)
    }

    pub fn is_finished(self) -> bool {
        matches!(self, Self::Completed | Self::Archived | Self::Compacted)
    }
}

pub struct TracksModel<'a> {
    pub snapshot: &'a Snapshot,
    root: &'a str,
    pub layout: RegistryLayout,
    /// The names under `tracks/` and under `tracks/_archive/`, sorted.
    pub directories: Vec<&'a str>,
    pub archive: Vec<&'a str>,
    /// The registry. Of repeated entries, the last.
    pub records: BTreeMap<String, TrackRecord>,
    /// `tracks.yaml`, which in the per-track layout is a leftover.
    pub central: Option<CentralRegistry>,
    pub links: TrackLinks,
    pub compactions: Compactions,
    pub settings: KiloforgeConfig,
    pub problems: Problems,
}

impl<'a> TracksModel<'a> {
    pub fn load(snapshot: &'a Snapshot, root: &'a str) -> Self {
        let directories = directories_in(snapshot, &format!("{root}/tracks"));
        let read_meta = |id: &&str| registry::read_meta(snapshot, format!("{root}/tracks/{id}/{META_FILE}"), id);
        let metas: Vec<_> = directories.par_iter().filter_map(read_meta).collect();
        let (central, mut problems) = CentralRegistry::read(snapshot, format!("{root}/{CENTRAL_FILE}"));
        let has_entries = !problems.is_empty() || central.as_ref().is_some_and(|file| !file.records.is_empty());
        let layout = if metas.is_empty() && has_entries { RegistryLayout::Central } else { RegistryLayout::PerTrack };

        if layout == RegistryLayout::PerTrack {
            problems.lower_to_notes();
        }
        let mut links = TrackLinks::default();
        let mut records = BTreeMap::new();
        for (record, record_problems) in metas {
            problems.absorb(record_problems);
            let mut link_problems = links.read_meta(&record);
            if record.state.is_finished() {
                link_problems.lower_to_notes();
            }
            problems.absorb(link_problems);
            records.insert(record.id.clone(), record);
        }
        if let (RegistryLayout::Central, Some(central)) = (layout, &central) {
            records.extend(central.records.iter().map(|record| (record.id.clone(), record.clone())));
        }
        let mut side_problems = Problems::default();
        if let Some(file) = SideFile::read(snapshot, format!("{root}/{DEPS_FILE}"), &mut side_problems) {
            links.read_deps(file, &mut side_problems);
        }
        if let Some(file) = SideFile::read(snapshot, format!("{root}/{CONFLICTS_FILE}"), &mut side_problems) {
            links.read_conflicts(file, &mut side_problems);
        }
        if layout == RegistryLayout::PerTrack {
            side_problems.lower_to_notes();
        }
        problems.absorb(side_problems);
        Self {
            snapshot,
            root,
            layout,
            directories,
            archive: directories_in(snapshot, &format!("{root}/tracks/_archive")),
            records,
            central,
            links,
            compactions: Compactions::read(snapshot, root, &mut problems),
            settings: KiloforgeConfig::read(snapshot, root, &mut problems),
            problems,
        }
    }

    /// Whether `tracks.yaml` is the registry and could not be read. Every id would then look unknown.
    pub fn lacks_registry(&self) -> bool {
        self.layout == RegistryLayout::Central && self.central.is_none()
    }

    pub fn state(&self, id: &str) -> TrackState {
        match self.records.get(id) {
            Some(record) => record.state,
            None if self.directories.binary_search(&id).is_ok() => TrackState::Unregistered,
            None if self.archive.binary_search(&id).is_ok() => TrackState::Archived,
            None if self.compactions.holds(id) => TrackState::Compacted,
            None => TrackState::Unknown,
        }
    }

    /// A registered id with the same name before its timestamp.
    pub fn id_with_same_slug(&self, id: &str) -> Option<&str> {
        let prefix = format!("{}_", id.rsplit_once('_').map_or(id, |(slug, _)| slug));
        let (found, _) = self.records.range(prefix.clone()..).next()?;
        if found.starts_with(&prefix) { Some(found) } else { None }
    }

    /// The path of something in the state directory.
    pub fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.root)
    }

    pub fn directory_of(&self, id: &str) -> String {
        format!("{}/tracks/{id}", self.root)
    }

    pub fn file_of(&self, id: &str, name: &str) -> String {
        format!("{}/tracks/{id}/{name}", self.root)
    }

    /// The file that registers this id, or would.
    pub fn registry_path(&self, id: &str) -> String {
        match self.layout {
            RegistryLayout::PerTrack => self.file_of(id, META_FILE),
            RegistryLayout::Central => self.path(CENTRAL_FILE),
        }
    }

    /// A real file to stand for a directory: `preferred` if it is there, else the one nearest the top.
    pub fn location_for_directory(&self, directory: &str, preferred: &str) -> Location {
        let preferred = format!("{directory}/{preferred}");
        if self.snapshot.entry(&preferred).is_some() {
            return Location::file(&preferred);
        }
        let files = self.snapshot.files_below(directory).map(|(path, _)| path);
        Location::file(files.min_by_key(|path| path.matches('/').count()).unwrap_or(directory))
    }

    /// Where to report what concerns the project or the clone as a whole.
    pub fn project_location(&self) -> Location {
        self.location_for_directory(self.root, settings::FILE)
    }
}

fn directories_in<'a>(snapshot: &'a Snapshot, directory: &str) -> Vec<&'a str> {
    let mut names: Vec<_> = subdirectories(snapshot, directory).filter(|name| !name.starts_with('_')).collect();
    names.sort_unstable();
    names
}
