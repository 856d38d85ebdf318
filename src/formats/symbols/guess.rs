//! Telling a definition from a use without parsing.

use super::{Language, is_word_character};
use crate::formats::Span;

/// How much of the line around a word is read to guess at its part.
const GUESS_BYTES: usize = 80;

/// A guess from its line alone at whether this word is being defined as a function or a type. It
/// decides which files are parsed first, and errs towards yes.
pub fn may_define(source: &str, word: Span, language: Language) -> bool {
    let near = || &source[source.ceil_char_boundary(word.start.saturating_sub(GUESS_BYTES))..word.start];
    let before = line_before(source, word.start).unwrap_or_else(near).trim_end();
    let after = source[word.end..source.floor_char_boundary(word.end + GUESS_BYTES)].trim_start();
    let previous = &before[before.trim_end_matches(is_word_character).len()..];
    let is_assigned = after.starts_with('=') && !after.starts_with("==");
    let starts_member = before.is_empty() || before.ends_with(['{', ';', ',']);
    match (language, previous) {
        (
            _,
            "fn" | "def" | "func" | "function" | "class" | "struct" | "enum" | "trait" | "type" | "interface"
            | "record" | "union" | "namespace",
        ) => true,
        (Language::Rust, _) => false,
        (Language::Python, _) => before.is_empty() && after.starts_with("= "),
        (Language::Go, _) => {
            before.ends_with(')')
                || (starts_member && ["(", "struct", "interface"].iter().any(|next| after.starts_with(next)))
        }
        (Language::Java, "new" | "return" | "throw" | "else") => false,
        (Language::Java, _) => after.starts_with('(') && (!previous.is_empty() || before.ends_with(['>', ']'])),
        (Language::Script, "await" | "new" | "return" | "throw" | "typeof") => false,
        (Language::Script, _) if is_assigned || before.ends_with('*') => true,
        (Language::Script, "") if !starts_member => false,
        (Language::Script, _) => match after.trim_start_matches('?').split_at_checked(1) {
            Some(("(", list)) => could_be_parameters(list),
            Some((":", value)) => {
                !previous.is_empty()
                    || ["(", "async", "function", "<"].iter().any(|start| value.trim_start().starts_with(start))
            }
            next => next.is_some_and(|(mark, _)| mark == "<"),
        },
    }
}

/// What its line alone shows of a word.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Setting {
    #[default]
    Comment,
    Unclear,
    /// It is in no comment or string.
    Code,
}

impl Setting {
    pub fn of(source: &str, word: Span, language: Option<Language>) -> Self {
        let before = line_before(source, word.start);
        let comment_mark = if language == Some(Language::Python) { "#" } else { "//" };
        if language.is_some() && before.is_some_and(|before| before.trim_ascii_start().starts_with(comment_mark)) {
            return Self::Comment;
        }
        let Some(before) = before.filter(|before| !before.bytes().any(|byte| b"/#*\"'`".contains(&byte))) else {
            return Self::Unclear;
        };
        let near = &source[word.end..source.floor_char_boundary(word.end + GUESS_BYTES)];
        let Some(after) = memchr::memchr(b'\n', near.as_bytes()).map(|end| near[..end].trim_end()) else {
            return Self::Unclear;
        };
        let opens_a_definition =
            ["def ", "class "].contains(&before.trim_ascii_start()) && after.starts_with(['(', ':']);
        if opens_a_definition || after.ends_with(['{', '(']) || after.ends_with(");") {
            Self::Code
        } else {
            Self::Unclear
        }
    }
}

/// `None` if the line starts too far back.
fn line_before(source: &str, at: usize) -> Option<&str> {
    let from = at.saturating_sub(GUESS_BYTES);
    Some(&source[from + memchr::memrchr(b'\n', &source.as_bytes()[from..at])? + 1..at])
}

/// Whether what follows an opening parenthesis is not plainly a list of arguments.
fn could_be_parameters(list: &str) -> bool {
    let Some(rest) = list.find(['(', ')', '"', '\'', '`', ':', '=', '\n']).map(|at| &list[at..]) else { return true };
    match rest.strip_prefix(')') {
        Some(after) => after.trim_start().starts_with(['{', ':']),
        None => rest.starts_with([':', '=', '\n']),
    }
}
