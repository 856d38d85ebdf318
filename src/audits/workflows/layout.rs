//! Where the files are, and which directory holds each workflow.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use super::state;
use crate::base::repo_path;
use crate::finding::Location;
use crate::snapshot::{Located, Snapshot};

pub const ROOT: &str = ".agents";
pub const STATE: &str = ".agents/state";
pub const INDEX: &str = ".agents/state/active-workflows.md";
pub const FOCUS: &str = ".agents/state/current-focus.md";
pub const WORKFLOWS: &str = ".agents/workflows";
pub const HANDOFF_TEMPLATE: &str = ".agents/workflows/handoff-template.md";
pub const RUN_LOG_TEMPLATE: &str = ".agents/workflows/run-log-template.md";
pub const DOSSIER: &str = "dossier.md";
pub const HANDOFF: &str = "handoff.md";
pub const RUN_LOG: &str = "run-log.md";

pub struct Directory {
    pub id: String,
    pub state: &'static str,
    pub path: String,
    /// Its dossier, through any links.
    pub dossier: Option<String>,
}

impl Directory {
    pub fn file(&self, name: &str) -> String {
        repo_path::child(&self.path, name)
    }
}

pub struct Layout {
    /// Each id has one directory, unless something is wrong.
    pub by_id: BTreeMap<String, Vec<Directory>>,
    pub missing_states: Vec<&'static str>,
    index: String,
}

impl Layout {
    pub fn scan(snapshot: &Snapshot) -> Self {
        let index = snapshot.file_at(INDEX).unwrap_or_else(|| INDEX.to_owned());
        let mut layout = Self { by_id: BTreeMap::new(), missing_states: Vec::new(), index };
        for state in state::ALL {
            let Located::Directory(parent) = snapshot.locate(&state_directory(state)) else {
                layout.missing_states.push(state);
                continue;
            };
            for (name, _) in snapshot.children(&parent).into_iter().filter(|(name, _)| !name.starts_with('.')) {
                let path = repo_path::child(&parent, name);
                if matches!(snapshot.locate(&path), Located::Directory(_) | Located::Elsewhere) {
                    let dossier = snapshot.file_at(&repo_path::child(&path, DOSSIER));
                    let id: String = name.nfc().collect();
                    layout.by_id.entry(id.clone()).or_default().push(Directory { id, state, path, dossier });
                }
            }
        }
        layout
    }

    pub fn directories(&self) -> impl Iterator<Item = &Directory> {
        self.by_id.values().flatten()
    }

    pub fn holding(&self, id: &str) -> &[Directory] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    /// The directory that settles a workflow's state: there is none if it has two.
    pub fn only_directory(&self, id: &str) -> Option<&Directory> {
        if let [only] = self.holding(id) { Some(only) } else { None }
    }

    pub fn index_location(&self) -> Location {
        Location::file(&self.index)
    }

    pub fn location_of(&self, directory: &Directory) -> Location {
        directory.dossier.as_deref().map_or_else(|| self.index_location(), Location::file)
    }
}

pub fn state_directory(state: &str) -> String {
    repo_path::child(WORKFLOWS, state)
}

/// A file that shows this layout to be in use. Other tools keep skills and prompts in `.agents/`,
/// some of them under `workflows/`.
pub fn landmark(snapshot: &Snapshot) -> Option<String> {
    if !snapshot.contains(ROOT) {
        return None;
    }
    snapshot.file_at(INDEX).or_else(|| {
        let states = state::ALL.map(state_directory);
        let focus = snapshot.file_at(FOCUS).filter(|_| states.iter().any(|state| snapshot.is_directory(state)));
        let mut files = states.iter().flat_map(|state| snapshot.files_below(state)).map(|(path, _)| path);
        focus.or_else(|| files.find(|path| repo_path::file_name(path) == DOSSIER).map(str::to_owned))
    })
}

pub fn has_links(snapshot: &Snapshot) -> bool {
    snapshot.has_links_in(STATE) || snapshot.has_links_in(WORKFLOWS)
}
