//! The records of tracks whose directories were deleted to save room.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::{File, Problems};
use super::{META_FILE, State, tarball};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::formats::yaml;
use crate::formats::yaml::Node;
use crate::snapshot::Snapshot;

#[derive(Default)]
pub struct Compactions {
    batches: Vec<Batch>,
    batch_of: FxHashMap<String, usize>,
}

struct Batch {
    all_completed: bool,
    tarball: Option<String>,
    completed_in_tarball: OnceLock<FxHashSet<String>>,
}

impl Compactions {
    pub fn read(snapshot: &Snapshot, root: &str, problems: &mut Problems) -> Self {
        let mut compactions = Self::default();
        if let Some(file) = File::read(snapshot, format!("{root}/compactions.yaml"), problems) {
            for index in file.entries(problems).into_iter().filter_map(|entry| entry.value.ok()) {
                compactions.add(&index, None);
            }
        }
        for (path, _) in snapshot.files_below(&format!("{root}/tracks/_compacted")) {
            if let Some(stem) = path.strip_suffix(".json")
                && let Some(file) = File::read(snapshot, path.to_owned(), problems)
                && let Some(index) = file.map(repo_path::file_name(path), problems)
            {
                compactions.add(&index, Some(format!("{stem}.tar.gz")));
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
        self.batches.push(Batch { all_completed, tarball, completed_in_tarball: OnceLock::new() });
    }

    pub fn holds(&self, id: &str) -> bool {
        self.batch_of.contains_key(id)
    }

    /// Whether the records prove that this compacted track was completed, not abandoned.
    pub fn proves_completed(&self, id: &str, snapshot: &Snapshot) -> bool {
        self.batch_of.get(id).map(|index| &self.batches[*index]).is_some_and(|batch| {
            batch.all_completed || batch.completed_in_tarball.get_or_init(|| batch.unpack(snapshot)).contains(id)
        })
    }
}

impl Batch {
    fn unpack(&self, snapshot: &Snapshot) -> FxHashSet<String> {
        let mut completed = FxHashSet::default();
        let archive = self.tarball.as_ref().and_then(|path| snapshot.read(path).ok()).unwrap_or_default();
        // What a damaged archive does not show stays unproven, and its fix unsafe.
        let _ = tarball::each_named(&archive, META_FILE, |path, content| {
            let meta = yaml::parse(Text::decode(content).as_str());
            if meta.is_ok_and(|meta| meta.get("status").and_then(Node::as_str) == Some(State::Completed.name())) {
                completed.insert(repo_path::file_name(repo_path::parent(path)).to_owned());
            }
        });
        completed
    }
}
