//! Writing the comment that ignores one finding.

use super::suppress;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::cache::ParseCache;
use crate::finding::{Finding, Location};
use crate::formats::markdown::{BlockKind, Document, is_markdown};
use crate::snapshot::{NewFile, Snapshot};

/// Text to insert into the finding's file.
pub struct IgnoreComment {
    pub offset: usize,
    pub text: String,
}

/// The narrowest comment that really silences the finding. `None` if its file can hold none there.
pub fn for_finding(finding: &Finding, snapshot: &Snapshot) -> Option<IgnoreComment> {
    let text = snapshot.text(&finding.location.path).ok()?;
    candidates(finding, &text).into_iter().find(|comment| silences(comment, finding, &text, snapshot))
}

fn candidates(finding: &Finding, text: &Text) -> Vec<IgnoreComment> {
    let (path, offset) = (&finding.location.path, finding.location.span.start);
    let directive = format!("trueup: ignore {}", finding.rule.id);
    let in_yaml = || Vec::from_iter(above_the_line(text, offset, &format!("# {directive}")));
    let comment = match repo_path::extension(path) {
        Some("yml" | "yaml" | "toml") => return in_yaml(),
        Some("mdx") => format!("{{/* {directive} */}}"),
        _ if is_markdown(path) || finding.rule.audit() == "docs" => format!("<!-- {directive} -->"),
        _ => return Vec::new(),
    };
    let document = Document::parse_page(text.as_str());
    match &document.front_matter {
        Some(yaml) if yaml.contains(&offset) => return in_yaml(),
        // Nothing may come before the opening line.
        Some(yaml) if offset < yaml.start => return Vec::new(),
        Some(_) | None => {}
    }
    let block = document.blocks.iter().rfind(|block| block.span.contains(&offset));
    let above = above_the_line(text, block.map_or(offset, |block| block.span.start), &comment);
    let beside = ending_the_line(text, offset, &comment);
    let candidates = match block.map(|block| &block.kind) {
        // A line of its own would cut the table in two.
        Some(BlockKind::Row { .. }) => [beside, None],
        Some(BlockKind::Paragraph | BlockKind::Item) => [beside, above],
        _ => [above, None],
    };
    candidates.into_iter().flatten().collect()
}

/// With the same indent, and inside the same quote.
fn above_the_line(text: &Text, offset: usize, comment: &str) -> Option<IgnoreComment> {
    let span = text.line_span(text.position(offset).line)?;
    let line = &text.as_str()[span.clone()];
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()];
    Some(IgnoreComment { offset: span.start, text: format!("{indent}{comment}{}", text.newline()) })
}

/// Before a hard line break, or the bar that closes a row.
fn ending_the_line(text: &Text, offset: usize, comment: &str) -> Option<IgnoreComment> {
    let span = text.line_span(text.position(offset).line)?;
    let content = text.as_str()[span.clone()].trim_end_matches([' ', '\t', '\\', '|']);
    Some(IgnoreComment { offset: span.start + content.len(), text: format!(" {comment}") })
}

fn silences(comment: &IgnoreComment, finding: &Finding, text: &Text, snapshot: &Snapshot) -> bool {
    let (path, offset) = (&finding.location.path, finding.location.span.start);
    let Some(entry) = snapshot.entry(path) else { return false };
    let mut source = text.as_str().to_owned();
    source.insert_str(comment.offset, &comment.text);
    let moved = if comment.offset <= offset { offset + comment.text.len() } else { offset };
    let location = Location::span(path, &source.as_str().into(), moved..moved);
    let edited = [(path.clone(), Some(NewFile { kind: entry.kind, bytes: source.as_bytes().into() }))];
    let mut findings = vec![Finding { location, ..finding.clone() }];
    suppress::apply(&mut findings, &snapshot.overlaid(&edited.into()), &ParseCache::default());
    findings.is_empty()
}
