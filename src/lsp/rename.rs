//! The edits to docs that go with the editor's renaming of files.
//!
//! The present state and the renamed one are written as two commits on no branch. A check of the second against
//! the first then gives the safe fixes that the hook would offer, for work that was never committed too.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use lsp_types::{RenameFilesParams, TextEdit};

use super::edits::{self, FileEdits};
use super::open_repo::OpenRepo;
use super::positions::EditorText;
use super::uris;
use crate::base::repo_path;
use crate::engine::{Scope, Selection};
use crate::finding::{Finding, Safety};
use crate::formats::Span;
use crate::formats::markdown::is_markdown;
use crate::git::{NewFile, ObjectId};
use crate::snapshot::{Change, Snapshot};

/// The new path of each file, by its old one.
type NewPaths = BTreeMap<String, String>;

/// `open` has the repositories with an open buffer, by their roots.
pub(super) fn edits(open: &BTreeMap<PathBuf, OpenRepo>, params: &RenameFilesParams) -> Result<Vec<FileEdits>> {
    let mut renames_by_root = BTreeMap::<PathBuf, (OpenRepo, NewPaths)>::new();
    for rename in &params.files {
        let (Some(old), Some(new)) = (uris::to_file(&rename.old_uri), uris::to_file(&rename.new_uri)) else { continue };
        let Some(open_repo) = old.parent().and_then(|folder| OpenRepo::around(folder).ok()) else { continue };
        // A link is renamed itself, so the last name is not followed.
        let path_of = |file: PathBuf| open_repo.path_of(&uris::real_path(file.parent()?).join(file.file_name()?));
        let (Some(old), Some(new)) = (path_of(old), path_of(new)) else { continue };
        renames_by_root.entry(open_repo.root().to_owned()).or_insert((open_repo, NewPaths::new())).1.insert(old, new);
    }
    let mut edits = Vec::new();
    for (root, (open_repo, renames)) in &renames_by_root {
        edits.extend(edits_in(open.get(root).unwrap_or(open_repo), renames)?);
    }
    Ok(edits)
}

/// `renames` may name folders.
fn edits_in(open_repo: &OpenRepo, renames: &NewPaths) -> Result<Vec<FileEdits>> {
    let repo = open_repo.repo();
    let now = open_repo.with_unsaved_buffers(&repo.work_tree_snapshot()?);
    let moved = moved_files(&now, renames);
    if moved.is_empty() {
        return Ok(Vec::new());
    }
    let before = commit_present_state(&now, &moved)?;
    let mut moves: BTreeMap<_, _> = moved.keys().map(|old| (old.as_str(), None)).collect();
    moves.extend(moved.iter().map(|(old, new)| (new.as_str(), repo.entry_at(before, old).ok())));
    let after = repo.commit_snapshot(repo.commit_on_no_branch(Some(before), &moves)?)?;
    let scope = Scope { snapshot: after, bases: vec![before] };
    let report = open_repo.with_run(&scope, Selection::default(), |run| run.report())?;

    let old_paths: BTreeMap<_, _> = moved.iter().map(|(old, new)| (new, old)).collect();
    let mut files = Vec::new();
    for (path, replacements) in safe_replacements(&report.findings) {
        // The editor makes the edits first, and renames afterwards.
        let old_path = old_paths.get(path).copied().unwrap_or(path);
        let (Ok(checked), Ok(current)) = (scope.snapshot.text(path), now.text(old_path)) else { continue };
        // Git's copy may have other line endings, which move no line or column.
        if !checked.as_str().lines().eq(current.as_str().lines()) {
            continue;
        }
        let buffer = open_repo.buffer_of(old_path);
        let checked = match buffer {
            Some(buffer) => buffer.text.with_content(checked),
            None => EditorText::of_file(checked),
        };
        let edits = replacements.into_iter().map(|(span, text)| TextEdit::new(checked.range(&span), text.to_owned()));
        let version = buffer.map(|buffer| buffer.version);
        files.push(FileEdits { uri: open_repo.uri_of(old_path)?, version, edits: edits.collect() });
    }
    Ok(files)
}

fn moved_files(snapshot: &Snapshot, renames: &NewPaths) -> NewPaths {
    let mut moved = NewPaths::new();
    for (old, new) in renames {
        if snapshot.entry(old).is_some() {
            moved.insert(old.clone(), new.clone());
        }
        for (path, _) in snapshot.files_below(old) {
            let below = repo_path::strip_directory(path, old).unwrap_or_default();
            moved.insert(path.to_owned(), repo_path::child(new, below));
        }
    }
    moved
}

/// Other untracked files than docs and those that move are left out, since they may be large or private.
fn commit_present_state(now: &Snapshot, moved: &NewPaths) -> Result<ObjectId> {
    let (repo, head) = (now.repo(), now.repo().head()?);
    let uncommitted = Change::between(head, now)?;
    let mut entries = BTreeMap::new();
    for file in uncommitted.files() {
        let path = file.path.as_str();
        let entry = match file.new {
            Some(entry) if entry.id.is_none() => {
                if file.is_addition() && !is_markdown(path) && !moved.contains_key(path) {
                    continue;
                }
                let Ok(bytes) = now.raw_bytes(path) else { continue };
                Some(repo.store(&NewFile { kind: entry.kind, bytes: bytes.into() })?)
            }
            stored_or_removed => stored_or_removed,
        };
        entries.insert(path, entry);
    }
    repo.commit_on_no_branch(head, &entries)
}

/// By file, in order. Several findings may carry one edit, and the protocol forbids edits that overlap.
fn safe_replacements(findings: &[Finding]) -> BTreeMap<&String, Vec<(Span, &str)>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for finding in findings.iter().filter(|finding| finding.has_fix(Safety::Safe)) {
        if let Some(replacements) = edits::replacements(finding) {
            by_file.entry(&finding.location.path).or_default().extend(replacements);
        }
    }
    for replacements in by_file.values_mut() {
        replacements.sort_by_key(|(span, _)| span.start);
        replacements.dedup_by(|(later, _), (earlier, _)| later.start < earlier.end || later == earlier);
    }
    by_file
}
