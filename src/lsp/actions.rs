//! Quick fixes, and the action that ignores a finding.

use anyhow::Result;
use lsp_types::{CodeAction, CodeActionKind, CodeActionParams, TextEdit};

use super::buffer::Buffer;
use super::edits::{self, EditForm, FileEdits};
use super::open_repo::OpenRepo;
use crate::base::repo_path::to_lossy;
use crate::engine::ignore_comment;
use crate::finding::{Finding, Safety};
use crate::formats::Span;

/// A selection may hold the whole file, and each ignore action costs a parse of it.
const MOST_IGNORE_ACTIONS: usize = 10;

/// The actions for the findings on the requested lines: the fixes, then the ignores.
pub(super) fn at(
    open_repo: &OpenRepo,
    buffer: &Buffer,
    params: &CodeActionParams,
    form: EditForm,
) -> Result<Vec<CodeAction>> {
    let takes_quick_fixes = |kinds: &Vec<CodeActionKind>| {
        kinds.contains(&CodeActionKind::QUICKFIX) || kinds.contains(&CodeActionKind::EMPTY)
    };
    let is_requested = |finding: &&Finding| {
        let range = buffer.text.range(&finding.location.span);
        range.start.line <= params.range.end.line && params.range.start.line <= range.end.line
    };
    let mut findings: Vec<_> = buffer.findings.iter().filter(is_requested).collect();
    if findings.is_empty() || !params.context.only.as_ref().is_none_or(takes_quick_fixes) {
        return Ok(Vec::new());
    }
    let cursor = buffer.text.offset(params.range.start);
    findings.sort_by_key(|finding| !finding.location.span.contains(&cursor));

    let action = |finding: &Finding, title: String, replacements: &[(Span, &str)]| {
        let edits = replacements.iter().map(|(span, text)| TextEdit::new(buffer.text.range(span), (*text).to_owned()));
        let file = FileEdits { uri: buffer.uri.clone(), version: Some(buffer.version), edits: edits.collect() };
        CodeAction {
            title: to_lossy(&title),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![buffer.diagnostic(finding)]),
            edit: Some(form.workspace_edit(vec![file])),
            ..CodeAction::default()
        }
    };
    let mut actions = Vec::new();
    for finding in &findings {
        let (Some(fix), Some(replacements)) = (&finding.fix, edits::replacements(finding)) else { continue };
        let is_safe = fix.safety == Safety::Safe;
        let title = format!("{}: {}", if is_safe { "Fix" } else { "Guess" }, fix.summary);
        actions.push(CodeAction { is_preferred: Some(is_safe), ..action(finding, title, &replacements) });
    }
    let snapshot = open_repo.snapshot()?;
    for finding in findings.into_iter().take(MOST_IGNORE_ACTIONS) {
        let title = format!("Ignore {} here", finding.rule.id);
        if !actions.iter().any(|other| other.title == title)
            && let Some(comment) = ignore_comment::for_finding(finding, &snapshot)
        {
            actions.push(action(finding, title, &[(comment.offset..comment.offset, &comment.text)]));
        }
    }
    Ok(actions)
}
