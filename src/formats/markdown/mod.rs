//! Markdown as a flat list of blocks, each knowing its heading and the block that introduces it.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Span, span_of};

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
        // The parser's tree can be a hundred times its source, so large ones are built in turn.
        static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _turn = (source.len() > crate::base::limits::MARKDOWN_BYTES / 8).then(|| TURN.lock());
        let (front_matter, body_start) = split_front_matter(source).map_or((None, 0), |(yaml, end)| (Some(yaml), end));
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_FOOTNOTES;
        let shift = |span: &Span| span.start + body_start..span.end + body_start;
        let mut events = Parser::new_ext(&source[body_start..], options).into_offset_iter();
        let mut builder = Builder { source, ..Builder::default() };
        for (event, span) in events.by_ref() {
            builder.take(event, shift(&span));
        }
        for (_, definition) in events.reference_definitions().iter() {
            let whole = shift(&definition.span);
            if let Some(colon) = source[whole.clone()].find("]:") {
                builder.add_link(whole.start + colon + 2..whole.end, &definition.dest, None);
            }
        }
        builder.document.links.sort_by_key(|link| link.span.start);
        Self { front_matter, ..builder.document }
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
        self.inlines
            .get(self.inlines.partition_point(|inline| inline.span.end <= offset))
            .filter(|inline| inline.span.start <= offset)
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

struct OpenList {
    lead_in: Option<usize>,
    /// The first block of the item being read.
    item: Option<usize>,
}

struct OpenLink {
    text_end: usize,
    /// Only an inline link holds its own destination.
    destination: Option<String>,
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    document: Document,
    /// The block that inline content goes to.
    open: Option<usize>,
    heading: Option<usize>,
    table_header: usize,
    lists: Vec<OpenList>,
    links: Vec<OpenLink>,
    strikes: usize,
}

impl Builder<'_> {
    fn take(&mut self, event: Event<'_>, span: Span) {
        let event_end = span.end;
        let opens_link = matches!(event, Event::Start(Tag::Link { .. } | Tag::Image { .. }));
        match event {
            Event::Start(tag) => self.start(tag, span),
            Event::End(tag) => self.end(tag, span),
            Event::Text(text) => self.add_inline(InlineKind::Text, span, &text),
            Event::Code(text) => {
                let code = self.source[span].trim_matches('`').trim();
                self.add_inline(InlineKind::Code, span_of(code, self.source), &text);
            }
            Event::InlineHtml(_) => self.add_inline(InlineKind::Html, span, ""),
            Event::Rule => self.open = None,
            _ => {}
        }
        if let Some(link) = self.links.last_mut().filter(|_| !opens_link) {
            link.text_end = link.text_end.max(event_end);
        }
    }

    fn start(&mut self, tag: Tag<'_>, span: Span) {
        match tag {
            Tag::Heading { level, .. } => self.start_heading(level as usize, span),
            Tag::CodeBlock(kind) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { info.as_ref() } else { "" };
                let language = info.split([' ', ',', '{']).next().unwrap_or_default().to_lowercase();
                self.open_block(BlockKind::Code { language }, span, self.introduction());
            }
            Tag::HtmlBlock => {
                self.open_block(BlockKind::Html, span.clone(), None);
                self.add_inline(InlineKind::Html, span, "");
            }
            Tag::TableHead => {
                self.table_header = self.document.blocks.len();
                self.open_block(
                    BlockKind::Row { header: self.table_header, cells: Vec::new() },
                    span,
                    self.introduction(),
                );
            }
            Tag::TableRow => {
                let lead_in = self.document.blocks.get(self.table_header).and_then(|header| header.lead_in);
                self.open_block(BlockKind::Row { header: self.table_header, cells: Vec::new() }, span, lead_in);
            }
            Tag::TableCell => {
                let cell = span_of(self.source[span].trim(), self.source);
                if let Some(Block { kind: BlockKind::Row { cells, .. }, .. }) = self.document.blocks.last_mut() {
                    cells.push(cell);
                }
            }
            Tag::List(_) => {
                let lead_in = self.introduction();
                self.lists.push(OpenList { lead_in, item: None });
                self.open = None;
            }
            Tag::Item => {
                self.open = None;
                if let Some(list) = self.lists.last_mut() {
                    list.item = None;
                }
            }
            Tag::Paragraph => self.open_text_block(span),
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                if self.open.is_none() {
                    self.open_text_block(span.clone());
                }
                let destination = (link_type == LinkType::Inline).then(|| dest_url.into_string());
                self.links.push(OpenLink { text_end: span.start, destination });
            }
            Tag::Strikethrough => self.strikes += 1,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, span: Span) {
        match tag {
            TagEnd::Link | TagEnd::Image => {
                self.extend_open_block(span.end);
                if let Some(OpenLink { text_end, destination: Some(destination) }) = self.links.pop()
                    && let Some(at) = self.source.get(text_end..span.end).and_then(|tail| tail.find("]("))
                {
                    self.add_link(text_end + at + 2..span.end - 1, &destination, self.open);
                }
            }
            TagEnd::Strikethrough => self.strikes = self.strikes.saturating_sub(1),
            TagEnd::Emphasis | TagEnd::Strong => self.extend_open_block(span.end),
            TagEnd::TableCell => {}
            TagEnd::List(_) => {
                self.lists.pop();
                self.open = None;
            }
            _ => self.open = None,
        }
    }

    fn start_heading(&mut self, level: usize, span: Span) {
        while let Some(above) = self.heading.map(|index| &self.document.blocks[index])
            && matches!(above.kind, BlockKind::Heading { level: other, .. } if other >= level)
        {
            self.heading = above.heading;
        }
        self.open_block(BlockKind::Heading { level, title: String::new() }, span, None);
        self.heading = self.open;
    }

    /// What introduces a list, table or code block that starts here.
    fn introduction(&self) -> Option<usize> {
        if let Some(list) = self.lists.last() {
            return list.item.or(list.lead_in);
        }
        let last = self.document.blocks.last()?;
        (last.kind == BlockKind::Paragraph && last.lead_in.is_none()).then(|| self.document.blocks.len() - 1)
    }

    fn open_text_block(&mut self, span: Span) {
        let index = self.document.blocks.len();
        let (kind, lead_in) = match self.lists.last_mut() {
            Some(list) if list.item.is_none() => {
                list.item = Some(index);
                (BlockKind::Item, list.lead_in)
            }
            Some(list) => (BlockKind::Paragraph, list.item),
            None => (BlockKind::Paragraph, None),
        };
        self.open_block(kind, span, lead_in);
    }

    fn open_block(&mut self, kind: BlockKind, span: Span, lead_in: Option<usize>) {
        self.open = Some(self.document.blocks.len());
        self.document.blocks.push(Block { kind, span, inlines: Vec::new(), heading: self.heading, lead_in });
    }

    fn extend_open_block(&mut self, end: usize) {
        if let Some(index) = self.open {
            let span = &mut self.document.blocks[index].span;
            span.end = span.end.max(end);
        }
    }

    fn add_inline(&mut self, kind: InlineKind, span: Span, rendered: &str) {
        // The items of a tight list hold text with no paragraph around it.
        if self.open.is_none() {
            self.open_text_block(span.clone());
        }
        self.extend_open_block(span.end);
        let Some(block) = self.document.blocks.last_mut() else { return };
        let inline = Inline { kind, span, struck_out: self.strikes > 0, in_link: !self.links.is_empty() };
        if let BlockKind::Heading { title, .. } = &mut block.kind {
            title.push_str(rendered);
        }
        if matches!(block.kind, BlockKind::Code { .. }) {
            // With CRLF the parser hands over each line break apart from its line.
            let lines = self.source[inline.span.clone()].lines().filter(|line| !line.trim().is_empty());
            block.inlines.extend(lines.map(|line| Inline { span: span_of(line, self.source), ..inline.clone() }));
            return;
        }
        match block.inlines.last_mut() {
            Some(last) if kind == InlineKind::Text && last.kind == kind && last.span.end == inline.span.start => {
                last.span.end = inline.span.end;
            }
            _ => block.inlines.push(inline),
        }
    }

    /// `tail` starts at the destination and may go on to a title.
    fn add_link(&mut self, tail: Span, destination: &str, block: Option<usize>) {
        let tail = self.source.get(tail).unwrap_or_default().trim_start();
        let written = match tail.strip_prefix('<') {
            Some(bracketed) => bracketed.split('>').next(),
            None => tail.split_whitespace().next(),
        };
        if let Some(written) = written {
            let span = span_of(written, self.source);
            self.document.links.push(Link {
                span,
                destination: destination.to_owned(),
                block,
                struck_out: self.strikes > 0,
            });
        }
    }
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
