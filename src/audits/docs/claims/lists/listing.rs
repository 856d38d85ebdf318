//! The runs of names in a doc that could be the entries of a folder: lists, tables, trees and enumerations.

use rustc_hash::FxHashMap;

use crate::audits::docs::claims::declarations::is_introduced_by;
use crate::audits::docs::sentence::{Words, first_sentence, head, last_sentence, tail};
use crate::audits::docs::{Doc, classify, vocabulary};
use crate::base::repo_path;
use crate::formats::markdown::{Block, BlockKind, InlineKind};
use crate::formats::{Span, diagram, span_of};

/// Fewer names match a folder by chance.
pub(super) const FEWEST_ENTRIES: usize = 3;
const MOST_ENTRIES: usize = 200;

#[derive(Debug, Clone)]
pub struct FolderListing {
    /// Where each name is written. There are at least [`FEWEST_ENTRIES`].
    pub entries: Vec<Span>,
    pub layout: ListLayout,
    /// In a tree, the name that the entries hang from.
    pub parent: Option<Span>,
    /// Whether the words around it say that it is a selection.
    pub is_partial: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ListLayout {
    /// An item, a row or a line of a tree for each name.
    Lines,
    /// The names are the destinations of links.
    Links,
    /// The names follow each other, with commas.
    Enumeration,
}

pub(super) fn listings_in(doc: &Doc) -> Vec<FolderListing> {
    let mut listings = items_and_rows(doc);
    for block in &doc.markdown.blocks {
        match block.kind {
            BlockKind::Code { .. } => listings.extend(branches_of_a_tree(doc, block)),
            BlockKind::Paragraph | BlockKind::Item | BlockKind::Row { .. } => listings.extend(enumerations(doc, block)),
            _ => {}
        }
    }
    listings.retain(|listing| {
        (FEWEST_ENTRIES..=MOST_ENTRIES).contains(&listing.entries.len())
            && listing.entries.iter().all(|entry| is_a_name(doc.at(entry)))
    });
    listings.sort_by_key(|listing| listing.entries[0].start);
    listings
}

/// An ellipsis, a wildcard or a placeholder among the names stands for the rest, and makes it no listing.
fn is_a_name(text: &str) -> bool {
    text.contains(char::is_alphabetic)
        && !text.starts_with('-')
        && !text.contains("...")
        && text.chars().all(|character| character.is_alphanumeric() || "/.-_@+".contains(character))
}

fn items_and_rows(doc: &Doc) -> Vec<FolderListing> {
    let mut link_of_block = FxHashMap::default();
    for link in &doc.markdown.links {
        link_of_block.entry(link.block).or_insert(link);
    }
    let mut groups = FxHashMap::<_, FolderListing>::default();
    for (index, block) in doc.markdown.blocks.iter().enumerate() {
        let header = match block.kind {
            BlockKind::Item => None,
            BlockKind::Row { header, .. } if header != index => Some(header),
            _ => continue,
        };
        let listing = groups.entry((block.heading, block.lead_in, header)).or_insert_with(|| FolderListing {
            entries: Vec::new(),
            layout: ListLayout::Lines,
            parent: None,
            is_partial: is_introduced_by(doc, block, &vocabulary::SELECTION_WORDS),
        });
        let first = block.inlines.iter().find(|inline| doc.at(&inline.span).contains(char::is_alphanumeric));
        let entry = match (first, link_of_block.get(&Some(index))) {
            (Some(first), Some(link)) if first.in_link && !link.destination.contains([':', '#']) => {
                listing.layout = ListLayout::Links;
                doc.at(&link.span)
            }
            (Some(first), _) => first_name(doc.at(&first.span), first.kind),
            (None, _) => doc.at(&block.span),
        };
        listing.entries.push(span_of(entry, doc.source()));
    }
    // A page links to some of its neighbours for further reading. Only a folder's front page lists them all.
    let is_a_front_page = classify::is_readme(&doc.path) || repo_path::file_name(&doc.path).starts_with("index.");
    let may_be_whole = |listing: &FolderListing| {
        let leads_into_a_folder = |entry: &Span| doc.at(entry).trim_start_matches(['.', '/']).contains('/');
        listing.layout != ListLayout::Links || is_a_front_page || listing.entries.iter().all(leads_into_a_folder)
    };
    groups.into_values().filter(may_be_whole).collect()
}

/// In prose, a name stands before its description.
fn first_name(text: &str, kind: InlineKind) -> &str {
    if kind == InlineKind::Code {
        return text;
    }
    [": ", " - ", " – ", " — ", " ("]
        .iter()
        .fold(text, |text, end| text.split(end).next().unwrap_or(text))
        .trim_matches([' ', ':'])
}

fn enumerations(doc: &Doc, block: &Block) -> Vec<FolderListing> {
    let spans: Vec<_> = block.inlines_of(InlineKind::Code).map(|inline| inline.span.clone()).collect();
    let are_joined = |left: &Span, right: &Span| {
        let between = doc.at(&(left.end..right.start)).trim_matches('`');
        matches!(between.split_whitespace().collect::<Vec<_>>()[..], [","] | [",", "and"] | ["and"])
    };
    let listing_of = |entries: &[Span]| {
        let before = tail(doc.at(&(block.span.start..entries.first()?.start))).trim_end_matches('`');
        let after = first_sentence(head(doc.at(&(entries.last()?.end..block.span.end))).trim_start_matches('`'));
        let goes_on = after.trim_start_matches([',', ' ']).starts_with(['…', '`']) || after.contains("..");
        let is_partial = goes_on
            || Words::leading_up_to(last_sentence(before)).has(&vocabulary::SELECTION_WORDS)
            || Words::new(after).first(3).has(&vocabulary::SELECTION_ENDINGS);
        Some(FolderListing { entries: entries.to_vec(), layout: ListLayout::Enumeration, parent: None, is_partial })
    };
    spans.chunk_by(are_joined).filter(|run| run.len() >= FEWEST_ENTRIES).filter_map(listing_of).collect()
}

fn branches_of_a_tree(doc: &Doc, block: &Block) -> Vec<FolderListing> {
    let text = doc.at(&block.span);
    if !text.contains(['├', '└']) && !text.contains("/\n") && !text.contains("/ ") && !text.contains("/\r") {
        return Vec::new();
    }
    let drawn = diagram::parse(doc.source(), block.inlines.iter().map(|line| line.span.clone()));
    let is_partial = !drawn.is_empty() && is_introduced_by(doc, block, &vocabulary::SELECTION_WORDS);
    let listing =
        |parent: Option<&Span>, layout, entries| FolderListing { entries, layout, parent: parent.cloned(), is_partial };
    let mut children = FxHashMap::<_, Vec<Span>>::default();
    let mut listings = Vec::new();
    for entry in &drawn {
        children.entry(entry.parent).or_default().push(entry.span.clone());
        // A folder's remark may name what is in it: `scripts/  # build.ts, lint.ts, publish.ts`.
        let rest_of_line = doc.at(&(entry.span.end..block.span.end)).lines().next().unwrap_or_default();
        if let Some((_, remark)) = rest_of_line.split_once(['#', '(']) {
            let names = remark.rsplit(['(', ':']).next().unwrap_or(remark).split(',');
            let spans = names.map(|name| span_of(name.trim_matches([' ', ')']), doc.source()));
            let is_cut_short = Words::new(remark).has(&vocabulary::SELECTION_ENDINGS);
            if !is_cut_short {
                listings.push(listing(Some(&entry.span), ListLayout::Enumeration, spans.collect()));
            }
        }
    }
    for (parent, entries) in children {
        listings.push(listing(parent.map(|parent| &drawn[parent].span), ListLayout::Lines, entries));
    }
    listings
}
