//! Directory trees drawn in a code block, with branch characters or by indentation alone.

use super::{Span, span_of};
use crate::base::limits;

#[derive(Debug, PartialEq)]
pub struct DiagramEntry {
    /// The name as written, with any trailing slash.
    pub span: Span,
    pub parent: Option<usize>,
    /// Whether a branch is drawn before it. An entry with neither branch nor parent is a root.
    pub has_branch: bool,
}

/// The entries of the diagram that these lines make, or none if they are something else.
pub fn parse(source: &str, lines: impl Iterator<Item = Span>) -> Vec<DiagramEntry> {
    let mut entries: Vec<DiagramEntry> = Vec::new();
    // The column and index of each entry that later ones may be nested in.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut branches, mut nested, mut sentences) = (0, 0, 0);
    let mut remark_column = None;
    for line in lines.map(|line| &source[line]) {
        let Some(DiagramLine { drawing, name, remark }) = split_line(line) else { continue };
        let has_branch = drawing.contains(['├', '└', '┣', '┗', '╰']) || drawing.contains("--");
        // Beside a drawn trunk, a line with no branch of its own continues a remark.
        if !has_branch && !drawing.trim().is_empty() && !name.contains(['/', '.']) {
            continue;
        }
        let column = width(drawing);
        // So does one that starts under the remark above.
        if !has_branch && remark_column.is_some_and(|start| column >= start) {
            continue;
        }
        let remark_start = remark.len() - remark.trim_start().len();
        let has_a_remark = has_branch && remark_start < remark.len();
        remark_column = if has_a_remark { Some(column + width(name) + remark_start) } else { None };
        while open.last().is_some_and(|(other, _)| *other >= column) || open.len() >= limits::NESTING {
            open.pop();
        }
        let parent = open.last().map(|(_, index)| *index);
        branches += usize::from(has_branch);
        nested += usize::from(parent.is_some_and(|parent| is_directory(&source[entries[parent].span.clone()])));
        sentences += usize::from(!has_branch && !is_remark(remark));
        open.push((column, entries.len()));
        entries.push(DiagramEntry { span: span_of(name, source), parent, has_branch });
    }
    if branches > 0 || (nested > 0 && 4 * sentences < entries.len()) { entries } else { Vec::new() }
}

fn width(text: &str) -> usize {
    text.chars().map(|character| if character == '\t' { 4 } else { 1 }).sum()
}

/// Whether a name is marked as a directory, as `src/` and `/src` are.
pub fn is_directory(name: &str) -> bool {
    name.ends_with('/') || (name.starts_with('/') && !name.contains('.'))
}

struct DiagramLine<'a> {
    /// What is drawn before the name.
    drawing: &'a str,
    name: &'a str,
    remark: &'a str,
}

fn split_line(line: &str) -> Option<DiagramLine<'_>> {
    let is_icon = |character: char| matches!(character, '\u{1F300}'..='\u{1FAFF}' | '\u{FE0F}');
    let is_drawing = |character: char| {
        character.is_whitespace()
            || matches!(character, '\u{2500}'..='\u{257F}' | '|' | '`' | '+' | '-' | '\\')
            || is_icon(character)
    };
    let (drawing, rest) = line.split_at(line.find(|character| !is_drawing(character))?);
    // A router's `(group)/` is a name.
    let opens_a_remark = rest.starts_with(['#', '(']) && !rest.split_whitespace().next()?.ends_with(")/");
    if opens_a_remark || rest.starts_with("//") {
        return None;
    }
    let name_end = rest.find(|character: char| character.is_whitespace() || character == '#').unwrap_or(rest.len());
    let (name, remark) = rest.split_at(name_end);
    let name = name.trim_end_matches([',', ':', '`']);
    if name.is_empty() { None } else { Some(DiagramLine { drawing, name, remark }) }
}

fn is_remark(text: &str) -> bool {
    text.trim().is_empty()
        || text.starts_with("  ")
        || text.trim_start().starts_with(['#', '(', '-', '–', '—', '←', '→', '<', '/'])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(source: &str) -> Vec<String> {
        let entries = parse(source, source.lines().map(|line| span_of(line, source)));
        let path = |entry| {
            let mut names: Vec<_> =
                std::iter::successors(Some(entry), |entry: &&DiagramEntry| entry.parent.map(|parent| &entries[parent]))
                    .map(|entry| &source[entry.span.clone()])
                    .collect();
            names.reverse();
            names.concat()
        };
        entries.iter().map(path).collect()
    }

    #[test]
    fn every_style_of_drawing_gives_the_same_tree() {
        let drawings = [
            "app/\n├── src/   # code\n│   │      and more\n│   └── a.ts\n│\n└── b.md",
            "app/\n|-- src/\n|   `-- a.ts\n`-- b.md - notes",
            "app/\n  src/\n    a.ts  (entry)\n  # docs\n  b.md",
            "📁 app/\n├─ 📁 src/\n│  └─ 📄 a.ts\n└─ 📄 b.md",
        ];
        for drawing in drawings {
            assert_eq!(paths(drawing), ["app/", "app/src/", "app/src/a.ts", "app/b.md"], "{drawing}");
        }
    }

    #[test]
    fn commands_are_not_a_tree() {
        assert_eq!(paths("cd app/\n  make test\nls src/"), [""; 0]);
    }
}
