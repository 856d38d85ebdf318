//! A forgiving lexer. Docs abridge their code, so no real grammar would accept it.

use std::ops::Range;

use super::words::is_word_character;
use crate::formats::Span;

/// How a language writes comments and strings.
pub struct TokenSyntax {
    pub line_comment: &'static str,
    pub block_comment: Option<(&'static str, &'static str)>,
    /// The quotes of strings that may run over several lines.
    pub long_quotes: &'static [&'static str],
    /// The quotes of strings that end with their line.
    pub quotes: &'static [char],
    /// Whether text that starts with `'` is a lifetime, and not a string.
    pub is_lifetime: fn(&str) -> bool,
    /// Whether `<` can open type arguments.
    pub has_angle_brackets: bool,
}

impl TokenSyntax {
    pub const C_LIKE: Self = Self {
        line_comment: "//",
        block_comment: Some(("/*", "*/")),
        long_quotes: &["\"\"\"", "'''", "`"],
        quotes: &['"', '\''],
        is_lifetime: |_| false,
        has_angle_brackets: true,
    };

    /// For code that does not say which language it is in.
    pub const UNLABELLED: Self = Self { is_lifetime: is_plainly_a_lifetime, ..Self::C_LIKE };
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum TokenClass {
    Word,
    Literal,
    Mark,
}

struct Token {
    class: TokenClass,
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
    has_angle_brackets: bool,
}

const LONG_MARKS: [&str; 9] = ["...", "::", "->", "=>", "==", "**", "?.", "..", "<-"];
/// How far the end of type arguments is looked for.
const TYPE_ARGUMENT_TOKENS: usize = 256;

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, syntax: &TokenSyntax) -> Self {
        let mut tokens = Vec::<Token>::new();
        let mut open = Vec::<usize>::new();
        let (mut at, mut line_start) = (0, Some(0));
        while let Some(first) = source[at..].chars().next() {
            let (class, len) = next_token(&source[at..], first, syntax);
            let span = at..at + len;
            at = span.end;
            let Some(class) = class else {
                if first == '\n' {
                    line_start = Some(at);
                }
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
        Self { source, tokens, has_angle_brackets: syntax.has_angle_brackets }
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
        if self.tokens.get(at)?.class == TokenClass::Word { Some(self.text(at)) } else { None }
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
        for at in range.clone() {
            let is_last = at + 1 == range.end || matches!(self.text(at + 1), ")" | "]" | "}" | ">");
            if self.text(at) == "," && is_last {
                continue;
            }
            let follows_opener =
                matches!(self.before(at), "(" | "[") || (self.before(at) == "<" && self.is_attached(at - 1));
            let closes_wrapped_list = self.text(at) == ">" && (self.indent(at).is_some() || self.before(at) == ",");
            let hugs_bracket = follows_opener || closes_wrapped_list || matches!(self.text(at), ")" | "]");
            if at > range.start && !self.is_attached(at) && !hugs_bracket {
                text.push(' ');
            }
            text.push_str(self.text(at));
        }
        text
    }

    /// The space and comments before a token, or before the end.
    pub fn gap_before(&self, at: usize) -> &'a str {
        let start = at.checked_sub(1).map_or(0, |previous| self.span(previous..at).end);
        &self.source[start..self.span(at..at + 1).start]
    }

    fn is_operand(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.class != TokenClass::Mark)
    }

    fn closer(&self, at: usize) -> Option<usize> {
        self.partner(at).filter(|partner| *partner > at)
    }

    fn end_of_type_arguments(&self, start: usize) -> Option<usize> {
        if self.text(start) != "<" || !self.has_angle_brackets {
            return None;
        }
        let follows_operand = start > 0 && (self.is_operand(start - 1) || matches!(self.before(start), ")" | "]"));
        let is_spaced_comparison = follows_operand && !self.is_attached(start) && !self.is_attached(start + 1);
        if is_spaced_comparison {
            return None;
        }
        let (mut at, mut depth) = (start, 0);
        for _ in 0..TYPE_ARGUMENT_TOKENS {
            match self.text(at) {
                "<" => depth += 1,
                // As in `a<b, c>d`.
                ">" if self.is_attached(at + 1) && self.is_operand(at + 1) => return None,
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
pub fn on_one_line(code: &str, syntax: &TokenSyntax) -> String {
    let tokens = Tokens::new(code, syntax);
    tokens.joined(0..tokens.len())
}

/// The class and length of what `rest` starts with. Space and comments have no class.
fn next_token(rest: &str, first: char, syntax: &TokenSyntax) -> (Option<TokenClass>, usize) {
    if first.is_whitespace() {
        return (None, first.len_utf8());
    }
    if is_word_character(first) {
        let len = rest.find(|character| !is_word_character(character)).unwrap_or(rest.len());
        return (Some(if first.is_numeric() { TokenClass::Literal } else { TokenClass::Word }), len);
    }
    if rest.starts_with(syntax.line_comment) {
        return (None, rest.find('\n').unwrap_or(rest.len()));
    }
    if let Some((start, end)) = syntax.block_comment
        && rest.starts_with(start)
    {
        return (None, delimited_len(rest, start, end));
    }
    if let Some(quote) = syntax.long_quotes.iter().find(|quote| rest.starts_with(**quote)) {
        return (Some(TokenClass::Literal), delimited_len(rest, quote, quote));
    }
    if first == '\'' && (syntax.is_lifetime)(rest) {
        return (Some(TokenClass::Mark), 1);
    }
    if syntax.quotes.contains(&first) {
        return (Some(TokenClass::Literal), quoted_len(rest, first));
    }
    let long = LONG_MARKS.iter().find(|mark| rest.starts_with(**mark));
    (Some(TokenClass::Mark), long.map_or(first.len_utf8(), |mark| mark.len()))
}

/// What follows the name in text such as `'a>`. `None` if no name follows the quote.
pub fn after_quoted_name(rest: &str) -> Option<&str> {
    let after_name = rest[1..].trim_start_matches(is_word_character);
    if after_name.len() + 1 < rest.len() { Some(after_name) } else { None }
}

fn is_plainly_a_lifetime(rest: &str) -> bool {
    let Some(after_name) = after_quoted_name(rest) else { return false };
    after_name.starts_with(['>', ',']) || ["'a ", "'static "].iter().any(|common| rest.starts_with(common))
}

/// A comment or long string that is not closed ends with the text.
fn delimited_len(rest: &str, start: &str, end: &str) -> usize {
    rest[start.len()..].find(end).map_or(rest.len(), |at| start.len() + at + end.len())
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
