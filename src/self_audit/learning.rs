//! What a self-audit writes about findings that come back: learning proposals and task specs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::history::RunHistory;
use super::loops::Loops;
use super::record::{FindingRecord, Learning};
use super::{CheckedCommit, SelfAudit};
use crate::audits;
use crate::base::repo_path;
use crate::base::wording::counted;
use crate::finding::{Edit, Safety};
use crate::git::Repo;
use crate::git::scratch::Scratch;
use crate::git::write::Patch;
use crate::output::markdown::{code, prose};
use crate::repair::protected::ProtectedPaths;
use crate::repair::verifier::CheckDepth;
use crate::repair::{edits, summary};
use crate::snapshot::{EntryKind, NewFile};

const RUNS_FOR_A_PROPOSAL: u32 = 2;
const MANUAL_RUNS_FOR_A_TASK: u32 = 3;
/// How much of a fingerprint goes into a file's name.
const NAME_DIGITS: usize = 12;

/// Counts each finding's runs, and writes the task specs of those that are recurring.
pub(super) fn mark_recurring(audit: &SelfAudit, history: &RunHistory, entries: &mut [FindingRecord]) -> Result<()> {
    for entry in entries {
        let earlier = history.sightings(&entry.finding.fingerprint())?;
        entry.runs = earlier.runs + 1;
        entry.recurring = entry.status.needs_a_person() && earlier.manual + 1 >= MANUAL_RUNS_FOR_A_TASK;
        if entry.recurring {
            let folder = audit.repo.state_dir().join("tasks");
            let file = write_once(audit.repo, &folder, &file_name(entry), &task(entry, audit.run_id))?;
            entry.task = Some(file.display().to_string());
        }
    }
    Ok(())
}

/// Proposes a learning for each finding that came back. The proposals are committed if the repository has
/// a folder for learnings and they do no harm there. Otherwise they are written to the state directory.
pub(super) fn propose(audit: &SelfAudit, loops: &mut Loops) -> Result<Vec<Learning>> {
    let snapshot = &loops.tip.scope.snapshot;
    let folder = audits::conventions(snapshot).next().map(|conventions| conventions.learnings_folder);
    // In any subfolder, since a proposal moves when it is accepted or turned down.
    let existing = folder.into_iter().flat_map(|folder| snapshot.files_below(folder));
    let mut names: FxHashSet<_> = existing.map(|(path, _)| repo_path::file_name(path).to_owned()).collect();
    let due: Vec<_> = loops
        .findings
        .iter()
        .filter(|entry| entry.runs >= RUNS_FOR_A_PROPOSAL && names.insert(file_name(entry)))
        .collect();
    if let Some(folder) = folder
        && !due.is_empty()
    {
        let path = |entry| format!("{folder}/proposed/{}", file_name(entry));
        let file = |entry| NewFile { kind: EntryKind::File, bytes: proposal(entry, audit.run_id).into_bytes().into() };
        let patch: Patch = due.iter().map(|entry| (path(entry), Some(file(entry)))).collect();
        if let Some(tip) = commit_if_harmless(audit, &loops.tip, &patch)? {
            loops.tip = tip;
            loops.files_changed.extend(patch.into_keys());
            return Ok(due.iter().map(|entry| Learning { on_branch: true, ..learning(entry, path(entry)) }).collect());
        }
    }
    let folder = audit.repo.state_dir().join("learnings");
    let mut learnings = Vec::new();
    for entry in due {
        let file = write_once(audit.repo, &folder, &file_name(entry), &proposal(entry, audit.run_id))?;
        learnings.push(learning(entry, file.display().to_string()));
    }
    Ok(learnings)
}

fn learning(entry: &FindingRecord, path: String) -> Learning {
    let summary = repo_path::to_lossy(summary::headline(&entry.finding.message));
    Learning { fingerprint: entry.finding.fingerprint(), path, on_branch: false, summary }
}

/// Proposals are verified as fixes are.
fn commit_if_harmless(audit: &SelfAudit, tip: &CheckedCommit, patch: &Patch) -> Result<Option<CheckedCommit>> {
    let snapshot = &tip.scope.snapshot;
    let protected = ProtectedPaths::new(snapshot, &audit.policy.config)?;
    let is_barred = |path: &String| {
        let creation = [Edit::Create { path: path.clone(), text: String::new() }];
        protected.covers(path) || edits::first_objection(&creation, snapshot).is_some()
    };
    if patch.keys().any(is_barred) {
        return Ok(None);
    }
    let after = audit.verifier(&tip.scope)?.check_selected(&snapshot.overlaid(patch), CheckDepth::WithCommands)?;
    if after.harm_since(&tip.check).is_some() {
        return Ok(None);
    }
    let message = format!("docs(self-audit): propose {}\n", counted(patch.len(), "learning"));
    audit.already_checked(Scratch::new(snapshot)?.commit(patch, &message)?, after).map(Some)
}

fn file_name(entry: &FindingRecord) -> String {
    format!("self-audit-{}.md", &entry.finding.fingerprint()[..NAME_DIGITS])
}

/// The front matter and sections are those that Wazir's own proposals have.
fn proposal(entry: &FindingRecord, run_id: &str) -> String {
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

fn task(entry: &FindingRecord, run_id: &str) -> String {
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

fn evidence(entry: &FindingRecord) -> String {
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
