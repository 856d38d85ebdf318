//! The defaults that a doc states, in a table's column or in a sentence.

use super::claim::{NameClaim, Setting};
use super::question::NameQuestion;
use crate::audits::docs::sentence::{head, last_sentence, tail};
use crate::audits::docs::{Doc, vocabulary};
use crate::formats::languages::literals::{normalised, number};
use crate::formats::languages::words::{is_distinctive, is_name_character, names};
use crate::formats::markdown::{Block, BlockKind, InlineKind};
use crate::formats::{Span, span_of};

pub fn of(doc: &Doc) -> Vec<NameClaim> {
    let mut claims = Vec::new();
    for block in &doc.markdown.blocks {
        let stated = match &block.kind {
            BlockKind::Row { header, cells } => in_column(doc, block, *header, cells).or_else(|| in_text(doc, block)),
            BlockKind::Paragraph | BlockKind::Item => in_text(doc, block),
            _ => None,
        };
        claims.extend(stated.map(|StatedDefault { key, value }| NameClaim {
            span: span_of(value, doc.source()),
            life_span: span_of(key, doc.source()),
            question: NameQuestion::Default { key: key.to_owned(), value: normalised(value) },
            setting: Setting::Prose,
        }));
    }
    claims
}

/// Both are slices of the doc.
struct StatedDefault<'d> {
    key: &'d str,
    value: &'d str,
}

fn in_column<'d>(doc: &'d Doc, row: &Block, header: usize, cells: &[Span]) -> Option<StatedDefault<'d>> {
    let BlockKind::Row { cells: titles, .. } = &doc.markdown.blocks.get(header)?.kind else { return None };
    let is_for_defaults = |title: &Span| {
        let title = doc.at(title).trim_matches('*');
        title.eq_ignore_ascii_case("default") || title.eq_ignore_ascii_case("default value")
    };
    let cell = cells.get(titles.iter().position(is_for_defaults).filter(|column| *column > 0)?)?;
    let value = value_at(doc.at(cell))?;
    // More than a unit or a remark after it may make it one of several.
    let rest = doc.at(&(span_of(value, doc.source()).end..cell.end)).trim_start_matches(['`', '"', '\'']);
    if rest.contains(['`', ',', '/']) {
        return None;
    }
    Some(StatedDefault { key: only_key_in(doc, row, cells.first()?)?, value })
}

fn in_text<'d>(doc: &'d Doc, block: &Block) -> Option<StatedDefault<'d>> {
    let text = doc.at(&block.span);
    let mut cues = text.match_indices("efault").filter_map(|(at, _)| {
        let word = names(text.get(at.checked_sub(1)?..)?).next()?;
        let span = span_of(word, doc.source());
        let is_prose = block.inline_at(span.start)?.kind == InlineKind::Text;
        let is_the_cue = word.eq_ignore_ascii_case("default") || word.eq_ignore_ascii_case("defaults");
        if is_prose && is_the_cue {
            Some((span.start, value_after_the_cue(doc.at(&(span.end..block.span.end)))?))
        } else {
            None
        }
    });
    let (Some((cue, value)), None) = (cues.next(), cues.next()) else { return None };
    let before = doc.at(&(block.span.start..cue));
    let sentence = span_of(last_sentence(tail(before)), doc.source());
    // An item or a row opens with its key, and may go on for several sentences.
    let opens_with_a_key = block.inlines.first().is_some_and(|first| first.kind == InlineKind::Code);
    let is_an_entry = opens_with_a_key && block.kind != BlockKind::Paragraph;
    Some(StatedDefault {
        key: only_key_in(doc, block, &if is_an_entry { block.span.start..cue } else { sentence })?,
        value,
    })
}

/// As in "default: 5", "defaults to `5`" and "the default is 5".
fn value_after_the_cue(text: &str) -> Option<&str> {
    let mut rest = head(text).trim_start_matches([':', '=', '*', ' ', '\r', '\n']);
    for joint in vocabulary::BEFORE_A_DEFAULT.iter() {
        if let Some(after) = rest.strip_prefix(joint).filter(|after| !after.starts_with(is_name_character)) {
            rest = after.trim_start_matches([':', '*', ' ', '\r', '\n']);
        }
    }
    let value = value_at(rest)?;
    // "The default `x` command" gives no value.
    let after = rest[span_of(value, rest).end..].trim_start_matches(['`', '"', '\'', '*']);
    let has_no_joint = text.trim_start_matches(' ').len() == rest.len() + text.len() - head(text).len();
    if has_no_joint && after.starts_with(' ') && number(value).is_none() { None } else { Some(value) }
}

/// A number or a truth value, or else one word that is set as code or in quotes.
fn value_at(text: &str) -> Option<&str> {
    let bare = text.trim_start_matches(['`', '"', '\'']);
    if bare.len() < text.len() {
        let value = &bare[..bare.find(['`', '"', '\''])?];
        let is_plain = value.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '-')
            && value.chars().all(|it| is_name_character(it) || "-.:/@".contains(it));
        let stands_for_none = vocabulary::NO_VALUE.contains(&value.to_lowercase());
        return if is_plain && !stands_for_none { Some(value) } else { None };
    }
    let length = bare.find(|it: char| !is_name_character(it) && !"-.,".contains(it)).unwrap_or(bare.len());
    let value = bare[..length].trim_end_matches(['.', ',']);
    let is_a_truth_value = value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false");
    if number(value).is_some() || is_a_truth_value { Some(value) } else { None }
}

fn only_key_in<'d>(doc: &'d Doc, block: &Block, within: &Span) -> Option<&'d str> {
    let spans = block.inlines_of(InlineKind::Code).filter(|code| within.contains(&code.span.start));
    let mut keys = spans.filter_map(|code| key_in(doc.at(&code.span)));
    if let (Some(only), None) = (keys.next(), keys.next()) { Some(only) } else { None }
}

/// The `--jobs` of `-j, --jobs <N>`, and the `ttl_seconds` of `cache.ttl_seconds`.
fn key_in(code: &str) -> Option<&str> {
    if code.starts_with('-') {
        return code.split([' ', '=', ',']).find(|word| word.len() > 3 && word.starts_with("--"));
    }
    let key = code.split(['=', ':', '?']).next()?.trim_start_matches('$').rsplit('.').next()?;
    if key.chars().all(is_name_character) && is_distinctive(key) { Some(key) } else { None }
}
