//! The subsystems that subsystem-map.md defines, in a table, in sections, or in both.

use rustc_hash::FxHashMap;

use super::tables;
use super::tables::without_markup;
use crate::audits::docs::Doc;
use crate::formats::markdown::{Block, BlockKind, InlineKind};
use crate::formats::{Span, span_of};

#[derive(Debug)]
pub struct Subsystem {
    pub name: String,
    /// Where it is first named.
    pub span: Span,
    /// Directories or globs, from the repository's root.
    pub patterns: Vec<String>,
    /// As written.
    pub spec: Option<String>,
}

pub fn subsystems(map: &Doc) -> Vec<Subsystem> {
    let mut merged = Vec::<Subsystem>::new();
    let mut by_name = FxHashMap::<String, usize>::default();
    for part in from_tables(map).chain(from_sections(map)) {
        let names = names(&part.name);
        let index = names.iter().find_map(|name| by_name.get(name).copied()).unwrap_or(merged.len());
        by_name.extend(names.into_iter().map(|name| (name, index)));
        match merged.get_mut(index) {
            Some(known) => {
                known.patterns.extend(part.patterns);
                known.spec = known.spec.take().or(part.spec);
            }
            None => merged.push(part),
        }
    }
    merged.retain(|subsystem| !subsystem.patterns.is_empty());
    merged
}

/// The names by which a table and a section may mean the same subsystem: `[MAIL] Outgoing mail` has two.
fn names(name: &str) -> Vec<String> {
    let parts = name.strip_prefix('[').and_then(|tagged| tagged.split_once(']')).unwrap_or((name, ""));
    <[&str; 2]>::from(parts).iter().map(|part| part.trim().to_lowercase()).filter(|part| !part.is_empty()).collect()
}

fn from_tables(map: &Doc) -> impl Iterator<Item = Subsystem> {
    let is_pattern = |title: &str| ["pattern", "director", "path", "root"].iter().any(|word| title.contains(word));
    tables::rows(map).filter_map(move |row| {
        let name = without_markup(map.at(&row.cell(|title| title == "subsystem")?));
        let patterns = row.cell(is_pattern)?;
        let mut written = code_spans(map, row.block, &patterns);
        if written.is_empty() {
            written = map.at(&patterns).split(", ").collect();
        }
        Some(Subsystem {
            name: name.to_owned(),
            span: span_of(name, map.source()),
            patterns: written.into_iter().filter_map(pattern).collect(),
            spec: row.cell(|title| title.starts_with("spec")).and_then(|cell| document_in(map.at(&cell))),
        })
    })
}

/// One part for each `Root:`, `Owner:` or `Spec:` line, named for the heading above it.
fn from_sections(map: &Doc) -> impl Iterator<Item = Subsystem> {
    let prose = map.markdown.blocks.iter().filter(|block| matches!(block.kind, BlockKind::Paragraph | BlockKind::Item));
    let lines = prose.flat_map(|block| map.at(&block.span).lines().map(move |line| (block, line)));
    lines.filter_map(|(block, line)| {
        let (label, value) = line.split_once(':')?;
        let (patterns, spec) = match without_markup(label).to_lowercase().as_str() {
            "root" | "roots" | "owner" => {
                (code_spans(map, block, &span_of(value, map.source())).into_iter().filter_map(pattern).collect(), None)
            }
            "spec" | "spec document" => (Vec::new(), document_in(value)),
            _ => return None,
        };
        let heading = map.markdown.headings_above(block).next()?;
        let span = span_of(map.at(&heading.span).trim_start_matches('#').trim(), map.source());
        Some(Subsystem { name: heading.title()?.trim().to_owned(), span, patterns, spec })
    })
}

fn code_spans<'a>(doc: &'a Doc, block: &Block, within: &Span) -> Vec<&'a str> {
    let from = block.inlines.partition_point(|inline| inline.span.start < within.start);
    let inside = block.inlines[from..].iter().take_while(|inline| inline.span.end <= within.end);
    inside.filter(|inline| inline.kind == InlineKind::Code).map(|code| doc.at(&code.span)).collect()
}

fn pattern(written: &str) -> Option<String> {
    let pattern = written.trim().trim_start_matches("./").trim_matches('/');
    let is_placeholder = pattern.contains('<') || (pattern.contains('{') && !pattern.contains(','));
    let is_team = pattern.starts_with('@');
    if pattern.is_empty() || is_team || is_placeholder {
        return None;
    }
    Some(pattern.to_owned())
}

/// The last Markdown file that a text names: of a link, its destination.
fn document_in(text: &str) -> Option<String> {
    path_words(text).filter(|word| word.ends_with(".md")).last().map(str::to_owned)
}

/// The runs of text that could be paths. Placeholders and globs stay in their word.
pub fn path_words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|next: char| !next.is_alphanumeric() && !"/._-@+*{}<>".contains(next));
    words.map(|word| word.trim_end_matches('.').trim_matches('*')).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::audits::docs::DocKind;

    fn read(source: &str) -> Vec<String> {
        let found = subsystems(&Doc::new("map.md", DocKind::Agent, source.into()));
        let spec = |it: &Subsystem| it.spec.clone().unwrap_or_default();
        found.iter().map(|it| format!("{}: {}; {}", it.name, it.patterns.join(" "), spec(it))).collect()
    }

    #[test]
    fn both_dialects_define_subsystems() {
        let table = "| Directory Pattern | Subsystem | Spec Document |\n|-|-|-|\n";
        let cases: [(&str, &[&str]); 7] = [
            (
                &format!("{table}| `a/**`, `b/*.{{c,h}}` | **Core** | [x](specs/a.md#top) |\n"),
                &["Core: a/** b/*.{c,h}; specs/a.md"],
            ),
            (
                &format!("{table}| a/ | Post | — |\n\n## [POST] Mail\n- **Root**: `b/`\n- **Spec:** `specs/b.md`\n"),
                &["Post: a b; specs/b.md"],
            ),
            (&format!("{table}| `src/{{path}}/**` | {{Name}} | |\n"), &[]),
            ("### [WEB] Site\r\n**Owner**: `./web/`\r\n**Files**: `x/`\r\n", &["[WEB] Site: web; "]),
            ("## Ops\nOwner: `@acme/ops`, Dana\n", &[]),
            ("| Directory | Commits | Risk |\n|-|-|-|\n| `a/` | 9 | High |\n", &[]),
            ("## A\n```\nRoot: `a/`\n```\n<!-- Root: `b/` -->\n", &[]),
        ];
        for (source, expected) in cases {
            assert_eq!(read(source), expected, "{source}");
        }
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn every_subsystem_has_a_pattern_from_the_text(body in r"(\||\n|\n\n# |Root: |`a/`|`|é|\[|\]|\*\*|- |a\.md){0,30}") {
            let source = format!("| Path | Subsystem |\n|-|-|\n|{body}");
            for subsystem in subsystems(&Doc::new("map.md", DocKind::Agent, source.as_str().into())) {
                prop_assert!(source.contains(&subsystem.patterns[0]) && source.get(subsystem.span).is_some());
            }
        }
    }
}
