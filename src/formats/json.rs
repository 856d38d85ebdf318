//! JSON, as the same tree of nodes with spans that YAML gives.
//!
//! serde_json decides what is strict JSON, since jsonc-parser accepts more, such as a line break in a
//! string. jsonc-parser gives the tokens and the tree, since serde_json keeps no positions.

use std::borrow::Cow;

use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast};

use super::Span;
use super::node::{Node, SyntaxError, Value};
use crate::base::limits;
use crate::base::wording::is_unsafe_to_print;

/// JSON with comments and trailing commas, and nothing else from JSON5.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    check_syntax(source)?;
    parse_relaxed(source)
}

/// JSON as in `tsconfig.json`, which may have comments and trailing commas.
pub fn parse_relaxed(source: &str) -> Result<Node, SyntaxError> {
    let source = without_lone_surrogates(source);
    check_limits(&source)?;
    let parsed = jsonc_parser::parse_to_ast(&source, &CollectOptions::default(), &JSONC).map_err(|error| {
        SyntaxError { offset: error.range().start, message: error.kind().to_string().to_lowercase() }
    })?;
    let no_value = || SyntaxError { offset: 0, message: "it holds no value".to_owned() };
    parsed.value.map(node).ok_or_else(no_value)
}

fn node(parsed: ast::Value) -> Node {
    let span = parsed.start()..parsed.end();
    let member = |member: ast::ObjectProp| {
        let span = member.name.start()..member.name.end();
        (Node { span, value: Value::Scalar { text: member.name.into_string(), plain: false } }, node(member.value))
    };
    let value = match parsed {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(boolean) => Value::Scalar { text: boolean.value.to_string(), plain: true },
        ast::Value::NumberLit(number) => Value::Scalar { text: number.value.to_owned(), plain: true },
        ast::Value::StringLit(string) => Value::Scalar { text: string.value.into_owned(), plain: false },
        ast::Value::Array(array) => Value::List(array.elements.into_iter().map(node).collect()),
        ast::Value::Object(object) => Value::Map(object.properties.into_iter().map(member).collect()),
    };
    Node { span, value }
}

/// A value as a file of its own: indented, and ending in a newline. It is safe to show in a
/// terminal or a GitHub Actions log, since what those would obey is written as an escape.
pub fn document(value: &impl serde::Serialize) -> anyhow::Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        // Outside its strings, the text holds only line breaks and plain ASCII.
        let is_control = character != '\n' && is_unsafe_to_print(character);
        let starts_runner_command = character == '[' && safe.ends_with("##");
        if is_control || starts_runner_command {
            safe.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            safe.push(character);
        }
    }
    Ok(safe + "\n")
}

/// For a reader that needs no spans.
pub fn value(source: &str) -> Result<serde_json::Value, SyntaxError> {
    validate(source)?;
    serde_json::from_str(source).map_err(|error| syntax_error(source, &error))
}

pub fn validate(source: &str) -> Result<(), SyntaxError> {
    check_syntax(source)?;
    check_limits(&without_lone_surrogates(source))
}

fn check_syntax(source: &str) -> Result<(), SyntaxError> {
    serde_json::from_str::<serde::de::IgnoredAny>(source).map(drop).map_err(|error| syntax_error(source, &error))
}

/// Counts tokens, so that a text past a limit is refused before its tree takes any memory.
fn check_limits(source: &str) -> Result<(), SyntaxError> {
    let (mut depth, mut nodes) = (0_usize, 0);
    for (token, span) in tokens(source) {
        match token {
            Token::OpenBrace | Token::OpenBracket => (depth, nodes) = (depth + 1, nodes + 1),
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            Token::String(_) | Token::Word(_) | Token::Boolean(_) | Token::Number(_) | Token::Null => nodes += 1,
            Token::Comma | Token::Colon | Token::CommentLine(_) | Token::CommentBlock(_) => {}
        }
        if depth > limits::NESTING {
            return Err(SyntaxError::past_limit(span.start, limits::NESTING, "levels of nesting"));
        }
        if nodes > limits::JSON_NODES {
            return Err(SyntaxError::past_limit(span.start, limits::JSON_NODES, "keys and values"));
        }
    }
    Ok(())
}

fn syntax_error(source: &str, error: &serde_json::Error) -> SyntaxError {
    let lines_before: usize = source.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let message = error.to_string();
    SyntaxError {
        offset: source.floor_char_boundary(lines_before + error.column().saturating_sub(1)),
        message: message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).to_owned(),
    }
}

/// Valid JSON with one member a line and two spaces a level, or `None` if that would be over the
/// file size limit. Only white space changes.
pub fn laid_out(source: &str, newline: &str) -> Option<String> {
    let mut result = String::with_capacity(source.len());
    let scannable = without_lone_surrogates(source);
    let mut depth = 0_usize;
    let mut previous = None;
    for (token, span) in tokens(&scannable) {
        let follows_opening = matches!(previous, Some(Token::OpenBrace | Token::OpenBracket));
        let closes = matches!(token, Token::CloseBrace | Token::CloseBracket);
        depth = (depth + usize::from(follows_opening)).saturating_sub(usize::from(closes));
        let is_in_empty_pair = follows_opening && closes;
        let starts_line = follows_opening || closes || previous == Some(Token::Comma);
        if starts_line && !is_in_empty_pair {
            result.push_str(newline);
            result.extend(std::iter::repeat_n("  ", depth));
        } else if previous == Some(Token::Colon) {
            result.push(' ');
        }
        result.push_str(&source[span]);
        previous = Some(token);
        if result.len() as u64 > limits::FILE_BYTES {
            return None;
        }
    }
    Some(result + newline)
}

/// The tokens up to the first that is malformed.
fn tokens(source: &str) -> impl Iterator<Item = (Token<'_>, Span)> {
    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    std::iter::from_fn(move || {
        let token = scanner.scan().ok()??;
        Some((token, scanner.token_start()..scanner.token_end()))
    })
}

/// An escape for half of a surrogate pair is valid JSON, but jsonc-parser refuses it. Each becomes the
/// escape for U+FFFD, which is as long, so no span moves.
pub(super) fn without_lone_surrogates(source: &str) -> Cow<'_, str> {
    const ESCAPE_LEN: usize = r"\ufffd".len();
    let unit_at = |at: usize| u16::from_str_radix(source.get(at..at + ESCAPE_LEN)?.strip_prefix(r"\u")?, 16).ok();
    let mut result = Cow::Borrowed(source);
    let mut escape_end = 0;
    for at in memchr::memchr_iter(b'\\', source.as_bytes()) {
        if at < escape_end {
            continue;
        }
        escape_end = at + 2;
        match (unit_at(at), unit_at(at + ESCAPE_LEN)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => escape_end = at + 2 * ESCAPE_LEN,
            (Some(0xD800..=0xDFFF), _) => result.to_mut().replace_range(at..at + ESCAPE_LEN, r"\ufffd"),
            _ => {}
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn values() -> impl Strategy<Value = serde_json::Value> {
        let text = r#"[a-cé"\\{},: \n]{0,6}"#;
        let leaf = prop_oneof![
            Just(serde_json::Value::Null),
            any::<bool>().prop_map(Into::into),
            any::<i32>().prop_map(Into::into),
            text.prop_map(Into::into),
        ];
        leaf.prop_recursive(4, 24, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Into::into),
                prop::collection::vec((text, inner), 0..4).prop_map(|pairs| pairs.into_iter().collect()),
            ]
        })
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn the_tree_and_the_layout_agree_with_serde_json(value in values()) {
            let compact = value.to_string();
            prop_assert_eq!(&parse(&compact).unwrap().to_json(), &value);
            prop_assert_eq!(laid_out(&compact, "\n").unwrap(), format!("{value:#}\n"));
        }

        #[test]
        fn an_error_lies_within_the_text(source in r#"[\[\]{}:,"\\é1/* \n]{0,12}"#) {
            for error in [parse(&source), parse_relaxed(&source)].into_iter().filter_map(Result::err) {
                prop_assert!(error.offset <= source.len());
            }
        }
    }

    #[test]
    fn spans_cover_values_as_written() {
        let source = "{\t\"é\": [1.50, \"a\\\"b\"]}";
        let root = parse(source).unwrap();
        let written: Vec<_> = root.get("é").unwrap().items().iter().map(|item| &source[item.span.clone()]).collect();
        assert_eq!(written, ["1.50", "\"a\\\"b\""]);
    }

    #[test]
    fn comments_and_trailing_commas_are_read_only_on_request() {
        let source = "{ // é\n\"a\": [\"x//y,]\", /* \" */ ],}";
        assert!(parse(source).is_err());
        assert_eq!(parse_relaxed(source).unwrap().to_json(), serde_json::json!({"a": ["x//y,]"]}));
    }

    #[test]
    fn half_of_a_surrogate_pair_is_valid_and_stays_as_written() {
        let source = r#"["\ud83d \ud83d\ude80 \\ud83d \ude80",1]"#;
        assert_eq!(parse(source).unwrap().to_json(), serde_json::json!(["\u{FFFD} 🚀 \\ud83d \u{FFFD}", 1]));
        assert_eq!(laid_out(source, "\n").unwrap().replace(['\n', ' '], ""), source.replace(' ', ""));
    }

    #[test]
    fn a_document_escapes_what_a_terminal_or_a_runner_obeys() {
        let text = "é\u{9b}\u{202e}###[error]";
        let written = document(&text).unwrap();
        assert_eq!(written, "\"é\\u009b\\u202e###\\u005berror]\"\n");
        assert_eq!(serde_json::from_str::<String>(&written).unwrap(), text);
    }

    #[test]
    fn the_number_of_values_is_bounded() {
        let source = format!("[{}1]", "1,".repeat(limits::JSON_NODES));
        assert!(value(&source).unwrap_err().message.contains("limit of 1000000 keys and values"));
    }

    #[test]
    fn nesting_is_bounded() {
        let source = "[".repeat(100_000) + &"]".repeat(100_000);
        assert!(parse(&source).unwrap_err().message.contains("limit"));
        let objects = |depth| parse_relaxed(&(r#"{"a":"#.repeat(depth) + "1" + &"}".repeat(depth)));
        assert!(objects(limits::NESTING).is_ok());
        assert!(objects(limits::NESTING + 1).unwrap_err().message.contains("limit of 256 levels"));
    }
}
