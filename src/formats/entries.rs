//! A YAML map read entry by entry, as line-based registries are. Order and repeats stay visible,
//! and one bad entry or an unfinished merge hides nothing else.

use super::yaml::{Node, SyntaxError, Value};
use super::{Span, conflict, json, span_of, yaml};

#[derive(Debug)]
pub struct MapEntry {
    /// For an entry that does not parse, the text before its first colon.
    pub key: String,
    pub key_span: Span,
    pub value: Result<Node, SyntaxError>,
    /// Its lines and the comments directly above them, without the last line ending.
    pub lines: Span,
    /// Whether it starts between conflict markers.
    pub disputed: bool,
}

/// An entry starts at each unindented line. Its value is read as JSON if it can be, else as YAML.
pub fn parse(source: &str) -> Vec<MapEntry> {
    let conflicts = conflicts(source);
    let masked = if conflicts.is_empty() { source.to_owned() } else { with_markers_as_comments(source) };
    let mut entries = Vec::new();
    for EntryLines { with_comments, body } in split(&masked) {
        let next_conflict = conflicts.get(conflicts.partition_point(|conflict| conflict.end <= body.start));
        let disputed = next_conflict.is_some_and(|conflict| conflict.contains(&body.start));
        if let Some((key, key_span, value)) = read(&masked, body) {
            entries.push(MapEntry { key, key_span, value, lines: with_comments, disputed });
        }
    }
    entries
}

/// From each opening marker to its closing one, or to the end of a text that has none.
fn conflicts(source: &str) -> Vec<Span> {
    let mut conflicts = Vec::new();
    let mut open_since = None;
    for marker in conflict::markers(source) {
        if source[marker.clone()].starts_with('<') {
            open_since.get_or_insert(marker.start);
        } else {
            conflicts.push(open_since.take().unwrap_or(marker.start)..marker.end);
        }
    }
    conflicts.extend(open_since.map(|start| start..source.len()));
    conflicts
}

/// The text with the first character of each conflict marker replaced by `#`, so that no span moves.
fn with_markers_as_comments(source: &str) -> String {
    let mut masked = source.to_owned();
    let is_marker = |line: &&str| ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|run| line.starts_with(run));
    for line in source.lines().filter(is_marker) {
        let at = span_of(line, source).start;
        masked.replace_range(at..=at, "#");
    }
    masked
}

struct EntryLines {
    with_comments: Span,
    body: Span,
}

fn split(source: &str) -> Vec<EntryLines> {
    let mut entries = Vec::<EntryLines>::new();
    let mut comments_from = None;
    let mut follows_entry = false;
    for line in source.lines() {
        let span = span_of(line, source);
        let is_indented = line.starts_with([' ', '\t']);
        let is_inside_entry = is_indented && follows_entry;
        if matches!(line.trim(), "" | "---" | "...") {
            (comments_from, follows_entry) = (None, false);
            continue;
        }
        if line.trim_start().starts_with('#') && !is_inside_entry {
            comments_from.get_or_insert(span.start);
            follows_entry = false;
            continue;
        }
        let continues = is_indented || line.starts_with([']', '}']) || line.starts_with("- ");
        if continues && let Some(entry) = entries.last_mut() {
            entry.with_comments.end = span.end;
            entry.body.end = span.end;
        } else {
            let start = match comments_from {
                // Comments at the very top are the file's header, not the first entry's.
                Some(0) | None => span.start,
                Some(start) => start,
            };
            entries.push(EntryLines { with_comments: start..span.end, body: span });
        }
        (comments_from, follows_entry) = (None, true);
    }
    entries
}

/// The key, its span and the value. `None` for `{}` or `[]`, which stands for no entries.
fn read(source: &str, body: Span) -> Option<(String, Span, Result<Node, SyntaxError>)> {
    let first_line = source[body.clone()].lines().next()?;
    let before_colon = first_line.split(':').next()?;
    let key = before_colon.trim();
    let bare_key = key.trim_matches(['"', '\'']);
    let with_plain_key = |value| Some((bare_key.to_owned(), span_of(key, source), value));
    let after_colon = source.get(body.start + before_colon.len()..body.end).and_then(|rest| rest.strip_prefix(':'));
    if let Some(object) = after_colon.and_then(|rest| json_object(source, rest.trim())) {
        return with_plain_key(Ok(object));
    }
    let root = match yaml::parse_part(source, body.clone()) {
        Ok(root) => root,
        Err(error) => return with_plain_key(Err(SyntaxError { offset: error.offset.min(body.end), ..error })),
    };
    match root.pairs() {
        [(key, value)] if key.span.start == body.start => {
            Some((key.as_str().unwrap_or(bare_key).to_owned(), key.span.clone(), Ok(value.clone())))
        }
        [] if matches!(key, "{}" | "[]") => None,
        _ => with_plain_key(Err(SyntaxError { offset: body.start, message: "expected `key: value`".to_owned() })),
    }
}

/// YAML would read most JSON, but not a character escaped as a surrogate pair.
fn json_object(source: &str, written: &str) -> Option<Node> {
    if !written.starts_with('{') {
        return None;
    }
    let mut object = json::parse(written).ok()?;
    shift(&mut object, span_of(written, source).start);
    Some(object)
}

fn shift(node: &mut Node, by: usize) {
    node.span = node.span.start + by..node.span.end + by;
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| shift(item, by)),
        Value::Map(pairs) => pairs.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|part| shift(part, by)),
        Value::Null | Value::Scalar { .. } => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_comment_belongs_to_the_entry_below_unless_it_is_the_header() {
        let source = "# header\na: []\n\n# loose\n\n# about b\nb:\n# inside\n- x\n  # after\nc: {\n}";
        let lines: Vec<_> = parse(source).into_iter().map(|entry| &source[entry.lines]).collect();
        assert_eq!(lines, ["a: []", "# about b\nb:\n# inside\n- x\n  # after", "c: {\n}"]);
    }

    #[test]
    fn json_that_yaml_rejects_is_read_with_its_spans() {
        let source = r#"a:{"title":"\ud83d\ude80 go", "n":3,"status" : "pending"}"#;
        let value = parse(source).remove(0).value.unwrap();
        assert_eq!(value.get("title").unwrap().as_str(), Some("🚀 go"));
        assert_eq!(&source[value.get("status").unwrap().span.clone()], r#""pending""#);
    }

    #[test]
    fn both_sides_of_a_conflict_and_the_neighbours_of_a_bad_entry_are_read() {
        let entries = parse("a: {\"x\n<<<<<<< HEAD\nb: []\n=======\nc: []\n>>>>>>> topic\nd: []\n");
        let seen: Vec<_> = entries.iter().map(|entry| (&*entry.key, entry.value.is_ok(), entry.disputed)).collect();
        assert_eq!(seen, [("a", false, false), ("b", true, true), ("c", true, true), ("d", true, false)]);
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn entries_lie_in_order_inside_any_text(
            source in r#"(é|a|: |:|\n|\r\n|  |\t|- |#|\{|\}|\[|\]|"|,|"k":1|<<<<<<< x\n|=======\n|>>>>>>> y\n){0,40}"#
        ) {
            let mut done = 0;
            for entry in parse(&source) {
                prop_assert!(done <= entry.lines.start && source.get(entry.lines.clone()).is_some());
                prop_assert!(entry.lines.start <= entry.key_span.start && source.get(entry.key_span).is_some());
                done = entry.lines.end;
            }
        }
    }
}
