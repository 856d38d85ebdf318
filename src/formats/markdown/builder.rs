//! Turning the parser's events into blocks and links.

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Block, BlockKind, Document, Inline, InlineKind, Link};
use crate::formats::{Span, span_of};

/// Reads `body`, which stands for a part of `source`. `shift` maps a span of the first to one of the second.
pub(super) fn build(source: &str, body: &str, shift: impl Fn(&Span) -> Span) -> Document {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS | Options::ENABLE_FOOTNOTES;
    let mut events = Parser::new_ext(body, options).into_offset_iter();
    let mut builder = DocumentBuilder { source, ..DocumentBuilder::default() };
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
    builder.document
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
struct DocumentBuilder<'a> {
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

impl DocumentBuilder<'_> {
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
        if !opens_link && let Some(link) = self.links.last_mut() {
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
                let destination = if link_type == LinkType::Inline { Some(dest_url.into_string()) } else { None };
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
        let is_a_paragraph_outside_lists = last.kind == BlockKind::Paragraph && last.lead_in.is_none();
        if is_a_paragraph_outside_lists { Some(self.document.blocks.len() - 1) } else { None }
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
