//! Which code spans and fenced blocks of a doc cite symbols, and how firmly.

use rustc_hash::FxHashSet;

use super::samples::SampleNames;
use crate::audits::docs::claims::Claim;
use crate::audits::docs::{Doc, vocabulary};
use crate::finding::Reason;
use crate::formats::languages::cited::{Citation, CitedAs, CitedSymbol, Qualifier};
use crate::formats::languages::words::{is_capitalised, is_compound, words};
use crate::formats::languages::{Language, cited, is_constructor, signature};
use crate::formats::markdown::{Block, BlockKind, InlineKind};
use crate::formats::{Span, single_spaced};

pub static PLAIN_WORD: Reason =
    Reason::new("plain-word", "it is one ordinary word, and nothing near it says that it names a function");
static A_LABEL: Reason =
    Reason::new("label", "it is one word among quoted labels, such as those of buttons or columns");
pub static BARE_CONSTRUCTOR: Reason =
    Reason::new("bare-constructor", "it names a constructor without its class, so it could be any class's");
pub static DEFINED_BY_SAMPLE: Reason = Reason::new("defined-by-sample", "the doc's own sample code defines it");
pub static UNKNOWN_RECEIVER: Reason =
    Reason::new("unknown-receiver", "it is a one-word method of a value whose type the doc does not give");

static WORD_OF_AN_ATTRIBUTE: Reason =
    Reason::new("word-of-an-attribute", "the doc shows it inside an attribute, where a macro gives it its meaning");

/// Fences with these labels are as often diagrams as code.
const PLAIN_FENCES: [&str; 3] = ["", "text", "txt"];
/// How much text on each side of a span is read for a cue or a label.
const NEARBY_BYTES: usize = 40;
/// A longer call or declaration is named without its list.
const SUBJECT_BYTES: usize = 160;

#[derive(Clone)]
pub struct SymbolClaim {
    pub citation: Citation,
    pub subject: String,
    pub cited_in: CitedIn,
    pub firmness: Firmness,
    /// Why it is not checked, if it cannot be told from a coincidence.
    vagueness: Option<&'static Reason>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CitedIn {
    /// A code span, or a fence that names no language.
    Prose,
    /// A fence that names its language.
    SampleCode,
}

/// How surely a citation is about this repository, when no history shows that it is.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Firmness {
    /// It may as well be about a library or the reader's code.
    Mentioned,
    /// A declaration with a parameter list, in an agent doc.
    Declared,
    /// A declaration in a spec, or one that is labelled as a signature.
    Specified,
}

impl Claim for SymbolClaim {
    fn span(&self) -> Span {
        self.citation.span.clone()
    }

    fn subject<'d>(&'d self, _: &'d Doc) -> &'d str {
        &self.subject
    }

    fn means_the_same_as(&self, other: &Self) -> bool {
        (self.checked_symbol(), self.cited_in, self.firmness)
            == (other.checked_symbol(), other.cited_in, other.firmness)
    }
}

impl SymbolClaim {
    /// The symbol to look for in the code, or why there is none.
    pub fn checked_symbol(&self) -> Result<&CitedSymbol, &'static Reason> {
        match self.vagueness {
            Some(reason) => Err(reason),
            None => Ok(&self.citation.symbol),
        }
    }
}

pub fn of(doc: &Doc) -> Vec<SymbolClaim> {
    doc.derived(extract).to_vec()
}

fn extract(doc: &Doc) -> Vec<SymbolClaim> {
    let mut claims = Vec::new();
    for block in &doc.markdown.blocks {
        let (citations, cited_in) = in_block(doc, block);
        claims.extend(citations.into_iter().map(|citation| SymbolClaim {
            subject: subject(doc, &citation),
            firmness: firmness(doc, block, &citation),
            citation,
            cited_in,
            vagueness: None,
        }));
    }
    let citations: Vec<_> = claims.iter().map(|claim| &claim.citation).collect();
    let samples = SampleNames::new(&citations, variables(doc));
    let attribute_words: FxHashSet<_> = cited::words_of_attributes(doc.source()).collect();
    for claim in &mut claims {
        let symbol = &claim.citation.symbol;
        let is_a_bare_call = symbol.form == CitedAs::Call && symbol.qualifier == Qualifier::None;
        claim.vagueness = if is_a_bare_call && attribute_words.contains(symbol.name.as_str()) {
            Some(&WORD_OF_AN_ATTRIBUTE)
        } else {
            vagueness(doc, claim, &samples)
        };
    }
    claims
}

fn variables(doc: &Doc) -> FxHashSet<String> {
    let fences = doc.markdown.blocks.iter().filter(|block| is_fenced(block));
    let lines = fences.flat_map(|block| &block.inlines).map(|line| doc.at(&line.span));
    lines.flat_map(cited::variables_in_line).map(str::to_owned).collect()
}

pub fn in_block(doc: &Doc, block: &Block) -> (Vec<Citation>, CitedIn) {
    let placed_at = |start: usize, citations: Vec<Citation>| citations.into_iter().map(move |one| one.shifted(start));
    let BlockKind::Code { language: label } = &block.kind else {
        let spans = block.inlines_of(InlineKind::Code);
        let citations = spans.flat_map(|code| placed_at(code.span.start, cited::in_span(doc.at(&code.span))));
        return (citations.collect(), CitedIn::Prose);
    };
    let (Some(first), Some(last)) = (block.inlines.first(), block.inlines.last()) else {
        return (Vec::new(), CitedIn::Prose);
    };
    let code = doc.at(&(first.span.start..last.span.end));
    let (citations, cited_in) = match Language::of_fence(label) {
        Some(language) => (cited::in_block(code, language), CitedIn::SampleCode),
        None if PLAIN_FENCES.contains(&label.as_str()) => (cited::in_plain_block(code), CitedIn::Prose),
        None => (Vec::new(), CitedIn::Prose),
    };
    (placed_at(first.span.start, citations).collect(), cited_in)
}

fn subject(doc: &Doc, citation: &Citation) -> String {
    if citation.span.len() > SUBJECT_BYTES {
        format!("{}(…)", doc.at(&(citation.span.start..citation.name.end)))
    } else {
        single_spaced(doc.at(&citation.span))
    }
}

fn vagueness(doc: &Doc, claim: &SymbolClaim, samples: &SampleNames) -> Option<&'static Reason> {
    let Citation { symbol, span, .. } = &claim.citation;
    if samples.has(symbol) {
        return Some(&DEFINED_BY_SAMPLE);
    }
    let (name, is_one_word) = (&symbol.name, !is_compound(&symbol.name));
    match symbol.qualifier {
        Qualifier::Expression if is_one_word && symbol.form == CitedAs::Call => return Some(&UNKNOWN_RECEIVER),
        Qualifier::Expression | Qualifier::Name(_) => return None,
        Qualifier::None => {}
    }
    if is_constructor(name) {
        return Some(&BARE_CONSTRUCTOR);
    }
    match symbol.form {
        CitedAs::Name if is_one_word && !is_capitalised(name) && !is_called_a_function(doc, span) => Some(&PLAIN_WORD),
        CitedAs::Name if is_one_word && is_among_labels(doc, span) && !is_called_a_function(doc, span) => {
            Some(&A_LABEL)
        }
        CitedAs::Function if name == "main" => Some(&DEFINED_BY_SAMPLE),
        CitedAs::Name | CitedAs::Call | CitedAs::Function | CitedAs::Type | CitedAs::Field => None,
    }
}

/// Whether its block sets a phrase such as `Save As` as code, which shows that code spans quote text there.
fn is_among_labels(doc: &Doc, span: &Span) -> bool {
    let Some(block) = doc.block_at(span.start) else { return false };
    let is_a_label = |text: &str| {
        text.starts_with(char::is_uppercase)
            && text.contains(' ')
            && text.chars().all(|it| it.is_alphabetic() || it == ' ')
    };
    block.inlines_of(InlineKind::Code).any(|code| is_a_label(doc.at(&code.span)))
}

/// Whether a word near the span, on its own line, says that it names a function.
fn is_called_a_function(doc: &Doc, span: &Span) -> bool {
    let source = doc.source();
    let start = source.ceil_char_boundary(span.start.saturating_sub(NEARBY_BYTES));
    let end = source.floor_char_boundary(span.end + NEARBY_BYTES);
    let start = source[start..span.start].rfind('\n').map_or(start, |at| start + at);
    let end = source[span.end..end].find('\n').map_or(end, |at| span.end + at);
    words(&source[start..end]).any(|word| vocabulary::FUNCTION_CUES.iter().any(|cue| cue.eq_ignore_ascii_case(word)))
}

fn firmness(doc: &Doc, block: &Block, citation: &Citation) -> Firmness {
    if !doc.is_for_agents() || citation.has_body || !is_declaration(doc, block, citation) {
        return Firmness::Mentioned;
    }
    if doc.path.contains("/context/specs/") || is_labelled_as_signature(doc, block, citation) {
        return Firmness::Specified;
    }
    if citation.symbol.list.is_some() { Firmness::Declared } else { Firmness::Mentioned }
}

fn is_declaration(doc: &Doc, block: &Block, citation: &Citation) -> bool {
    let symbol = &citation.symbol;
    match symbol.form {
        CitedAs::Name => false,
        CitedAs::Call if is_fenced(block) => symbol.result.is_some() && symbol.language.is_some(),
        CitedAs::Call => signature::is_declaration(symbol, None) || is_labelled_as_signature(doc, block, citation),
        CitedAs::Function | CitedAs::Type | CitedAs::Field => true,
    }
}

/// Whether a label such as "**Signature:**" comes just before the citation's span or fence.
fn is_labelled_as_signature(doc: &Doc, block: &Block, citation: &Citation) -> bool {
    let start = if is_fenced(block) { block.span.start } else { citation.span.start };
    let mut before = &doc.source()[doc.source().ceil_char_boundary(start.saturating_sub(NEARBY_BYTES))..start];
    if start > block.span.start
        && let Some((before_the_span, _)) = before.rsplit_once('`')
    {
        before = before_the_span;
    }
    let before = before.replace(['*', '_'], "").to_lowercase();
    let Some(label) = before.trim_end().strip_suffix(':') else { return false };
    vocabulary::SIGNATURE_LABELS.iter().any(|known| label.ends_with(known))
}

fn is_fenced(block: &Block) -> bool {
    matches!(block.kind, BlockKind::Code { .. })
}
