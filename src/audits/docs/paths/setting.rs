//! The directories that the text around a reference names, which it may be relative to.

use rustc_hash::FxHashMap;

use crate::audits::docs::Doc;
use crate::audits::docs::references::Reference;
use crate::formats::markdown::BlockKind;

/// Words that open a line giving its section's directory, as in "**Owner**: `services/mail/`".
const DIRECTORY_LABELS: [&str; 6] = ["owner", "root", "location", "directory", "path", "located"];

#[derive(Default)]
pub(super) struct Setting {
    /// Those that the text around it names, nearest first.
    pub named: Vec<String>,
    /// Whether the first of them is the directory that its whole section, or its list, is about.
    is_owned: bool,
}

impl Setting {
    pub fn owner(&self) -> Option<&str> {
        self.named.first().filter(|_| self.is_owned).map(String::as_str)
    }
}

/// The real directories that a doc has named so far.
#[derive(Default)]
pub(super) struct NamedDirectories {
    by_block: FxHashMap<usize, Vec<String>>,
    /// By heading, the directory that its title or its owner line gives.
    owners: FxHashMap<Option<usize>, String>,
    /// By list item, the directory that it opens with.
    list_owners: FxHashMap<usize, String>,
}

impl NamedDirectories {
    const MOST_IN_A_BLOCK: usize = 4;

    pub fn add(&mut self, doc: &Doc, reference: &Reference, directory: &str) {
        let Some(index) = reference.block else { return };
        let block = &doc.markdown.blocks[index];
        let opening = || {
            doc.at(&(block.span.start..reference.subject.start))
                .split(|character: char| !character.is_alphabetic())
                .filter(|word| !word.is_empty())
        };
        if block.title().is_some() {
            self.owners.insert(Some(index), directory.to_owned());
        } else if opening().nth(2).is_none()
            && opening().any(|word| DIRECTORY_LABELS.contains(&word.to_lowercase().as_str()))
        {
            self.owners.insert(block.heading, directory.to_owned());
        }
        if block.kind == BlockKind::Item && opening().next().is_none() {
            self.list_owners.insert(index, directory.to_owned());
        }
        let named = self.by_block.entry(index).or_default();
        named.insert(0, directory.to_owned());
        named.truncate(Self::MOST_IN_A_BLOCK);
    }

    pub fn around(&self, doc: &Doc, reference: &Reference) -> Setting {
        let Some(index) = reference.block.filter(|_| !self.by_block.is_empty()) else { return Setting::default() };
        let blocks = &doc.markdown.blocks;
        let headings = std::iter::successors(Some(blocks[index].heading), |heading| {
            heading.map(|heading| blocks[heading].heading)
        });
        let mut named: Vec<_> = headings.filter_map(|heading| self.owners.get(&heading)).take(1).cloned().collect();
        let list_owner = blocks[index].lead_in.and_then(|parent| self.list_owners.get(&parent));
        named.splice(0..0, list_owner.cloned());
        let is_owned = list_owner.is_some() || self.owners.contains_key(&blocks[index].heading);
        let nearby = std::iter::successors(Some(index), |block| blocks[*block].lead_in).take(4);
        named.extend(nearby.filter_map(|block| self.by_block.get(&block)).flatten().cloned());
        Setting { named, is_owned }
    }
}
