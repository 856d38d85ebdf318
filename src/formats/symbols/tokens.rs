//! A forgiving lexer. Docs abridge their code, so no real grammar would accept it.

use std::ops::Range;

use super::{Language, is_word_character};
use crate::formats::Span;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Class {
    Word,
    Literal,
    Mark,
}

struct Token {
    class: Class,
    span: Span,
    /// Its column, if it is the first on its line.
    indent: Option<usize>,
    /// For a bracket, the other one of the pair.
    partner: Option<usize>,
    /// The opening bracket around it.
    inside: Option<usize>,
}

/// Any index is allowed: past the end there is only empty text.
pub struct Tokens<'a> {
    source: &'a str,
    tokens: Vec<Token>,
}

const LONG_MARKS: [&str; 9] = ["...", "::", "->", "=>", "==", "**", "?.", "..", "<-"];
/// How far the end of type arguments is looked for.
const TYPE_ARGUMENT_TOKENS: usize = 64;

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, language: Option<Language>) -> Self {
        let mut tokens = Vec::<Token>::new();
        let mut open = Vec::<usize>::new();
        let (mut at, mut line_start) = (0, Some(0));
        while let Some(first) = source[at..].chars().next() {
            let (class, len) = next_token(&source[at..], first, language);
            let span = at..at + len;
            at = span.end;
            let Some(class) = class else {
                line_start = if first == '\n' { Some(at) } else { line_start };
                continue;
            };
            let closes = |opener: &mut usize| {
                matches!((&source[tokens[*opener].span.clone()], first), ("(", ')') | ("[", ']') | ("{", '}'))
            };
            let (index, partner) = (tokens.len(), open.pop_if(closes));
            if let Some(opener) = partner {
                tokens[opener].partner = Some(index);
            }
            let indent = line_start.take().map(|start| span.start - start);
            tokens.push(Token { class, span, indent, partner, inside: open.last().copied() });
            if matches!(first, '(' | '[' | '{') {
                open.push(index);
            }
        }
        Self { source, tokens }
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn text(&self, at: usize) -> &'a str {
        &self.source[self.span(at..at + 1)]
    }

    pub fn before(&self, at: usize) -> &'a str {
        at.checked_sub(1).map_or("", |previous| self.text(previous))
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let end = self.source.len();
        match self.tokens.get(range.clone()) {
            Some([first, .., last]) => first.span.start..last.span.end,
            Some([only]) => only.span.clone(),
            _ => self.tokens.get(range.start).map_or(end..end, |next| next.span.start..next.span.start),
        }
    }

    pub fn word(&self, at: usize) -> Option<&'a str> {
        (self.tokens.get(at)?.class == Class::Word).then(|| self.text(at))
    }

    pub fn indent(&self, at: usize) -> Option<usize> {
        self.tokens.get(at)?.indent
    }

    pub fn inside(&self, at: usize) -> Option<usize> {
        self.tokens.get(at)?.inside
    }

    pub fn partner(&self, at: usize) -> Option<usize> {
        self.tokens.get(at)?.partner
    }

    /// Whether nothing separates it from the token before.
    pub fn is_attached(&self, at: usize) -> bool {
        at > 0 && self.span(at - 1..at).end == self.span(at..at + 1).start
    }

    /// The next index, stepping over a whole pair of brackets or list of type arguments.
    pub fn after(&self, at: usize) -> usize {
        self.closer(at).or_else(|| self.end_of_type_arguments(at)).unwrap_or(at) + 1
    }

    /// The indices at which [`after`](Self::after) stops.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |at| Some(self.after(*at))).take_while(move |at| *at < range.end)
    }

    /// The tokens on one line, without the comments between them.
    pub fn joined(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        for at in range.clone().filter(|at| self.text(*at) != "," || (at + 1 < range.end && self.text(at + 1) != ")")) {
            let hugs_bracket = self.before(at) == "(" || self.text(at) == ")";
            if at > range.start && !self.is_attached(at) && !hugs_bracket {
                text.push(' ');
            }
            text.push_str(self.text(at));
        }
        text
    }

    fn closer(&self, at: usize) -> Option<usize> {
        self.partner(at).filter(|partner| *partner > at)
    }

    fn end_of_type_arguments(&self, start: usize) -> Option<usize> {
        if self.text(start) != "<" || !self.is_attached(start + 1) && self.indent(start + 1).is_none() {
            return None;
        }
        let (mut at, mut depth) = (start, 0);
        for _ in 0..TYPE_ARGUMENT_TOKENS {
            match self.text(at) {
                "<" => depth += 1,
                ">" if depth == 1 => return Some(at),
                ">" => depth -= 1,
                "" | ";" | ")" | "]" | "}" => return None,
                _ => {}
            }
            at = self.closer(at).unwrap_or(at) + 1;
        }
        None
    }
}

/// Code on one line, without its comments.
pub fn tidy(code: &str, language: Language) -> String {
    let tokens = Tokens::new(code, Some(language));
    tokens.joined(0..tokens.len())
}

/// The class and length of what `rest` starts with. Space and comments have no class.
fn next_token(rest: &str, first: char, language: Option<Language>) -> (Option<Class>, usize) {
    let until = |end: &str| rest.find(end).unwrap_or(rest.len());
    let through =
        |start: &str, end: &str| rest[start.len()..].find(end).map_or(rest.len(), |at| start.len() + at + end.len());
    let is_python = language == Some(Language::Python);
    match first {
        _ if first.is_whitespace() => (None, first.len_utf8()),
        '#' if is_python => (None, until("\n")),
        '/' if !is_python && rest.starts_with("//") => (None, until("\n")),
        '/' if !is_python && rest.starts_with("/*") => (None, through("/*", "*/")),
        _ if is_word_character(first) => {
            let len = rest.find(|character| !is_word_character(character)).unwrap_or(rest.len());
            (Some(if first.is_numeric() { Class::Literal } else { Class::Word }), len)
        }
        '"' | '\'' if rest.starts_with("\"\"\"") || rest.starts_with("'''") => {
            (Some(Class::Literal), through(&rest[..3], &rest[..3]))
        }
        '`' => (Some(Class::Literal), through("`", "`")),
        '\'' if is_lifetime(rest, language) => (Some(Class::Mark), 1),
        '"' | '\'' => (Some(Class::Literal), quoted_len(rest, first)),
        _ => {
            let long = LONG_MARKS.iter().find(|mark| rest.starts_with(**mark));
            (Some(Class::Mark), long.map_or(first.len_utf8(), |mark| mark.len()))
        }
    }
}

fn is_lifetime(rest: &str, language: Option<Language>) -> bool {
    let after_name = rest[1..].trim_start_matches(is_word_character);
    let has_name = after_name.len() + 1 < rest.len();
    match language {
        Some(Language::Rust) => has_name && !after_name.starts_with('\''),
        Some(_) => false,
        None => {
            has_name
                && (after_name.starts_with(['>', ','])
                    || ["'a ", "'static "].iter().any(|common| rest.starts_with(common)))
        }
    }
}

/// A string that is not closed ends with its line.
fn quoted_len(rest: &str, quote: char) -> usize {
    let mut characters = rest.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '\n' => return at,
            _ if character == quote => return at + 1,
            _ => {}
        }
    }
    rest.len()
}
