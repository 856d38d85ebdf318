//! Which code spans and fenced blocks of a doc speak of symbols.

use rustc_hash::FxHashSet;

use super::standing::Standing;
use crate::audits::docs::Doc;
use crate::formats::Span;
use crate::formats::languages::cited::{Citation, CitedAs, Qualifier};
use crate::formats::languages::signature::Fit;
use crate::formats::languages::words::{is_capitalised, is_compound, words};
use crate::formats::languages::{Language, cited, is_constructor, signature};
use crate::formats::markdown::{Block, BlockKind, InlineKind};

/// Near a plain word such as `open`, these say that it names a function.
const FUNCTION_CUES: [&str; 9] =
    ["call", "called", "calling", "calls", "function", "functions", "helper", "method", "methods"];
const SPEC_LABELS: [&str; 2] = ["signature:", "interface:"];
/// How much text on each side of a span is read for a cue or a label.
const NEARBY_BYTES: usize = 40;
/// A longer call or declaration is named without its list.
const SUBJECT_BYTES: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Site {
    /// A code span, or a diagram.
    Prose,
    /// Code in a fence that names its language.
    Block,
}

/// How firmly a citation is a claim about this repository, with no history to show that it is.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Authority {
    None,
    /// A declaration in an agent doc.
    Declared,
    /// A declaration in a spec, or labelled as a signature.
    Specified,
}

pub struct Cited {
    pub citation: Citation,
    pub subject: String,
    pub site: Site,
    pub authority: Authority,
}

pub fn of(doc: &Doc) -> Vec<Cited> {
    let mut found = Vec::new();
    for block in &doc.markdown.blocks {
        let mut add = |citations: Vec<Citation>, span: &Span, site| {
            let placed = citations.into_iter().map(|citation| citation.shifted(span.start));
            found.extend(placed.map(|citation| Cited::new(doc, block, citation, site)));
        };
        match (&block.kind, block.inlines.first().zip(block.inlines.last())) {
            (BlockKind::Code { language }, Some((first, last))) => {
                let code = first.span.start..last.span.end;
                match Language::of_fence(language) {
                    Some(language) => add(cited::in_block(doc.at(&code), language), &code, Site::Block),
                    None if ["", "text", "txt"].contains(&language.as_str()) => {
                        add(cited::in_plain_block(doc.at(&code)), &code, Site::Prose)
                    }
                    None => {}
                }
            }
            _ => block
                .inlines_of(InlineKind::Code)
                .for_each(|code| add(cited::in_span(doc.at(&code.span)), &code.span, Site::Prose)),
        }
    }
    let written_out = found
        .iter()
        .map(|cited| &cited.citation)
        .filter(|citation| citation.has_body && citation.symbol.qualifier == Qualifier::None);
    let own_names: FxHashSet<_> = written_out.map(|citation| citation.symbol.name.clone()).collect();
    found.retain(|cited| cited.is_specific(doc, &own_names));
    found
}

impl Cited {
    fn new(doc: &Doc, block: &Block, citation: Citation, site: Site) -> Self {
        let subject = match doc.at(&citation.span) {
            long if long.len() > SUBJECT_BYTES => format!("{}(…)", doc.at(&(citation.span.start..citation.name.end))),
            written => written.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        Self { authority: authority(doc, block, &citation), citation, subject, site }
    }

    /// Whether it could be told from a coincidence. `own_names` are those that the doc's sample code defines.
    fn is_specific(&self, doc: &Doc, own_names: &FxHashSet<String>) -> bool {
        let Citation { symbol: claim, has_body, span, .. } = &self.citation;
        let is_plain = !is_compound(&claim.name);
        match (claim.form, &claim.qualifier) {
            (_, Qualifier::None) if is_constructor(&claim.name) => false,
            (CitedAs::Name, Qualifier::None) if is_plain && !is_capitalised(&claim.name) => {
                words(nearby(doc, span)).any(|word| FUNCTION_CUES.iter().any(|cue| cue.eq_ignore_ascii_case(word)))
            }
            (CitedAs::Call, Qualifier::None) if self.site == Site::Block => !own_names.contains(&claim.name),
            (CitedAs::Call, Qualifier::Expression) => !is_plain,
            (CitedAs::Function, Qualifier::None) => {
                claim.name != "main" && !(is_plain && *has_body && self.authority < Authority::Specified)
            }
            _ => true,
        }
    }

    /// Whether this standing is worth a finding even if the citation never stood better.
    pub fn is_contradicted_by(&self, standing: &Standing) -> bool {
        let claim = &self.citation.symbol;
        match (self.authority, standing) {
            (Authority::None, _) | (_, Standing::Holds) => false,
            (_, Standing::Misfit(closest)) if !closest.is_meant => false,
            (Authority::Specified, _) => true,
            (Authority::Declared, Standing::Misfit(closest)) => {
                closest.fit == Fit::Nothing
                    && claim.list.as_ref().is_some_and(|list| !list.trim().is_empty())
                    && (is_compound(&claim.name) || claim.owner().is_some())
            }
            (Authority::Declared, _) => false,
        }
    }
}

fn authority(doc: &Doc, block: &Block, citation: &Citation) -> Authority {
    if !doc.is_for_agents() || citation.has_body {
        return Authority::None;
    }
    let claim = &citation.symbol;
    let is_labelled = || {
        let start = if matches!(block.kind, BlockKind::Code { .. }) { block.span.start } else { citation.span.start };
        let before = &doc.source()[doc.source().ceil_char_boundary(start.saturating_sub(NEARBY_BYTES))..start];
        let label = before.rsplit_once('`').filter(|_| start > block.span.start).map_or(before, |(prose, _)| prose);
        let label = label.replace(['*', '_'], "").to_lowercase();
        SPEC_LABELS.iter().any(|known| label.trim_end().ends_with(known))
    };
    let is_declared = match claim.form {
        CitedAs::Name => false,
        CitedAs::Call if matches!(block.kind, BlockKind::Code { .. }) => {
            claim.result.is_some() && claim.language.is_some()
        }
        CitedAs::Call => signature::is_declaration(claim, None) || is_labelled(),
        CitedAs::Function | CitedAs::Type | CitedAs::Field => true,
    };
    match is_declared {
        false => Authority::None,
        true if doc.path.contains("/context/specs/") || is_labelled() => Authority::Specified,
        true if claim.list.is_some() => Authority::Declared,
        true => Authority::None,
    }
}

/// The text around a span, on its own line.
fn nearby<'a>(doc: &'a Doc, span: &Span) -> &'a str {
    let source = doc.source();
    let (start, end) = (
        source.ceil_char_boundary(span.start.saturating_sub(NEARBY_BYTES)),
        source.floor_char_boundary(span.end + NEARBY_BYTES),
    );
    let start = source[start..span.start].rfind('\n').map_or(start, |at| start + at);
    &source[start..source[span.end..end].find('\n').map_or(end, |at| span.end + at)]
}
