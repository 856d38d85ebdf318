//! Tries fixes in a temporary worktree, verifies them there, and keeps them only if every check passes.
//!
//! `candidates` says which fixes may be tried, `trial` applies a set of them, `verifier` and `referents` check
//! the result, `round` searches for the set that does no harm, and `keep` writes it to the user's files.

mod actions;
mod attempt;
mod candidates;
mod diff;
pub mod edits;
mod fixer;
#[cfg(test)]
pub mod in_memory;
mod keep;
mod merge;
#[cfg(test)]
mod moves;
mod only_copy;
pub mod protected;
mod referents;
mod request;
pub mod round;
pub mod summary;
pub mod test_counts;
mod trial;
pub mod verifier;

use std::time::SystemTime;

use anyhow::Result;

pub use self::actions::perform_action;
pub use self::attempt::{FixAttempt, FixOutcome, Obstacle};
pub use self::diff::preview;
pub use self::request::{Consent, FixQuestion, RepairRequest, UserAnswer};
use self::round::Round;
use self::verifier::{CheckDepth, CheckResult, Verifier};
use crate::audits::kit::environment::Environment;
use crate::engine::{Options, Policy, Scope};
use crate::finding::{Report, Safety};
use crate::git::Repo;
use crate::snapshot::{Origin, Snapshot};

pub struct Repair {
    /// The report on the state that the user now has.
    pub after: Report,
    /// What became of each finding, but for notes that have no fix.
    pub attempts: Vec<FixAttempt>,
    /// Why nothing was kept.
    pub obstacles: Vec<Obstacle>,
    /// In a dry run, what would change.
    pub diff: String,
    /// The files that the verified fixes change.
    files: Vec<String>,
    /// How many findings have a safe fix that was not tried, since the baseline accepts them.
    accepted_with_a_fix: usize,
    staged: bool,
    /// Shortens the summary, since a passing hook prints one line at most.
    in_hook: bool,
}

impl Repair {
    fn with_nothing_tried(report: Report, scope: &Scope) -> Self {
        Self {
            after: report,
            attempts: Vec::new(),
            obstacles: Vec::new(),
            diff: String::new(),
            files: Vec::new(),
            accepted_with_a_fix: 0,
            staged: scope.snapshot.origin() == Origin::Index,
            in_hook: false,
        }
    }

    /// Whether every fix that was tried was kept, or would be.
    pub fn succeeded(&self) -> bool {
        let failed = |attempt: &FixAttempt| matches!(attempt.outcome, FixOutcome::Reverted(_) | FixOutcome::Refused(_));
        self.obstacles.is_empty() && !self.attempts.iter().any(failed)
    }

    /// Whether verified fixes were discarded for no other reason than failures that were there before.
    pub fn is_held_back_by_earlier_failures(&self) -> bool {
        matches!(self.obstacles[..], [Obstacle::Failing(_)])
    }

    /// The findings that no fix mended or would mend.
    pub fn remaining(&self) -> Report {
        let worked_but_was_not_kept =
            |attempt: &FixAttempt| matches!(attempt.outcome, FixOutcome::WouldFix | FixOutcome::Discarded);
        let mut report = self.after.clone();
        if self.attempts.iter().any(worked_but_was_not_kept) {
            let unmended =
                |attempt: &&FixAttempt| attempt.outcome != FixOutcome::Fixed && !worked_but_was_not_kept(attempt);
            report.findings = self.attempts.iter().filter(unmended).map(|attempt| attempt.finding.clone()).collect();
        }
        report
    }
}

/// Repairs the work tree or the index.
pub fn fix(repo: &Repo, scope: &Scope, environment: &Environment, request: &RepairRequest) -> Result<Repair> {
    let started = SystemTime::now();
    scope.snapshot.watch_disk();
    let policy = Policy::load(&scope.snapshot)?;
    let options = Options {
        selection: request.selection.clone(),
        fail_on: request.fail_on,
        include_accepted: true,
        ..Options::default()
    };
    let verifier = Verifier::new(repo, scope, &policy, environment, &options)?;
    let before = verifier.check_selected(&scope.snapshot, CheckDepth::WithCommands)?;
    repair(&verifier, before, request, started)
}

/// pre-commit with `[hooks] fix = true`, given the report of its check.
pub fn fix_pending_commit(
    repo: &Repo,
    scope: &Scope,
    policy: &Policy,
    environment: &Environment,
    options: &Options,
    report: Report,
) -> Result<Repair> {
    let repair = if report.findings.iter().any(|finding| finding.has_fix(Safety::Safe)) {
        let verifier = Verifier::new(repo, scope, policy, environment, options)?;
        repair(&verifier, CheckResult::from_report(report), &RepairRequest::default(), SystemTime::now())?
    } else {
        Repair::with_nothing_tried(report, scope)
    };
    Ok(Repair { in_hook: true, ..repair })
}

fn repair(verifier: &Verifier, before: CheckResult, request: &RepairRequest, started: SystemTime) -> Result<Repair> {
    let snapshot = &verifier.scope.snapshot;
    let mut round = Round::run(verifier, &before, request)?;
    let mut repair = Repair::with_nothing_tried(before.report, verifier.scope);
    repair.files = round.patch.keys().cloned().collect();
    if let ([Obstacle::Failing(failing)], Some(ask)) = (&round.obstacles[..], request.ask_about_existing)
        && !request.dry_run
    {
        let question = FixQuestion::KeepBesideFailures { attempts: round.verified_attempts(), failures: failing };
        if ask(&question)? == UserAnswer::Yes {
            round.obstacles.clear();
        }
    }
    if request.dry_run {
        repair.diff = diff::of_patch(snapshot, &round.patch);
    } else if round.obstacles.is_empty() && round.has_work() {
        if !user_agrees_to_keep(&round, snapshot, request.consent)? {
            round.conclude(&FixOutcome::Declined);
        } else if let Some(obstacle) = keep::keep(verifier.repo, snapshot, &round.patch, started)? {
            round.obstacles.push(obstacle);
        } else {
            repair.after = finish_kept_round(verifier, &mut round)?;
        }
    }
    if !round.obstacles.is_empty() {
        round.conclude(&FixOutcome::Discarded);
    }
    let is_accepted_with_a_fix = |attempt: &&FixAttempt| {
        let FixAttempt { finding, outcome, .. } = attempt;
        *outcome == FixOutcome::LeftOut
            && finding.has_fix(Safety::Safe)
            && finding.concerns(&request.paths)
            && verifier.policy.baseline.accepts(finding)
    };
    repair.accepted_with_a_fix = round.attempts.iter().filter(is_accepted_with_a_fix).count();
    repair.after.retain(|finding| verifier.counts(finding, request));
    round.attempts.retain(|attempt| attempt.outcome.was_tried() || verifier.counts(&attempt.finding, request));
    Ok(Repair { attempts: round.attempts, obstacles: round.obstacles, ..repair })
}

fn user_agrees_to_keep(round: &Round, snapshot: &Snapshot, consent: Consent) -> Result<bool> {
    let Consent::Once(ask) = consent else { return Ok(true) };
    let question =
        FixQuestion::KeepFixes { attempts: round.verified_attempts(), diff: diff::of_patch(snapshot, &round.patch) };
    Ok(ask(&question)? == UserAnswer::Yes)
}

/// With the files written, performs the actions, and gives the report on the final state.
fn finish_kept_round(verifier: &Verifier, round: &mut Round) -> Result<Report> {
    let had_actions = round.has_pending_actions();
    actions::perform_pending(&mut round.attempts);
    round.conclude(&FixOutcome::Fixed);
    if !had_actions {
        return Ok(round.after.report.clone());
    }
    let fixed = verifier.scope.snapshot.overlaid(&round.patch);
    Ok(verifier.check_selected(&fixed, CheckDepth::WithCommands)?.report)
}
