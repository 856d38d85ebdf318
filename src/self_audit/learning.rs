//! What a self-audit writes about findings that come back: learning proposals and task specs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::history::RunHistory;
use super::loops::Loops;
use super::record::{FindingRecord, Learning};
use super::{CheckedCommit, SelfAudit};
use crate::audits;
use crate::base::repo_path;
use crate::base::wording::counted;
use crate::finding::{Edit, Safety, group_by_cause, hex};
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

/// A learning's or a task's file, and the findings that it is about.
struct Topic<'a> {
    file_name: String,
    entries: Vec<&'a FindingRecord>,
}

impl<'a> Topic<'a> {
    /// It is named for `key`, unless one of its findings has a file of its own from an earlier release.
    fn new(key: &str, entries: Vec<&'a FindingRecord>, exists: impl Fn(&str) -> bool) -> Self {
        let named = |hash: String| format!("self-audit-{}.md", &hash[..NAME_DIGITS]);
        let earlier = entries.iter().map(|entry| named(entry.finding.fingerprint())).find(|name| exists(name));
        Self { file_name: earlier.unwrap_or_else(|| named(hex(&Sha256::digest(key)))), entries }
    }
}

/// Counts each finding's runs, and writes a task spec for each cause of those that are recurring.
pub(super) fn mark_recurring(audit: &SelfAudit, history: &RunHistory, entries: &mut [FindingRecord]) -> Result<()> {
    for entry in entries.iter_mut() {
        let earlier = history.sightings(&entry.finding.fingerprint())?;
        entry.runs = earlier.runs + 1;
        entry.recurring = entry.status.needs_a_person() && earlier.manual + 1 >= MANUAL_RUNS_FOR_A_TASK;
    }
    let folder = audit.repo.state_dir().join("tasks");
    let mut tasks = FxHashMap::default();
    for group in group_by_cause(entries.iter().filter(|entry| entry.recurring), |entry| &entry.finding) {
        let cause = group[0].finding.cause_key();
        let topic = Topic::new(&cause, group, |name| folder.join(name).exists());
        let file = write_once(audit.repo, &folder, &topic.file_name, &task(&topic.entries, audit.run_id))?;
        tasks.insert(cause, file.display().to_string());
    }
    for entry in entries.iter_mut().filter(|entry| entry.recurring) {
        entry.task = tasks.get(&entry.finding.cause_key()).cloned();
    }
    Ok(())
}

/// Proposes a learning for each rule whose findings came back, since one habit prevents them all. The proposals are
/// committed if the repository has a folder for learnings and they do no harm there. Otherwise they are written to
/// the state directory.
pub(super) fn propose(audit: &SelfAudit, loops: &mut Loops) -> Result<Vec<Learning>> {
    let snapshot = &loops.tip.scope.snapshot;
    let folder = audits::conventions(snapshot).next().map(|conventions| conventions.learnings_folder);
    let state_folder = audit.repo.state_dir().join("learnings");
    // In any subfolder, since a proposal moves when it is accepted or turned down.
    let committed = folder.into_iter().flat_map(|folder| snapshot.files_below(folder));
    let committed: FxHashSet<_> = committed.map(|(path, _)| repo_path::file_name(path).to_owned()).collect();
    let exists = |name: &str| committed.contains(name) || state_folder.join(name).exists();

    let mut by_rule = BTreeMap::<_, Vec<_>>::new();
    let came_back = loops.findings.iter().filter(|entry| entry.runs >= RUNS_FOR_A_PROPOSAL);
    // A cause that several rules report goes with the first of them.
    for group in group_by_cause(came_back, |entry| &entry.finding) {
        by_rule.entry(group[0].finding.rule.id).or_default().extend(group);
    }
    let topics = by_rule.into_iter().map(|(rule, entries)| Topic::new(rule, entries, exists));
    let due: Vec<_> = topics.filter(|topic| !committed.contains(&topic.file_name)).collect();
    if let Some(folder) = folder
        && !due.is_empty()
    {
        let path = |topic: &Topic| format!("{folder}/proposed/{}", topic.file_name);
        let file = |topic: &Topic| NewFile {
            kind: EntryKind::File,
            bytes: proposal(&topic.entries, audit.run_id).into_bytes().into(),
        };
        let patch: Patch = due.iter().map(|topic| (path(topic), Some(file(topic)))).collect();
        if let Some(tip) = commit_if_harmless(audit, &loops.tip, &patch)? {
            loops.tip = tip;
            loops.files_changed.extend(patch.into_keys());
            return Ok(due.iter().map(|topic| Learning { on_branch: true, ..learning(topic, path(topic)) }).collect());
        }
    }
    let mut learnings = Vec::new();
    for topic in due {
        let file = write_once(audit.repo, &state_folder, &topic.file_name, &proposal(&topic.entries, audit.run_id))?;
        learnings.push(learning(&topic, file.display().to_string()));
    }
    Ok(learnings)
}

fn learning(topic: &Topic, path: String) -> Learning {
    let first = &topic.entries[0].finding;
    let mut summary = repo_path::to_lossy(summary::headline(&first.message));
    if topic.entries.len() > 1 {
        summary += &format!(" (and {} more)", topic.entries.len() - 1);
    }
    Learning { fingerprint: first.fingerprint(), path, on_branch: false, summary }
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

/// The front matter and sections are those that Wazir's own proposals have.
fn proposal(entries: &[&FindingRecord], run_id: &str) -> String {
    let mends_itself = |entry: &&FindingRecord| entry.finding.has_fix(Safety::Safe) && entry.cause.is_none();
    let prevention = if entries.iter().all(mends_itself) {
        "Run `trueup install` and set `fix = true` under `[hooks]`, so that the commit which causes it also mends it."
    } else {
        "Run `trueup install`, and `trueup check --ci` on pull requests, so that the change which causes it is shown to its author."
    };
    format!(
        "---\nartifact_type: proposed_learning\nphase: learn\nrole: learner\nrun_id: \"{run_id}\"\nloop: 1\nstatus: proposed\n\
         sources: [trueup self-audit]\napproval_status: required\n---\n\n<!-- trueup: ignore-file -->\n\n\
         # Proposed learning: {rule} keeps failing\n\n\
         ## Scope\n\n- roles: executor\n- concerns: quality\n\n\
         ## Evidence\n\n{evidence}\n\
         ## Prevention\n\n{prevention}\n\n\
         ## Expected Benefit\n\nThe finding stops coming back, and nobody acts on what it shows to be false.\n",
        rule = code(entries[0].finding.rule.id),
        evidence = evidence(entries),
    )
}

/// The entries share a cause.
fn task(entries: &[&FindingRecord], run_id: &str) -> String {
    let first = entries[0];
    let cause = first.cause.as_deref().map(|cause| prose(summary::headline(cause)));
    let fingerprints: Vec<_> = entries.iter().map(|entry| code(&entry.finding.fingerprint())).collect();
    format!(
        "# Task: {problem}\n\nRECURRING, as of self-audit {run_id}.\n\n## Problem\n\n{evidence}\n\
         It is not mended automatically: {cause}.\n\n## What to do\n\n{remedy}\n\n\
         ## Done when\n\n`trueup check --format json` has none of these fingerprints: {fingerprints}.\n",
        problem = prose(summary::headline(&first.finding.message)),
        evidence = evidence(entries),
        cause = cause.as_deref().unwrap_or("it has no fix"),
        remedy = prose(&first.remedy()),
        fingerprints = fingerprints.join(", "),
    )
}

/// What the rule finds, then an item for each finding.
fn evidence(entries: &[&FindingRecord]) -> String {
    let item = |entry: &&FindingRecord| {
        let finding = &entry.finding;
        format!(
            "- {}: {}. Seen in {}, as {}. The remedy: {}.\n",
            code(&format!("{}:{}", finding.location.path, finding.location.start.line)),
            prose(summary::headline(&finding.message)),
            counted(entry.runs as usize, "run"),
            finding.severity,
            prose(&entry.remedy()),
        )
    };
    format!("{}\n\n{}", prose(entries[0].finding.rule.summary), entries.iter().map(item).collect::<String>())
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
