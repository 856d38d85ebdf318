//! The loops of a self-audit: each checks the last one's result, and commits what it can mend.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::record::{Entry, Loop, LoopOutcome, Status, Stop};
use super::scores::score;
use super::{Auditor, State};
use crate::base::wording::{counted, printable};
use crate::finding::{Finding, Location, Remedy, Rule, Severity};
use crate::git::scratch::Scratch;
use crate::repair::judge::identity;
use crate::repair::protected::Violation;
use crate::repair::round::Round;
use crate::repair::{Attempt, Fate, Obstacle, Request, summary};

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

pub struct Loops {
    pub played: Vec<Loop>,
    pub stopped: Stop,
    pub entries: Vec<Entry>,
    pub files: BTreeSet<String>,
    /// The newest commit, and its check.
    pub state: State,
    /// The commands whose fix changed a protected path.
    barred: BTreeMap<String, Violation>,
}

impl Loops {
    pub fn play(auditor: &Auditor, start: State) -> Result<Self> {
        let (played, entries, files, barred) = Default::default();
        let mut loops = Self { played, stopped: Stop::LoopLimit, entries, files, state: start, barred };
        let mut seen = FxHashSet::default();
        let mut was_barred = false;
        for number in 1..=auditor.settings.loops {
            if number > 1 {
                loops.state = auditor.check(loops.state.commit)?;
            }
            let report = &loops.state.sweep.report;
            let score_before = score(&loops.state.sweep);
            let mut this = Loop {
                number,
                outcome: LoopOutcome::Unchanged,
                finding_count: report.problems().count(),
                new_count: report.problems().filter(|finding| seen.insert(finding.fingerprint())).count(),
                fix_count: 0,
                score_before,
                score_after: score_before,
                commit: None,
                obstacles: Vec::new(),
            };
            // With nothing new the same fixes would fare the same, unless one has just been barred.
            let barred_before = loops.barred.len();
            let criticals = if this.new_count > 0 || was_barred { loops.repair(auditor, &mut this)? } else { 0 };
            was_barred = loops.barred.len() > barred_before;
            (auditor.settings.on_loop)(&this);
            loops.played.push(this);
            if let Some(stop) = loops.reason_to_stop(criticals) {
                loops.stopped = stop;
                break;
            }
        }
        Ok(loops)
    }

    fn reason_to_stop(&self, criticals: usize) -> Option<Stop> {
        let gained_little =
            |played: &&Loop| played.score_after.unwrap_or(0.0) - played.score_before.unwrap_or(0.0) < SMALL_GAIN;
        if criticals >= CRITICALS_TO_STOP {
            Some(Stop::Critical)
        } else if self.played.last()?.new_count == 0 {
            Some(Stop::NothingNew)
        } else {
            (self.played.iter().rev().take_while(gained_little).count() >= SMALL_GAINS_TO_STOP)
                .then_some(Stop::SmallGains)
        }
    }

    /// Plays one round, and gives the number of critical findings.
    fn repair(&mut self, auditor: &Auditor, this: &mut Loop) -> Result<usize> {
        let (scope, before) = (self.state.scope.clone(), &self.state.sweep);
        let mut criticals: Vec<_> =
            before.report.findings.iter().filter(|it| it.severity == Severity::Critical).cloned().collect();
        let least = if this.number < auditor.settings.loops { Severity::Medium } else { Severity::High };
        let may_fix =
            |finding: &Finding| criticals.is_empty() && finding.severity >= least && self.bar_to(finding).is_none();
        let request =
            Request { filter: Some(&may_fix), allow_existing: auditor.settings.allow_existing, ..Request::default() };
        let mut round = Round::play(&auditor.judge(&scope)?, before, &request)?;

        this.obstacles =
            criticals.iter().map(|it| format!("{}: {}", summary::place(it), summary::headline(&it.message))).collect();
        this.obstacles.extend(round.obstacles.iter().map(Obstacle::to_string));
        if let [Obstacle::Protected(violation)] = &round.obstacles[..] {
            let breaches = violation.paths.iter().map(|path| breach(violation, path));
            criticals.extend(breaches.clone());
            self.entries.extend(breaches.map(|finding| Entry::new(finding, Status::Manual, None)));
            self.barred.insert(violation.command.clone(), violation.clone());
        }
        if !this.obstacles.is_empty() {
            this.outcome = if criticals.is_empty() { LoopOutcome::Discarded } else { LoopOutcome::Aborted };
            round.conclude(&Fate::Discarded);
        } else if !round.patch.is_empty() {
            round.conclude(&Fate::Fixed);
            let fixed: Vec<_> = round.attempts.iter().filter(|attempt| attempt.fate == Fate::Fixed).collect();
            let commit = Scratch::new(&scope.snapshot)?
                .commit(&round.patch, &message(this.number, &fixed, round.patch.len()))?;
            (this.outcome, this.fix_count, this.commit) =
                (LoopOutcome::Committed, fixed.len(), Some(commit.to_string()));
            this.score_after = score(&round.after);
            self.files.extend(round.patch.into_keys());
            self.state = auditor.state(commit, round.after)?;
        }
        self.note(round.attempts, !criticals.is_empty());
        Ok(criticals.len())
    }

    /// A round's word on a finding replaces that of earlier rounds.
    fn note(&mut self, attempts: Vec<Attempt>, aborted: bool) {
        let current: FxHashSet<_> = attempts.iter().map(|attempt| identity(&attempt.finding)).collect();
        self.entries.retain(|entry| entry.status == Status::Fixed || !current.contains(&identity(&entry.finding)));
        for Attempt { finding, fate, .. } in attempts.into_iter().filter(|it| !it.finding.is_note()) {
            let (status, cause) = match (fate, self.bar_to(&finding)) {
                (Fate::Fixed, _) => (Status::Fixed, None),
                (_, Some(violation)) => (Status::Manual, Some(violation.to_string())),
                _ if finding.severity == Severity::Low => (Status::Logged, None),
                (Fate::Reverted(cause), _) => (Status::Reverted, Some(cause)),
                (Fate::Manual(cause), _) => (Status::Manual, cause),
                _ if finding.severity == Severity::Critical => (Status::Manual, None),
                (Fate::NeedsUnsafe, _) => {
                    (Status::Manual, Some("its fix is a guess; `trueup fix --interactive` offers it".to_owned()))
                }
                (Fate::LeftOut, _) if !aborted => (Status::Deferred, None),
                _ => (Status::Discarded, None),
            };
            self.entries.push(Entry::new(finding, status, cause));
        }
    }

    fn bar_to(&self, finding: &Finding) -> Option<&Violation> {
        match &finding.fix.as_ref()?.remedy {
            Remedy::Command(name) => self.barred.get(name),
            _ => None,
        }
    }
}

fn breach(violation: &Violation, path: &str) -> Finding {
    let message = format!("the fix of `{}` changed the protected path `{path}`", violation.command);
    Finding::new(&PROTECTED_PATH, Location::file(path), &violation.command, message)
        .with_help("run that fix yourself and review what it does, or take the path out of `protected`")
}

fn message(number: u8, fixed: &[&Attempt], files: usize) -> String {
    let line = |attempt: &&Attempt| {
        let finding = &attempt.finding;
        let fix = finding.fix.as_ref().filter(|_| !attempt.incidental)?;
        Some(format!("- {}\n", printable(&format!("{}: {} ({})", finding.location.path, fix.summary, finding.rule.id))))
    };
    let summary = format!("fix {} in {}", counted(fixed.len(), "finding"), counted(files, "file"));
    format!("fix(self-audit): loop {number} — {summary}\n\n{}", fixed.iter().filter_map(line).collect::<String>())
}
