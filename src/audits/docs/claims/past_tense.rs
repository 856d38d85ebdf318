//! Docs that name what is gone on purpose.

use std::sync::Arc;

use super::{NEGATED, Silence};
use crate::audits::docs::mention::{Mention, RestOfSentence};
use crate::audits::docs::sentence::{Words, first_sentence, head, last_sentence, tail};
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, vocabulary};
use crate::finding::Reason;
use crate::formats::languages::place::WordPlace;
use crate::formats::languages::words::names;
use crate::formats::markdown::BlockKind;
use crate::formats::{Span, span_of};
use crate::git::ObjectId;

static VERSION_NOTES: Reason = Reason::new(
    "version-notes",
    "its path says that it is about other versions or upgrading, so it names what is gone",
);

static REWORDED_WITH_THE_REMOVAL: Reason = Reason::new(
    "reworded-with-the-removal",
    "the change that removed it also rewrote the words around it, so they are taken to tell of that",
);

/// How many words on each side of a name are compared between two versions of its doc.
const WORDS_COMPARED: usize = 3;
/// A name that a doc has more often than this is not looked at so closely.
const MENTIONS_COMPARED: usize = 32;
/// The words lie within this many bytes.
const NEARBY_BYTES: usize = 200;

/// What the text alone shows. It is asked before any history is read.
pub fn is_of_the_present(doc: &Doc, span: &Span) -> Result<(), Silence> {
    is_not_about_other_versions(doc)?;
    let opening = doc.block_at(span.start).map_or("", |block| head(doc.at(&(block.span.start..span.start))));
    let label = opening.split_once(':').map_or("", |(label, _)| label);
    let is_labelled_so = !label.contains('`') && Words::new(label).first(1).has(&vocabulary::LABELS_OF_THE_PAST);
    if is_labelled_so || Mention::of(doc, span) == Mention::Negated { Err(&NEGATED) } else { Ok(()) }
}

fn is_not_about_other_versions(doc: &Doc) -> Result<(), Silence> {
    let mut words = doc.path.split(['/', '-', '_', '.']);
    if !doc.is_for_agents() && words.any(|word| vocabulary::WORDS_OF_VERSION_NOTES.contains(word)) {
        return Err(&VERSION_NOTES);
    }
    Ok(())
}

/// A line of a checklist, or a sentence that cites a ticket such as `#123`, tells of one piece of work.
pub fn is_a_work_item(doc: &Doc, span: &Span) -> bool {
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

/// Whether a sentence may be about the removal of what it names: it looks back, or someone has rewritten the words
/// beside the name since then and kept the name. Neither is enough for silence, and either is too much for a block.
///
/// `removal` is `None` for the change being checked.
pub fn may_tell_of_the_removal(view: &View, doc: &Doc, span: &Span, removal: Option<ObjectId>) -> bool {
    let Some(sentence) = RestOfSentence::in_prose(doc, span) else { return false };
    if sentence.has(&vocabulary::WORDS_THAT_LOOK_BACK) || sentence.has(&vocabulary::PAST_AFTER) {
        return true;
    }
    let Some(old) = commit_before(view, removal).and_then(|commit| view.version_at(commit, &doc.path, doc.kind)) else {
        return false;
    };
    let text = doc.at(span);
    if doc.block_at(span.start).is_some_and(|block| old.source().contains(doc.at(&block.span))) {
        return false;
    }
    let is_worded_alike = |at: usize| {
        RestOfSentence::in_prose(&old, &(at..at + text.len()))
            .is_some_and(|then| then.is_alike_nearby(&sentence, WORDS_COMPARED))
    };
    // A mention that has been added is no rewrite of an old one.
    let count_in = |version: &Doc| version.source().matches(text).take(MENTIONS_COMPARED + 1).count();
    let is_an_old_mention = (count_in(doc)..=MENTIONS_COMPARED).contains(&count_in(&old));
    is_an_old_mention && !old.source().match_indices(text).any(|(at, _)| is_worded_alike(at))
}

fn commit_before(view: &View, removal: Option<ObjectId>) -> Option<ObjectId> {
    match removal {
        Some(commit) => view.cx.past.first_parent(commit),
        None => view.cx.past.bases().first().map(|base| base.commit),
    }
}

/// A doc on each side of the change that removed something from the code.
pub struct AroundRemoval {
    pub before: Arc<Doc>,
    /// `None` where the doc as it is now must stand in for it.
    pub after: Option<Arc<Doc>>,
}

impl AroundRemoval {
    /// `removal` is `None` for the change being checked. It gives `None` if there is no earlier version to read.
    pub fn read(view: &View, doc: &Doc, removal: Option<ObjectId>) -> Option<Self> {
        let version = |commit| view.version_at(commit, &doc.path, doc.kind);
        Some(Self { before: version(commit_before(view, removal)?)?, after: removal.and_then(version) })
    }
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
    let was_reworded = !has_these_words(before.source()) && after.is_none_or(|after| has_these_words(after.source()));
    if was_reworded { Err(&REWORDED_WITH_THE_REMOVAL) } else { Ok(()) }
}

/// Those before, and those after.
fn words_around<'t>(text: &'t str, span: &Span) -> [Vec<&'t str>; 2] {
    let before = &text[text.ceil_char_boundary(span.start.saturating_sub(NEARBY_BYTES))..span.start];
    let after = &text[span.end..text.floor_char_boundary(span.end + NEARBY_BYTES)];
    let mut before: Vec<_> = names(before).collect();
    [before.split_off(before.len().saturating_sub(WORDS_COMPARED)), names(after).take(WORDS_COMPARED).collect()]
}
