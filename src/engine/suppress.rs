//! Inline ignores: `trueup: ignore RULE` and `trueup: ignore-file`, in a comment.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::base::limits;
use crate::base::text::Text;
use crate::cache::ParseCache;
use crate::finding::Finding;
use crate::formats::markdown::{BlockKind, Document};
use crate::formats::{Span, markdown, span_of};
use crate::snapshot::Snapshot;

const MARKER: &str = "trueup:";

struct InlineIgnore {
    /// Rule ids or audits. An empty list means every rule.
    names: Vec<String>,
    lines: RangeInclusive<usize>,
}

impl InlineIgnore {
    fn covers(&self, finding: &Finding) -> bool {
        let names_rule = self.names.is_empty() || self.names.iter().any(|name| finding.rule.is_named_by(name));
        names_rule && self.lines.contains(&finding.location.start.line)
    }
}

/// Drops the ignored findings and gives the others their source line. They must be sorted by path.
pub(super) fn apply(findings: &mut Vec<Finding>, snapshot: &Snapshot, parsed: &ParseCache) {
    let mut all = std::mem::take(findings).into_iter().peekable();
    while let Some(first) = all.peek() {
        let path = first.location.path.clone();
        // An agent's file is Markdown whatever its name.
        let is_a_doc = first.rule.audit() == "docs";
        let in_file = std::iter::from_fn(|| all.next_if(|finding| finding.location.path == path));
        let Ok(text) = snapshot.text(&path) else {
            findings.extend(in_file);
            continue;
        };
        let ignores = if text.as_str().contains(MARKER) {
            parsed.get_or_insert(text.as_str(), (&path, is_a_doc), || ignores_in(&path, &text, is_a_doc))
        } else {
            Arc::default()
        };
        for mut finding in in_file {
            if !ignores.iter().any(|ignore| ignore.covers(&finding)) {
                finding.source_line = quotable_line(&text, finding.location.start.line);
                findings.push(finding);
            }
        }
    }
}

fn quotable_line(text: &Text, number: usize) -> Option<String> {
    let line = text.line(number)?;
    if line.len() > limits::QUOTED_LINE_BYTES { None } else { Some(line.to_owned()) }
}

fn ignores_in(path: &str, text: &Text, is_a_doc: bool) -> Vec<InlineIgnore> {
    let source = text.as_str();
    if markdown::is_markdown(path) {
        return markdown_ignores(text);
    }
    let mut ignores = line_comment_ignores(text, 0..source.len());
    if is_a_doc {
        ignores.extend(markdown_ignores(text));
    }
    ignores
}

fn markdown_ignores(text: &Text) -> Vec<InlineIgnore> {
    let source = text.as_str();
    let document = Document::parse_page(source);
    let mut ignores = document.front_matter.clone().map(|yaml| line_comment_ignores(text, yaml)).unwrap_or_default();
    for comment in document.comments(source) {
        let words = markdown::comment_text(&source[comment.clone()]);
        ignores.extend(parse(words, || lines_after_html_comment(&document, text, &comment)));
    }
    ignores
}

/// Reads a comment's words. Anything after ` -- ` or `:` is the author's reason.
fn parse(comment: &str, lines: impl FnOnce() -> RangeInclusive<usize>) -> Option<InlineIgnore> {
    let directive = comment.trim().strip_prefix(MARKER)?;
    let directive = directive.split(" --").next()?.split(':').next()?;
    let mut words = directive.split([' ', '\t', '\r', '\n', ',']).filter(|word| !word.is_empty());
    let lines = match words.next()? {
        "ignore" => lines(),
        "ignore-file" => 0..=usize::MAX,
        _ => return None,
    };
    Some(InlineIgnore { names: words.map(str::to_owned).collect(), lines })
}

/// The comment's own line if it shares it with other text, else the next paragraph, list item,
/// table, code block or link definition.
fn lines_after_html_comment(document: &Document, text: &Text, comment: &Span) -> RangeInclusive<usize> {
    let source = text.as_str();
    let line_of = |offset| text.position(offset).line;
    if shares_its_line(source, comment) {
        return line_of(comment.start)..=line_of(comment.end);
    }
    let first_line = line_of(span_of(skip_comments(&source[comment.end..]), source).start);
    let index = document.blocks.partition_point(|block| line_of(block.span.start) <= first_line).saturating_sub(1);
    let from_here = document.blocks.get(index..).unwrap_or_default();
    // Each row of a table is a block of its own.
    let is_in_this_table =
        |block: &&markdown::Block| matches!(block.kind, BlockKind::Row { header, .. } if header == index);
    let Some(last_block) = from_here.iter().take_while(is_in_this_table).last().or(from_here.first()) else {
        return first_line..=first_line;
    };
    let last_line = line_of(last_block.span.start + source[last_block.span.clone()].trim_end().len());
    if last_block.kind == BlockKind::Html {
        // The tags and the text between them are blocks of their own.
        let has_text = |number: &usize| text.line(*number).is_some_and(|line| !line.trim().is_empty());
        return first_line..=(last_line..).take_while(has_text).last().unwrap_or(last_line).max(first_line);
    }
    first_line..=last_line.max(first_line)
}

fn shares_its_line(source: &str, comment: &Span) -> bool {
    let before = source[..comment.start].rsplit('\n').next().unwrap_or_default();
    let after = source[comment.end..].lines().next().unwrap_or_default();
    !before.trim_matches([' ', '\t', '>']).is_empty() || !after.trim().is_empty()
}

/// Several ignore comments may stand above one block.
fn skip_comments(text: &str) -> &str {
    let mut rest = text.trim_start_matches([' ', '\t', '\r', '\n', '>']);
    while let Some(after) = markdown::comments_in(rest).next().and_then(|comment| rest.strip_prefix(comment)) {
        rest = after.trim_start();
    }
    rest
}

/// A `#`, `//` or `/*` comment covers its own line or, standing alone, the next line and all indented under it.
fn line_comment_ignores(text: &Text, part: Span) -> Vec<InlineIgnore> {
    let mut ignores = Vec::new();
    for (number, line) in (text.position(part.start).line..).zip(text.as_str()[part].lines()) {
        let Some(marker) = line.find(MARKER) else { continue };
        let before = line[..marker].trim_end();
        let Some(code) = ["#", "//", "/*"].iter().find_map(|mark| before.strip_suffix(mark)) else { continue };
        let words = line[marker..].split("*/").next().unwrap_or_default();
        let stands_alone = code.trim().is_empty();
        ignores.extend(parse(words, || if stands_alone { entry_after(text, number) } else { number..=number }));
    }
    ignores
}

/// The first line of content after a comment, with all that is indented under it.
fn entry_after(text: &Text, comment_line: usize) -> RangeInclusive<usize> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_list_item = |line: &str| line.trim_start().starts_with("- ");
    let is_content =
        |line: &str| !line.trim().is_empty() && !["#", "//"].iter().any(|mark| line.trim_start().starts_with(mark));
    let following = (comment_line + 1..).map_while(|number| Some((number, text.line(number)?)));
    let mut content = following.filter(|(_, line)| is_content(line));
    let Some((first, opening)) = content.next() else { return comment_line..=comment_line };
    // A YAML list may stand at the same indent as its key.
    let is_own_item = |line: &str| indent(line) == indent(opening) && is_list_item(line) && !is_list_item(opening);
    let inside = content.take_while(|(_, line)| indent(line) > indent(opening) || is_own_item(line));
    first..=inside.last().map_or(first, |(last, _)| last)
}
