//! Finding a registry's entries: at a key, in a table's column or in a list.

use crate::formats::markdown::{Block, BlockKind, Document, Inline, InlineKind};
use crate::formats::yaml::{Node, Value};
use crate::formats::{Span, span_of};

const ANY_KEY: &str = "*";
const ANY_DEPTH: &str = "**";

#[derive(Clone)]
pub struct RegistryEntry {
    pub written: String,
    /// What stands for it in a path.
    pub name: String,
    pub span: Span,
}

impl RegistryEntry {
    fn new(written: &str, span: Span) -> Self {
        Self { written: written.to_owned(), name: written.to_owned(), span }
    }
}

#[derive(Default)]
pub struct RegistryEntries {
    /// The key, column header or heading that introduces them. `None` if the file has no such thing.
    pub label: Option<Span>,
    pub list: Vec<RegistryEntry>,
}

impl RegistryEntries {
    /// The scalars, list items or map keys at a dotted path, which passes through any lists on its way.
    pub fn at_key(root: &Node, key: &str) -> Self {
        let mut entries = Self::default();
        entries.descend(root, &(0..0), key);
        entries.list.sort_by_key(|entry| entry.span.start);
        entries
    }

    /// `key` is the part of the path that is left to follow, and `label` the last key that was followed.
    fn descend(&mut self, node: &Node, label: &Span, key: &str) {
        let has_arrived = key.is_empty() || key == ANY_DEPTH;
        // An empty list on the way shows that the registry is there, with no entries yet.
        if has_arrived || matches!(&node.value, Value::List(items) if items.is_empty()) {
            self.label.get_or_insert(label.clone());
        }
        if has_arrived {
            self.add_scalar(node);
        }
        for item in node.items() {
            self.descend(item, label, key);
        }
        for (name, value) in node.pairs() {
            if key.is_empty() {
                self.add_scalar(name);
            } else if let Some(rest) = key_below(key, name) {
                self.descend(value, &name.span, rest);
            }
        }
    }

    fn add_scalar(&mut self, node: &Node) {
        if let Some(written) = node.as_str()
            && !written.is_empty()
        {
            self.list.push(RegistryEntry::new(written, node.span.clone()));
        }
    }

    /// A column of the tables under a heading, or without a column that heading's outermost list items.
    pub fn in_markdown(source: &str, heading: Option<&str>, column: Option<&str>) -> Self {
        let document = Document::parse(source);
        let is_named = |written: &str, name: &str| {
            written.trim_matches(['*', '_', '`', ' ']).to_lowercase()
                == name.trim_start_matches('#').trim().to_lowercase()
        };
        let is_heading = |block: &Block| block.title().zip(heading).is_some_and(|(title, name)| is_named(title, name));
        let mut entries = Self::default();
        let mut column_index = None;
        for (index, block) in document.blocks.iter().enumerate() {
            let is_under_heading = heading.is_none() || document.headings_above(block).any(is_heading);
            match (&block.kind, column) {
                (BlockKind::Row { header, cells }, Some(column)) if is_under_heading && *header == index => {
                    column_index = cells.iter().position(|cell| is_named(&source[cell.clone()], column));
                    entries.label = entries.label.or(column_index.map(|at| cells[at].clone()));
                }
                (BlockKind::Row { cells, .. }, Some(_)) if is_under_heading => {
                    if let Some(cell) = column_index.and_then(|at| cells.get(at)) {
                        entries.list.extend(named_in(source, block, cell));
                    }
                }
                (BlockKind::Item, None)
                    if is_under_heading && document.lead_ins(block).all(|above| above.kind != BlockKind::Item) =>
                {
                    entries.list.extend(named_in(source, block, &block.span));
                }
                (_, None) if is_heading(block) => {
                    entries.label.get_or_insert(span_of(source[block.span.clone()].trim_end(), source));
                }
                _ => {}
            }
        }
        entries
    }
}

/// What is left of a dotted path inside the value of a map's key. `None` if the path does not lead there.
fn key_below<'a>(path: &'a str, name: &Node) -> Option<&'a str> {
    let after_any_depth = after_segment(path, ANY_DEPTH);
    let next = after_any_depth.unwrap_or(path);
    if !next.is_empty()
        && let Some(rest) = after_segment(next, ANY_KEY).or_else(|| after_segment(next, name.as_str()?))
    {
        return Some(rest);
    }
    // What follows `**` may still match further down.
    if after_any_depth.is_some() { Some(path) } else { None }
}

/// The rest of a dotted path that starts with `segment`. The path is not split first, since a key may hold dots.
fn after_segment<'a>(path: &'a str, segment: &str) -> Option<&'a str> {
    match path.strip_prefix(segment)? {
        "" => Some(""),
        rest => rest.strip_prefix('.'),
    }
}

/// The names that a cell or item opens with: a run of code spans, or its first words up to a remark.
fn named_in(source: &str, block: &Block, within: &Span) -> Vec<RegistryEntry> {
    let text_of = |inline: &Inline| &source[inline.span.clone()];
    let is_separator =
        |inline: &&Inline| inline.kind != InlineKind::Code && !text_of(inline).contains(char::is_alphanumeric);
    let inlines =
        block.inlines.iter().filter(|inline| within.contains(&inline.span.start) && inline.kind != InlineKind::Html);
    let mut inlines = inlines.skip_while(is_separator).peekable();
    let Some(first) = inlines.peek().copied() else { return Vec::new() };
    if first.kind == InlineKind::Code {
        let run =
            inlines.take_while(|inline| inline.kind == InlineKind::Code || matches!(text_of(inline).trim(), "," | ""));
        let names = run.filter(|inline| inline.kind == InlineKind::Code && !inline.struck_out);
        return names.map(|inline| RegistryEntry::new(text_of(inline), inline.span.clone())).collect();
    }
    // An escape such as `\_` splits the text in two.
    let end = inlines.skip(1).fold(first.span.end, |end, next| {
        if source.get(end..next.span.start) == Some("\\") { next.span.end } else { end }
    });
    let words = &source[first.span.start..end];
    let remark = [": ", " - ", " – ", " — ", " ("].iter().filter_map(|mark| words.find(mark)).min();
    let name = words[..remark.unwrap_or(words.len())].trim().trim_end_matches(':');
    if first.struck_out || name.is_empty() {
        return Vec::new();
    }
    vec![RegistryEntry::new(&name.replace('\\', ""), span_of(name, source))]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::formats::yaml;

    fn written(entries: &RegistryEntries) -> Option<String> {
        let names: Vec<_> = entries.list.iter().map(|entry| entry.written.as_str()).collect();
        entries.label.as_ref().map(|_| names.join(" "))
    }

    #[test]
    fn a_key_leads_through_maps_and_lists() {
        let root = yaml::parse("a: [x, y]\nb: {p: one, q: [two]}\nc: [{id: m}, {id: n}]\nd.e: z\nf: []\n").unwrap();
        let cases = [
            ("a", Some("x y")),
            ("b", Some("p q")),
            ("b.*", Some("one two")),
            ("c.id", Some("m n")),
            ("**.id", Some("m n")),
            ("d.e", Some("z")),
            ("**", Some("x y one two m n z")),
            ("f.id", Some("")),
            ("b.r", None),
        ];
        for (key, expected) in cases {
            assert_eq!(written(&RegistryEntries::at_key(&root, key)).as_deref(), expected, "{key}");
        }
    }

    #[test]
    fn markdown_entries_are_read_without_their_decoration() {
        let source = "# Parts\n| Use | **Name** |\n|-|-|\n| 1 | `a`, `b` |\n| 2 | [c](x.md) |\n| 3 | — |\n| 4 | ~~d~~ |\n\
            | 5 | e\\_f (old) |\n\n## Roles\n- **g** writes\n  - nested\n- h: reads `i`\n# Other\n| Name |\n|-|\n| j |\n";
        let read = |heading, column| written(&RegistryEntries::in_markdown(source, heading, column));
        assert_eq!(read(Some("Parts"), Some("name")).as_deref(), Some("a b c e_f"));
        assert_eq!(read(None, Some("Name")).as_deref(), Some("a b c e_f j"));
        assert_eq!(read(Some("## Roles"), None).as_deref(), Some("g h"));
        assert_eq!(read(Some("Roles"), Some("Name")), None);
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn entries_lie_within_the_text(body in r"(- |\| |[aé`*~\\_:(\[\]<>—] ?|\r?\n){0,24}") {
            let source = format!("# H\n| C |\n|-|\n{body}");
            for column in [None, Some("C")] {
                for entry in RegistryEntries::in_markdown(&source, Some("H"), column).list {
                    prop_assert!(source.get(entry.span).is_some());
                }
            }
        }
    }
}
