//! Adding to and removing from JSON text, keeping every other byte and following its layout.

use serde::Serialize;

use super::Span;
use super::node::{Node, Value};

/// The replacement that puts `value` last in an object, under `key`, or last in an array.
pub fn append(
    source: &str,
    container: &Node,
    key: Option<&str>,
    value: &serde_json::Value,
) -> serde_json::Result<(Span, String)> {
    let label = key.map(|key| format!("{}: ", serde_json::Value::from(key))).unwrap_or_default();
    let last = item_spans(container).pop();
    if let Some(last) = last.as_ref().filter(|_| !source[container.span.clone()].contains('\n')) {
        return Ok((last.end..last.end, format!(", {label}{value}")));
    }
    let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let step = source
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(indent_of)
        .find(|indent| !indent.is_empty())
        .unwrap_or("  ");
    let mut pretty = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut pretty, formatter))?;
    let laid_out = |indent: &str| {
        format!("\n{label}{}", String::from_utf8_lossy(&pretty)).replace('\n', &format!("{newline}{indent}"))
    };
    let indent_at = |offset: usize| indent_of(source[..offset].rsplit('\n').next().unwrap_or_default());
    Ok(match last {
        Some(last) => (last.end..last.end, format!(",{}", laid_out(indent_at(last.start)))),
        None => {
            let outer = indent_at(container.span.start);
            (inside(container), format!("{}{newline}{outer}", laid_out(&format!("{outer}{step}"))))
        }
    })
}

/// What to delete to take one of a container's values out of it, with its key and comma.
pub fn removal(container: &Node, value: &Node) -> Span {
    let items = item_spans(container);
    let (before, from_here) = items.split_at(items.partition_point(|item| item.end < value.span.end));
    match (before.last(), from_here) {
        (Some(previous), _) => previous.end..value.span.end,
        (None, [this, next, ..]) => this.start..next.start,
        (None, _) => inside(container),
    }
}

/// Each member of an object, with its key, or each element of an array.
pub fn item_spans(container: &Node) -> Vec<Span> {
    match &container.value {
        Value::Map(members) => members.iter().map(|(key, value)| key.span.start..value.span.end).collect(),
        _ => container.items().iter().map(|item| item.span.clone()).collect(),
    }
}

fn inside(container: &Node) -> Span {
    container.span.start + 1..container.span.end - 1
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::json::parse;

    #[test]
    fn an_added_member_follows_the_layout_and_removing_it_gives_back_every_byte() {
        for (original, expected) in [
            ("{}", "{\n  \"k\": [\n    1\n  ]\n}"),
            (r#"{"a":"}"}"#, r#"{"a":"}", "k": [1]}"#),
            ("{\r\n\t\"a\": 1.0\r\n}\r\n", "{\r\n\t\"a\": 1.0,\r\n\t\"k\": [\r\n\t\t1\r\n\t]\r\n}\r\n"),
        ] {
            let mut source = original.to_owned();
            let (span, text) = append(&source, &parse(&source).unwrap(), Some("k"), &json!([1])).unwrap();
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
