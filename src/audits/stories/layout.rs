//! Where the stories lie: epics, story directories and their stages. It reads names, not content.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::config::Stories;
use crate::audits::kit::lookup::subdirectories;
use crate::base::repo_path;
use crate::snapshot::Snapshot;

const DEFAULT_EPIC: &str = "platform";
/// How many levels below its epic a story directory lies.
const DEPTH: RangeInclusive<usize> = 2..=5;

/// The directory of every epic under the root. A root that holds stages is itself the one epic.
pub fn all_epics(snapshot: &Snapshot, config: &Stories) -> Vec<String> {
    let root = config.root();
    let names: Vec<_> = subdirectories(snapshot, root).collect();
    let holds_stories = |name: &&str| {
        config.rank_of_directory(name).is_some()
            && subdirectories(snapshot, &repo_path::child(root, name)).any(|child| config.is_id(child))
    };
    if names.iter().any(holds_stories) && !names.contains(&DEFAULT_EPIC) {
        return vec![root.to_owned()];
    }
    names.into_iter().map(|name| repo_path::child(root, name)).collect()
}

/// The directories of the epics that are checked.
pub fn chosen_epics(snapshot: &Snapshot, config: &Stories) -> Vec<String> {
    let mut epics = all_epics(snapshot, config);
    let is_default = |epic: &String| repo_path::file_name(epic) == DEFAULT_EPIC;
    match &config.epics {
        Some(names) => epics.retain(|epic| names.iter().any(|name| name == "*" || name == repo_path::file_name(epic))),
        None if epics.iter().any(is_default) => epics.retain(is_default),
        None => {}
    }
    epics
}

/// One of a story's directories, in a stage.
#[derive(Debug, Clone)]
pub struct StagedCopy {
    pub path: String,
    pub rank: usize,
}

#[derive(Debug, Clone)]
pub struct Story {
    pub id: String,
    /// The copy that is furthest along.
    pub canonical: StagedCopy,
    /// The other copies, furthest first.
    pub stale: Vec<StagedCopy>,
    /// The file that findings about the story point at.
    pub main_file: String,
}

impl Story {
    /// Whether another copy is as far along as the canonical one.
    pub fn is_tied(&self) -> bool {
        self.stale.first().is_some_and(|copy| copy.rank == self.canonical.rank)
    }
}

/// A story directory whose parent is no stage.
pub struct Unstaged {
    pub id: String,
    pub path: String,
    pub main_file: String,
}

pub struct Epic {
    pub path: String,
    /// Sorted by id.
    pub stories: Vec<Story>,
    pub unstaged: Vec<Unstaged>,
}

impl Epic {
    pub fn scan(path: &str, snapshot: &Snapshot, config: &Stories) -> Self {
        let mut found = Vec::new();
        collect_story_directories(path, 1, snapshot, config, &mut found);
        let (mut copies, mut unstaged) = (BTreeMap::<String, Vec<StagedCopy>>::new(), Vec::new());
        for path in found {
            let id = repo_path::file_name(&path).to_owned();
            match config.rank_of_directory(repo_path::file_name(repo_path::parent(&path))) {
                Some(rank) => copies.entry(id).or_default().push(StagedCopy { path, rank }),
                None => unstaged.push(Unstaged { main_file: main_file(&id, &[&path], snapshot), id, path }),
            }
        }
        let story = |(id, mut copies): (String, Vec<StagedCopy>)| {
            // The latest stage first, and within a stage the deepest directory.
            copies.sort_by_key(|copy| (Reverse((copy.rank, copy.path.matches('/').count())), copy.path.clone()));
            let main_file = main_file(&id, &copies.iter().map(|copy| &*copy.path).collect::<Vec<_>>(), snapshot);
            Story { id, canonical: copies.remove(0), stale: copies, main_file }
        };
        Self { path: path.to_owned(), stories: copies.into_iter().map(story).collect(), unstaged }
    }

    pub fn name(&self) -> &str {
        repo_path::file_name(&self.path)
    }

    /// A path as written from the epic's directory.
    pub fn shorten<'a>(&self, path: &'a str) -> &'a str {
        repo_path::strip_directory(path, &self.path).unwrap_or(path)
    }
}

/// Never enters a story, since a story's name inside one is a folder of artifacts.
fn collect_story_directories(
    parent: &str,
    depth: usize,
    snapshot: &Snapshot,
    config: &Stories,
    found: &mut Vec<String>,
) {
    for name in subdirectories(snapshot, parent) {
        let path = repo_path::child(parent, name);
        if config.is_id(name) {
            if DEPTH.contains(&depth) && config.covers(name) {
                found.push(path);
            }
        } else if depth < *DEPTH.end() {
            collect_story_directories(&path, depth + 1, snapshot, config, found);
        }
    }
}

/// The file that findings about a story point at. A path is part of a finding's identity, so this prefers
/// the files that a story has from the start.
fn main_file(id: &str, directories: &[&str], snapshot: &Snapshot) -> String {
    let names = [format!("{id}.md"), "story.yaml".to_owned()];
    let mut described = names.iter().flat_map(|name| directories.iter().map(|path| repo_path::child(path, name)));
    let any = || directories.iter().flat_map(|path| snapshot.files_below(path)).map(|(path, _)| path.to_owned()).next();
    described.find(|path| snapshot.entry(path).is_some()).or_else(any).unwrap_or_default()
}
