//! Audits and repairs HEAD in loops, and leaves a branch to review. The user's tree is never touched.

pub mod history;
mod learning;
mod loops;
pub mod record;
pub mod report;
mod scores;

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result};

use self::history::{RunHistory, TREND_RUNS};
use self::loops::Loops;
use self::record::{CheckRow, FindingRecord, FindingStatus, Loop, LoopOutcome, PastRun, RunVerdict, SelfAuditRecord};
use crate::audits::kit::environment::Environment;
use crate::audits::project::coverage;
use crate::base::repo_path;
use crate::commands;
use crate::commands::detected;
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::finding::Rule;
use crate::git::{ObjectId, Repo, scratch};
use crate::repair::verifier::{CheckDepth, CheckResult, Verifier};

pub struct SelfAuditOptions<'a> {
    pub loops: u8,
    pub allow_existing: bool,
    pub selection: Selection,
    /// The default is `trueup/self-audit/<run id>`.
    pub branch: Option<String>,
    /// Called as each loop ends.
    pub on_loop: &'a dyn Fn(&Loop),
    pub on_warning: &'a dyn Fn(&str),
}

/// What stays the same through a run.
struct SelfAudit<'a> {
    repo: &'a Repo,
    environment: &'a Environment,
    policy: Policy,
    options: &'a SelfAuditOptions<'a>,
    run_id: &'a str,
}

/// A commit, and its check.
#[derive(Clone)]
struct CheckedCommit {
    commit: ObjectId,
    scope: Scope,
    check: CheckResult,
}

pub fn run(repo: &Repo, environment: &Environment, options: &SelfAuditOptions) -> Result<SelfAuditRecord> {
    let head = repo.head()?.context("there is no commit to audit yet; make one first")?;
    scratch::clear_leftovers(repo);
    let run_id = &new_run_id(environment, head);
    let branch = options.branch.clone().unwrap_or_else(|| format!("trueup/self-audit/{run_id}"));
    repo.require_free_branch(&branch)?;
    let mut history = RunHistory::open(repo, run_id, options.on_warning)?;
    let (policy, absent) = policy_with_detected_commands(repo, head)?;
    let audit = SelfAudit { repo, environment, policy, options, run_id };

    let start = audit.check(head)?;
    let matrix = |run: &Run| Ok(coverage::matrix(&run.context()));
    let input_coverage = audit.verifier(&start.scope)?.with_run(&start.scope.snapshot, Selection::default(), matrix)?;
    let mut loops = Loops::run(&audit, start.clone())?;
    loops
        .findings
        .sort_by(|a, b| (b.finding.severity, &a.finding.location).cmp(&(a.finding.severity, &b.finding.location)));
    learning::mark_recurring(&audit, &history, &mut loops.findings)?;
    let learnings = learning::propose(&audit, &mut loops)?;
    let branch = if loops.tip.commit == head {
        None
    } else {
        repo.create_branch(&branch, loops.tip.commit)?;
        Some(branch)
    };

    let verdict = verdict(&loops);
    let count = |test: fn(&FindingRecord) -> bool| loops.findings.iter().filter(|entry| test(entry)).count() as u32;
    let run = PastRun {
        run_id: run_id.clone(),
        date: environment.today().to_string(),
        commit: head.to_string(),
        branch,
        verdict: verdict.name().to_owned(),
        finding_count: count(|_| true),
        fix_count: count(|entry| entry.status == FindingStatus::Fixed),
        manual_count: count(|entry| entry.status.needs_a_person()),
        score_before: scores::score(&start.check),
        score_after: scores::score(&loops.tip.check),
    };
    history.add(&run, &loops.findings)?;
    let mut checks = scores::rows(&start.check, &loops.tip.check);
    checks.extend(absent);
    checks.sort_by(|a, b| a.rule.cmp(&b.rule));
    Ok(SelfAuditRecord {
        version: 1,
        run,
        stopped: loops.stopped,
        loops: loops.finished,
        checks,
        findings: loops.findings,
        learnings,
        files_changed: loops.files_changed.iter().map(|path| repo_path::to_lossy(path)).collect(),
        trend: history.trend(TREND_RUNS)?,
        input_coverage,
        verdict,
    })
}

/// The time and six random digits, such as `20250131-093000-4f2a9c`.
fn new_run_id(environment: &Environment, head: ObjectId) -> String {
    let random = RandomState::new().hash_one(head) >> 40;
    format!("{}-{random:06x}", environment.now().strftime("%Y%m%d-%H%M%S"))
}

/// If the config has no commands, the detected ones are used. Also gives a skipped check for each that
/// was looked for and not found.
fn policy_with_detected_commands(repo: &Repo, commit: ObjectId) -> Result<(Policy, Vec<CheckRow>)> {
    let snapshot = repo.commit_snapshot(commit)?;
    let mut policy = Policy::load(&snapshot)?;
    let mut absent = Vec::new();
    if !policy.config.commands.is_empty() {
        return Ok((policy, absent));
    }
    for detection in detected::detect(&snapshot) {
        match detection.found {
            Ok(command) => policy.config.commands.push(command),
            Err(reason) => absent.push(CheckRow {
                rule: format!("{}/{}", commands::AUDIT, detection.name),
                severity: Rule::DEFAULTS.severity,
                before: scores::skipped(&reason),
                after: scores::skipped(&reason),
            }),
        }
    }
    Ok((policy, absent))
}

fn verdict(loops: &Loops) -> RunVerdict {
    let check = &loops.tip.check;
    let was_not_kept =
        |entry: &FindingRecord| matches!(entry.status, FindingStatus::Reverted | FindingStatus::Discarded);
    if loops.finished.iter().any(|it| it.outcome == LoopOutcome::Aborted) {
        RunVerdict::Aborted
    } else if !check.report.passed() || loops.findings.iter().any(was_not_kept) {
        RunVerdict::Failed
    } else if !check.missing_verdicts().is_empty() {
        RunVerdict::Incomplete
    } else {
        RunVerdict::Passed
    }
}

impl SelfAudit<'_> {
    fn verifier<'a>(&'a self, scope: &'a Scope) -> Result<Verifier<'a>> {
        let options = Options { selection: self.options.selection.clone(), ..Options::default() };
        Verifier::new(self.repo, scope, &self.policy, self.environment, &options)
    }

    fn check(&self, commit: ObjectId) -> Result<CheckedCommit> {
        let scope = Scope::whole(self.repo.commit_snapshot(commit)?);
        let check = self.verifier(&scope)?.check_selected(&scope.snapshot, CheckDepth::WithCommands)?;
        Ok(CheckedCommit { commit, scope, check })
    }

    /// A commit whose content has been checked already.
    fn already_checked(&self, commit: ObjectId, check: CheckResult) -> Result<CheckedCommit> {
        Ok(CheckedCommit { commit, scope: Scope::whole(self.repo.commit_snapshot(commit)?), check })
    }
}
