//! A file's bytes as text, whatever its encoding, and edits that keep every other byte.

use std::sync::OnceLock;

use anyhow::{Result, bail};

use crate::formats::Span;

/// Columns are counted from the nearest multiple of this, so that a huge line stays quick.
const STRETCH_BYTES: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// Not valid UTF-8: each stray byte is read as Latin-1.
    Latin1,
}

/// Decoded text. It has no byte order mark; CRLF is kept, and a lone CR reads as LF.
#[derive(Debug, Clone)]
pub struct Text {
    content: String,
    encoding: Encoding,
    bom_len: usize,
    /// The bytes as stored, when they differ from `content`.
    stored: Option<Vec<u8>>,
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters come before each stretch of [`STRETCH_BYTES`].
    character_counts: OnceLock<Vec<usize>>,
}

/// A place in a text, counted from 1. Columns count Unicode code points.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Text {
    pub fn decode(bytes: Vec<u8>) -> Self {
        let (mut encoding, bom_len) = match bytes[..] {
            [0xEF, 0xBB, 0xBF, ..] => (Encoding::Utf8, 3),
            [0xFF, 0xFE, ..] => (Encoding::Utf16Le, 2),
            [0xFE, 0xFF, ..] => (Encoding::Utf16Be, 2),
            [1..=255, 0, 1..=255, 0, ..] => (Encoding::Utf16Le, 0),
            [0, 1..=255, 0, 1..=255, ..] => (Encoding::Utf16Be, 0),
            _ => (Encoding::Utf8, 0),
        };
        let body = &bytes[bom_len..];
        let content = match (encoding, std::str::from_utf8(body)) {
            (Encoding::Utf16Le, _) => decode_utf16(body, u16::from_le_bytes),
            (Encoding::Utf16Be, _) => decode_utf16(body, u16::from_be_bytes),
            (_, Ok(text)) => text.to_owned(),
            (_, Err(_)) => {
                encoding = Encoding::Latin1;
                latin1_characters(body).map(|(character, _)| character).collect()
            }
        };
        let content = without_lone_carriage_returns(content);
        let stored = (content.as_bytes() != bytes).then_some(bytes);
        Self { content, encoding, bom_len, stored, line_starts: OnceLock::new(), character_counts: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The line ending to use for new lines.
    pub fn newline(&self) -> &'static str {
        if self.content.contains("\r\n") { "\r\n" } else { "\n" }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.content.floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|start| *start <= offset);
        Position {
            line,
            column: self.characters_before(offset) - self.characters_before(self.line_starts()[line - 1]) + 1,
        }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count();
        let bytes = self.content.as_bytes();
        let counts = self.character_counts.get_or_init(|| {
            let totals = bytes.chunks(STRETCH_BYTES).scan(0, |total, stretch| {
                *total += count(stretch);
                Some(*total)
            });
            std::iter::once(0).chain(totals).collect()
        });
        counts[offset / STRETCH_BYTES] + count(&bytes[offset - offset % STRETCH_BYTES..offset])
    }

    /// The span of a line, counted from 1, without its ending.
    pub fn line_span(&self, line: usize) -> Option<Span> {
        let start = *self.line_starts().get(line.checked_sub(1)?)?;
        let end = self.line_starts().get(line).copied().unwrap_or(self.content.len());
        Some(start..start + self.content[start..end].trim_end_matches(['\r', '\n']).len())
    }

    pub fn line(&self, line: usize) -> Option<&str> {
        self.content.get(self.line_span(line)?)
    }

    /// The file's bytes after the replacements, which must be in order and must not overlap.
    pub fn splice(&self, replacements: &[(Span, &str)]) -> Result<Vec<u8>> {
        let stored = self.stored.as_deref().unwrap_or(self.content.as_bytes());
        let mut result = stored[..self.bom_len].to_vec();
        let (mut rest, mut done) = (&stored[self.bom_len..], 0);
        for (span, replacement) in replacements {
            let (Some(kept), Some(dropped)) = (self.content.get(done..span.start), self.content.get(span.clone()))
            else {
                bail!("an edit overlaps another or lies outside the file");
            };
            let (kept, after) = rest.split_at(self.stored_len(kept, rest));
            result.extend(kept);
            result.extend(self.encode(replacement, stored)?);
            rest = &after[self.stored_len(dropped, after)..];
            done = span.end;
        }
        result.extend(rest);
        Ok(result)
    }

    /// How many bytes at the start of `stored` decode to `text`.
    fn stored_len(&self, text: &str, stored: &[u8]) -> usize {
        let len = match self.encoding {
            Encoding::Utf8 => text.len(),
            Encoding::Utf16Le | Encoding::Utf16Be => 2 * text.encode_utf16().count(),
            Encoding::Latin1 => latin1_characters(stored).take(text.chars().count()).map(|(_, len)| len).sum(),
        };
        len.min(stored.len())
    }

    fn encode(&self, text: &str, stored: &[u8]) -> Result<Vec<u8>> {
        Ok(match self.encoding {
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Latin1 if stored.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) => {
                match text.chars().map(u8::try_from).collect() {
                    Ok(bytes) => bytes,
                    Err(_) => bail!("`{text}` cannot be written in this file's encoding, Latin-1"),
                }
            }
            Encoding::Utf8 | Encoding::Latin1 => text.into(),
        })
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.content.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        })
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::decode(text.into())
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks::<2>().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Each character with the number of bytes that it takes.
fn latin1_characters(bytes: &[u8]) -> impl Iterator<Item = (char, usize)> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().chars().map(|character| (character, character.len_utf8()));
        valid.chain(chunk.invalid().iter().map(|byte| (char::from(*byte), 1)))
    })
}

fn without_lone_carriage_returns(text: String) -> String {
    let bytes = text.as_bytes();
    if memchr::memchr_iter(b'\r', bytes).all(|at| bytes.get(at + 1) == Some(&b'\n')) {
        return text;
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_the_encoding_and_every_other_byte() {
        let forms: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.into(),
            |text| [b"\xEF\xBB\xBF", text.as_bytes()].concat(),
            |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            |text| text.chars().map(|character| character as u8).collect(),
        ];
        for form in forms {
            let text = Text::decode(form("café\rsee old ñ\r\n"));
            let at = text.as_str().find("old").unwrap();
            assert_eq!(text.position(at), Position { line: 2, column: 5 });
            assert_eq!(text.splice(&[(at..at + 3, "née")]).unwrap(), form("café\rsee née ñ\r\n"));
        }
    }

    #[test]
    fn overlapping_edits_are_refused() {
        assert!(Text::from("abcdef").splice(&[(0..3, "x"), (2..4, "y")]).is_err());
    }
}
