//! One round: try all the fixes, revert those that do harm, and say whether the rest are green.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{Candidates, Id};
use super::judge::{Identity, Judge, Sweep, identity};
use super::protected::Violation;
use super::trial::{Bench, Trial};
use super::{Attempt, Fate, Obstacle, Request};
use crate::commands;
use crate::finding::{Finding, Remedy};
use crate::git::write::Patch;

pub struct Round {
    pub patch: Patch,
    /// The check of the scope with the patch.
    pub after: Sweep,
    /// The verified fixes are `WouldFix` until the round is concluded.
    pub attempts: Vec<Attempt>,
    pub obstacles: Vec<Obstacle>,
}

impl Round {
    pub fn play(judge: &Judge, before: &Sweep, request: &Request) -> Result<Self> {
        let mut bench = Bench::new(judge, before, Candidates::new(judge, request)?);
        let (trial, violation) = match harmless_trial(&mut bench) {
            Ok(trial) => (trial, None),
            Err(error) => (bench.untouched(), Some(error.downcast::<Violation>()?)),
        };
        let attempts = attempts(&bench, &trial, violation.is_some());
        let mut round =
            Self { patch: trial.patch.clone(), after: trial.selected.clone(), attempts, obstacles: Vec::new() };
        match violation {
            Some(violation) => round.obstacles.push(Obstacle::Protected(violation)),
            None if round.has_work() => round.obstacles = obstacles(&bench, &trial, request),
            None => {}
        }
        Ok(round)
    }

    pub fn has_work(&self) -> bool {
        !self.patch.is_empty() || self.attempts.iter().any(|attempt| attempt.pending_action().is_some())
    }

    /// Gives the verified fixes their fate.
    pub fn conclude(&mut self, fate: &Fate) {
        for attempt in self.attempts.iter_mut().filter(|attempt| attempt.fate == Fate::WouldFix) {
            attempt.fate = fate.clone();
        }
    }
}

/// Finds each harmful fix by bisection: it is the last of the shortest run of fixes that does harm.
fn harmless_trial(bench: &mut Bench) -> Result<Trial> {
    let found = bench.candidates.among(&bench.before.report.findings, &bench.judge.scope.snapshot)?;
    let mut seen = FxHashSet::default();
    let in_files = found.into_iter().filter(|(_, _, fix)| !matches!(fix.remedy, Remedy::Action(_)));
    let mut suspects: Vec<Id> = in_files.map(|(id, ..)| id).filter(|id| seen.insert(*id)).collect();
    let mut cleared = 0;
    loop {
        let mut trial = bench.try_without(&[])?;
        let Some(mut cause) = trial.harm.take() else { return Ok(trial) };
        if suspects.is_empty() {
            return Ok(bench.untouched());
        }
        // A command that fails at random can condemn what it has cleared.
        cleared = if cleared < suspects.len() { cleared } else { 0 };
        let mut harmful = suspects.len();
        while harmful - cleared > 1 && !bench.is_over_budget() {
            let middle = cleared.midpoint(harmful);
            match bench.try_without(&suspects[middle..])?.harm {
                Some(harm) => (harmful, cause) = (middle, harm),
                None => cleared = middle,
            }
        }
        if harmful - cleared > 1 {
            cause = format!(
                "the limit on trials was reached, so {} fixes were judged as one, and {cause}",
                harmful - cleared
            );
        }
        suspects.drain(cleared..harmful).for_each(|id| bench.candidates.revert(id, cause.clone()));
    }
}

fn attempts(bench: &Bench, trial: &Trial, aborted: bool) -> Vec<Attempt> {
    let (candidates, original) = (&bench.candidates, &bench.judge.scope.snapshot);
    let now = &trial.selected.report.findings;

    let has_no_edit =
        |finding| candidates.standing(finding, original).is_err() || candidates.awaits_action(finding, original);
    let mut earlier: Vec<_> =
        bench.before.report.findings.iter().map(|finding| (finding, has_no_edit(finding))).collect();
    let mut superseded = tally(&trial.uncovered);
    earlier.retain(|(finding, _)| !take_one(&mut superseded, finding));
    earlier.extend(trial.uncovered.iter().map(|finding| (finding, false)));
    // Of findings that differ only in place, those left are those that had no fix applied.
    earlier.sort_by_key(|(_, incidental)| !incidental);
    let mut remaining = tally(now);
    earlier.retain(|(finding, _)| !take_one(&mut remaining, finding));
    let mended = earlier.into_iter().map(|(finding, incidental)| (finding, Fate::WouldFix, incidental));

    let fate = |finding: &Finding| match candidates.standing(finding, &trial.snapshot).map(|fix| &fix.remedy) {
        Err(fate) => fate,
        Ok(_) if aborted => Fate::Discarded,
        Ok(Remedy::Action(_)) => Fate::WouldFix,
        Ok(Remedy::Command(name)) => Fate::Manual(Some(format!("the fix of `{name}` mends only part of it"))),
        Ok(Remedy::Edits(_)) => Fate::Manual(Some("other fixes kept changing the same text".to_owned())),
    };
    let all = mended.chain(now.iter().map(|finding| (finding, fate(finding), false)));
    let mut attempts: Vec<_> = all
        .filter(|(finding, ..)| !finding.is_note() || finding.fix.is_some())
        .map(|(finding, fate, incidental)| Attempt { finding: finding.clone(), fate, incidental })
        .collect();
    attempts.sort_by(|a, b| (&a.finding.location, a.finding.rule.id).cmp(&(&b.finding.location, b.finding.rule.id)));
    attempts
}

fn tally(findings: &[Finding]) -> FxHashMap<Identity, usize> {
    let mut counts = FxHashMap::default();
    findings.iter().for_each(|finding| *counts.entry(identity(finding)).or_default() += 1);
    counts
}

/// Counts off a finding, if the tally has one like it left.
fn take_one(counts: &mut FxHashMap<Identity, usize>, finding: &Finding) -> bool {
    counts.get_mut(&identity(finding)).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
}

fn obstacles(bench: &Bench, trial: &Trial, request: &Request) -> Vec<Obstacle> {
    let judge = bench.judge;
    // A command with no verdict cannot show that the files it covers got no worse.
    let covers_the_patch = |rule| {
        let command = judge.policy.config.commands.iter().find(|command| commands::rule(command) == rule);
        command.is_some_and(|command| trial.patch.keys().any(|path| command.covers(path)))
    };
    let mut not_run = trial.selected.without_verdict();
    not_run.retain(|(rule, _)| !request.allow_existing || covers_the_patch(*rule));
    not_run.extend(trial.unselected.iter().flat_map(Sweep::without_verdict).filter(|(rule, _)| {
        covers_the_patch(*rule) && !judge.options.selection.ignore.iter().any(|name| rule.is_named_by(name))
    }));

    let stands_in_the_way = |finding: &&Finding| {
        !request.allow_existing
            && !bench.candidates.awaits_action(finding, &trial.snapshot)
            && !not_run.iter().any(|(rule, _)| *rule == finding.rule)
    };
    let failing: Vec<_> = trial.selected.report.blocking().filter(stands_in_the_way).cloned().collect();
    let failing = (!failing.is_empty()).then_some(Obstacle::Failing(failing));
    not_run.into_iter().map(|(_, reason)| Obstacle::NotRun(reason)).chain(failing).collect()
}
