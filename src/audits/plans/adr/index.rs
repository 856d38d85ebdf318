//! The page that lists a folder's decision records.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::percent_decode_str;

use super::names::DecisionRecord;
use crate::audits::kit::duplicates::group_by_key;
use crate::audits::kit::read::SourceFile;
use crate::audits::plans::format::stem_of;
use crate::audits::plans::numbers::canonical;
use crate::base::repo_path;
use crate::formats::Span;
use crate::formats::markdown::{Block, BlockKind, Document};

/// A page that links fewer records is an introduction.
const FEWEST_LINKS: usize = 3;

/// Records are given by their position in the folder's list.
pub struct RecordIndex {
    pub file: SourceFile,
    pub linked: BTreeSet<usize>,
    pub rows: Vec<RecordRow>,
}

/// A row of a table, or an item of a list, that is about one record.
pub struct RecordRow {
    pub record: usize,
    /// The number with a letter, such as `0007b`, if that is what the row calls the record.
    pub lettered_id: Option<String>,
    pub status: Option<Span>,
}

struct RecordLink {
    record: usize,
    block: Option<usize>,
    span: Span,
}

impl RecordIndex {
    /// `None` if the page links too few of the records to be their index.
    pub fn read(file: SourceFile, folder: &str, records: &[DecisionRecord]) -> Option<Self> {
        let source = file.text.as_str();
        let document = Document::parse(source);
        let by_stem: BTreeMap<_, _> =
            records.iter().zip(0..).filter_map(|(record, position)| Some((stem_of(&record.path)?, position))).collect();
        let mut links = Vec::new();
        for link in &document.links {
            if let Some(&record) = linked_stem(&link.destination, folder).and_then(|stem| by_stem.get(&*stem)) {
                links.push(RecordLink { record, block: link.block, span: link.span.clone() });
            }
        }
        let linked: BTreeSet<_> = links.iter().map(|link| link.record).collect();
        if linked.len() < FEWEST_LINKS || 2 * linked.len() < records.len() {
            return None;
        }
        let mut rows = Vec::new();
        for (block, links) in group_by_key(links, |link| link.block) {
            let (Some(block), Some(link)) = (block, links.first()) else { continue };
            rows.extend(row_of(&document, &document.blocks[block], link, &records[link.record], source));
        }
        Some(Self { file, linked, rows })
    }
}

/// The name, without `.md`, of the page in `folder` that a link leads to. A site's links may lack the ending.
fn linked_stem(destination: &str, folder: &str) -> Option<String> {
    let path = percent_decode_str(destination.split(['#', '?']).next()?).decode_utf8_lossy();
    let path = path.trim_end_matches('/');
    let above = repo_path::parent(path);
    let is_here = repo_path::join(folder, above).is_some_and(|joined| joined == folder)
        || repo_path::file_name(above) == repo_path::file_name(folder);
    if !is_here {
        return None;
    }
    let name = repo_path::file_name(path);
    Some(stem_of(name).or_else(|| name.strip_suffix(".html")).unwrap_or(name).to_owned())
}

/// `link` is the first one to a record in the block.
fn row_of(
    document: &Document,
    block: &Block,
    link: &RecordLink,
    record: &DecisionRecord,
    source: &str,
) -> Option<RecordRow> {
    let before_link = source.get(block.span.start..link.span.start)?;
    let status = match &block.kind {
        BlockKind::Row { header, cells } => {
            // A row about something else may still link a record, as the one that supersedes it or decides it.
            let first_cell = &source[cells.first()?.clone()];
            let mut numbers = first_cell.split(|character: char| !character.is_ascii_digit());
            let is_about_it = match numbers.find(|digits| !digits.is_empty()) {
                _ if cells[0].contains(&link.span.start) => true,
                Some(digits) => canonical(digits) == canonical(&record.digits),
                None => false,
            };
            if !is_about_it {
                return None;
            }
            let BlockKind::Row { cells: titles, .. } = &document.blocks[*header].kind else { return None };
            let column = titles.iter().position(|title| source[title.clone()].to_lowercase().contains("status"));
            column.and_then(|column| cells.get(column)).cloned()
        }
        BlockKind::Item => lone_word_after(link, block, source),
        _ => return None,
    };
    let is_lettered_id = |word: &&str| {
        let digits = word.strip_suffix(|last: char| last.is_ascii_alphabetic());
        digits.is_some_and(|digits| canonical(digits) == canonical(&record.digits))
    };
    let lettered_id = before_link.split(|character: char| !character.is_alphanumeric()).find(is_lettered_id);
    Some(RecordRow { record: link.record, lettered_id: lettered_id.map(str::to_owned), status })
}

/// As in `- [Use queues](0007-use-queues.md): Accepted`. More words may as well describe the record.
fn lone_word_after(link: &RecordLink, item: &Block, source: &str) -> Option<Span> {
    let after = source.get(link.span.end..item.span.end)?;
    let word = after.trim_matches(|character: char| !character.is_alphabetic());
    if word.is_empty() || !word.chars().all(char::is_alphabetic) {
        return None;
    }
    Some(crate::formats::span_of(word, source))
}
