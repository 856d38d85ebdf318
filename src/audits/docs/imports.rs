//! The files that agents load through `@path` imports.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::references::{PathForm, References};
use super::{Doc, DocKind, classify};
use crate::base::repo_path;
use crate::config::Config;
use crate::formats::markdown::is_markdown;
use crate::snapshot::Snapshot;

/// An agent follows imports this far from a memory file.
const HOPS: usize = 4;

/// The imported files whose own imports are followed too.
pub struct Imported<'a> {
    snapshot: &'a Snapshot,
    config: &'a Config,
    files: OnceLock<BTreeSet<String>>,
}

impl<'a> Imported<'a> {
    pub fn new(snapshot: &'a Snapshot, config: &'a Config) -> Self {
        Self { snapshot, config, files: OnceLock::new() }
    }

    pub fn contains(&self, path: &str) -> bool {
        let find = || {
            let docs = classify::list(self.snapshot, self.config).into_iter().map(|(path, _)| path);
            reached_from(self.snapshot, docs.filter(|path| classify::is_memory_file(path)).map(str::to_owned).collect())
        };
        self.files.get_or_init(find).contains(path)
    }
}

/// What these files import, and so on, short of the last hop.
pub fn reached_from(snapshot: &Snapshot, mut importers: Vec<String>) -> BTreeSet<String> {
    let mut reached = BTreeSet::new();
    for _ in 1..HOPS {
        importers = importers
            .iter()
            .flat_map(|importer| imports_of(snapshot, importer))
            .filter(|file| reached.insert(file.clone()))
            .collect();
    }
    reached
}

fn imports_of(snapshot: &Snapshot, path: &str) -> Vec<String> {
    let Ok(text) = snapshot.text(path) else { return Vec::new() };
    if !text.as_str().contains('@') {
        return Vec::new();
    }
    let references = References::of(&Doc::new(path, DocKind::Agent, text)).paths;
    let imports = references.into_iter().filter(|reference| reference.form == PathForm::Import);
    let files = imports.filter_map(|import| repo_path::join(repo_path::parent(path), &import.path));
    files.filter(|file| is_markdown(file)).collect()
}
