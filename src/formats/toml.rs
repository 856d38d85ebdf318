//! TOML, as the same tree of nodes with spans that YAML gives.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::{Node, SyntaxError, Value};
use crate::base::limits;

/// Parsed TOML takes far more memory than its text, so call this before parsing any.
pub fn check_size(source: &str) -> Result<(), SyntaxError> {
    if source.len() > limits::TOML_BYTES {
        let message = format!("it is over the TOML size limit of {} MiB", limits::TOML_BYTES >> 20);
        return Err(SyntaxError { offset: 0, message });
    }
    Ok(())
}

pub fn syntax_error(error: &toml::de::Error) -> SyntaxError {
    let message = match error.message().trim() {
        // The parser's own limit, which it does not name.
        "cannot recurse further; max recursion depth met" => "it is past the limit of 80 levels of nesting",
        other => other,
    };
    SyntaxError { offset: error.span().map_or(0, |span| span.start), message: message.to_owned() }
}

pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    check_size(source)?;
    let root = DeTable::parse(source).map_err(|error| syntax_error(&error))?;
    Ok(Node { span: 0..source.len(), value: map(root.get_ref(), source) })
}

/// For a reader that needs no spans.
pub fn value(source: &str) -> Result<serde_json::Value, SyntaxError> {
    check_size(source)?;
    toml::from_str(source).map_err(|error| syntax_error(&error))
}

fn map(table: &DeTable, source: &str) -> Value {
    let mut pairs: Vec<_> = table
        .iter()
        .map(|(key, value)| (Node { span: key.span(), value: string(key.get_ref()) }, node(value, source)))
        .collect();
    pairs.sort_by_key(|(key, _)| key.span.start);
    Value::Map(pairs)
}

fn node(parsed: &Spanned<DeValue>, source: &str) -> Node {
    let value = match parsed.get_ref() {
        DeValue::String(text) => string(text),
        DeValue::Array(items) => Value::List(items.iter().map(|item| node(item, source)).collect()),
        DeValue::Table(table) => map(table, source),
        DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) | DeValue::Datetime(_) => {
            Value::Scalar { text: source.get(parsed.span()).unwrap_or_default().to_owned(), plain: true }
        }
    };
    Node { span: parsed.span(), value }
}

fn string(text: &str) -> Value {
    Value::Scalar { text: text.to_owned(), plain: false }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_on_nesting_is_named() {
        let nested = |depth| parse(&format!("a = {}{}", "[".repeat(depth), "]".repeat(depth)));
        assert!(nested(80).is_ok() && nested(81).unwrap_err().message.contains("limit of 80"));
    }
}
