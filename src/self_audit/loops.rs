//! The loops of a self-audit: each checks the last one's result, and commits what it can mend.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::record::{FindingRecord, FindingStatus, Loop, LoopOutcome, Stop};
use super::scores::score;
use super::{CheckedCommit, SelfAudit};
use crate::base::wording::{counted, printable};
use crate::finding::{Finding, Location, Remedy, Rule, Severity};
use crate::git::scratch::Scratch;
use crate::repair::protected::ProtectedPathViolation;
use crate::repair::round::Round;
use crate::repair::verifier::identity;
use crate::repair::{FixAttempt, FixOutcome, Obstacle, RepairRequest, summary};

/// This many loops in a row that each gain less than [`SMALL_GAIN`] points end the run.
const SMALL_GAINS_TO_STOP: usize = 3;
const SMALL_GAIN: f64 = 2.0;
const CRITICALS_TO_STOP: usize = 2;

static PROTECTED_PATH: Rule = Rule {
    id: "self-audit/protected-path",
    severity: Severity::Critical,
    summary: "A command's fix changed a protected path.",
    ..Rule::DEFAULTS
};

pub(super) struct Loops {
    pub finished: Vec<Loop>,
    pub stopped: Stop,
    pub findings: Vec<FindingRecord>,
    pub files_changed: BTreeSet<String>,
    /// The newest commit.
    pub tip: CheckedCommit,
    /// By name, the commands whose fix changed a protected path. Later loops do not run those fixes.
    barred_fixes: BTreeMap<String, ProtectedPathViolation>,
}

impl Loops {
    pub fn run(audit: &SelfAudit, start: CheckedCommit) -> Result<Self> {
        let mut loops = Self {
            finished: Vec::new(),
            stopped: Stop::LoopLimit,
            findings: Vec::new(),
            files_changed: BTreeSet::new(),
            tip: start,
            barred_fixes: BTreeMap::new(),
        };
        let mut seen_fingerprints = FxHashSet::default();
        let mut last_loop_barred_a_fix = false;
        for number in 1..=audit.options.loops {
            if number > 1 {
                loops.tip = audit.check(loops.tip.commit)?;
            }
            let mut current = loops.begin_loop(number, &mut seen_fingerprints);
            let barred_before = loops.barred_fixes.len();
            // With nothing new the same fixes would fare the same, unless one has just been barred.
            let is_worth_a_round = current.new_count > 0 || last_loop_barred_a_fix;
            let criticals = if is_worth_a_round { loops.repair(audit, &mut current)? } else { 0 };
            last_loop_barred_a_fix = loops.barred_fixes.len() > barred_before;
            (audit.options.on_loop)(&current);
            loops.finished.push(current);
            if let Some(stop) = loops.reason_to_stop(criticals) {
                loops.stopped = stop;
                break;
            }
        }
        Ok(loops)
    }

    fn begin_loop(&self, number: u8, seen_fingerprints: &mut FxHashSet<String>) -> Loop {
        let report = &self.tip.check.report;
        let score_before = score(&self.tip.check);
        Loop {
            number,
            outcome: LoopOutcome::Unchanged,
            finding_count: report.problems().count(),
            new_count: report.problems().filter(|finding| seen_fingerprints.insert(finding.fingerprint())).count(),
            fix_count: 0,
            score_before,
            score_after: score_before,
            commit: None,
            obstacles: Vec::new(),
        }
    }

    fn reason_to_stop(&self, criticals: usize) -> Option<Stop> {
        let gained_little = |it: &&Loop| it.score_after.unwrap_or(0.0) - it.score_before.unwrap_or(0.0) < SMALL_GAIN;
        if criticals >= CRITICALS_TO_STOP {
            Some(Stop::Critical)
        } else if self.finished.last()?.new_count == 0 {
            Some(Stop::NothingNew)
        } else if self.finished.iter().rev().take_while(gained_little).count() >= SMALL_GAINS_TO_STOP {
            Some(Stop::SmallGains)
        } else {
            None
        }
    }

    /// Runs one round of fixes, and gives the number of critical findings.
    fn repair(&mut self, audit: &SelfAudit, current: &mut Loop) -> Result<usize> {
        let before = &self.tip.check;
        let critical_findings = before.report.findings.iter().filter(|it| it.severity == Severity::Critical);
        current.obstacles =
            critical_findings.map(|it| format!("{}: {}", summary::place(it), summary::headline(&it.message))).collect();
        let mut criticals = current.obstacles.len();

        let is_last_loop = current.number >= audit.options.loops;
        let lowest_to_fix = if is_last_loop { Severity::High } else { Severity::Medium };
        let may_fix =
            |finding: &Finding| criticals == 0 && finding.severity >= lowest_to_fix && self.bar_to(finding).is_none();
        let allow_existing = audit.options.allow_existing;
        let request = RepairRequest { filter: Some(&may_fix), allow_existing, ..RepairRequest::default() };
        let mut round = Round::run(&audit.verifier(&self.tip.scope)?, before, &request)?;

        current.obstacles.extend(round.obstacles.iter().map(Obstacle::to_string));
        if let [Obstacle::Protected(violation)] = &round.obstacles[..] {
            criticals += violation.paths.len();
            self.bar_fix(violation);
        }
        if !current.obstacles.is_empty() {
            current.outcome = if criticals == 0 { LoopOutcome::Discarded } else { LoopOutcome::Aborted };
            round.conclude(&FixOutcome::Discarded);
        } else if !round.patch.is_empty() {
            round.conclude(&FixOutcome::Fixed);
            self.commit(audit, &round, current)?;
        }
        self.record(round.attempts, current.outcome);
        Ok(criticals)
    }

    fn commit(&mut self, audit: &SelfAudit, round: &Round, current: &mut Loop) -> Result<()> {
        let fixed: Vec<_> = round.attempts.iter().filter(|attempt| attempt.outcome == FixOutcome::Fixed).collect();
        let message = commit_message(current.number, &fixed, round.patch.len());
        let commit = Scratch::new(&self.tip.scope.snapshot)?.commit(&round.patch, &message)?;
        current.outcome = LoopOutcome::Committed;
        current.fix_count = fixed.len();
        current.commit = Some(commit.to_string());
        current.score_after = score(&round.after);
        self.files_changed.extend(round.patch.keys().cloned());
        self.tip = audit.already_checked(commit, round.after.clone())?;
        Ok(())
    }

    /// Records a critical finding for each protected path, and keeps the fix out of later loops.
    fn bar_fix(&mut self, violation: &ProtectedPathViolation) {
        for path in &violation.paths {
            let message = format!("the fix of `{}` changed the protected path `{path}`", violation.command);
            let finding = Finding::new(&PROTECTED_PATH, Location::file(path), &violation.command, message)
                .with_help("run that fix yourself and review what it does, or take the path out of `protected`");
            self.findings.push(FindingRecord::new(finding, FindingStatus::Manual, None));
        }
        self.barred_fixes.insert(violation.command.clone(), violation.clone());
    }

    /// Why this finding's fix is barred, if it is.
    fn bar_to(&self, finding: &Finding) -> Option<&ProtectedPathViolation> {
        match &finding.fix.as_ref()?.remedy {
            Remedy::Command(name) => self.barred_fixes.get(name),
            Remedy::Edits(_) | Remedy::Action(_) => None,
        }
    }

    /// What this round made of a finding replaces what earlier rounds did, unless they fixed it.
    fn record(&mut self, attempts: Vec<FixAttempt>, loop_outcome: LoopOutcome) {
        let in_this_round: FxHashSet<_> = attempts.iter().map(|attempt| identity(&attempt.finding)).collect();
        self.findings.retain(|it| it.status == FindingStatus::Fixed || !in_this_round.contains(&identity(&it.finding)));
        for FixAttempt { finding, outcome, .. } in attempts.into_iter().filter(|it| !it.finding.is_note()) {
            let (status, cause) = self.status_and_cause(&finding, outcome, loop_outcome);
            self.findings.push(FindingRecord::new(finding, status, cause));
        }
    }

    fn status_and_cause(
        &self,
        finding: &Finding,
        outcome: FixOutcome,
        loop_outcome: LoopOutcome,
    ) -> (FindingStatus, Option<String>) {
        if outcome == FixOutcome::Fixed {
            return (FindingStatus::Fixed, None);
        }
        if let Some(violation) = self.bar_to(finding) {
            return (FindingStatus::Manual, Some(violation.to_string()));
        }
        if finding.severity == Severity::Low {
            return (FindingStatus::Logged, None);
        }
        match outcome {
            FixOutcome::Reverted(cause) => (FindingStatus::Reverted, Some(cause)),
            FixOutcome::Manual(cause) => (FindingStatus::Manual, cause),
            _ if finding.severity == Severity::Critical => (FindingStatus::Manual, None),
            FixOutcome::NeedsUnsafe => (
                FindingStatus::Manual,
                Some("its fix is a guess; `trueup fix --interactive --allow-existing` offers it".to_owned()),
            ),
            FixOutcome::LeftOut if loop_outcome != LoopOutcome::Aborted => (FindingStatus::Deferred, None),
            FixOutcome::LeftOut
            | FixOutcome::Discarded
            | FixOutcome::Fixed
            | FixOutcome::WouldFix
            | FixOutcome::Refused(_)
            | FixOutcome::Declined => (FindingStatus::Discarded, None),
        }
    }
}

fn commit_message(number: u8, fixed: &[&FixAttempt], files: usize) -> String {
    let mut message = format!(
        "fix(self-audit): loop {number} — fix {} in {}\n\n",
        counted(fixed.len(), "finding"),
        counted(files, "file")
    );
    for attempt in fixed {
        if let Some(fix) = attempt.own_fix() {
            let Finding { location, rule, .. } = &attempt.finding;
            message += &format!("- {}\n", printable(&format!("{}: {} ({})", location.path, fix.summary, rule.id)));
        }
    }
    message
}
