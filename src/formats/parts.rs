//! Where a named part of a file stands: a definition, a task or a section.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::languages::outline::{Definition, DefinitionKind, placed_definitions};
use super::markdown::{BlockKind, Document, is_markdown};
use super::slugs::SlugStyle;
use super::{Span, json};
use crate::base::text::Text;

#[derive(Debug, Clone, PartialEq)]
pub enum FilePart {
    /// In source code. `owner` is the type that it is cited as a member of.
    Definition { name: String, owner: Option<String> },
    /// A key of a manifest or a settings file, such as a script or a make target.
    Entry(String),
    /// What follows the `#` of a link.
    Fragment(String),
}

impl FilePart {
    pub fn name(&self) -> &str {
        match self {
            Self::Definition { name, .. } | Self::Entry(name) | Self::Fragment(name) => name,
        }
    }
}

/// One version of a file. Its code is parsed once, when a definition is first asked for.
pub struct FileParts {
    path: String,
    pub text: Text,
    definitions: OnceCell<Vec<(Definition, Span)>>,
}

impl FileParts {
    pub fn new(path: &str, text: Text) -> Self {
        Self { path: path.to_owned(), text, definitions: OnceCell::new() }
    }

    /// In the order of the file. A function with overloads has several places.
    pub fn locate(&self, part: &FilePart) -> Vec<Span> {
        match part {
            FilePart::Definition { name, owner } => self.definitions_of(name, owner.as_deref()),
            FilePart::Entry(name) => Vec::from_iter(self.script(name).or_else(|| self.entry(name))),
            FilePart::Fragment(name) if is_markdown(&self.path) => {
                Vec::from_iter(self.section(name).or_else(|| self.numbered_lines(name)))
            }
            FilePart::Fragment(name) => Vec::from_iter(self.numbered_lines(name)),
        }
    }

    /// The first place within `span` where `name` stands as a whole word.
    pub fn find_name(&self, name: &str, span: Span) -> Option<Span> {
        let source = self.text.as_str();
        let is_in_a_name = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
        let places = source.get(span.clone())?.match_indices(name).map(|(at, _)| span.start + at);
        places.map(|start| start..start + name.len()).find(|found| {
            !source[..found.start].ends_with(is_in_a_name) && !source[found.end..].starts_with(is_in_a_name)
        })
    }

    fn definitions_of(&self, name: &str, owner: Option<&str>) -> Vec<Span> {
        let all = self.definitions.get_or_init(|| placed_definitions(&self.path, self.text.as_str()));
        let is_named = |definition: &Definition| {
            definition.name == name && !definition.is_local && definition.kind != DefinitionKind::Extension
        };
        let mut named: Vec<_> = all.iter().filter(|(definition, _)| is_named(definition)).collect();
        // An inherited member has another owner than the one that is cited.
        if named.iter().any(|(definition, _)| definition.owner() == owner) {
            named.retain(|(definition, _)| definition.owner() == owner);
        }
        named.into_iter().map(|(_, span)| span.clone()).collect()
    }

    /// A JSON manifest may have the same key among its dependencies, and may be all on one line.
    fn script(&self, name: &str) -> Option<Span> {
        let root = json::parse(self.text.as_str()).ok()?;
        let (key, value) = root.get("scripts")?.pair(name)?;
        Some(key.span.start..value.span.end)
    }

    /// The line that has `name` as its key, with the lines that are indented below it.
    fn entry(&self, name: &str) -> Option<Span> {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let is_key = |line: &str| {
            let Some((key, _)) = line.split_once([':', '=']) else { return false };
            let own_start = line.trim_start().trim_start_matches(['"', '\'', '@']).strip_prefix(name);
            own_start.is_some_and(|rest| rest.trim_start_matches(['"', '\'']).starts_with([':', '=', ' ']))
                || (indent(line) == 0 && !line.starts_with('#') && key.split(' ').any(|word| word == name))
        };
        let lines = || (1..).map_while(|number| Some((number, self.text.line(number)?)));
        let keys = lines().filter(|(_, line)| is_key(line));
        // A command deeper down may start with the same word.
        let (first, opening) = keys.min_by_key(|(_, line)| indent(line))?;
        let content = lines().skip(first).filter(|(_, line)| !line.trim().is_empty());
        let last =
            content.take_while(|(_, line)| indent(line) > indent(opening)).last().map_or(first, |(last, _)| last);
        Some(self.text.line_span(first)?.start..self.text.line_span(last)?.end)
    }

    /// A heading, with all that stands under it.
    fn section(&self, fragment: &str) -> Option<Span> {
        let (source, fragment) = (self.text.as_str(), fragment.to_lowercase());
        let document = Document::parse_page(source);
        let mut headings = document.blocks.iter().filter_map(|block| match &block.kind {
            BlockKind::Heading { level, title } => Some((*level, title, block.span.start)),
            _ => None,
        });
        let mut uses = FxHashMap::<String, usize>::default();
        let (level, _, start) = headings.find(|(_, title, _)| {
            let slug = SlugStyle::GitHub.slug(title);
            let count = uses.entry(slug.clone()).and_modify(|count| *count += 1).or_default();
            let anchor = if *count == 0 { slug } else { format!("{slug}-{count}") };
            let is_a_sites_slug = SlugStyle::ALL.iter().any(|style| style.slug(title) == fragment);
            anchor == fragment || is_a_sites_slug || title.to_lowercase().ends_with(&format!("#{fragment}}}"))
        })?;
        let end = headings.find(|(other, ..)| *other <= level).map_or(source.len(), |(.., next)| next);
        Some(start..end)
    }

    /// `L10` or `L10-L20`.
    fn numbered_lines(&self, fragment: &str) -> Option<Span> {
        let line =
            |written: &str| self.text.line_span(written.trim_start_matches('L').split('C').next()?.parse().ok()?);
        let range = fragment.strip_prefix('L')?;
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let first = line(first)?;
        Some(first.start..line(last).map_or(first.end, |last| last.end.max(first.end)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sort_of_part_is_found_whole() {
        let definition =
            |name: &str, owner: &str| FilePart::Definition { name: name.into(), owner: Some(owner.into()) };
        let (entry, fragment) =
            (|name: &str| FilePart::Entry(name.into()), |name: &str| FilePart::Fragment(name.into()));
        let cases = [
            ("a.py", "class A:\n  def go(): 1\nclass B:\n  def go(): 2\n", definition("go", "B"), "def go(): 2"),
            ("a.ts", "class Base { go() { 1 } }", definition("go", "Child"), "go() { 1 }"),
            ("package.json", r#"{"jest": {}, "scripts": {"jest": "x"}}"#, entry("jest"), r#""jest": "x""#),
            ("Makefile", ".PHONY: b\na b: c\n\tone\n\n\ttwo\nc:\n", entry("b"), "a b: c\n\tone\n\n\ttwo"),
            ("Taskfile.yml", "tasks:\r\n  a:b:\r\n    cmd: x\r\n  c: y\r\n", entry("a:b"), "  a:b:\r\n    cmd: x"),
            ("a.md", "# A\n## Set up\n## Set up\n### B\n## C\n", fragment("set-up-1"), "## Set up\n### B\n"),
            ("a.rs", "one\ntwo\nthree\nfour\n", fragment("L2-L3"), "two\nthree"),
        ];
        for (path, source, part, expected) in cases {
            let spans = FileParts::new(path, source.into()).locate(&part);
            assert_eq!(spans.into_iter().map(|span| &source[span]).collect::<Vec<_>>(), [expected], "{path}");
        }
    }
}
