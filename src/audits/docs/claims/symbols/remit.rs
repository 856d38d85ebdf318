//! Which names the rules on symbols judge, so that no other rule reports them again.

use super::{citations, namesakes};
use crate::audits::docs::Doc;
use crate::audits::docs::source::files::SourceVersion;
use crate::formats::Span;
use crate::formats::languages::Language;
use crate::formats::languages::cited::{CitedAs, CitedSymbol};
use crate::formats::languages::outline::LazyOutline;

/// Whether the doc cites the name at `span` as a symbol that this file defines.
pub fn covers(doc: &Doc, span: &Span, file: &SourceVersion) -> bool {
    let (Some(block), Some(_)) = (doc.block_at(span.start), Language::of_file(&file.path)) else { return false };
    let (citations, cited_in) = citations::in_block(doc, block);
    let mut symbols = citations.into_iter().filter_map(|citation| {
        if citation.name == *span {
            return Some(citation.symbol);
        }
        let owner = citation.symbol.owner().filter(|_| citation.qualifier.as_ref() == Some(span))?;
        Some(CitedSymbol { form: CitedAs::Type, language: citation.symbol.language, ..CitedSymbol::of_name(owner) })
    });
    let Some(symbol) = symbols.next() else { return false };
    let definitions = LazyOutline::new(&file.path, file.source().into()).definitions_of(&symbol.name);
    definitions.iter().any(|definition| namesakes::is_meant(&symbol, definition, &file.path, cited_in))
}
