//! List items that begin with an id, and the ids that a text mentions.

use std::collections::{BTreeMap, BTreeSet};

use aho_corasick::{AhoCorasick, MatchKind};

use crate::audits::project::terms::is_whole_word;
use crate::formats::markdown::{BlockKind, Document};
use crate::formats::{Span, span_of};

/// With a hyphen and a number, as in `UTF-8`, these look like ids and are not.
const STANDARDS: [&str; 7] = ["AES", "GPT", "ISO", "RFC", "SHA", "TLS", "UTF"];

pub struct ListItem<'a> {
    pub id: Option<&'a str>,
    /// Its first paragraph, without the id.
    pub text: &'a str,
    /// From its id to the end of all that is nested in it.
    pub span: Span,
    pub has_checkbox: bool,
    pub is_nested: bool,
}

pub fn in_lists(source: &str) -> Vec<ListItem<'_>> {
    let mut items = items_with_possible_ids(source);
    let mut prefix_counts = BTreeMap::<&str, usize>::new();
    for id in items.iter().filter_map(|item| item.id) {
        *prefix_counts.entry(prefix_of(id)).or_default() += 1;
    }
    for item in &mut items {
        let Some(id) = item.id.take() else { continue };
        let (rest, prefix) = (&item.text[span_of(id, item.text).end..], prefix_of(id));
        // "S3 uploads" has no id, but "R1: uploads" and "REQ-1 uploads" have, as has "R1" beside "R2".
        let is_set_off = rest.trim_start().starts_with([':', '.', ')', ']', '*', '`', '-', '–', '—', '[']);
        let is_hyphenated = prefix.strip_suffix('-').is_some_and(|name| !STANDARDS.contains(&name));
        let is_in_a_series = prefix_counts[prefix] > 1;
        let is_task_number = item.has_checkbox && prefix == "T";
        if is_set_off || is_hyphenated || is_in_a_series || is_task_number {
            let is_mark = |character: char| character.is_whitespace() || ":.)]*-–—".contains(character);
            item.id = Some(id);
            item.text = rest.strip_prefix('`').unwrap_or(rest).trim_start_matches(is_mark);
        }
    }
    items
}

/// Here `id` is any opening word with the shape of one, and `text` still holds it.
fn items_with_possible_ids(source: &str) -> Vec<ListItem<'_>> {
    let document = Document::parse(source);
    let mut items = Vec::new();
    for (block, end) in document.blocks.iter().zip(ends_with_nested_blocks(&document)) {
        let Some(first) = block.inlines.first() else { continue };
        if block.kind != BlockKind::Item || first.struck_out {
            continue;
        }
        let line_start = source[..first.span.start].rfind('\n').map_or(0, |at| at + 1);
        let marker = &source[line_start..first.span.start];
        let text = source.get(first.span.start..block.span.end).unwrap_or_default().trim();
        items.push(ListItem {
            id: leading_id(text.trim_start_matches(['[', '('])),
            text,
            span: first.span.start..end.max(first.span.start),
            has_checkbox: ["[ ]", "[x]", "[X]"].iter().any(|checkbox| marker.contains(checkbox)),
            is_nested: document.lead_ins(block).any(|above| above.kind == BlockKind::Item),
        });
    }
    items
}

/// Where each block ends. For a list item, that is after all that is nested in it.
fn ends_with_nested_blocks(document: &Document) -> Vec<usize> {
    let mut ends: Vec<_> = document.blocks.iter().map(|block| block.span.end).collect();
    for (index, block) in document.blocks.iter().enumerate().rev() {
        if let Some(parent) = block.lead_in
            && document.blocks[parent].kind == BlockKind::Item
        {
            ends[parent] = ends[parent].max(ends[index]);
        }
    }
    ends
}

/// Capital letters and a number, such as `R1`, `REQ-12`, `NFR-SEC-2` or `US1.3`.
fn leading_id(text: &str) -> Option<&str> {
    let number = text.trim_start_matches(|character: char| character.is_ascii_uppercase() || character == '-');
    let rest = number.trim_start_matches(|character: char| character.is_ascii_digit() || character == '.');
    let id = text[..text.len() - rest.len()].trim_end_matches('.');
    let has_letters_and_number = text.starts_with(|first: char| first.is_ascii_uppercase())
        && number.starts_with(|first: char| first.is_ascii_digit());
    if has_letters_and_number && is_whole_word(text, 0..id.len()) { Some(id) } else { None }
}

fn prefix_of(id: &str) -> &str {
    id.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}

/// Finds known ids in a text, as whole words in any letter case.
pub struct IdFinder<'a> {
    ids: Vec<&'a str>,
    finder: AhoCorasick,
}

impl<'a> IdFinder<'a> {
    pub fn of(ids: Vec<&'a str>) -> Result<Self, aho_corasick::BuildError> {
        let finder =
            AhoCorasick::builder().ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest).build(&ids)?;
        Ok(Self { ids, finder })
    }

    pub fn within(&self, text: &str) -> BTreeSet<&'a str> {
        let has_sub_number = |end: usize| {
            text[end..].strip_prefix('.').is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
        };
        let found = self
            .finder
            .find_iter(text)
            .filter(|found| is_whole_word(text, found.range()) && !has_sub_number(found.end()));
        found.map(|found| self.ids[found.pattern().as_usize()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_id_is_told_from_a_name_with_a_number() {
        let source = "- **REQ-1**: a\n- [US2] b\n- R1 c\n- R2.1 d\n- S3 uploads\n- UTF-8 names\n- OAuth2: e\n- ~~X1: f~~\n1. `NFR-SEC-2` g\n";
        let items: Vec<_> =
            in_lists(source).iter().map(|item| format!("{}|{}", item.id.unwrap_or_default(), item.text)).collect();
        assert_eq!(
            items,
            ["REQ-1|a", "US2|b", "R1|c", "R2.1|d", "|S3 uploads", "|UTF-8 names", "|OAuth2: e", "NFR-SEC-2|g"]
        );
    }

    #[test]
    fn a_mention_is_a_whole_id() {
        let mentions = IdFinder::of(vec!["R1", "R2", "R3", "R10"]).unwrap();
        assert_eq!(mentions.within("fix(r10): PR1, R11, R2.1 and R3."), BTreeSet::from(["R10", "R3"]));
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn items_lie_within_the_text(source in r"(- |  |\[ \] |R1|T-2|[é.:*`~\[(>]|\r?\n){0,24}") {
            for item in in_lists(&source) {
                prop_assert!(item.id.is_none_or(|id| source[item.span].contains(id)));
            }
        }
    }
}
