//! What a self-audit writes about findings that come back: learning proposals and task specs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::history::History;
use super::loops::Loops;
use super::record::{Entry, Learning};
use super::{Auditor, State};
use crate::audits::project::MANIFEST;
use crate::base::repo_path;
use crate::base::wording::counted;
use crate::finding::{Edit, Safety};
use crate::git::Repo;
use crate::git::scratch::Scratch;
use crate::git::write::Patch;
use crate::output::markdown::{code, prose};
use crate::repair::judge::Depth;
use crate::repair::protected::Protected;
use crate::repair::{edits, summary};
use crate::snapshot::{EntryKind, NewFile};

const RUNS_FOR_A_PROPOSAL: u32 = 2;
const MANUAL_RUNS_FOR_A_TASK: u32 = 3;
const NAME_DIGITS: usize = 12;
const WAZIR_LEARNINGS: &str = "memory/learnings";

/// Counts each finding's runs, and writes the task specs of those that are recurring.
pub fn escalate(auditor: &Auditor, history: &History, entries: &mut [Entry]) -> Result<()> {
    for entry in entries {
        let earlier = history.sightings(&entry.finding.fingerprint())?;
        entry.runs = earlier.runs + 1;
        entry.recurring = entry.status.needs_a_person() && earlier.manual + 1 >= MANUAL_RUNS_FOR_A_TASK;
        if entry.recurring {
            let folder = auditor.repo.state_dir().join("tasks");
            entry.task = Some(
                write_once(auditor.repo, &folder, &file_name(entry), &task(entry, auditor.run_id))?
                    .display()
                    .to_string(),
            );
        }
    }
    Ok(())
}

/// Proposes a learning for each finding that came back.
pub fn propose(auditor: &Auditor, loops: &mut Loops) -> Result<Vec<Learning>> {
    let snapshot = &loops.state.scope.snapshot;
    let is_wazir = snapshot.contains(MANIFEST);
    // In any folder, since a proposal moves when it is accepted or turned down.
    let known = snapshot.files_below(WAZIR_LEARNINGS).filter(|_| is_wazir);
    let mut names: FxHashSet<_> = known.map(|(path, _)| repo_path::file_name(path).to_owned()).collect();
    let due: Vec<_> = loops
        .entries
        .iter()
        .filter(|entry| entry.runs >= RUNS_FOR_A_PROPOSAL && names.insert(file_name(entry)))
        .collect();
    let text = |entry| proposal(entry, auditor.run_id);
    let branch_path = |entry| format!("{WAZIR_LEARNINGS}/proposed/{}", file_name(entry));
    let mut on_branch = false;
    if is_wazir && !due.is_empty() {
        let file = |entry| Some(NewFile { kind: EntryKind::File, bytes: text(entry).into_bytes().into() });
        let patch: Patch = due.iter().map(|entry| (branch_path(entry), file(entry))).collect();
        if let Some(state) = commit_if_harmless(auditor, &loops.state, &patch)? {
            (loops.state, on_branch) = (state, true);
            loops.files.extend(patch.into_keys());
        }
    }
    let folder = auditor.repo.state_dir().join("learnings");
    let learning = |entry| {
        let path = if on_branch {
            branch_path(entry)
        } else {
            write_once(auditor.repo, &folder, &file_name(entry), &text(entry))?.display().to_string()
        };
        let summary = repo_path::to_lossy(summary::headline(&entry.finding.message));
        Ok(Learning { fingerprint: entry.finding.fingerprint(), path, on_branch, summary })
    };
    due.into_iter().map(learning).collect()
}

/// Proposals are verified as fixes are.
fn commit_if_harmless(auditor: &Auditor, state: &State, patch: &Patch) -> Result<Option<State>> {
    let snapshot = &state.scope.snapshot;
    let protected = Protected::new(snapshot, &auditor.policy.config)?;
    let is_barred = |path: &String| {
        let creation = [Edit::Create { path: path.clone(), text: String::new() }];
        protected.covers(path) || edits::first_objection(&creation, snapshot).is_some()
    };
    if patch.keys().any(is_barred) {
        return Ok(None);
    }
    let after = auditor.judge(&state.scope)?.selected(&snapshot.overlaid(patch), Depth::Commands)?;
    if after.harm_since(&state.sweep, |_| false).is_some() {
        return Ok(None);
    }
    let message = format!("docs(self-audit): propose {}\n", counted(patch.len(), "learning"));
    auditor.state(Scratch::new(snapshot)?.commit(patch, &message)?, after).map(Some)
}

fn file_name(entry: &Entry) -> String {
    format!("self-audit-{}.md", &entry.finding.fingerprint()[..NAME_DIGITS])
}

/// The front matter and sections are those that Wazir's own proposals have.
fn proposal(entry: &Entry, run_id: &str) -> String {
    let finding = &entry.finding;
    let prevention = match &finding.fix {
        Some(fix) if fix.safety == Safety::Safe && entry.cause.is_none() => {
            "Run `trueup install` and set `fix = true` under `[hooks]`, so that the commit which causes it also mends it."
        }
        _ => {
            "Run `trueup install`, and `trueup check --ci` on pull requests, so that the change which causes it is shown to its author."
        }
    };
    format!(
        "---\nartifact_type: proposed_learning\nphase: learn\nrole: learner\nrun_id: \"{run_id}\"\nloop: 1\nstatus: proposed\n\
         sources: [trueup self-audit]\napproval_status: required\n---\n\n<!-- trueup: ignore-file -->\n\n\
         # Proposed learning: {rule} keeps failing in {path}\n\n\
         ## Scope\n\n- roles: executor\n- concerns: quality\n\n\
         ## Evidence\n\n{evidence}\n\n\
         ## Prevention\n\nThe remedy: {remedy}.\n\n{prevention}\n\n\
         ## Expected Benefit\n\nThe finding stops coming back, and nobody acts on what it shows to be false.\n",
        rule = code(finding.rule.id),
        path = code(&finding.location.path),
        evidence = evidence(entry),
        remedy = prose(&entry.remedy()),
    )
}

fn task(entry: &Entry, run_id: &str) -> String {
    let finding = &entry.finding;
    let cause = entry.cause.as_deref().map(|cause| prose(summary::headline(cause)));
    format!(
        "# Task: mend {rule} in {path}\n\nRECURRING, as of self-audit {run_id}.\n\n## Problem\n\n{evidence}\n\n\
         It is not mended automatically: {cause}.\n\n## What to do\n\n{remedy}\n\n\
         ## Done when\n\n`trueup check --format json` has no finding with the fingerprint `{fingerprint}`.\n",
        rule = code(finding.rule.id),
        path = code(&finding.location.path),
        evidence = evidence(entry),
        cause = cause.as_deref().unwrap_or("it has no fix"),
        remedy = prose(&entry.remedy()),
        fingerprint = finding.fingerprint(),
    )
}

fn evidence(entry: &Entry) -> String {
    let finding = &entry.finding;
    format!(
        "{} Seen in {}, as {}, at line {}: {}",
        prose(finding.rule.summary),
        counted(entry.runs as usize, "run"),
        finding.severity,
        finding.location.start.line,
        prose(summary::headline(&finding.message))
    )
}

/// A file that is there already may hold someone's notes, so it stays.
fn write_once(repo: &Repo, folder: &Path, name: &str, text: &str) -> Result<PathBuf> {
    let file = folder.join(name);
    let write = || repo.draft_state_file(&file, text.as_bytes())?.persist_if_absent();
    if !file.exists() {
        write().with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(file)
}
