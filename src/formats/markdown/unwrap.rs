//! Bringing out the Markdown that a page keeps inside JSX, HTML and MkDocs' admonitions.
//!
//! CommonMark takes all that follows a tag for HTML, up to a blank line, and whatever is indented for code.
//! So the parser is given a copy with blank lines after tags, without that indentation, and with HTML comments
//! for MDX's. Spans in the copy are mapped back.

use crate::formats::Span;

/// A tag that does not end within this many bytes is taken for text.
const LONGEST_TAG: usize = 4096;
/// What they hold is left as it is. HTML headings are read in one piece.
const OPAQUE_TAGS: [&str; 11] = ["pre", "script", "style", "textarea", "code", "h1", "h2", "h3", "h4", "h5", "h6"];
const ADMONITIONS: [&str; 4] = ["!!! ", "??? ", "???+ ", "=== \""];

#[derive(Default)]
pub(super) struct Unwrapped {
    pub text: String,
    /// The parts of `text` that stand for parts of the source, in order.
    pieces: Vec<CopiedPiece>,
}

struct CopiedPiece {
    in_text: Span,
    source_start: usize,
}

impl Unwrapped {
    pub fn of(source: &str, body_start: usize) -> Self {
        let last_comment_end = source.rfind("*/}").unwrap_or(0);
        let mut unwrapper = Unwrapper { source, last_comment_end, is_after_a_blank: true, ..Unwrapper::default() };
        let mut position = body_start;
        while position < source.len() {
            position = unwrapper.take_line(position);
        }
        unwrapper.copy
    }

    pub fn span_in(&self, source: &str, span: &Span) -> Span {
        let offset_in = |piece: &CopiedPiece, offset: usize| {
            piece.source_start + offset.clamp(piece.in_text.start, piece.in_text.end) - piece.in_text.start
        };
        let first = self.pieces.get(self.pieces.partition_point(|piece| piece.in_text.end <= span.start));
        let last = self.pieces[..self.pieces.partition_point(|piece| piece.in_text.start < span.end)].last();
        let start = source.floor_char_boundary(first.map_or(source.len(), |piece| offset_in(piece, span.start)));
        start..source.floor_char_boundary(last.map_or(start, |piece| offset_in(piece, span.end))).max(start)
    }

    /// `text` stands for as many bytes of the source.
    fn push(&mut self, text: &str, source_start: usize) {
        let start = self.text.len();
        self.text.push_str(text);
        match self.pieces.last_mut() {
            Some(last) if last.in_text.end == start && last.source_start + last.in_text.len() == source_start => {
                last.in_text.end = self.text.len();
            }
            _ if text.is_empty() => {}
            _ => self.pieces.push(CopiedPiece { in_text: start..self.text.len(), source_start }),
        }
    }
}

/// The indented content of a tag or an admonition.
struct IndentedContent {
    indent: usize,
    /// How much of that is taken away.
    removed: usize,
}

/// A line whose content may follow, indented.
struct OpeningLine {
    indent: usize,
    /// In plain HTML, what is indented after a blank line is code.
    is_plain_html: bool,
}

#[derive(Default)]
struct Unwrapper<'s> {
    source: &'s str,
    copy: Unwrapped,
    /// Outermost first.
    indented: Vec<IndentedContent>,
    opening: Option<OpeningLine>,
    /// The marks that opened the fence which is being read.
    fence: Option<&'s str>,
    /// The text that ends the comment or opaque element which is being read.
    opaque_until: Option<String>,
    is_in_html: bool,
    is_after_a_blank: bool,
    last_comment_end: usize,
}

impl<'s> Unwrapper<'s> {
    /// Gives the position after what it took, which is several lines for a long tag or comment.
    fn take_line(&mut self, start: usize) -> usize {
        let end = self.line_end(start);
        let line = &self.source[start..end];
        let content = line.trim_start_matches([' ', '\t']);
        let indent = line.len() - content.len();
        if self.fence.is_some() || self.opaque_until.is_some() || content.trim().is_empty() {
            self.take_as_it_is(start + indent.min(self.removed())..end);
            return end;
        }
        self.follow_indent(indent, content);
        let (start, content_start) = (start + indent.min(self.removed()), start + indent);
        let name = tag_name(content);
        self.opaque_until = end_of_opaque(name, content);
        let tags_end = if self.opaque_until.is_none() { end_of_tag_lines(self.source, content_start) } else { None };
        let was_after_text = !self.is_after_a_blank && !self.is_in_html;
        if name.is_some() || ADMONITIONS.iter().any(|marker| content.starts_with(marker)) {
            let is_plain_html = name.is_some_and(|name| !name.starts_with(char::is_uppercase));
            self.opening = Some(OpeningLine { indent, is_plain_html });
        }
        self.is_after_a_blank = false;
        if let Some(tags_end) = tags_end {
            self.copy.push(&self.source[start..content_start], start);
            if !self.is_in_html {
                // It makes an HTML block of any tag, even of one with JSX in it or of several lines.
                self.copy.text.push_str("<div ");
            }
            self.copy.push(&self.source[content_start..tags_end], content_start);
            self.is_in_html = true;
            return tags_end;
        }
        if self.is_in_html {
            self.copy.text.push('\n');
        }
        self.is_in_html = false;
        self.fence = fence_marks(content);
        let end = self.take_text(start..end);
        let is_an_element = name.is_some() && content.trim_end().ends_with('>') && !was_after_text;
        if self.opaque_until.is_none() && (is_an_element || (name.is_none() && self.opening.is_some())) {
            self.copy.text.push('\n');
        }
        end
    }

    fn take_as_it_is(&mut self, span: Span) {
        let line = &self.source[span.clone()];
        self.copy.push(line, span.start);
        if self
            .fence
            .is_some_and(|marks| line.trim().starts_with(marks) && line.trim_matches(is_fence_filler).is_empty())
        {
            self.fence = None;
        }
        self.is_after_a_blank = line.trim().is_empty();
        let ended = self.opaque_until.take_if(|end| line.contains(end.as_str()));
        self.is_in_html = ended.is_some_and(|end| end.starts_with("</"));
    }

    fn follow_indent(&mut self, indent: usize, content: &str) {
        while self.indented.pop_if(|inner| indent < inner.indent).is_some() {}
        let Some(opening) = self.opening.take() else { return };
        let is_code = opening.is_plain_html && self.is_after_a_blank && !content.starts_with('<');
        if indent > opening.indent && !is_code {
            self.indented.push(IndentedContent { indent, removed: self.removed() + indent - opening.indent });
        }
    }

    fn removed(&self) -> usize {
        self.indented.last().map_or(0, |inner| inner.removed)
    }

    /// Copies a line, with an empty HTML comment for each of MDX's.
    fn take_text(&mut self, Span { mut start, mut end }: Span) -> usize {
        let source = self.source;
        while self.fence.is_none()
            && let Some(length) = source[start..end].find("{/*")
            && start + length + 3 <= self.last_comment_end
            && source[start..start + length].matches('`').count().is_multiple_of(2)
            && let Some(inner_length) = source[start + length + 3..].find("*/}")
        {
            self.copy.push(&source[start..start + length], start);
            self.copy.text.push('<');
            self.copy.push(&format!("!--{}-->", " ".repeat(inner_length)), start + length);
            start += length + inner_length + 6;
            if start >= end {
                end = self.line_end(start);
            }
        }
        self.copy.push(&source[start..end], start);
        end
    }

    fn line_end(&self, position: usize) -> usize {
        self.source[position..].find('\n').map_or(self.source.len(), |length| position + length + 1)
    }
}

fn is_fence_filler(character: char) -> bool {
    character.is_whitespace() || matches!(character, '`' | '~')
}

/// A fence may open on the first line of a list item.
fn fence_marks(line: &str) -> Option<&str> {
    let line = line.trim_start_matches(|character: char| character.is_ascii_digit() || "-*+.) ".contains(character));
    let mark = line.chars().next().filter(|first| matches!(first, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let marks = &line[..line.len() - info.len()];
    if marks.len() >= 3 && !info.contains('`') { Some(marks) } else { None }
}

/// Of the opening or closing tag that a text starts with.
fn tag_name(text: &str) -> Option<&str> {
    let text = text.strip_prefix('<')?.trim_start_matches('/');
    let rest = text.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_' | '.'));
    let name = &text[..text.len() - rest.len()];
    let is_a_tag = name.starts_with(char::is_alphabetic) && rest.starts_with([' ', '\t', '\r', '\n', '>', '/']);
    if is_a_tag { Some(name) } else { None }
}

/// For a line that opens a comment or an opaque element and does not close it, what will.
fn end_of_opaque(name: Option<&str>, line: &str) -> Option<String> {
    let end = match name {
        _ if line.starts_with("<!--") => "-->".to_owned(),
        // What a prompt gives in `<example>` is made up.
        Some(name) if OPAQUE_TAGS.contains(&name) || name.ends_with("example") => format!("</{name}"),
        Some(_) | None => return None,
    };
    if line.contains(&end) || line.trim_end().ends_with("/>") { None } else { Some(end) }
}

/// If nothing but tags stands from `start` to the end of a line, the position after that line.
fn end_of_tag_lines(source: &str, start: usize) -> Option<usize> {
    let mut rest = &source[start..];
    tag_name(rest)?;
    while tag_name(rest).is_some() {
        rest = rest[tag_length(rest)?..].trim_start_matches([' ', '\t', '\r']);
    }
    let after = if rest.is_empty() { rest } else { rest.strip_prefix('\n')? };
    Some(source.len() - after.len())
}

fn tag_length(text: &str) -> Option<usize> {
    let (mut quote, mut braces, mut line_is_blank) = (None, 0_usize, false);
    for (at, byte) in text.bytes().enumerate().take(LONGEST_TAG) {
        match (quote, byte) {
            (_, b'\n') if line_is_blank => return None,
            (Some(open), _) if open == byte => quote = None,
            (None, b'"' | b'\'') if braces == 0 => quote = Some(byte),
            (None, b'{') => braces += 1,
            (None, b'}') => braces = braces.saturating_sub(1),
            (None, b'>') if braces == 0 => return Some(at + 1),
            _ => {}
        }
        line_is_blank = byte == b'\n' || (line_is_blank && byte.is_ascii_whitespace());
    }
    None
}

#[cfg(test)]
mod tests {
    use crate::formats::markdown::Document;

    #[test]
    fn links_are_found_inside_tags_and_not_in_comments_or_code() {
        let cases = [
            ("<Note>\n[a](1)\n</Note>\n[b](2)", "1 2"),
            (
                "<Steps>\n  <Step\n    icon={<X />}\n  >\n    [a](1)\n\n    ```\n    [b](2)\n    ```\n  </Step>\n</Steps>\n",
                "1",
            ),
            ("<details>\n<summary>é</summary>\n[a](1)\n</details>\n", "1"),
            ("<div>\n\n    [a](1)\n\n</div>\n", ""),
            ("<pre>\n[a](1)\n</pre>\n\n<!--\n<b>\n[b](2)\n-->\n", ""),
            ("!!! note\n    [a](1)\n\n    [b](2)\n\n        [c](3)\n\n[d](4)", "1 2 4"),
            ("[a](1) {/* é [b](2)\n\n[c](3) */} [d](4) `{/*` [e](5) */}", "1 4 5"),
            ("```\n<b>\n{/*\n```\n[a](1) */}", "1"),
        ];
        for (page, expected) in cases {
            for page in [page.to_owned(), page.replace('\n', "\r\n")] {
                let links = Document::parse_page(&page).links;
                let written: Vec<_> = links.iter().map(|link| &page[link.span.clone()]).collect();
                assert_eq!(written.join(" "), expected, "{page}");
            }
        }
    }
}
