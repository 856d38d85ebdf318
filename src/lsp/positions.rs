//! The protocol counts lines from 0, and columns in UTF-16 code units.

use lsp_types::{Position, Range};

use crate::base::text::Text;
use crate::formats::Span;

const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// A file's text as an editor holds it.
pub(super) struct EditorText {
    pub decoded: Text,
    /// Most editors hide the mark. One that sends it counts it as a column, though our text leaves it out.
    has_byte_order_mark: bool,
}

impl EditorText {
    pub fn of_buffer(content: &str) -> Self {
        Self { decoded: content.into(), has_byte_order_mark: content.starts_with(BYTE_ORDER_MARK) }
    }

    pub fn of_file(decoded: Text) -> Self {
        Self { decoded, has_byte_order_mark: false }
    }

    /// Another text, counted as this editor counts.
    pub fn with_content(&self, decoded: Text) -> Self {
        Self { decoded, has_byte_order_mark: self.has_byte_order_mark }
    }

    pub fn range(&self, span: &Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.decoded.position(offset).line;
        let line_start = self.decoded.line_span(line).map_or(offset, |span| span.start);
        let before = self.decoded.as_str().get(line_start..offset).unwrap_or_default();
        Position::new(line as u32 - 1, (self.hidden_columns(line) + before.encode_utf16().count()) as u32)
    }

    /// A position past the end of its line, or of the text, counts as that end.
    pub fn offset(&self, position: Position) -> usize {
        let (source, line) = (self.decoded.as_str(), position.line as usize + 1);
        let Some(span) = self.decoded.line_span(line) else { return source.len() };
        let mut column = self.hidden_columns(line);
        for (offset, character) in source[span.clone()].char_indices() {
            if column >= position.character as usize {
                return span.start + offset;
            }
            column += character.len_utf16();
        }
        span.end
    }

    pub fn replace(&mut self, range: Range, replacement: &str) {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        let mut content = self.decoded.as_str().to_owned();
        content.replace_range(start..end.max(start), replacement);
        let replaces_the_mark = range.start == Position::new(0, 0) && range.end != range.start;
        if self.has_byte_order_mark && !replaces_the_mark {
            content.insert(0, BYTE_ORDER_MARK);
        }
        *self = Self::of_buffer(&content);
    }

    fn hidden_columns(&self, line: usize) -> usize {
        usize::from(self.has_byte_order_mark && line == 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf_16_units_both_ways() {
        let text = EditorText::of_buffer("\u{FEFF}é🚀a\r\n🚀b\n");
        let source = text.decoded.as_str();
        let places = [(source.find('a').unwrap(), 0, 4), (source.find('b').unwrap(), 1, 2), (source.len(), 2, 0)];
        for (offset, line, column) in places {
            assert_eq!(text.position(offset), Position::new(line, column));
            assert_eq!(text.offset(Position::new(line, column)), offset);
        }
        assert_eq!(text.offset(Position::new(0, 99)), source.find('\r').unwrap());
        assert_eq!(text.offset(Position::new(99, 0)), source.len());
    }
}
