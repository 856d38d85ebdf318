//! Running a command's `fix`, its fixer, in a temporary worktree, and deciding whether its changes can be used.

use anyhow::Result;

use super::protected::{ProtectedPathViolation, ProtectedPaths};
use crate::base::{limits, repo_path};
use crate::commands;
use crate::commands::config::Command;
use crate::commands::{Failure, Job};
use crate::git::scratch::{Scratch, Uncovered};
use crate::git::write::Patch;
use crate::snapshot::{EntryKind, Located, Snapshot};

pub(super) enum FixerResult {
    /// It succeeded, with these changes.
    Finished(Patch),
    /// It failed and changed nothing. It may do better once other fixes are in.
    Failed(String),
    /// What it left may be cut off or wrong, for this cause.
    Rejected(String),
}

/// Fails with a [`ProtectedPathViolation`] if the fixer changes a protected path.
pub(super) fn run(mut job: Job, snapshot: &Snapshot, protected: &ProtectedPaths) -> Result<FixerResult> {
    let command = job.command;
    let name = command.name();
    let worktree = Scratch::new(snapshot)?;
    // A fixer would write through a link that leads outside, perhaps into the user's own files.
    let inside = snapshot
        .files_below("")
        .filter(|(path, entry)| entry.kind != EntryKind::Symlink || !leads_outside(snapshot, path));
    let gaps = worktree.write(inside.map(|(path, _)| path), |path| command.covers(path), Uncovered::FromDisk)?;
    job.files.retain(|path| !protected.covers(path) && !gaps.absent.contains_key(path));
    // A generator that sees only some of its sources would drop the rest from what it writes.
    if !command.fix_takes_files()
        && let Some(gap) = gaps.describe_absent(|path| command.covers(path))
    {
        return Ok(FixerResult::Rejected(format!("the fix of `{name}` was not run, because {gap}")));
    }
    command.link.iter().try_for_each(|link| worktree.link(&link.0))?;
    worktree.mark_unchanged()?;

    let Some(first) = commands::fix_in(worktree.root(), &job) else { return Ok(FixerResult::Finished(Patch::new())) };
    let changes = changes_to_keep(&worktree, command, snapshot, protected)?;
    let Some(failure) = &first.failure else { return Ok(FixerResult::Finished(changes)) };
    if !failure.is_ordinary_exit() {
        return Ok(FixerResult::Rejected(describe_failure(name, failure, "", &first.output)));
    }
    if changes.is_empty() {
        return Ok(FixerResult::Failed(describe_failure(name, failure, "", &first.output)));
    }

    // Many fixers exit with a failure to signal that they changed something. Run again, those succeed and change nothing.
    let second = commands::fix_in(worktree.root(), &job).unwrap_or_default();
    let changes_by_now = changes_to_keep(&worktree, command, snapshot, protected)?;
    if let Some(failure) = &second.failure {
        return Ok(FixerResult::Rejected(describe_failure(name, failure, " on a second run too", &second.output)));
    }
    if changes_by_now != changes {
        let detail = ", and a second run changed the files again";
        return Ok(FixerResult::Rejected(describe_failure(name, failure, detail, &first.output)));
    }
    Ok(FixerResult::Finished(changes))
}

fn changes_to_keep(
    worktree: &Scratch,
    command: &Command,
    snapshot: &Snapshot,
    protected: &ProtectedPaths,
) -> Result<Patch> {
    let mut changes = worktree.changes_since_mark()?;
    let paths: Vec<_> = changes.keys().filter(|path| protected.covers(path)).cloned().collect();
    if !paths.is_empty() {
        return Err(ProtectedPathViolation { command: command.name().to_owned(), paths }.into());
    }
    changes.retain(|path, _| !leads_outside(snapshot, path));
    changes.retain(|path, _| match snapshot.entry(path) {
        Some(entry) => entry.kind != EntryKind::Submodule,
        // A new file that the command does not even check is its cache or its log.
        None => command.covers(path),
    });
    Ok(changes)
}

fn leads_outside(snapshot: &Snapshot, path: &str) -> bool {
    let mut on_the_way = repo_path::with_ancestors(path).filter_map(|path| snapshot.entry(path));
    on_the_way.any(|entry| entry.kind == EntryKind::Symlink) && snapshot.locate(path) == Located::Elsewhere
}

fn describe_failure(name: &str, failure: &Failure, detail: &str, output: &str) -> String {
    format!("the fix of `{name}` {failure}{detail}\n{}", last_lines(output.trim()))
}

fn last_lines(output: &str) -> &str {
    const QUOTED: usize = 10;
    let start = output.rmatch_indices('\n').nth(QUOTED - 1).map_or(0, |(at, _)| at + 1);
    &output[output.ceil_char_boundary(start.max(output.len().saturating_sub(limits::QUOTED_LINE_BYTES)))..]
}
