//! Where a finding is.

use std::cmp::Ordering;

use crate::base::text::{Position, Text};
use crate::formats::Span;

/// A place in a real file. Locations are compared by path, line and column.
#[derive(Debug, Clone)]
pub struct Location {
    pub path: String,
    /// The bytes of the file's decoded text, as in an edit.
    pub span: Span,
    pub start: Position,
    /// One past the last character.
    pub end: Position,
}

impl Location {
    pub fn span(path: &str, text: &Text, span: Span) -> Self {
        Self { path: path.to_owned(), start: text.position(span.start), end: text.position(span.end), span }
    }

    /// For a place that another program gave as lines and columns.
    pub fn between(path: &str, text: &Text, start: Position, end: Position) -> Self {
        Self { path: path.to_owned(), span: offset_of(start, text)..offset_of(end, text), start, end }
    }

    /// A whole line, counted from 1.
    pub fn line(path: &str, text: &Text, line: usize) -> Self {
        text.line_span(line).map_or_else(|| Self::file(path), |span| Self::span(path, text, span))
    }

    /// The start of a file, for a finding about all of it.
    pub fn file(path: &str) -> Self {
        let start = Position { line: 1, column: 1 };
        Self { path: path.to_owned(), span: 0..0, start, end: start }
    }
}

/// A position past the end of its line, or of the text, counts as that end.
fn offset_of(position: Position, text: &Text) -> usize {
    let Some(line) = text.line_span(position.line) else { return text.as_str().len() };
    let character = text.as_str()[line.clone()].char_indices().nth(position.column.saturating_sub(1));
    character.map_or(line.end, |(offset, _)| line.start + offset)
}

impl Ord for Location {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.path, self.start, self.end).cmp(&(&other.path, other.start, other.end))
    }
}

impl PartialOrd for Location {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other) == Ordering::Equal
    }
}

impl Eq for Location {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_name_a_place_gives_its_bytes() {
        let text = Text::decode("\u{FEFF}first\r\nnée `here`\r\n".into());
        let covered = |location: Location| &text.as_str()[location.span];
        let at = |line, column| Position { line, column };

        assert_eq!(covered(Location::line("a.md", &text, 2)), "née `here`");
        assert_eq!(covered(Location::between("a.md", &text, at(2, 6), at(2, 10))), "here");
        assert_eq!(covered(Location::between("a.md", &text, at(1, 3), at(1, 99))), "rst");
        assert_eq!(covered(Location::file("a.md")), "");
    }
}
