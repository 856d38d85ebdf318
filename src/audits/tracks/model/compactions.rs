//! The records of tracks whose directories were deleted to save room.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::StateFile;
use super::{META_FILE, TrackState, tarball};
use crate::audits::tracks::problems::Problems;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::formats::yaml;
use crate::formats::yaml::Node;
use crate::snapshot::Snapshot;

#[derive(Default)]
pub struct Compactions {
    batches: Vec<CompactionBatch>,
    /// For each track id, an index into `batches`.
    batch_of: FxHashMap<String, usize>,
}

/// The tracks that were compacted together.
struct CompactionBatch {
    all_completed: bool,
    /// The path of the archive that holds their directories.
    tarball: Option<String>,
    /// Unpacked only when a rule asks.
    completed_in_tarball: OnceLock<FxHashSet<String>>,
}

impl Compactions {
    pub fn read(snapshot: &Snapshot, root: &str, problems: &mut Problems) -> Self {
        let mut compactions = Self::default();
        if let Some(file) = StateFile::read(snapshot, format!("{root}/compactions.yaml"), problems) {
            for index in file.entries(problems).into_iter().filter_map(|entry| entry.value.ok()) {
                compactions.add(&index, None);
            }
        }
        for (path, _) in snapshot.files_below(&format!("{root}/tracks/_compacted")) {
            if let Some(stem) = path.strip_suffix(".json")
                && let Some(file) = StateFile::read(snapshot, path.to_owned(), problems)
                && let Some(index) = file.map(repo_path::file_name(path), problems)
            {
                compactions.add(&index.map, Some(format!("{stem}.tar.gz")));
            }
        }
        compactions
    }

    fn add(&mut self, index: &Node, tarball: Option<String>) {
        let count = |name| index.text_field(name).and_then(|(_, count)| count.parse::<usize>().ok());
        let ids = index.get("track_ids").map(Node::items).unwrap_or_default();
        let total = count("track_count").unwrap_or(ids.len());
        let all_completed = count("completed") == Some(total) && count("archived").unwrap_or(0) == 0;
        self.batch_of.extend(ids.iter().filter_map(Node::as_str).map(|id| (id.to_owned(), self.batches.len())));
        self.batches.push(CompactionBatch { all_completed, tarball, completed_in_tarball: OnceLock::new() });
    }

    pub fn holds(&self, id: &str) -> bool {
        self.batch_of.contains_key(id)
    }

    /// Whether the records prove that this compacted track was completed, not abandoned.
    pub fn proves_completed(&self, id: &str, snapshot: &Snapshot) -> bool {
        let Some(&index) = self.batch_of.get(id) else { return false };
        let batch = &self.batches[index];
        batch.all_completed
            || batch.completed_in_tarball.get_or_init(|| batch.read_completed_ids(snapshot)).contains(id)
    }
}

impl CompactionBatch {
    fn read_completed_ids(&self, snapshot: &Snapshot) -> FxHashSet<String> {
        let mut completed = FxHashSet::default();
        let archive = self.tarball.as_ref().and_then(|path| snapshot.read(path).ok()).unwrap_or_default();
        // A damaged archive is no error: the tracks in its unread part just are not known to be completed.
        let _ = tarball::each_named(&archive, META_FILE, |path, content| {
            let meta = yaml::parse(Text::decode(content).as_str());
            if meta.is_ok_and(|meta| meta.get("status").and_then(Node::as_str) == Some(TrackState::Completed.name())) {
                completed.insert(repo_path::file_name(repo_path::parent(path)).to_owned());
            }
        });
        completed
    }
}
