//! Docs that name what is gone on purpose. A dead name is far more often told of than a dead path is.

use crate::audits::docs::claims::symbols::audience::{AroundRemoval, is_not_about_other_versions};
use crate::audits::docs::claims::{NEGATED, Silence};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::sentence::{Words, first_sentence, head, last_sentence, tail};
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, vocabulary};
use crate::finding::Reason;
use crate::formats::languages::place::WordPlace;
use crate::formats::languages::words::names;
use crate::formats::markdown::BlockKind;
use crate::formats::{Span, span_of};
use crate::git::ObjectId;

static REWORDED_WITH_THE_REMOVAL: Reason = Reason::new(
    "reworded-with-the-removal",
    "the change that removed it also rewrote the words around it, so they are taken to tell of that",
);

/// How many words on each side of a name are compared between two versions of its doc.
const WORDS_COMPARED: usize = 3;
/// They lie within this many bytes.
const NEARBY_BYTES: usize = 200;

/// What the text alone shows. It is asked before any history is read.
pub fn is_of_the_present(doc: &Doc, span: &Span) -> Result<(), Silence> {
    is_not_about_other_versions(doc)?;
    let opening = doc.block_at(span.start).map_or("", |block| head(doc.at(&(block.span.start..span.start))));
    let label = opening.split_once(':').map_or("", |(label, _)| label);
    let is_labelled_so = !label.contains('`') && Words::new(label).first(1).has(&vocabulary::LABELS_OF_THE_PAST);
    if is_labelled_so || is_a_work_item(doc, span) || Mention::of(doc, span) == Mention::Negated {
        Err(&NEGATED)
    } else {
        Ok(())
    }
}

/// A line of a checklist, or a sentence that cites a ticket such as `#123`, tells of one piece of work.
fn is_a_work_item(doc: &Doc, span: &Span) -> bool {
    let Some(block) = doc.block_at(span.start).filter(|block| !matches!(block.kind, BlockKind::Code { .. })) else {
        return false;
    };
    let source = doc.source();
    let line_start = source[..block.span.start].rfind('\n').map_or(0, |at| at + 1);
    let is_ticked = head(&source[line_start..]).trim_start_matches(['-', '*', ' ']).starts_with("[x]");
    let before = last_sentence(tail(doc.at(&(block.span.start..span.start))));
    let after = first_sentence(head(doc.at(&(span.end..block.span.end))));
    let is_a_ticket = |word: &str| {
        let number = word.strip_prefix('#').unwrap_or_default().trim_end_matches(['.', ',', ':', ';']);
        number.len() > 1 && number.parse::<u32>().is_ok()
    };
    is_ticked || [before, after].iter().flat_map(|text| text.split([' ', '\r', '\n', '(', ')'])).any(is_a_ticket)
}

/// Whoever removes a name and rewrites its sentence at once, keeping the name, has not overlooked it.
///
/// `removal` is `None` for the change being checked.
pub fn was_not_reworded_with(view: &View, doc: &Doc, span: &Span, removal: Option<ObjectId>) -> Result<(), Silence> {
    let Some(AroundRemoval { before, after }) = AroundRemoval::read(view, doc, removal) else { return Ok(()) };
    let (name, now) = (doc.at(span), words_around(doc.source(), span));
    let has_these_words = |text: &str| {
        WordPlace::find_all(text, name).map(|place| words_around(text, &span_of(place.word, text))).any(|then| {
            // A line that is added above or below changes only one side.
            then[0] == now[0] || then[1] == now[1]
        })
    };
    let was_reworded = !has_these_words(before.as_str()) && after.is_none_or(|after| has_these_words(after.as_str()));
    if was_reworded { Err(&REWORDED_WITH_THE_REMOVAL) } else { Ok(()) }
}

/// Those before, and those after.
fn words_around<'t>(text: &'t str, span: &Span) -> [Vec<&'t str>; 2] {
    let before = &text[text.ceil_char_boundary(span.start.saturating_sub(NEARBY_BYTES))..span.start];
    let after = &text[span.end..text.floor_char_boundary(span.end + NEARBY_BYTES)];
    let mut before: Vec<_> = names(before).collect();
    [before.split_off(before.len().saturating_sub(WORDS_COMPARED)), names(after).take(WORDS_COMPARED).collect()]
}
