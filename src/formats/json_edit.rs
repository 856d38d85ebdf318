//! Adding to and removing from JSON text, keeping every other byte and following its layout.
//!
//! jsonc-parser lays out what is added. Its own printing of the whole text is not used, since that
//! drops blank lines beside an addition, and leaves a line break behind after a removal.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};

use super::Span;
use super::json::without_lone_surrogates;
use super::node::{Node, Value};

/// The replacement that puts `value` last in an object, under `key`, or last in an array.
pub fn append(source: &str, container: &Node, key: Option<&str>, value: &serde_json::Value) -> Result<(Span, String)> {
    let last = item_spans(container).pop();
    if let Some(last) = &last
        && !source[container.span.clone()].contains('\n')
    {
        let label = key.map(|key| format!("{}: ", serde_json::Value::from(key))).unwrap_or_default();
        return Ok((last.end..last.end, format!(", {label}{value}")));
    }
    let root = CstRootNode::parse(&without_lone_surrogates(source), &ParseOptions::default())?;
    let edited = value_at(root.children(), container.span.start).context("there is no value to add to")?;
    let added = match key {
        Some(key) => edited.as_object().context("this should be an object")?.append(key, to_input(value)).into(),
        None => edited.as_array().context("this should be a list")?.append(to_input(value)),
    };
    let Some(last) = last else {
        return Ok((container.span.clone(), edited.to_string()));
    };
    let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
    Ok((last.end..last.end, format!(",{newline}{}{added}", added.indent_text().unwrap_or_default())))
}

/// The value that starts `offset` bytes into these nodes, which have no spans of their own.
fn value_at(nodes: Vec<CstNode>, mut offset: usize) -> Option<CstNode> {
    for node in nodes {
        let len = node.to_string().len();
        if offset == 0 && len > 0 {
            return Some(node);
        }
        if offset < len {
            return value_at(node.children(), offset);
        }
        offset -= len;
    }
    None
}

fn to_input(value: &serde_json::Value) -> CstInputValue {
    match value {
        serde_json::Value::Null => CstInputValue::Null,
        serde_json::Value::Bool(boolean) => CstInputValue::Bool(*boolean),
        serde_json::Value::Number(number) => CstInputValue::Number(number.to_string()),
        serde_json::Value::String(text) => CstInputValue::String(text.clone()),
        serde_json::Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        serde_json::Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(key, value)| (key.clone(), to_input(value))).collect())
        }
    }
}

/// What to delete to take one of a container's values out of it, with its key and comma.
pub fn removal(container: &Node, value: &Node) -> Span {
    let items = item_spans(container);
    let (before, from_here) = items.split_at(items.partition_point(|item| item.end < value.span.end));
    match (before.last(), from_here) {
        (Some(previous), _) => previous.end..value.span.end,
        (None, [this, next, ..]) => this.start..next.start,
        (None, _) => container.span.start + 1..container.span.end - 1,
    }
}

/// Each member of an object, with its key, or each element of an array.
pub fn item_spans(container: &Node) -> Vec<Span> {
    match &container.value {
        Value::Map(members) => members.iter().map(|(key, value)| key.span.start..value.span.end).collect(),
        Value::List(_) | Value::Null | Value::Scalar { .. } => {
            container.items().iter().map(|item| item.span.clone()).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::json::parse;

    #[test]
    fn an_added_member_follows_the_layout_and_removing_it_gives_back_every_byte() {
        for (original, expected) in [
            ("{}", "{\n  \"k\": {\n    \"b\": 1\n  }\n}"),
            ("{\n\n \"a\": 1\n\n}", "{\n\n \"a\": 1,\n \"k\": {\n  \"b\": 1\n }\n\n}"),
            (r#"{"a":"}"}"#, r#"{"a":"}", "k": {"b":1}}"#),
            ("{\r\n\t\"a\": 1.0\r\n}\r\n", "{\r\n\t\"a\": 1.0,\r\n\t\"k\": {\r\n\t\t\"b\": 1\r\n\t}\r\n}\r\n"),
        ] {
            let mut source = original.to_owned();
            let (span, text) = append(&source, &parse(&source).unwrap(), Some("k"), &json!({"b": 1})).unwrap();
            source.replace_range(span, &text);
            assert_eq!(source, expected);
            let root = parse(&source).unwrap();
            source.replace_range(removal(&root, root.get("k").unwrap()), "");
            assert_eq!(source, original);
        }
    }

    #[test]
    fn the_first_of_several_goes_with_the_comma_after_it() {
        let root = parse("[1, 2]").unwrap();
        assert_eq!(removal(&root, &root.items()[0]), 1..4);
    }
}
