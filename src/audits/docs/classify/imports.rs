//! The files that agents load through `@path` imports.

use std::collections::BTreeSet;

use super::places;
use crate::audits::docs::references::{PathForm, References};
use crate::audits::docs::{Doc, DocKind};
use crate::base::repo_path;
use crate::formats::markdown::is_markdown;
use crate::snapshot::Snapshot;

/// An agent follows imports this far from a memory file.
const HOPS: usize = 4;

pub struct Imported {
    /// The files whose own imports are followed.
    importers: BTreeSet<String>,
    /// Also those of the last hop, and those that an AGENTS.md points to in the same way.
    loaded: BTreeSet<String>,
}

impl Imported {
    pub fn of(snapshot: &Snapshot, agent_docs: &[&str]) -> Self {
        let links = snapshot.links().iter().filter(|link| places::always_imports(link));
        let mut first: Vec<_> = links.filter_map(|link| snapshot.file_at(link)).collect();
        first.extend(agent_docs.iter().filter(|path| places::always_imports(path)).map(|path| (*path).to_owned()));
        let mut importers = reached_from(snapshot, first.clone());
        importers.extend(first);

        let memory_files = agent_docs.iter().copied().filter(|path| places::is_memory_file(path));
        let pointing: BTreeSet<_> = memory_files.chain(importers.iter().map(String::as_str)).collect();
        let loaded = pointing.into_iter().flat_map(|path| imports_of(snapshot, path)).collect();
        Self { importers, loaded }
    }

    pub fn goes_on_importing(&self, path: &str) -> bool {
        self.importers.contains(path)
    }

    pub fn is_loaded(&self, path: &str) -> bool {
        self.loaded.contains(path)
    }
}

/// What these files import, and so on, short of the last hop.
pub fn reached_from(snapshot: &Snapshot, mut importers: Vec<String>) -> BTreeSet<String> {
    let mut reached = BTreeSet::new();
    for _ in 1..HOPS {
        let imported = importers.iter().flat_map(|importer| imports_of(snapshot, importer));
        importers = imported.filter(|file| reached.insert(file.clone())).collect();
    }
    reached
}

fn imports_of(snapshot: &Snapshot, path: &str) -> Vec<String> {
    let Ok(text) = snapshot.text(path) else { return Vec::new() };
    if !may_import_markdown(text.as_str()) {
        return Vec::new();
    }
    let references = References::of(&Doc::new(path, DocKind::Agent, text)).paths;
    let imports = references.into_iter().filter(|reference| reference.form == PathForm::Import);
    let files = imports.filter_map(|import| repo_path::join(repo_path::parent(path), &import.path));
    files.filter(|file| is_markdown(file)).collect()
}

/// It spares most docs a parse.
fn may_import_markdown(source: &str) -> bool {
    let mut words = source.split('@').skip(1).filter_map(|rest| rest.split_whitespace().next());
    words.any(|word| word.to_lowercase().contains(".m"))
}
