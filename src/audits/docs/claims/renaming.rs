//! The fix for a name that the code has changed.

use crate::audits::docs::Doc;
use crate::audits::docs::mention::Mention;
use crate::finding::{Edit, Fix, Safety};
use crate::formats::languages::cited::is_file_name;
use crate::formats::languages::place::WordPlace;
use crate::formats::languages::words::is_compound;
use crate::formats::{Span, span_of};

/// Each finding carries the whole fix, so past this many mentions each is left to its own.
const MOST_MENTIONS: usize = 200;

pub fn here(doc: &Doc, name: Span, new_name: &str) -> Fix {
    Fix::replace(Safety::Unsafe, format!("rename it to `{new_name}`"), &doc.path, name, new_name)
}

/// Renames every mention in the doc. A name of one word may be English elsewhere, and is renamed only here.
pub fn throughout(doc: &Doc, name: Span, new_name: &str) -> Fix {
    let old_name = doc.at(&name);
    if !is_compound(old_name) && !old_name.contains('-') {
        return here(doc, name, new_name);
    }
    let places: Vec<_> = WordPlace::find_all(doc.source(), old_name).take(MOST_MENTIONS + 1).collect();
    if places.len() > MOST_MENTIONS {
        return here(doc, name, new_name);
    }
    let spans = places.iter().map(|place| (place, span_of(place.word, doc.source())));
    let mentions = spans.filter(|(place, span)| *span == name || is_a_mention(doc, place, span));
    let edit = |(_, span)| Edit::Replace { path: doc.path.clone(), span, text: new_name.to_owned() };
    let edits: Vec<_> = mentions.map(edit).collect();
    if edits.len() <= 1 {
        return here(doc, name, new_name);
    }
    Fix::edits(Safety::Unsafe, format!("rename it to `{new_name}`, in all {} places", edits.len()), edits)
}

/// A path, a link's destination and a sentence about the old name stay as they are.
fn is_a_mention(doc: &Doc, place: &WordPlace, span: &Span) -> bool {
    let is_shown = doc.block_at(span.start).is_some_and(|block| block.inline_at(span.start).is_some());
    is_shown && !is_part_of_a_path(place) && !place.is_hyphenated() && Mention::of(doc, span) != Mention::Negated
}

pub fn is_part_of_a_path(place: &WordPlace) -> bool {
    let rest = place.after.split(|it: char| !it.is_alphanumeric() && it != '.').next().unwrap_or_default();
    let closes_a_tag = place.before.ends_with("</");
    let opens_one = place.after.starts_with("/>");
    (place.before.ends_with('/') && !closes_a_tag)
        || (place.after.starts_with('/') && !opens_one)
        || (is_file_name(rest) && !place.after[rest.len()..].starts_with('('))
}
