//! The words that a doc presents as libraries in use.

use crate::audits::docs::claims::declarations::is_introduced_by;
use crate::audits::docs::sentence::{Words, first_sentence, head, last_sentence, tail};
use crate::audits::docs::{Doc, vocabulary};
use crate::formats::manifests::package_names::{is_a_runtime, is_a_service, package_key};
use crate::formats::markdown::{Block, BlockKind, InlineKind};
use crate::formats::{Span, span_of};

#[derive(Debug, Clone)]
pub struct NamedLibrary {
    pub span: Span,
    /// See [`package_key`].
    pub key: String,
}

/// How a word is set.
#[derive(Clone, Copy, PartialEq)]
enum Typeface {
    Code,
    Prose,
}

pub(super) fn libraries_in(doc: &Doc) -> Vec<NamedLibrary> {
    let mut libraries = Vec::new();
    for block in &doc.markdown.blocks {
        if !matches!(block.kind, BlockKind::Paragraph | BlockKind::Item | BlockKind::Row { .. }) {
            continue;
        }
        let is_in_the_stack =
            block.kind != BlockKind::Paragraph && is_introduced_by(doc, block, &vocabulary::STACK_TITLES);
        for (word, typeface) in words_of(doc, block) {
            let (span, key) = (span_of(word, doc.source()), package_key(word));
            let is_presented = if is_in_the_stack {
                is_an_entry(doc, block, &span) || is_said_to_be_used(doc, block, &span, typeface)
            } else {
                (typeface == Typeface::Code || word.starts_with(char::is_uppercase))
                    && is_said_to_be_used(doc, block, &span, typeface)
            };
            if is_presented && key.len() > 2 && !is_ordinary(&key) {
                libraries.push(NamedLibrary { span, key });
            }
        }
    }
    libraries
}

/// The code spans and words of a block that a package could be called.
fn words_of<'d>(doc: &'d Doc, block: &Block) -> Vec<(&'d str, Typeface)> {
    let is_in_a_name = |character: char| character.is_ascii_alphanumeric() || "@/-_.".contains(character);
    let mut words = Vec::new();
    for inline in &block.inlines {
        let text = doc.at(&inline.span);
        match inline.kind {
            InlineKind::Code if text.chars().all(|it| is_in_a_name(it) && !it.is_uppercase()) => {
                words.push((text, Typeface::Code));
            }
            InlineKind::Text => {
                let in_prose = text.split(|character| !is_in_a_name(character));
                words.extend(in_prose.map(|word| (word.trim_end_matches('.'), Typeface::Prose)));
            }
            InlineKind::Code | InlineKind::Html => {}
        }
    }
    words.retain(|(word, _)| {
        let is_scoped = word.starts_with('@') && word.matches('/').count() == 1;
        let has_a_file_ending = word.contains('.') && !word.ends_with(".js");
        is_scoped || (word.starts_with(char::is_alphabetic) && !word.contains('/') && !has_a_file_ending)
    });
    words
}

fn is_ordinary(key: &str) -> bool {
    vocabulary::ORDINARY_PACKAGE_NAMES.contains(key) || is_a_service(key) || is_a_runtime(key)
}

/// In a list of the stack, a name opens its item or its cell, or follows a label or another name.
fn is_an_entry(doc: &Doc, block: &Block, span: &Span) -> bool {
    let before = tail(doc.at(&(block.span.start..span.start))).trim_end_matches([' ', '*', '_', '`', '[']);
    let after = doc.at(&(span.end..block.span.end));
    let is_a_label = after.trim_start_matches('*').starts_with(':') && !before.contains(':') && after.contains(", ");
    !is_a_label && (before.is_empty() || before.ends_with([':', '|', ',', '+', '(', '-']) || before.ends_with(" and"))
}

fn is_said_to_be_used(doc: &Doc, block: &Block, span: &Span, typeface: Typeface) -> bool {
    let before = tail(doc.at(&(block.span.start..span.start)));
    let before = Words::leading_up_to(last_sentence(if typeface == Typeface::Code {
        before.trim_end_matches('`')
    } else {
        before
    }));
    if before.last(2).has(&vocabulary::IN_USE_BEFORE) {
        return true;
    }
    // What a product for users works with, or is used with, need not be among its dependencies.
    let after = Words::new(first_sentence(head(doc.at(&(span.end..block.span.end))).trim_start_matches('`')));
    doc.is_for_agents()
        && (before.last(1).has(&vocabulary::USING_BEFORE) || after.first(1).has(&vocabulary::LIBRARY_NOUNS))
}
