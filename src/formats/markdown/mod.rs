//! Markdown as a flat list of blocks, each knowing its heading and the block that introduces it.

mod builder;

use std::sync::Mutex;

use super::{Span, span_of};
use crate::base::limits;

#[derive(Debug, Default)]
pub struct Document {
    /// The YAML between the opening `---` lines.
    pub front_matter: Option<Span>,
    pub blocks: Vec<Block>,
    pub links: Vec<Link>,
}

#[derive(Debug)]
pub struct Block {
    pub kind: BlockKind,
    pub span: Span,
    /// For a code block, its lines. For an HTML block, one piece of HTML.
    pub inlines: Vec<Inline>,
    /// The nearest heading above; for a heading, the nearest of a higher rank.
    pub heading: Option<usize>,
    /// The parent list item, or the paragraph just before the list, table or code block.
    pub lead_in: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub enum BlockKind {
    /// `title` is the text as rendered.
    Heading {
        level: usize,
        title: String,
    },
    Paragraph,
    /// The first paragraph of a list item.
    Item,
    /// `header` is the table's first row, which names itself. Cells are trimmed.
    Row {
        header: usize,
        cells: Vec<Span>,
    },
    /// `language` is in lower case, and empty if none is given.
    Code {
        language: String,
    },
    Html,
}

#[derive(Debug, Clone)]
pub struct Inline {
    pub kind: InlineKind,
    /// For a code span, what is between the backticks.
    pub span: Span,
    pub struck_out: bool,
    pub in_link: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InlineKind {
    Text,
    Code,
    Html,
}

/// A link, an image or a link definition.
#[derive(Debug)]
pub struct Link {
    /// The destination as written, without angle brackets.
    pub span: Span,
    /// The destination with Markdown's escapes removed.
    pub destination: String,
    /// A definition belongs to no block.
    pub block: Option<usize>,
    pub struck_out: bool,
}

impl Document {
    pub fn parse(source: &str) -> Self {
        // The parser's tree can be a hundred times its source, so large ones are built one at a time.
        static LARGE_SOURCE: Mutex<()> = Mutex::new(());
        let _guard = if source.len() > limits::MARKDOWN_BYTES / 8 { Some(LARGE_SOURCE.lock()) } else { None };
        match split_front_matter(source) {
            Some((yaml, body_start)) => Self { front_matter: Some(yaml), ..builder::build(source, body_start) },
            None => builder::build(source, 0),
        }
    }

    /// The headings that `block` stands under, nearest first.
    pub fn headings_above<'a>(&'a self, block: &Block) -> impl Iterator<Item = &'a Block> + use<'a> {
        std::iter::successors(block.heading, |index| self.blocks[*index].heading).map(|index| &self.blocks[index])
    }

    /// The blocks that introduce `block`, nearest first.
    pub fn lead_ins<'a>(&'a self, block: &Block) -> impl Iterator<Item = &'a Block> + use<'a> {
        std::iter::successors(block.lead_in, |index| self.blocks[*index].lead_in).map(|index| &self.blocks[index])
    }

    /// Every `<!-- … -->` outside code, delimiters included.
    pub fn comments(&self, source: &str) -> Vec<Span> {
        let mut comments = Vec::new();
        for html in self.blocks.iter().flat_map(|block| block.inlines_of(InlineKind::Html)) {
            let mut rest = &source[html.span.clone()];
            while let Some(start) = rest.find("<!--") {
                let end = rest[start..].find("-->").map_or(rest.len(), |end| start + end + 3);
                comments.push(span_of(&rest[start..end], source));
                rest = &rest[end..];
            }
        }
        comments
    }
}

impl Block {
    pub fn inlines_of(&self, kind: InlineKind) -> impl Iterator<Item = &Inline> {
        self.inlines.iter().filter(move |inline| inline.kind == kind)
    }

    pub fn inline_at(&self, offset: usize) -> Option<&Inline> {
        let inline = self.inlines.get(self.inlines.partition_point(|inline| inline.span.end <= offset))?;
        if inline.span.start <= offset { Some(inline) } else { None }
    }

    pub fn title(&self) -> Option<&str> {
        match &self.kind {
            BlockKind::Heading { title, .. } => Some(title),
            _ => None,
        }
    }
}

pub fn is_markdown(path: &str) -> bool {
    let has_extension =
        |extension: &str| ["md", "markdown", "mdx", "mdc"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    // This is asked of every path, and the last letter turns most away.
    path.bytes().last().is_some_and(|last| matches!(last.to_ascii_lowercase(), b'd' | b'n' | b'x' | b'c'))
        && path.bytes().rposition(|byte| byte == b'.').is_some_and(|dot| has_extension(&path[dot + 1..]))
}

pub fn starts_with_fence(text: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| text.trim_start().starts_with(fence))
}

/// The front matter's span, and where the rest of the file starts.
pub fn split_front_matter(source: &str) -> Option<(Span, usize)> {
    let mut lines = source.split_inclusive('\n');
    let opening = lines.next().filter(|line| line.trim_end() == "---")?;
    let closing = span_of(lines.find(|line| line.trim_end() == "---")?, source);
    Some((opening.len()..closing.start, closing.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_spans_cover_the_destination_alone() {
        let source = "---\na: 1\n---\n[![x](i.png)](<a b.md> \"t\") [`](`](c.md) [r][d]\n\n[d]: e.md#f 'g'\n";
        let links = Document::parse(source).links;
        let written: Vec<_> = links.iter().map(|link| &source[link.span.clone()]).collect();
        assert_eq!(written, ["i.png", "a b.md", "c.md", "e.md#f"]);
    }

    #[test]
    fn a_block_knows_its_headings_and_lead_ins() {
        let source = "# A\n## B\n## C\nIntro:\n- outer\n  - inner `x`\n";
        let document = Document::parse(source);
        let inner = document.blocks.last().unwrap();
        let headings: Vec<_> = document.headings_above(inner).filter_map(Block::title).collect();
        let lead_ins: Vec<_> = document.lead_ins(inner).map(|block| source[block.span.clone()].trim()).collect();
        assert_eq!((headings, lead_ins), (vec!["C", "A"], vec!["outer", "Intro:"]));
    }

    #[test]
    fn code_lines_are_the_same_with_crlf() {
        let source = "```sh\r\none\r\n  two\r\n```\r\n";
        let document = Document::parse(source);
        let lines: Vec<_> = document.blocks[0].inlines.iter().map(|line| &source[line.span.clone()]).collect();
        assert_eq!(lines, ["one", "  two"]);
    }
}
