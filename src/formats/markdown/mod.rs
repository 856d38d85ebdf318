//! Markdown as a flat list of blocks, each knowing its heading and the block that introduces it.

mod builder;
mod unwrap;

use std::sync::Mutex;

use self::unwrap::Unwrapped;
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
        Self::with_body(source, |start| {
            builder::build(source, &source[start..], |span| span.start + start..span.end + start)
        })
    }

    /// Also reads the Markdown inside JSX, HTML and admonitions, and knows MDX's comments.
    pub fn parse_page(source: &str) -> Self {
        Self::with_body(source, |start| {
            let body = Unwrapped::of(source, start);
            builder::build(source, &body.text, |span| body.span_in(source, span))
        })
    }

    /// `build` is given the position after the front matter.
    fn with_body(source: &str, build: impl FnOnce(usize) -> Self) -> Self {
        // The parser's tree can be a hundred times its source, so large ones are built one at a time.
        static LARGE_SOURCE: Mutex<()> = Mutex::new(());
        let _guard = if source.len() > limits::MARKDOWN_BYTES / 8 { Some(LARGE_SOURCE.lock()) } else { None };
        match split_front_matter(source) {
            Some((yaml, body_start)) => Self { front_matter: Some(yaml), ..build(body_start) },
            None => build(0),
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

    /// Every `<!-- … -->` and `{/* … */}` outside code, delimiters included.
    pub fn comments(&self, source: &str) -> Vec<Span> {
        let html = self.blocks.iter().flat_map(|block| block.inlines_of(InlineKind::Html));
        html.flat_map(|html| comments_in(&source[html.span.clone()])).map(|comment| span_of(comment, source)).collect()
    }
}

const COMMENT_MARKS: [(&str, &str); 2] = [("<!--", "-->"), ("{/*", "*/}")];

/// The comments in a piece of HTML or JSX, delimiters included.
pub fn comments_in(mut html: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let opens_here = |(start, _)| {
            let (_, close) = COMMENT_MARKS.into_iter().find(|(open, _)| html[start..].starts_with(open))?;
            Some((start, close))
        };
        let (start, close) = html.match_indices(['<', '{']).find_map(opens_here)?;
        let end = html[start..].find(close).map_or(html.len(), |length| start + length + close.len());
        let comment = &html[start..end];
        html = &html[end..];
        Some(comment)
    })
}

/// A comment without its delimiters.
pub fn comment_text(comment: &str) -> &str {
    let inside = |(open, close): (&str, &str)| Some(comment.strip_prefix(open)?.trim_end_matches(close));
    COMMENT_MARKS.into_iter().find_map(inside).unwrap_or(comment)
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
