//! YAML as a tree of nodes with spans.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::Span;
pub use super::node::{Node, SyntaxError, Value};
use crate::base::limits;

/// The first document of a file. An empty file is `Null`.
pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    parse_part(source, 0..source.len())
}

/// The first document within part of a file, such as front matter. Spans are in the whole file.
pub fn parse_part(source: &str, part: Span) -> Result<Node, SyntaxError> {
    let empty = Node { span: part.start..part.start, value: Value::Null };
    Ok(parse_documents(source, part)?.into_iter().next().unwrap_or(empty))
}

struct Open {
    start: usize,
    anchor: usize,
    is_map: bool,
    children: Vec<Node>,
}

pub fn parse_documents(source: &str, part: Span) -> Result<Vec<Node>, SyntaxError> {
    let yaml = &source[part.clone()];
    if yaml.len() > limits::YAML_BYTES {
        let message = format!("it is over the YAML size limit of {} MiB", limits::YAML_BYTES >> 20);
        return Err(SyntaxError { offset: part.start, message });
    }
    // The parser counts characters.
    let starts: Option<Vec<usize>> = (!yaml.is_ascii()).then(|| yaml.char_indices().map(|(at, _)| at).collect());
    let offset = |index: usize| {
        part.start
            + starts
                .as_ref()
                .map_or(Some(index), |starts| starts.get(index).copied())
                .unwrap_or(yaml.len())
                .min(yaml.len())
    };
    let (mut documents, mut open) = (Vec::new(), Vec::<Open>::new());
    let (mut anchors, mut copied) = (FxHashMap::<usize, Node>::default(), 0);
    for event in Parser::new_from_str(yaml) {
        let (event, place) = event.map_err(|error| SyntaxError {
            offset: offset(error.marker().index()),
            message: match error.info() {
                "recursion limit exceeded" => format!("it is past the limit of {} levels of brackets", u8::MAX),
                other => other.to_owned(),
            },
        })?;
        let span = offset(place.start.index())..offset(place.end.index().max(place.start.index()));
        let past_limit = |what: &str, limit: usize| SyntaxError {
            offset: span.start,
            message: format!("it is past the limit of {limit} {what}"),
        };
        let (node, anchor) = match event {
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                if open.len() >= limits::NESTING {
                    return Err(past_limit("levels of nesting", limits::NESTING));
                }
                open.push(Open {
                    start: span.start,
                    anchor,
                    is_map: matches!(event, Event::MappingStart(..)),
                    children: Vec::new(),
                });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => match open.pop() {
                Some(collection) => close(collection, source, span.start),
                None => continue,
            },
            Event::Scalar(text, style, anchor, _) => (scalar(&text, style, span.clone(), source), anchor),
            Event::Alias(anchor) => {
                let value = anchors.get(&anchor).map_or(Value::Null, |node| node.value.clone());
                (Node { span: span.clone(), value }, usize::MAX)
            }
            _ => continue,
        };
        if anchor != 0 {
            let (nodes, depth) = node.measure();
            copied += nodes + node.as_str().map_or(0, |text| text.len() / 64);
            if copied > limits::YAML_ALIAS_NODES || open.len() + depth > limits::NESTING {
                return Err(past_limit("nodes copied by aliases", limits::YAML_ALIAS_NODES));
            }
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => documents.push(node),
        }
    }
    Ok(documents)
}

fn scalar(text: &str, style: ScalarStyle, span: Span, source: &str) -> Node {
    let plain = style == ScalarStyle::Plain;
    let written = source[span.clone()].trim_end();
    let len = match style {
        ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted => quoted_len(written),
        _ => written.len(),
    };
    let is_null = plain && matches!(text, "" | "~" | "null" | "Null" | "NULL");
    let value = if is_null { Value::Null } else { Value::Scalar { text: text.to_owned(), plain } };
    Node { span: span.start..span.start + len, value }
}

/// The parser's span for a quoted scalar can run on over a comment.
fn quoted_len(written: &str) -> usize {
    let bytes = written.as_bytes();
    let mut at = 1;
    while let Some(byte) = bytes.get(at) {
        match (bytes[0], byte) {
            (b'"', b'\\') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(byte) => at += 2,
            (quote, byte) if quote == *byte => return at + 1,
            _ => at += 1,
        }
    }
    written.len()
}

fn close(collection: Open, source: &str, at: usize) -> (Node, usize) {
    let Open { start, anchor, is_map, children } = collection;
    let is_flow = source[start..].starts_with(['[', '{']) && source[at..].starts_with([']', '}']);
    let end = if is_flow { at + 1 } else { children.last().map_or(start, |last| last.span.end) };
    let value = if is_map {
        let mut children = children.into_iter();
        Value::Map(std::iter::from_fn(|| Some((children.next()?, children.next()?))).collect())
    } else {
        Value::List(children)
    };
    (Node { span: start..end.max(start), value }, anchor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_bytes_and_stop_at_the_value() {
        let source = "é: 'it''s ü'  # note\nlist: [a, b]  # more\nlist2:\n- x\n- y\n\nnone:\n";
        let root = parse(source).unwrap();
        let written = |key| &source[root.get(key).unwrap().span.clone()];
        assert_eq!([written("é"), written("list")], ["'it''s ü'", "[a, b]"]);
        assert_eq!(&source[root.get("list2").unwrap().items()[1].span.clone()], "y");
        assert_eq!(root.get("none").unwrap().value, Value::Null);
    }

    #[test]
    fn size_and_nesting_are_bounded() {
        let problem = |source: String| parse(&source).unwrap_err().message;
        assert!(problem("a".repeat(limits::YAML_BYTES + 1)).contains("size limit of 2 MiB"));
        assert!(problem("[".repeat(1000)).contains("limit of 255 levels"));
        assert!(problem("- ".repeat(1000)).contains("limit of 256 levels"));
    }

    #[test]
    fn aliases_cannot_multiply_without_bound() {
        let levels: String = (1..30).map(|level| format!("k{level}: &k{level} [*k{0}, *k{0}]\n", level - 1)).collect();
        assert!(parse(&format!("k0: &k0 [x]\n{levels}")).unwrap_err().message.contains("limit"));
    }
}
