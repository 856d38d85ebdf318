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

pub struct WorkflowDirectory {
    pub id: String,
    pub state: &'static str,
    pub path: String,
    /// Its dossier, through any links.
    pub dossier: Option<String>,
}

impl WorkflowDirectory {
    pub fn file(&self, name: &str) -> String {
        repo_path::child(&self.path, name)
    }
}

pub struct WorkflowLayout {
    /// Each id has one directory, unless something is wrong.
    pub by_id: BTreeMap<String, Vec<WorkflowDirectory>>,
    pub missing_states: Vec<&'static str>,
    index: String,
}

impl WorkflowLayout {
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
                    layout.by_id.entry(id.clone()).or_default().push(WorkflowDirectory { id, state, path, dossier });
                }
            }
        }
        layout
    }

    pub fn directories(&self) -> impl Iterator<Item = &WorkflowDirectory> {
        self.by_id.values().flatten()
    }

    pub fn directories_of(&self, id: &str) -> &[WorkflowDirectory] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    /// The directory that gives a workflow its state. `None` if it has no directory, or several.
    pub fn only_directory(&self, id: &str) -> Option<&WorkflowDirectory> {
        if let [only] = self.directories_of(id) { Some(only) } else { None }
    }

    pub fn index_location(&self) -> Location {
        Location::file(&self.index)
    }

    pub fn location_of(&self, directory: &WorkflowDirectory) -> Location {
        directory.dossier.as_deref().map_or_else(|| self.index_location(), Location::file)
    }
}

pub fn state_directory(state: &str) -> String {
    repo_path::child(WORKFLOWS, state)
}

/// A file that shows this layout to be in use. Other tools keep skills and prompts in `.agents/`,
/// some of them under `workflows/`.
pub fn marker_file(snapshot: &Snapshot) -> Option<String> {
    if !snapshot.contains(ROOT) {
        return None;
    }
    if let Some(index) = snapshot.file_at(INDEX) {
        return Some(index);
    }
    let states = state::ALL.map(state_directory);
    if let Some(focus) = snapshot.file_at(FOCUS)
        && states.iter().any(|state| snapshot.is_directory(state))
    {
        return Some(focus);
    }
    let mut files = states.iter().flat_map(|state| snapshot.files_below(state)).map(|(path, _)| path);
    files.find(|path| repo_path::file_name(path) == DOSSIER).map(str::to_owned)
}

pub fn has_links(snapshot: &Snapshot) -> bool {
    snapshot.has_links_in(STATE) || snapshot.has_links_in(WORKFLOWS)
}
