//! Audits and repairs HEAD in loops, and leaves a branch to review. The user's tree is never touched.

pub mod history;
mod learning;
mod loops;
pub mod record;
pub mod report;
mod scores;

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, Result};

use self::history::{History, PastRun, TREND_RUNS};
use self::loops::Loops;
use self::record::{CheckRow, Entry, Loop, LoopOutcome, Record, Status, Verdict};
use crate::audits::kit::environment::Environment;
use crate::audits::project::coverage;
use crate::base::repo_path;
use crate::commands;
use crate::commands::detected;
use crate::engine::{Options, Policy, Scope, Selection};
use crate::finding::Rule;
use crate::git::{ObjectId, Repo, scratch};
use crate::repair::judge::{Depth, Judge, Sweep};

pub struct Settings<'a> {
    pub loops: u8,
    pub allow_existing: bool,
    pub selection: Selection,
    /// The default is `trueup/self-audit/<run id>`.
    pub branch: Option<String>,
    /// Called as each loop ends.
    pub on_loop: &'a dyn Fn(&Loop),
}

/// What stays the same through a run.
struct Auditor<'a> {
    repo: &'a Repo,
    environment: &'a Environment,
    policy: Policy,
    settings: &'a Settings<'a>,
    run_id: &'a str,
}

/// A commit, and its check.
#[derive(Clone)]
struct State {
    commit: ObjectId,
    scope: Scope,
    sweep: Sweep,
}

pub fn run(repo: &Repo, environment: &Environment, settings: &Settings) -> Result<Record> {
    let head = repo.head()?.context("there is no commit to audit yet; make one first")?;
    scratch::clear_leftovers(repo);
    let run_id =
        &format!("{}-{:06x}", environment.now().strftime("%Y%m%d-%H%M%S"), RandomState::new().hash_one(head) >> 40);
    let branch = settings.branch.clone().unwrap_or_else(|| format!("trueup/self-audit/{run_id}"));
    repo.require_free_branch(&branch)?;
    let mut history = History::open(repo, run_id)?;
    let (policy, absent) = policy_with_detected_commands(repo, head)?;
    let auditor = Auditor { repo, environment, policy, settings, run_id };

    let start = auditor.check(head)?;
    let matrix = |run: &crate::engine::Run| Ok(coverage::matrix(&run.context()));
    let input_coverage = auditor.judge(&start.scope)?.with_run(&start.scope.snapshot, Selection::default(), matrix)?;
    let mut loops = Loops::play(&auditor, start.clone())?;
    loops
        .entries
        .sort_by(|a, b| (b.finding.severity, &a.finding.location).cmp(&(a.finding.severity, &b.finding.location)));
    learning::escalate(&auditor, &history, &mut loops.entries)?;
    let learnings = learning::propose(&auditor, &mut loops)?;
    let branch = (loops.state.commit != head).then_some(branch);
    if let Some(branch) = &branch {
        repo.create_branch(branch, loops.state.commit)?;
    }

    let verdict = verdict(&loops);
    let count = |test: fn(&Entry) -> bool| loops.entries.iter().filter(|entry| test(entry)).count() as u32;
    let run = PastRun {
        run_id: run_id.clone(),
        date: environment.today().to_string(),
        commit: head.to_string(),
        branch,
        verdict: verdict.name().to_owned(),
        finding_count: count(|_| true),
        fix_count: count(|entry| entry.status == Status::Fixed),
        manual_count: count(|entry| entry.status.needs_a_person()),
        score_before: scores::score(&start.sweep),
        score_after: scores::score(&loops.state.sweep),
    };
    history.add(&run, &loops.entries)?;
    let mut checks = scores::rows(&start.sweep, &loops.state.sweep);
    checks.extend(absent);
    checks.sort_by(|a, b| a.rule.cmp(&b.rule));
    Ok(Record {
        version: 1,
        run,
        stopped: loops.stopped,
        loops: loops.played,
        checks,
        findings: loops.entries,
        learnings,
        files_changed: loops.files.iter().map(|path| repo_path::to_lossy(path)).collect(),
        trend: history.trend(TREND_RUNS)?,
        input_coverage,
        verdict,
    })
}

/// Also gives a skipped check for each command that was looked for in vain.
fn policy_with_detected_commands(repo: &Repo, commit: ObjectId) -> Result<(Policy, Vec<CheckRow>)> {
    let snapshot = repo.commit_snapshot(commit)?;
    let mut policy = Policy::load(&snapshot)?;
    let mut absent = Vec::new();
    for sought in if policy.config.commands.is_empty() { detected::seek(&snapshot) } else { Vec::new() } {
        match sought.found {
            Ok(command) => policy.config.commands.push(command),
            Err(reason) => absent.push(CheckRow {
                rule: format!("{}/{}", commands::AUDIT, sought.name),
                severity: Rule::DEFAULTS.severity,
                before: scores::skipped(&reason),
                after: scores::skipped(&reason),
            }),
        }
    }
    Ok((policy, absent))
}

fn verdict(loops: &Loops) -> Verdict {
    let sweep = &loops.state.sweep;
    let is_lost = |entry: &Entry| matches!(entry.status, Status::Reverted | Status::Discarded);
    if loops.played.iter().any(|played| played.outcome == LoopOutcome::Aborted) {
        Verdict::Aborted
    } else if !sweep.report.passed() || loops.entries.iter().any(is_lost) {
        Verdict::Failed
    } else if !sweep.without_verdict().is_empty() {
        Verdict::Incomplete
    } else {
        Verdict::Passed
    }
}

impl Auditor<'_> {
    fn judge<'a>(&'a self, scope: &'a Scope) -> Result<Judge<'a>> {
        let options = Options { selection: self.settings.selection.clone(), ..Options::default() };
        Judge::new(self.repo, scope, &self.policy, self.environment, &options)
    }

    fn check(&self, commit: ObjectId) -> Result<State> {
        let scope = Scope::whole(self.repo.commit_snapshot(commit)?);
        let sweep = self.judge(&scope)?.selected(&scope.snapshot, Depth::Commands)?;
        Ok(State { commit, scope, sweep })
    }

    /// A commit whose content has been checked already.
    fn state(&self, commit: ObjectId, sweep: Sweep) -> Result<State> {
        Ok(State { commit, scope: Scope::whole(self.repo.commit_snapshot(commit)?), sweep })
    }
}
