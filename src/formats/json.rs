//! JSON, as the same tree of nodes with spans that YAML gives.
//!
//! serde_json decides what is valid. It keeps no positions, so the tree and the layout are made
//! from the tokens of a text that it accepted.

use super::node::{Node, SyntaxError, Value};
use super::{Span, span_of};
use crate::base::limits;
use crate::base::wording::steers_a_terminal;

pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    validate(source)?;
    let mut open: Vec<(usize, Vec<Node>)> = Vec::new();
    let mut root = Node { span: 0..0, value: Value::Null };
    for token in tokens(source) {
        let span = span_of(token, source);
        let node = match token {
            "," | ":" => continue,
            "{" | "[" => {
                open.push((span.start, Vec::new()));
                continue;
            }
            "}" | "]" => {
                let (start, children) = open.pop().unwrap_or_default();
                let mut children = children.into_iter();
                let value = match token {
                    "}" => Value::Map(std::iter::from_fn(|| Some((children.next()?, children.next()?))).collect()),
                    _ => Value::List(children.collect()),
                };
                Node { span: start..span.end, value }
            }
            _ => scalar(token, span),
        };
        match open.last_mut() {
            Some((_, siblings)) => siblings.push(node),
            None => root = node,
        }
    }
    Ok(root)
}

/// JSON as in `tsconfig.json`, which may have comments and trailing commas.
pub fn parse_relaxed(source: &str) -> Result<Node, SyntaxError> {
    let mut strict = source.as_bytes().to_vec();
    let (mut at, mut last_comma) = (0, None);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let comment_len = match rest.get(..2) {
            Some("//") => Some(rest.find('\n').unwrap_or(rest.len())),
            Some("/*") => Some(rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            _ => None,
        };
        let len = comment_len.unwrap_or_else(|| if first == '"' { string_len(rest) } else { first.len_utf8() });
        // Spaces take the place of what is dropped, so that every span stays as it is.
        match (first, last_comma) {
            _ if comment_len.is_some() => strict[at..at + len].fill(b' '),
            (']' | '}', Some(comma)) => strict[comma] = b' ',
            _ if first.is_whitespace() => {}
            _ => last_comma = (first == ',').then_some(at),
        }
        at += len;
    }
    parse(&String::from_utf8_lossy(&strict))
}

/// A value as a file of its own: indented, and ending in a newline. It is safe to show in a
/// terminal or a GitHub Actions log, since what those would obey is written as an escape.
pub fn document(value: &impl serde::Serialize) -> anyhow::Result<String> {
    let json = serde_json::to_string_pretty(value)?;
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        // Outside its strings, the text holds only line breaks and plain ASCII.
        if (character != '\n' && steers_a_terminal(character)) || (character == '[' && safe.ends_with("##")) {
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
    serde_json::from_str::<serde::de::IgnoredAny>(source).map_err(|error| syntax_error(source, &error))?;
    let (mut depth, mut nodes) = (0_usize, 0);
    for token in tokens(source) {
        depth = depth + usize::from(matches!(token, "{" | "[")) - usize::from(matches!(token, "}" | "]"));
        nodes += usize::from(!matches!(token, "}" | "]" | "," | ":"));
        let (limit, what) = match (depth > limits::NESTING, nodes > limits::JSON_NODES) {
            (true, _) => (limits::NESTING, "levels of nesting"),
            (_, true) => (limits::JSON_NODES, "keys and values"),
            _ => continue,
        };
        let message = format!("it is past the limit of {limit} {what}");
        return Err(SyntaxError { offset: span_of(token, source).start, message });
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
    let (mut depth, mut previous) = (0_usize, "");
    for token in tokens(source) {
        let (follows_opening, closes) = (matches!(previous, "{" | "["), matches!(token, "}" | "]"));
        depth = (depth + usize::from(follows_opening)).saturating_sub(usize::from(closes));
        if previous == "," || follows_opening != closes {
            result.push_str(newline);
            result.extend(std::iter::repeat_n("  ", depth));
        } else if previous == ":" {
            result.push(' ');
        }
        result.push_str(token);
        previous = token;
        if result.len() as u64 > limits::FILE_BYTES {
            return None;
        }
    }
    Some(result + newline)
}

fn scalar(token: &str, span: Span) -> Node {
    let value = match token.strip_prefix('"') {
        // Half of a surrogate pair is valid JSON but no Rust string, so it stays as written.
        Some(quoted) => Value::Scalar {
            text: serde_json::from_str(token).unwrap_or_else(|_| quoted.trim_end_matches('"').to_owned()),
            plain: false,
        },
        None if token == "null" => Value::Null,
        None => Value::Scalar { text: token.to_owned(), plain: true },
    };
    Node { span, value }
}

fn tokens(source: &str) -> impl Iterator<Item = &str> {
    const PUNCTUATION: [char; 6] = ['{', '}', '[', ']', ',', ':'];
    let mut rest = source;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let len = match rest.chars().next()? {
            '"' => string_len(rest),
            first if PUNCTUATION.contains(&first) => 1,
            _ => rest.find(|next: char| next.is_whitespace() || PUNCTUATION.contains(&next)).unwrap_or(rest.len()),
        };
        let (token, after) = rest.split_at(len);
        rest = after;
        Some(token)
    })
}

/// The length of the string that `text` starts with, quotes included.
fn string_len(text: &str) -> usize {
    let mut at = 1;
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    text.len()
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
    }
}
