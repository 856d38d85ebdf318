//! Table cells by the title of their column.

use crate::audits::docs::Doc;
use crate::formats::Span;
use crate::formats::markdown::{Block, BlockKind};

pub struct TableRow<'a> {
    doc: &'a Doc,
    pub block: &'a Block,
    titles: &'a [Span],
    cells: &'a [Span],
}

impl TableRow<'_> {
    /// The cell under the first title, in lower case, that fits.
    pub fn cell(&self, fits: impl Fn(&str) -> bool) -> Option<Span> {
        let column = self.titles.iter().position(|title| fits(&without_markup(self.doc.at(title)).to_lowercase()))?;
        self.cells.get(column).cloned()
    }
}

/// The rows below the headers of all a doc's tables.
pub fn rows(doc: &Doc) -> impl Iterator<Item = TableRow<'_>> {
    let blocks = &doc.markdown.blocks;
    blocks.iter().enumerate().filter_map(move |(index, block)| {
        let BlockKind::Row { header, cells } = &block.kind else { return None };
        let BlockKind::Row { cells: titles, .. } = &blocks.get(*header)?.kind else { return None };
        if *header == index { None } else { Some(TableRow { doc, block, titles, cells }) }
    })
}

/// Without the emphasis, backticks or link around it.
pub fn without_markup(text: &str) -> &str {
    let text = text.trim_matches([' ', '\t', '*', '_', '`']);
    text.strip_prefix('[')
        .and_then(|link| link.split_once("]("))
        .map_or(text, |(label, _)| label.trim_matches(['*', '`']))
}
