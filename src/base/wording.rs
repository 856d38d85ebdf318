//! Small helpers for text shown to people.

use std::borrow::Cow;
use std::fmt::Write;

use super::repo_path;

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}

/// A repository's text as one line that neither a terminal nor a GitHub Actions runner takes for a command.
pub fn printable(text: &str) -> Cow<'_, str> {
    let mut shown = with_controls_spelled_out(text);
    // The runner obeys `##[command]` anywhere in a line, and `::command::` at its start.
    if shown.contains("##[") {
        shown = shown.replace("##[", "## [").into();
    }
    if shown.trim_start().strip_prefix("::").is_some_and(|rest| rest.starts_with(char::is_alphabetic)) {
        shown = shown.replacen("::", "\\::", 1).into();
    }
    shown
}

fn with_controls_spelled_out(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unsafe_to_print) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match repo_path::escaped_byte(character) {
            Some(byte) => drop(write!(shown, "\\x{byte:02x}")),
            None if is_unsafe_to_print(character) => shown.extend(character.escape_default()),
            None => shown.push(character),
        }
    }
    Cow::Owned(shown)
}

/// [`printable`] for text of several lines.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Control characters, marks that reorder text, and the bytes of a path that are not UTF-8.
pub fn is_unsafe_to_print(character: char) -> bool {
    let reorders_text = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    (character.is_control() && character != '\t') || reorders_text || repo_path::escaped_byte(character).is_some()
}
