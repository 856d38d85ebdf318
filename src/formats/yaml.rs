//! YAML as a tree of nodes with spans.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::Span;
pub use super::node::{Node, SyntaxError, Value};
use crate::base::limits;

/// The parser's number for a node without an anchor.
const NO_ANCHOR: usize = 0;
/// A long string costs as much to copy as several nodes.
const BYTES_COUNTED_AS_A_NODE: usize = 64;

/// The first document of a file. An empty file is `Null`.
pub fn parse(source: &str) -> Result<Node, SyntaxError> {
    parse_part(source, 0..source.len())
}

/// The first document within part of a file, such as front matter. Spans are in the whole file.
pub fn parse_part(source: &str, part: Span) -> Result<Node, SyntaxError> {
    let empty = Node { span: part.start..part.start, value: Value::Null };
    Ok(parse_documents(source, part)?.into_iter().next().unwrap_or(empty))
}

/// Every document within part of a file.
pub fn parse_documents(source: &str, part: Span) -> Result<Vec<Node>, SyntaxError> {
    let yaml = &source[part.clone()];
    if yaml.len() > limits::YAML_BYTES {
        let message = format!("it is over the YAML size limit of {} MiB", limits::YAML_BYTES >> 20);
        return Err(SyntaxError { offset: part.start, message });
    }
    // The parser counts characters, and a span counts bytes.
    let is_ascii = yaml.is_ascii();
    let character_starts: Vec<_> = if is_ascii { Vec::new() } else { yaml.char_indices().map(|(at, _)| at).collect() };
    let offset = |index: usize| {
        let in_part = if is_ascii { index } else { character_starts.get(index).copied().unwrap_or(yaml.len()) };
        part.start + in_part.min(yaml.len())
    };
    let mut builder = YamlTreeBuilder { source, ..YamlTreeBuilder::default() };
    for event in Parser::new_from_str(yaml) {
        let (event, place) = event.map_err(|error| {
            let offset = offset(error.marker().index());
            match error.info() {
                "recursion limit exceeded" => SyntaxError::past_limit(offset, u8::MAX.into(), "levels of brackets"),
                other => SyntaxError { offset, message: other.to_owned() },
            }
        })?;
        builder.take(event, offset(place.start.index())..offset(place.end.index().max(place.start.index())))?;
    }
    Ok(builder.documents)
}

/// Turns the parser's events into nodes.
#[derive(Default)]
struct YamlTreeBuilder<'a> {
    source: &'a str,
    documents: Vec<Node>,
    /// Outermost first.
    open: Vec<OpenCollection>,
    /// By the parser's number for the anchor.
    anchors: FxHashMap<usize, Node>,
    /// How many nodes were copied for anchors and aliases.
    copied: usize,
}

/// A map or list whose end has not come yet.
struct OpenCollection {
    start: usize,
    anchor: usize,
    is_map: bool,
    /// A map's keys and values alternate.
    children: Vec<Node>,
}

impl YamlTreeBuilder<'_> {
    fn take(&mut self, event: Event, span: Span) -> Result<(), SyntaxError> {
        let at = span.start;
        let (node, anchor) = match event {
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                if self.open.len() >= limits::NESTING {
                    return Err(SyntaxError::past_limit(at, limits::NESTING, "levels of nesting"));
                }
                let is_map = matches!(event, Event::MappingStart(..));
                self.open.push(OpenCollection { start: at, anchor, is_map, children: Vec::new() });
                return Ok(());
            }
            Event::MappingEnd | Event::SequenceEnd => {
                let Some(collection) = self.open.pop() else { return Ok(()) };
                let anchor = collection.anchor;
                (close(collection, self.source, at), anchor)
            }
            Event::Scalar(text, style, anchor, _) => (scalar(&text, style, span, self.source), anchor),
            Event::Alias(anchor) => {
                let node =
                    Node { span, value: self.anchors.get(&anchor).map_or(Value::Null, |node| node.value.clone()) };
                self.count_copy(&node, at)?;
                (node, NO_ANCHOR)
            }
            _ => return Ok(()),
        };
        if anchor != NO_ANCHOR {
            self.count_copy(&node, at)?;
            self.anchors.insert(anchor, node.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(node),
            None => self.documents.push(node),
        }
        Ok(())
    }

    /// Aliases of aliases double a small file at each step, so all copying is bounded.
    fn count_copy(&mut self, node: &Node, at: usize) -> Result<(), SyntaxError> {
        self.copied += node.count() + node.as_str().map_or(0, |text| text.len() / BYTES_COUNTED_AS_A_NODE);
        if self.copied > limits::YAML_ALIAS_NODES || self.open.len() + node.depth() > limits::NESTING {
            return Err(SyntaxError::past_limit(at, limits::YAML_ALIAS_NODES, "nodes copied by aliases"));
        }
        Ok(())
    }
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

/// `at` is where the parser saw its end.
fn close(collection: OpenCollection, source: &str, at: usize) -> Node {
    let OpenCollection { start, is_map, children, .. } = collection;
    let is_flow = source[start..].starts_with(['[', '{']) && source[at..].starts_with([']', '}']);
    let end = if is_flow { at + 1 } else { children.last().map_or(start, |last| last.span.end) };
    let value = if is_map {
        let mut children = children.into_iter();
        Value::Map(std::iter::from_fn(|| Some((children.next()?, children.next()?))).collect())
    } else {
        Value::List(children)
    };
    Node { span: start..end.max(start), value }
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
