//! The directories that the text around a reference names, which it may be relative to.

use std::iter::successors;

use rustc_hash::FxHashMap;

use crate::audits::docs::references::Reference;
use crate::audits::docs::{Doc, vocabulary};
use crate::formats::markdown::BlockKind;

const MOST_IN_A_BLOCK: usize = 4;

#[derive(Default)]
pub(super) struct NearbyDirectories {
    /// Nearest first.
    pub named: Vec<String>,
    /// Whether the first of them is the directory that the whole section, or list, is about.
    first_is_owner: bool,
}

impl NearbyDirectories {
    pub fn owner(&self) -> Option<&str> {
        if self.first_is_owner { self.named.first().map(String::as_str) } else { None }
    }
}

/// The real directories that a doc has named so far.
#[derive(Default)]
pub(super) struct NamedDirectories {
    by_block: FxHashMap<usize, Vec<String>>,
    /// By heading, the directory that its title or a labelled line gives.
    section_owners: FxHashMap<Option<usize>, String>,
    /// By list item, the directory that it opens with.
    list_owners: FxHashMap<usize, String>,
}

impl NamedDirectories {
    pub fn add(&mut self, doc: &Doc, reference: &Reference, directory: &str) {
        let Some(index) = reference.block else { return };
        let block = &doc.markdown.blocks[index];
        let opening = doc.at(&(block.span.start..reference.subject.start));
        let words = opening.split(|character: char| !character.is_alphabetic()).filter(|word| !word.is_empty());
        let words: Vec<_> = words.take(3).map(str::to_lowercase).collect();
        let is_labelled = words.len() <= 2 && words.iter().any(|word| vocabulary::DIRECTORY_LABELS.contains(word));
        if block.title().is_some() {
            self.section_owners.insert(Some(index), directory.to_owned());
        } else if is_labelled {
            self.section_owners.insert(block.heading, directory.to_owned());
        }
        if block.kind == BlockKind::Item && words.is_empty() {
            self.list_owners.insert(index, directory.to_owned());
        }
        let named = self.by_block.entry(index).or_default();
        named.insert(0, directory.to_owned());
        named.truncate(MOST_IN_A_BLOCK);
    }

    pub fn around(&self, doc: &Doc, reference: &Reference) -> NearbyDirectories {
        let Some(index) = reference.block else { return NearbyDirectories::default() };
        if self.by_block.is_empty() {
            return NearbyDirectories::default();
        }
        let blocks = &doc.markdown.blocks;
        // The last section is `None`: the text before any heading.
        let mut sections = successors(Some(blocks[index].heading), |heading| Some(blocks[(*heading)?].heading));
        let section_owner = sections.find_map(|heading| self.section_owners.get(&heading));
        let list_owner = blocks[index].lead_in.and_then(|parent| self.list_owners.get(&parent));
        let block_and_lead_ins = successors(Some(index), |block| blocks[*block].lead_in).take(4);
        let in_passing = block_and_lead_ins.filter_map(|block| self.by_block.get(&block)).flatten();
        NearbyDirectories {
            named: list_owner.into_iter().chain(section_owner).chain(in_passing).cloned().collect(),
            first_is_owner: list_owner.is_some() || self.section_owners.contains_key(&blocks[index].heading),
        }
    }
}
