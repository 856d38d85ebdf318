//! Where the statements of a source file start and end, found without a grammar and about a hundred times as fast.
//!
//! A statement here is any run of lines that can be left out while the rest still parses: an item, a member, a field.
//! When in doubt, a line stays with the statement before it.

use crate::formats::Span;
use crate::formats::languages::Language;

/// These go on with the statement above, though they stand at its indentation.
const CONTINUING_WORDS: [&[u8]; 9] =
    [b"catch", b"elif", b"else", b"except", b"extends", b"finally", b"implements", b"throws", b"where"];

/// Of brackets and statements. Work for each line grows with the depth, so deeper code is left to the parser.
const DEEPEST: usize = 200;

/// The bytes that may open or close something. The scan skips all others.
const IS_SIGNIFICANT: [bool; 256] = {
    let (mut table, bytes, mut index) = ([false; 256], b"\n()[]{}/#\"'`", 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

/// What the scan needs to know of a language.
pub struct StatementSyntax {
    pub ending: StatementEnding,
    /// Given the offset of a quote or a slash, where the literal that it starts ends. `None` if it starts none.
    pub literal_end: fn(&[u8], usize) -> Option<usize>,
    /// How much of a function the walk reads to record it.
    pub read_of_a_function: Kept,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StatementEnding {
    /// With `;`, `,` or a brace.
    Punctuation,
    /// The same, or with its line.
    PunctuationOrLine,
    /// With the last line that is indented below it.
    Indentation,
}

/// How much of a statement an excerpt has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kept {
    Nothing,
    /// Not the statements inside it.
    OwnLines,
    /// Also the own lines of the statements directly inside it.
    Members,
    Whole,
}

pub struct Statement {
    /// From the end of the code before it, so with the comments above it.
    pub span: Span,
    /// Of its first line.
    pub indentation: Span,
    pub parent: Option<usize>,
}

#[derive(Default)]
pub struct ScannedSource {
    /// In the order of their starts, as the other two are.
    pub statements: Vec<Statement>,
    pub comments: Vec<Span>,
    pub literals: Vec<Span>,
}

enum Opened {
    Bracket {
        closer: u8,
    },
    Statement {
        index: usize,
        /// Its last line was a decorator or an attribute, which belongs to the next.
        is_decorating: bool,
    },
}

/// `None` if the brackets do not pair up or a comment or literal is left open, which shows that something was misread.
pub fn scan(source: &str, language: &Language) -> Option<ScannedSource> {
    let bytes = source.as_bytes();
    let mut scan = StatementScan { bytes, language, found: ScannedSource::default(), opened: Vec::new(), code_end: 0 };
    let mut at = scan.start_line(0);
    loop {
        let plain = bytes[at..].iter().position(|byte| IS_SIGNIFICANT[usize::from(*byte)]).unwrap_or(bytes.len() - at);
        let code = bytes[at..at + plain].trim_ascii_end().len();
        if code > 0 {
            scan.code_end = at + code;
        }
        if at + plain == bytes.len() {
            break;
        }
        at = scan.read(at + plain)?;
        if scan.opened.len() > DEEPEST {
            return None;
        }
    }
    while scan.close_statement() {}
    let mut last_texts = scan.found.comments.last().into_iter().chain(scan.found.literals.last());
    if scan.opened.is_empty() && last_texts.all(|text| text.end < bytes.len()) { Some(scan.found) } else { None }
}

struct StatementScan<'a> {
    bytes: &'a [u8],
    language: &'a Language,
    found: ScannedSource,
    opened: Vec<Opened>,
    /// Just after the last byte so far that is neither space nor comment.
    code_end: usize,
}

impl StatementScan<'_> {
    /// Reads what starts with a significant byte, and gives its end.
    fn read(&mut self, at: usize) -> Option<usize> {
        let mut end = at + 1;
        match self.bytes[at] {
            b'\n' => return Some(self.start_line(end)),
            b'(' => self.opened.push(Opened::Bracket { closer: b')' }),
            b'[' => self.opened.push(Opened::Bracket { closer: b']' }),
            b'{' => self.opened.push(Opened::Bracket { closer: b'}' }),
            byte @ (b')' | b']' | b'}') => {
                while self.close_statement() {}
                self.opened.pop_if(|opened| matches!(opened, Opened::Bracket { closer } if *closer == byte))?;
            }
            _ => {
                if let Some(comment_end) = self.comment_end(at) {
                    self.found.comments.push(at..comment_end);
                    return Some(comment_end);
                }
                if let Some(literal_end) = (self.language.statements.literal_end)(self.bytes, at) {
                    self.found.literals.push(at..literal_end);
                    end = literal_end;
                }
            }
        }
        self.code_end = end;
        Some(end)
    }

    fn comment_end(&self, at: usize) -> Option<usize> {
        let (rest, syntax) = (&self.bytes[at..], &self.language.tokens);
        if rest.starts_with(syntax.line_comment.as_bytes()) {
            return Some(at + memchr::memchr(b'\n', rest).unwrap_or(rest.len()));
        }
        let (opener, closer) = syntax.block_comment?;
        let inside = rest.strip_prefix(opener.as_bytes())?;
        Some(end_after(self.bytes, self.bytes.len() - inside.len(), closer.as_bytes()))
    }

    /// Gives the end of the line's indentation.
    fn start_line(&mut self, start: usize) -> usize {
        let first = start + self.bytes[start..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if self.may_start_a_statement(first) {
            self.place_line(start..first);
        }
        first
    }

    fn may_start_a_statement(&self, first: usize) -> bool {
        let ending = self.language.statements.ending;
        let innermost_bracket = self.opened.iter().rev().find_map(|opened| match opened {
            Opened::Bracket { closer } => Some(*closer),
            Opened::Statement { .. } => None,
        });
        let code = &self.bytes[..self.code_end];
        let Some(byte) = self.bytes.get(first) else { return false };
        if byte.is_ascii_whitespace() || self.comment_end(first).is_some() {
            return false;
        }
        if ending == StatementEnding::Indentation {
            return innermost_bracket.is_none() && !code.ends_with(b"\\");
        }
        let follows_an_end = match code.last() {
            None | Some(b';' | b',' | b'{' | b'}' | b']') => true,
            Some(b'>') if code.ends_with(b"=>") => false,
            Some(last) => {
                ending == StatementEnding::PunctuationOrLine
                    && (last.is_ascii_alphanumeric() || b")>\"'`".contains(last))
            }
        };
        let can_open_one = byte.is_ascii_alphabetic() || b"_$@#\"'".contains(byte);
        follows_an_end && can_open_one && matches!(innermost_bracket, None | Some(b'}'))
    }

    fn place_line(&mut self, indentation: Span) {
        let line = &self.bytes[indentation.end..];
        let word = &line[..line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count()];
        let nests_by_indentation = self.language.statements.ending == StatementEnding::Indentation;
        let is_a_decorator = line.starts_with(b"@") || line.starts_with(b"#[");
        // Python has nothing but cases directly inside a `match`.
        let mut continues = CONTINUING_WORDS.contains(&word) || (nests_by_indentation && word == b"case");
        while let Some(Opened::Statement { index, is_decorating }) = self.opened.last_mut() {
            let depth = self.found.statements[*index].indentation.len();
            if indentation.len() > depth {
                continues |= !nests_by_indentation;
                break;
            }
            if indentation.len() == depth && (continues || *is_decorating) {
                *is_decorating = is_a_decorator;
                return;
            }
            self.close_statement();
        }
        if continues {
            return;
        }
        let parent = self.opened.iter().rev().find_map(|opened| match opened {
            Opened::Statement { index, .. } => Some(*index),
            Opened::Bracket { .. } => None,
        });
        self.opened.push(Opened::Statement { index: self.found.statements.len(), is_decorating: is_a_decorator });
        self.found.statements.push(Statement { span: self.code_end..self.code_end, indentation, parent });
    }

    /// Ends the innermost statement, unless a bracket is open inside it.
    fn close_statement(&mut self) -> bool {
        let Some(Opened::Statement { index, .. }) = self.opened.last() else { return false };
        self.found.statements[*index].span.end = self.code_end;
        self.opened.pop();
        true
    }
}

/// The end of the first `closer` from an offset on, or else of the file.
pub fn end_after(bytes: &[u8], from: usize, closer: &[u8]) -> usize {
    memchr::memmem::find(&bytes[from..], closer).map_or(bytes.len(), |at| from + at + closer.len())
}

/// The end of a string that opens at `at`, may hold escapes, and does not go past its line.
pub fn short_string_end(bytes: &[u8], at: usize) -> Option<usize> {
    let (quote, mut from) = (bytes[at], at + 1);
    loop {
        let found = from + memchr::memchr3(quote, b'\\', b'\n', bytes.get(from..)?)?;
        match bytes[found] {
            b'\n' => return None,
            b'\\' if bytes[found + 1..].starts_with(b"\r\n") => from = found + 3,
            b'\\' => from = found + 2,
            _ => return Some(found + 1),
        }
    }
}

/// The same, for a string that may run over several lines, and so to the end of the file.
pub fn long_string_end(bytes: &[u8], at: usize, quotes: usize) -> usize {
    let (closer, mut from) = (&bytes[at..at + quotes], at + quotes);
    while let Some(distance) = bytes.get(from..).and_then(|rest| memchr::memchr2(bytes[at], b'\\', rest)) {
        let found = from + distance;
        if bytes[found..].starts_with(closer) {
            return found + quotes;
        }
        from = found + if bytes[found] == b'\\' { 2 } else { 1 };
    }
    bytes.len()
}

/// For a language whose strings have one quote, or three for a long one.
pub fn string_end(bytes: &[u8], at: usize) -> Option<usize> {
    match bytes[at..] {
        [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] => Some(long_string_end(bytes, at, 3)),
        [b'"' | b'\'', ..] => short_string_end(bytes, at),
        _ => None,
    }
}
