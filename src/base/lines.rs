//! From byte offsets in a text to lines and columns.

use std::ops::Range;

use line_index::LineIndex;

/// Columns are counted from the nearest multiple of this, so that a huge line stays quick.
const BLOCK_BYTES: usize = 1024;

/// A place in a text, counted from 1. Columns count Unicode code points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Debug, Clone)]
pub(super) struct LineTable {
    index: LineIndex,
    /// How many characters come before each block of [`BLOCK_BYTES`].
    characters_before_block: Vec<usize>,
}

impl LineTable {
    pub fn new(text: &str) -> Self {
        let mut total = 0;
        let mut characters_before_block = vec![0];
        for block in text.as_bytes().chunks(BLOCK_BYTES) {
            total += count_characters(block);
            characters_before_block.push(total);
        }
        Self { index: LineIndex::new(text), characters_before_block }
    }

    /// A line, counted from 1, with its ending.
    pub fn line(&self, line: usize) -> Option<Range<usize>> {
        Some(self.index.line(u32::try_from(line.checked_sub(1)?).ok()?)?.into())
    }

    /// `LineIndex::line_col` walks every non-ASCII character of the line at each call, which is too slow
    /// for thousands of findings on one huge line. So this bisects the lines.
    pub fn position(&self, text: &str, offset: usize) -> Position {
        let (mut line, mut line_start) = (1, 0);
        let mut too_far = offset + 2;
        while line + 1 < too_far {
            let middle = line.midpoint(too_far);
            match self.line(middle) {
                Some(span) if span.start <= offset => (line, line_start) = (middle, span.start),
                _ => too_far = middle,
            }
        }
        Position { line, column: self.characters_before(text, offset) - self.characters_before(text, line_start) + 1 }
    }

    fn characters_before(&self, text: &str, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        self.characters_before_block[block] + count_characters(&text.as_bytes()[block * BLOCK_BYTES..offset])
    }
}

/// Counts the bytes that start a character, since a block may begin or end within one.
fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_agree_with_counting_from_the_start() {
        let text = format!("\n\n{}\r\nx\n", "aé文🚀".repeat(300));
        let table = LineTable::new(&text);
        let mut expected = Position { line: 1, column: 1 };
        for (offset, character) in text.char_indices() {
            assert_eq!(table.position(&text, offset), expected);
            expected.column += 1;
            if character == '\n' {
                expected = Position { line: expected.line + 1, column: 1 };
            }
        }
        assert_eq!(table.position(&text, text.len()), expected);
    }
}
