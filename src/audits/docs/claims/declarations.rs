//! What all the manifests of one snapshot declare: their packages, dependencies and versions.

use std::sync::{Arc, OnceLock};

use super::tasks::manifest_set::{is_a_sample, is_in_use};
use crate::audits::docs::sentence::{Words, tail};
use crate::audits::docs::vocabulary::WordList;
use crate::audits::docs::{Doc, edits};
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::formats::manifests::{self, Manifest};
use crate::formats::markdown::{Block, BlockKind};
use crate::snapshot::Change;

/// Nothing is read until it is asked for.
pub struct Declarations<'a> {
    cx: Context<'a>,
    read: OnceLock<ReadManifests<'a>>,
}

#[derive(Default)]
struct ReadManifests<'a> {
    manifests: Vec<(&'a str, Arc<Manifest>)>,
    /// A sentence for each that does not parse.
    malformed: Vec<String>,
}

impl<'a> Declarations<'a> {
    pub fn new(cx: Context<'a>) -> Self {
        Self { cx, read: OnceLock::new() }
    }

    /// In path order.
    pub fn manifests(&self) -> &[(&'a str, Arc<Manifest>)] {
        &self.read.get_or_init(|| self.read_all()).manifests
    }

    pub fn unchecked(&self) -> Vec<String> {
        self.read.get().map(|read| read.malformed.clone()).unwrap_or_default()
    }

    fn read_all(&self) -> ReadManifests<'a> {
        let mut read = ReadManifests::default();
        for (path, entry) in self.cx.snapshot.files_below("") {
            let Some(format) = manifests::format_with_versions(path) else { continue };
            if !entry.kind.is_file() || !is_in_use(path) {
                continue;
            }
            // The snapshot logs a failure to read, which makes a skip of it.
            let Ok(text) = self.cx.snapshot.text(path) else { continue };
            let parse = || format.parse(path, text.as_str()).map(Arc::new).map_err(|error| error.message);
            match &*self.cx.parsed.get_or_insert(text.as_str(), ("manifest", path), parse) {
                Ok(manifest) => read.manifests.push((path, manifest.clone())),
                Err(cause) => read.malformed.push(format!("`{path}` was not read: {cause}")),
            }
        }
        read
    }
}

/// Each manifest that a change touches, before and after.
pub fn changed_manifests(change: &Change) -> impl Iterator<Item = (&str, [Manifest; 2])> {
    change.files().iter().filter_map(|file| {
        let format = manifests::format_with_versions(&file.path)?;
        Some((file.path.as_str(), edits::manifests(change, file, format)))
    })
}

/// The directory of the project that a manifest is for. Gradle keeps some of its files in a folder of their own.
pub fn project_of(manifest: &str) -> &str {
    let folder = repo_path::ancestors(manifest).take(2).find(|folder| repo_path::file_name(folder) == "gradle");
    repo_path::parent(folder.unwrap_or(manifest))
}

/// An example's manifest speaks only for the docs in its own folder.
pub fn may_be_meant_by(manifest: &str, doc_path: &str) -> bool {
    is_in_use(manifest) && (!is_a_sample(manifest) || repo_path::is_within(doc_path, project_of(manifest)))
}

/// Whether one of these phrases is in the headings above a block, its introduction, or its table's header.
pub fn is_introduced_by(doc: &Doc, block: &Block, phrases: &WordList) -> bool {
    let header = match block.kind {
        BlockKind::Row { header, .. } => doc.markdown.blocks.get(header),
        _ => None,
    };
    let mut above =
        doc.markdown.headings_above(block).take(2).chain(doc.markdown.lead_ins(block).take(2)).chain(header);
    above.any(|other| Words::new(tail(doc.at(&other.span))).has(phrases))
}
