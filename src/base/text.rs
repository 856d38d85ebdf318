//! A file's bytes as text, and edits that keep every other byte.

use std::sync::OnceLock;

use anyhow::{Context, Result, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::lines::LineTable;
pub use super::lines::Position;

/// A byte range of decoded text.
pub type Span = std::ops::Range<usize>;

/// Decoded text. It has no byte order mark; CRLF is kept, and a lone CR reads as LF.
#[derive(Debug, Clone)]
pub struct Text {
    content: String,
    encoding: &'static Encoding,
    /// Whether some bytes are not valid in the encoding, and so read as U+FFFD.
    has_invalid_bytes: bool,
    /// The bytes as stored, when they differ from `content`.
    stored: Option<Vec<u8>>,
    lines: OnceLock<LineTable>,
}

impl Text {
    /// UTF-8, unless a byte order mark says UTF-16.
    pub fn decode(bytes: Vec<u8>) -> Self {
        let (content, encoding, has_invalid_bytes) = UTF_8.decode(&bytes);
        let content = without_lone_carriage_returns(content.into_owned());
        let stored = if content.as_bytes() == bytes { None } else { Some(bytes) };
        Self { content, encoding, has_invalid_bytes, stored, lines: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// The line ending to use for new lines.
    pub fn newline(&self) -> &'static str {
        if self.content.contains("\r\n") { "\r\n" } else { "\n" }
    }

    pub fn position(&self, offset: usize) -> Position {
        self.lines().position(&self.content, self.content.floor_char_boundary(offset))
    }

    /// The span of a line, counted from 1, without its ending.
    pub fn line_span(&self, line: usize) -> Option<Span> {
        let with_ending = self.lines().line(line)?;
        let start = with_ending.start;
        Some(start..start + self.content[with_ending].trim_end_matches(['\r', '\n']).len())
    }

    pub fn line(&self, line: usize) -> Option<&str> {
        self.content.get(self.line_span(line)?)
    }

    /// The file's bytes after the replacements, which must be in order and must not overlap.
    pub fn splice(&self, replacements: &[(Span, &str)]) -> Result<Vec<u8>> {
        const MISPLACED: &str = "an edit overlaps another or lies outside the file";
        let stored = self.stored.as_deref().unwrap_or(self.content.as_bytes());
        let (bom, mut rest) = stored.split_at(Encoding::for_bom(stored).map_or(0, |(_, len)| len));
        let (mut kept_parts, mut dropped_parts) = (Vec::new(), Vec::new());
        let mut done = 0;
        for (span, _) in replacements {
            let kept = self.content.get(done..span.start).context(MISPLACED)?;
            let dropped = self.content.get(span.clone()).context(MISPLACED)?;
            let (kept_bytes, after) = rest.split_at(self.stored_len(kept, rest));
            let (dropped_bytes, after) = after.split_at(self.stored_len(dropped, after));
            kept_parts.push(kept_bytes);
            dropped_parts.push((dropped, dropped_bytes));
            (rest, done) = (after, span.end);
        }
        let mut result = bom.to_vec();
        for (kept_bytes, (_, replacement)) in kept_parts.into_iter().zip(replacements) {
            result.extend(kept_bytes);
            result.extend(self.bytes_for(replacement, &dropped_parts)?);
        }
        result.extend(rest);
        Ok(result)
    }

    /// U+FFFD in a replacement stands for invalid bytes, unless this text really has that character. Those
    /// bytes are known only if the edit moves one of the parts that it drops, as sorting does.
    fn bytes_for(&self, replacement: &str, dropped_parts: &[(&str, &[u8])]) -> Result<Vec<u8>> {
        let is_own_character = || !self.has_invalid_bytes && self.content.contains(char::REPLACEMENT_CHARACTER);
        if !replacement.contains(char::REPLACEMENT_CHARACTER) || is_own_character() {
            return Ok(self.encode(replacement));
        }
        let mut sources: Vec<_> = dropped_parts.iter().filter(|(text, _)| *text == replacement).collect();
        sources.dedup();
        let [(_, bytes)] = sources[..] else {
            bail!("it would copy text that is not valid UTF-8; save the file that holds that text as UTF-8 first");
        };
        Ok(bytes.to_vec())
    }

    /// How many bytes at the start of `stored` decode to `text`.
    fn stored_len(&self, text: &str, stored: &[u8]) -> usize {
        if self.encoding != UTF_8 {
            // An odd last byte stays last, since text written after it would be out of step.
            return 2 * text.encode_utf16().count().min(stored.len() / 2);
        }
        if !self.has_invalid_bytes {
            return text.len();
        }
        // A chunk's invalid bytes read as one character.
        let character_lens = stored.utf8_chunks().flat_map(|chunk| {
            let invalid_len = Some(chunk.invalid().len()).filter(|len| *len > 0);
            chunk.valid().chars().map(char::len_utf8).chain(invalid_len)
        });
        character_lens.take(text.chars().count()).sum()
    }

    /// encoding_rs writes no UTF-16.
    fn encode(&self, text: &str) -> Vec<u8> {
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.into()
        }
    }

    fn lines(&self) -> &LineTable {
        self.lines.get_or_init(|| LineTable::new(&self.content))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::decode(text.into())
    }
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
    use proptest::prelude::*;

    use super::*;

    /// A byte order mark, and how to write text after it.
    type Form = (&'static [u8], fn(&str) -> Vec<u8>);

    const FORMS: [Form; 4] = [
        (b"", |text| text.into()),
        (b"\xEF\xBB\xBF", |text| text.into()),
        (b"\xFF\xFE", |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        (b"\xFE\xFF", |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
    ];

    /// Pairs of bytes that make whole, cut and invalid characters in both UTF-8 and UTF-16.
    fn any_bytes() -> impl Strategy<Value = Vec<u8>> {
        let byte = prop::sample::select(&b"\0\r\na\xC3\xA9\xF0\x9F\x80\xFF\xD8\xDC\xED"[..]);
        prop::collection::vec([byte.clone(), byte], 0..6).prop_map(|pairs| pairs.concat())
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn an_edit_keeps_every_other_byte(form in 0..FORMS.len(), gaps in [any_bytes(), any_bytes(), any_bytes()], is_cut: bool) {
            let (bom, encode) = FORMS[form];
            let odd_byte: &[u8] = if is_cut { b"\xC3" } else { b"" };
            let file = |word| [bom, &gaps[0], &encode(word), &gaps[1], &encode(word), &gaps[2], odd_byte].concat();
            let text = Text::decode(file("old"));
            let edits: Vec<_> = text.as_str().match_indices("old").map(|(at, _)| (at..at + 3, "née🚀")).collect();
            prop_assert_eq!(text.splice(&edits).unwrap(), file("née🚀"));
        }
    }

    #[test]
    fn every_form_gives_the_same_text_and_positions() {
        for (bom, encode) in FORMS {
            let text = Text::decode([bom, &encode("café\r🚀é old\r\n")].concat());
            assert_eq!(text.as_str(), "café\n🚀é old\r\n");
            assert_eq!(text.position(text.as_str().find("old").unwrap()), Position { line: 2, column: 4 });
            assert_eq!(
                [0, 1, 2, 3, 4].map(|line| text.line(line)),
                [None, Some("café"), Some("🚀é old"), Some(""), None]
            );
        }
    }

    #[test]
    fn an_edit_that_would_lose_an_invalid_byte_is_refused() {
        let text = Text::decode(b"b: caf\xE9\na: 1\n".into());
        let moved = text.line(1).unwrap();
        assert!(text.splice(&[(text.line_span(2).unwrap(), moved)]).is_err());
        assert!(Text::from("a").splice(&[(0..1, moved)]).is_err());
        assert_eq!(Text::from("\u{FFFD}").splice(&[(0..3, moved)]).unwrap(), moved.as_bytes());
    }

    #[test]
    fn text_that_is_moved_takes_its_invalid_bytes_along() {
        let text = Text::decode(b"b\xE9\na\xF1\n".into());
        let swap = [(1, 2), (2, 1)].map(|(to, from)| (text.line_span(to).unwrap(), text.line(from).unwrap()));
        assert_eq!(text.splice(&swap).unwrap(), b"a\xF1\nb\xE9\n");
    }

    #[test]
    fn overlapping_edits_are_refused() {
        assert!(Text::from("abcdef").splice(&[(0..3, "x"), (2..4, "y")]).is_err());
    }
}
