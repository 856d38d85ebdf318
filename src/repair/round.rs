//! One round: try all the fixes, revert those that do harm, and say whether the rest may be kept.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attempt::{FixAttempt, FixOutcome, Obstacle};
use super::candidates::{CandidateId, Candidates};
use super::protected::ProtectedPathViolation;
use super::request::RepairRequest;
use super::trial::{Trial, TrialRunner};
use super::verifier::{CheckResult, FindingIdentity, MissingVerdict, Verifier, identity};
use crate::commands;
use crate::finding::{Finding, Remedy, Rule};
use crate::git::write::Patch;

pub struct Round {
    pub patch: Patch,
    /// The check of the scope with the patch.
    pub after: CheckResult,
    /// The verified fixes are `WouldFix` until the round is concluded.
    pub attempts: Vec<FixAttempt>,
    pub obstacles: Vec<Obstacle>,
}

impl Round {
    /// Changes nothing of the user's.
    pub fn run(verifier: &Verifier, before: &CheckResult, request: &RepairRequest) -> Result<Self> {
        let mut runner = TrialRunner::new(verifier, before, Candidates::new(verifier, request)?);
        let (trial, violation) = match find_harmless_trial(&mut runner) {
            Ok(trial) => (trial, None),
            // A violation ends the search at once, so it travels as an error. Any other error is passed on.
            Err(error) => (runner.empty_trial(), Some(error.downcast::<ProtectedPathViolation>()?)),
        };
        let mut round = Self {
            patch: trial.patch.clone(),
            after: trial.selected.clone(),
            attempts: attempts(&runner, &trial, violation.as_ref()),
            obstacles: Vec::new(),
        };
        if let Some(violation) = violation {
            round.obstacles.push(Obstacle::Protected(violation));
        } else if round.has_work() {
            round.obstacles = obstacles(&runner, &trial, request);
        }
        Ok(round)
    }

    pub(super) fn verified_attempts(&self) -> Vec<&FixAttempt> {
        self.attempts.iter().filter(|attempt| attempt.outcome == FixOutcome::WouldFix).collect()
    }

    pub(super) fn has_work(&self) -> bool {
        !self.patch.is_empty() || self.has_pending_actions()
    }

    pub(super) fn has_pending_actions(&self) -> bool {
        self.attempts.iter().any(|attempt| attempt.pending_action().is_some())
    }

    /// Gives the verified fixes their final outcome.
    pub fn conclude(&mut self, outcome: &FixOutcome) {
        for attempt in self.attempts.iter_mut().filter(|attempt| attempt.outcome == FixOutcome::WouldFix) {
            attempt.outcome = outcome.clone();
        }
    }
}

/// Tries all the fixes together. While that does harm, bisects the list for the first fix that does it,
/// and reverts that fix.
fn find_harmless_trial(runner: &mut TrialRunner) -> Result<Trial> {
    let mut suspects = candidates_that_change_files(runner)?;
    // The first `harmless` suspects do no harm together.
    let mut harmless = 0;
    loop {
        let mut trial = runner.try_without(&[])?;
        let Some(mut cause) = trial.harm.take() else { return Ok(trial) };
        if suspects.is_empty() {
            return Ok(runner.empty_trial());
        }
        if harmless >= suspects.len() {
            // All were found harmless, and now they are not: a command fails at random. Start again.
            harmless = 0;
        }
        // The first `harmful` suspects do harm together.
        let mut harmful = suspects.len();
        while harmful - harmless > 1 && !runner.is_over_budget() {
            let middle = harmless.midpoint(harmful);
            match runner.try_without(&suspects[middle..])?.harm {
                Some(harm) => (harmful, cause) = (middle, harm),
                None => harmless = middle,
            }
        }
        let blamed = harmful - harmless;
        if blamed > 1 {
            cause = format!("the limit on trials was reached, so {blamed} fixes were judged as one, and {cause}");
        }
        for id in suspects.drain(harmless..harmful) {
            runner.candidates.revert(id, cause.clone());
        }
    }
}

fn candidates_that_change_files(runner: &mut TrialRunner) -> Result<Vec<CandidateId>> {
    let fixes = runner.candidates.among(&runner.before.report.findings, &runner.verifier.scope.snapshot)?;
    let mut seen = FxHashSet::default();
    Ok(fixes.iter().filter(|it| it.changes_files()).map(|it| it.id).filter(|id| seen.insert(*id)).collect())
}

fn attempts(runner: &TrialRunner, trial: &Trial, violation: Option<&ProtectedPathViolation>) -> Vec<FixAttempt> {
    let mut attempts = mended_findings(runner, trial);
    for finding in &trial.selected.report.findings {
        let outcome = match runner.candidates.usable_fix(finding, &trial.snapshot) {
            Err(outcome) => outcome,
            Ok(_) if violation.is_some() => FixOutcome::Discarded,
            Ok(fix) => outcome_of_unmended(&fix.remedy),
        };
        attempts.push(FixAttempt { finding: finding.clone(), outcome, incidental: false });
    }
    attempts.retain(|attempt| !attempt.finding.is_note() || attempt.finding.fix.is_some());
    attempts.sort_by(|a, b| (&a.finding.location, a.finding.rule.id).cmp(&(&b.finding.location, b.finding.rule.id)));
    attempts
}

/// The findings that were seen before or during the trial, and are gone at its end.
fn mended_findings(runner: &TrialRunner, trial: &Trial) -> Vec<FixAttempt> {
    let (candidates, original) = (&runner.candidates, &runner.verifier.scope.snapshot);
    let mut seen = Vec::new();
    // A finding that became fixable during the trial is listed once, in its later form.
    let mut uncovered = FindingCounts::of(&trial.uncovered);
    for finding in &runner.before.report.findings {
        if uncovered.take(finding) {
            continue;
        }
        let incidental =
            candidates.usable_fix(finding, original).is_err() || candidates.awaits_action(finding, original);
        seen.push(FixAttempt { finding: finding.clone(), outcome: FixOutcome::WouldFix, incidental });
    }
    for finding in &trial.uncovered {
        seen.push(FixAttempt { finding: finding.clone(), outcome: FixOutcome::WouldFix, incidental: false });
    }
    // Of findings that differ only in place, take those with no fix of their own to be the ones that remain.
    seen.sort_by_key(|attempt| !attempt.incidental);
    let mut remaining = FindingCounts::of(&trial.selected.report.findings);
    seen.retain(|attempt| !remaining.take(&attempt.finding));
    seen
}

/// For a finding that is still there after the trial, although its fix was allowed.
fn outcome_of_unmended(remedy: &Remedy) -> FixOutcome {
    match remedy {
        Remedy::Action(_) => FixOutcome::WouldFix,
        Remedy::Command(name) => FixOutcome::Manual(Some(format!("the fix of `{name}` mends only part of it"))),
        Remedy::Edits(_) => FixOutcome::Manual(Some("other fixes kept changing the same text".to_owned())),
    }
}

/// How many findings there are with each identity.
struct FindingCounts(FxHashMap<FindingIdentity, usize>);

impl FindingCounts {
    fn of(findings: &[Finding]) -> Self {
        let mut counts = FxHashMap::default();
        for finding in findings {
            *counts.entry(identity(finding)).or_default() += 1;
        }
        Self(counts)
    }

    /// Counts off one finding like this, and says whether there was one left.
    fn take(&mut self, finding: &Finding) -> bool {
        match self.0.get_mut(&identity(finding)) {
            Some(left) if *left > 0 => {
                *left -= 1;
                true
            }
            _ => false,
        }
    }
}

fn obstacles(runner: &TrialRunner, trial: &Trial, request: &RepairRequest) -> Vec<Obstacle> {
    let allow_existing = request.allow_existing || runner.verifier.policy.config.fix.allow_existing;
    let missing = missing_verdicts(runner.verifier, trial, allow_existing);
    let mut obstacles: Vec<_> = missing.iter().map(|it| Obstacle::NotRun(it.reason.clone())).collect();
    if allow_existing {
        return obstacles;
    }
    let blocking = trial.selected.report.blocking();
    let failing: Vec<_> = blocking
        .filter(|finding| runner.verifier.counts(finding, request))
        .filter(|finding| !runner.candidates.awaits_action(finding, &trial.snapshot))
        .filter(|finding| missing.iter().all(|it| it.rule != finding.rule))
        .cloned()
        .collect();
    if !failing.is_empty() {
        obstacles.push(Obstacle::Failing(failing));
    }
    obstacles
}

/// The commands whose verdict the round needs and does not have.
fn missing_verdicts(verifier: &Verifier, trial: &Trial, allow_existing: bool) -> Vec<MissingVerdict> {
    // A command with no verdict cannot show that the files it covers got no worse.
    let covers_the_patch = |rule: &Rule| {
        let command = verifier.policy.config.commands.iter().find(|command| commands::rule(command) == rule);
        command.is_some_and(|command| trial.patch.keys().any(|path| command.covers(path)))
    };
    let is_ignored = |rule: &Rule| verifier.options.selection.ignore.iter().any(|name| rule.is_named_by(name));
    let mut missing = trial.selected.missing_verdicts();
    if allow_existing {
        missing.retain(|it| covers_the_patch(it.rule));
    }
    if let Some(unselected) = &trial.unselected {
        missing.extend(
            unselected.missing_verdicts().into_iter().filter(|it| covers_the_patch(it.rule) && !is_ignored(it.rule)),
        );
    }
    missing
}
