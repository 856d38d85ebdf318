//! Whether a version of a doc holds the text of a claim. Line breaks and indentation do not count.

use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashMap;

use crate::base::text::Text;
use crate::formats::{Span, span_of};

/// Up to this many texts, a search for each is quicker than one for all.
const FEW_TEXTS: usize = 48;

/// The texts of some claims, to be looked for together.
pub struct TextSearch {
    /// Each distinct text once.
    texts: Vec<String>,
    /// For each claim, the position of its text, unless that is empty.
    positions: Vec<Option<usize>>,
    /// `None` if the texts are too many to search for.
    automaton: OnceLock<Option<AhoCorasick>>,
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
        Self { texts, positions, automaton: OnceLock::new() }
    }

    pub fn texts(&self) -> impl Iterator<Item = Option<&str>> {
        self.positions.iter().map(|position| Some(self.texts[(*position)?].as_str()))
    }

    /// For each claim, whether this version of the doc has its text, and not as part of a longer name.
    pub fn held_by(&self, version: Vec<u8>) -> Vec<bool> {
        let version = Text::decode(version);
        let is_held = if self.texts.len() <= FEW_TEXTS {
            self.texts.iter().map(|text| holds(version.as_str().as_bytes(), text)).collect()
        } else {
            self.search_for_all(version.as_str())
        };
        self.positions.iter().map(|position| position.is_some_and(|position| is_held[position])).collect()
    }

    fn search_for_all(&self, version: &str) -> Vec<bool> {
        let has_phrases = self.texts.iter().any(|text| text.contains(' '));
        let rewrapped = if has_phrases { Some(unwrapped(version)) } else { None };
        let source = rewrapped.as_deref().unwrap_or(version).as_bytes();
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&self.texts).ok();
        let mut is_held = vec![false; self.texts.len()];
        for found in
            self.automaton.get_or_init(build).iter().flat_map(|automaton| automaton.find_overlapping_iter(source))
        {
            let is_held = &mut is_held[found.pattern()];
            *is_held = *is_held || !(goes_on_before(source, found.start()) || goes_on(source, found.end()));
        }
        is_held
    }
}

fn holds(version: &[u8], text: &str) -> bool {
    memchr::memmem::find_iter(version, longest_word(text).1).any(|at| stands_at(version, at, text))
}

/// The word by which a text is looked for, with the words before and after it.
fn longest_word(text: &str) -> (&str, &str, &str) {
    let word = text.split(' ').max_by_key(|word| word.len()).unwrap_or(text);
    let span = span_of(word, text);
    (&text[..span.start], word, &text[span.end..])
}

/// Whether the version has the whole text around its longest word, which it has at `at`.
fn stands_at(version: &[u8], at: usize, text: &str) -> bool {
    let (before, word, after) = longest_word(text);
    let (mut head, mut tail) = (&version[..at], &version[at + word.len()..]);
    for word in before.split_ascii_whitespace().rev() {
        let Some(rest) = without_gap_at_end(head).and_then(|head| head.strip_suffix(word.as_bytes())) else {
            return false;
        };
        head = rest;
    }
    for word in after.split_ascii_whitespace() {
        let Some(rest) = without_gap_at_start(tail).and_then(|tail| tail.strip_prefix(word.as_bytes())) else {
            return false;
        };
        tail = rest;
    }
    !goes_on_before(version, head.len()) && !goes_on(version, version.len() - tail.len())
}

/// A gap is space, and the marks that start the lines of a quotation. `None` if there is none.
fn without_gap_at_start(text: &[u8]) -> Option<&[u8]> {
    let mut rest = text.trim_ascii_start();
    while let [b'>', after, ..] = rest
        && after.is_ascii_whitespace()
    {
        rest = rest[1..].trim_ascii_start();
    }
    if text.first()?.is_ascii_whitespace() { Some(rest) } else { None }
}

fn without_gap_at_end(text: &[u8]) -> Option<&[u8]> {
    let mut rest = text.trim_ascii_end();
    while let [.., before, b'>'] = rest
        && before.is_ascii_whitespace()
    {
        rest = rest[..rest.len() - 1].trim_ascii_end();
    }
    if text.last()?.is_ascii_whitespace() { Some(rest) } else { None }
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
            let search = TextSearch::new(text, &[span]);
            assert_eq!(search.held_by(version.into()), [expected], "{text} in {version}");
            assert_eq!(search.search_for_all(version), [expected], "{text} in {version}");
        }
    }
}
