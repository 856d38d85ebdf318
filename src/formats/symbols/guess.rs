//! Telling a definition from a use without parsing.

use super::{Language, is_word_character};
use crate::formats::Span;

/// How much of the line around a word is read to guess at its part.
const GUESS_BYTES: usize = 80;

/// A guess from its line alone at whether this word is being defined as a function or a type. It
/// decides which files are parsed first, and errs towards yes.
pub fn may_define(source: &str, word: Span, language: Language) -> bool {
    let before = &source[source.ceil_char_boundary(word.start.saturating_sub(GUESS_BYTES))..word.start];
    let before = before.rsplit('\n').next().unwrap_or_default().trim_end();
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

/// Whether its line alone shows that this word is code, and no comment or string. It errs towards no.
pub fn is_plainly_code(source: &str, word: Span) -> bool {
    let near = |range: Span| &source[source.ceil_char_boundary(range.start)..source.floor_char_boundary(range.end)];
    let (Some((_, before)), Some((after, _))) = (
        near(word.start.saturating_sub(GUESS_BYTES)..word.start).rsplit_once('\n'),
        near(word.end..word.end + GUESS_BYTES).split_once('\n'),
    ) else {
        return false;
    };
    let opens_a_definition =
        ["def ", "class "].iter().any(|keyword| before.trim_start() == *keyword) && after.starts_with(['(', ':']);
    !before.contains(['/', '#', '*', '"', '\'', '`'])
        && (opens_a_definition || after.trim_end().ends_with(['{', '(']) || after.trim_end().ends_with(");"))
}

/// Whether what follows an opening parenthesis is not plainly a list of arguments.
fn could_be_parameters(list: &str) -> bool {
    let Some(rest) = list.find(['(', ')', '"', '\'', '`', ':', '=', '\n']).map(|at| &list[at..]) else { return true };
    match rest.strip_prefix(')') {
        Some(after) => after.trim_start().starts_with(['{', ':']),
        None => rest.starts_with([':', '=', '\n']),
    }
}
