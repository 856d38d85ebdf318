//! Go to definition, and hover. Both follow whatever kind of claim is under the cursor.

use anyhow::Result;
use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use super::buffer::Buffer;
use super::open_repo::OpenRepo;
use super::positions::EditorText;
use crate::base::{limits, repo_path};
use crate::engine::{Scope, Selection};
use crate::finding::{CitedTarget, DocCitation};
use crate::formats::Span;
use crate::formats::parts::FileParts;
use crate::snapshot::Snapshot;

const MOST_QUOTED_LINES: usize = 12;

/// The part of a file that a claim leads to.
struct CitedPart {
    file: FileParts,
    whole: Span,
    name: Span,
}

pub(super) fn definition(
    open_repo: &OpenRepo,
    buffer: &Buffer,
    position: Position,
) -> Result<Option<lsp_types::Location>> {
    let snapshot = open_repo.snapshot()?;
    let Some(target) = citation_at(open_repo, &snapshot, buffer, position)?.and_then(|citation| citation.target) else {
        return Ok(None);
    };
    // Not every editor can open a folder.
    let readme = || snapshot.file_at(&repo_path::child(target.path(), "README.md"));
    let Some(path) = snapshot.file_at(target.path()).or_else(readme) else { return Ok(None) };
    let range = locate(&target, &snapshot).map(|part| EditorText::of_file(part.file.text).range(&part.name));
    Ok(Some(lsp_types::Location::new(open_repo.uri_of(&path)?, range.unwrap_or_default())))
}

pub(super) fn hover(open_repo: &OpenRepo, buffer: &Buffer, position: Position) -> Result<Option<Hover>> {
    let snapshot = open_repo.snapshot()?;
    let Some(citation) = citation_at(open_repo, &snapshot, buffer, position)? else { return Ok(None) };
    let mut value = format!("Refers to {}", repo_path::to_lossy(&citation.referent));
    if let Some(target) = &citation.target
        && let Some(part) = locate(target, &snapshot)
    {
        value += &fenced(&part.file.text.as_str()[part.whole], target.path());
    }
    let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
    Ok(Some(Hover { contents, range: Some(buffer.text.range(&citation.location.span)) }))
}

fn citation_at(
    open_repo: &OpenRepo,
    snapshot: &Snapshot,
    buffer: &Buffer,
    position: Position,
) -> Result<Option<DocCitation>> {
    let (scope, offset) = (Scope::whole(snapshot.clone()), buffer.text.offset(position));
    let citations =
        open_repo.with_run(&scope, Selection::default(), |run| Ok(run.citations_at(&buffer.path, offset)))?;
    // Claims may overlap, as a link does with its fragment, or a list of files with each of them.
    let vagueness = |citation: &DocCitation| {
        let target = citation.target.as_ref();
        (target.and_then(CitedTarget::part).is_none(), target.is_none(), citation.location.span.len())
    };
    Ok(citations.into_iter().min_by_key(vagueness))
}

/// `None` for a whole file.
fn locate(target: &CitedTarget, snapshot: &Snapshot) -> Option<CitedPart> {
    let part = target.part()?;
    let file = FileParts::new(target.path(), snapshot.text(target.path()).ok()?);
    if let Some(whole) = file.locate(&part).into_iter().next() {
        let name = file.find_name(part.name(), whole.clone()).unwrap_or(whole.start..whole.start);
        return Some(CitedPart { file, whole, name });
    }
    let name = file.find_name(part.name(), 0..file.text.as_str().len())?;
    let whole = file.text.line_span(file.text.position(name.start).line)?;
    Some(CitedPart { file, whole, name })
}

fn fenced(source: &str, path: &str) -> String {
    let start = &source[..source.floor_char_boundary(limits::QUOTED_LINE_BYTES)];
    let code = start.trim_end().lines().take(MOST_QUOTED_LINES).collect::<Vec<_>>().join("\n");
    let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("\n\n{fence}{}\n{code}\n{fence}", repo_path::extension(path).unwrap_or_default())
}
