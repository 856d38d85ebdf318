//! Whether a version of a doc holds the text of a claim. Line breaks and indentation do not count.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashMap;

use crate::base::text::Text;
use crate::formats::Span;

/// The texts of some claims, to be looked for together.
pub struct TextSearch {
    /// Each distinct text once.
    texts: Vec<String>,
    /// For each claim, the position of its text, unless that is empty.
    positions: Vec<Option<usize>>,
    /// `None` if the texts are too many to search for.
    automaton: Option<AhoCorasick>,
}

impl TextSearch {
    pub fn new(source: &str, spans: &[Span]) -> Self {
        let mut texts = Vec::new();
        let mut known = FxHashMap::default();
        let mut position_of = |span: &Span| {
            let text = unwrapped(source.get(whole_words(source.as_bytes(), span))?);
            if text.is_empty() {
                return None;
            }
            Some(*known.entry(text).or_insert_with_key(|text| {
                texts.push(text.clone());
                texts.len() - 1
            }))
        };
        let positions = spans.iter().map(&mut position_of).collect();
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&texts).ok();
        Self { texts, positions, automaton }
    }

    pub fn texts(&self) -> impl Iterator<Item = Option<&str>> {
        self.positions.iter().map(|position| Some(self.texts[(*position)?].as_str()))
    }

    /// For each claim, whether this version of the doc has its text, and not as part of a longer name.
    pub fn held_by(&self, version: Vec<u8>) -> Vec<bool> {
        let version = Text::decode(version);
        let has_phrases = self.texts.iter().any(|text| text.contains(' '));
        let rewrapped = if has_phrases { Some(unwrapped(version.as_str())) } else { None };
        let source = rewrapped.as_deref().unwrap_or(version.as_str());
        let mut is_held = vec![false; self.texts.len()];
        for found in self.automaton.iter().flat_map(|automaton| automaton.find_overlapping_iter(source)) {
            let is_held = &mut is_held[found.pattern()];
            *is_held = *is_held
                || !(goes_on_before(source.as_bytes(), found.start()) || goes_on(source.as_bytes(), found.end()));
        }
        self.positions.iter().map(|position| position.is_some_and(|position| is_held[position])).collect()
    }
}

/// With one space between words, and without the marks that start the lines of a quotation.
fn unwrapped(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace().filter(|word| *word != ">") {
        if !result.is_empty() {
            result.push(' ');
        }
        result.push_str(word);
    }
    result
}

/// Widens a span until it cuts no name or path, so that the doc as it stands always holds the text.
fn whole_words(source: &[u8], span: &Span) -> Span {
    let (mut start, mut end) = (span.start, span.end);
    if span.is_empty() {
        return start..end;
    }
    while goes_on_before(source, start) {
        start -= 1;
    }
    while goes_on(source, end) {
        end += 1;
    }
    start..end
}

/// Whether a name or path that seems to start here began earlier.
fn goes_on_before(source: &[u8], start: usize) -> bool {
    let is_part = |byte: &u8| is_in_a_path(*byte) || *byte == b'.';
    source.get(start).is_some_and(is_part) && source[..start].last().is_some_and(is_part)
}

/// Whether a name or path that seems to end here goes on, as `a.ts` does in `a.ts.map` and `test` in `test:unit`.
fn goes_on(source: &[u8], end: usize) -> bool {
    match source[end..] {
        [b'.', next, ..] => next.is_ascii_alphanumeric(),
        [b':', next, ..] => next.is_ascii_alphabetic(),
        [next, ..] => is_in_a_path(next),
        [] => false,
    }
}

fn is_in_a_path(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'/')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_holds_a_text_only_whole() {
        let cases = [
            (true, "src/a.ts", "See `src/a.ts:12`."),
            (true, "src/a.ts", "It is src/a.ts."),
            (true, "npm run lint", "> Run `npm\n> run   lint` first"),
            (true, "(b.md", "[it](b.md#top)"),
            (false, "src/a.ts", "`lib/src/a.ts`"),
            (false, "a.ts", "`data.ts` and `a.tsx` and `a.ts.map`"),
            (false, "npm run test", "`npm run test:unit`"),
            (false, "(b.md", "[b.md](../b.md)"),
        ];
        for (expected, text, version) in cases {
            let span = 0..text.len();
            assert_eq!(TextSearch::new(text, &[span]).held_by(version.into()), [expected], "{text} in {version}");
        }
    }
}
