//! What the line around a word suggests about it. These guesses spare most files from being parsed.

use super::Language;
use super::words::is_word_character;
use crate::formats::Span;

/// How much text on each side of a word is read.
const NEARBY_BYTES: usize = 80;

/// The text around a word, without the space next to it.
pub(super) struct WordInLine<'a> {
    /// From the start of its line.
    pub before: &'a str,
    /// The word that `before` ends with. Empty if it ends with none.
    pub previous_word: &'a str,
    pub after: &'a str,
}

impl WordInLine<'_> {
    /// Whether the word stands where a member of a type or an object would start.
    pub fn starts_member(&self) -> bool {
        self.before.is_empty() || self.before.ends_with(['{', ';', ','])
    }
}

/// Whether this word may be being defined as a function or a type. It errs towards yes.
pub fn may_define(source: &str, word: Span, language: &Language) -> bool {
    let nearby = || &source[source.ceil_char_boundary(word.start.saturating_sub(NEARBY_BYTES))..word.start];
    let before = line_before(source, word.start).unwrap_or_else(nearby).trim_end();
    (language.may_define)(&WordInLine {
        before,
        previous_word: &before[before.trim_end_matches(is_word_character).len()..],
        after: nearby_after(source, word.end).trim_start(),
    })
}

/// What a word is part of, as far as its line shows. The later variants are the better evidence of a use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Surroundings {
    #[default]
    Comment,
    Unclear,
    /// It is in no comment or string.
    Code,
}

impl Surroundings {
    pub fn of(source: &str, word: Span, language: Option<&Language>) -> Self {
        let Some(before) = line_before(source, word.start) else { return Self::Unclear };
        let before = before.trim_ascii_start();
        if language.is_some_and(|language| before.starts_with(language.tokens.line_comment)) {
            return Self::Comment;
        }
        let may_open_comment_or_string = before.bytes().any(|byte| b"/#*\"'`".contains(&byte));
        if may_open_comment_or_string {
            return Self::Unclear;
        }
        let nearby = nearby_after(source, word.end);
        let Some(line_end) = memchr::memchr(b'\n', nearby.as_bytes()) else { return Self::Unclear };
        if looks_like_code(before, nearby[..line_end].trim_end()) { Self::Code } else { Self::Unclear }
    }
}

/// Whether a line has a shape that no sentence of a long comment has, in whatever language.
fn looks_like_code(before: &str, after: &str) -> bool {
    let opens_a_definition = ["def ", "class "].contains(&before) && after.starts_with(['(', ':']);
    opens_a_definition || after.ends_with(['{', '(']) || after.ends_with(");")
}

/// `None` if the line starts too far back.
fn line_before(source: &str, at: usize) -> Option<&str> {
    let from = at.saturating_sub(NEARBY_BYTES);
    Some(&source[from + memchr::memrchr(b'\n', &source.as_bytes()[from..at])? + 1..at])
}

fn nearby_after(source: &str, at: usize) -> &str {
    &source[at..source.floor_char_boundary(at + NEARBY_BYTES)]
}
