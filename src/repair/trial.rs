//! Applying a set of fixes in the temporary worktree, then those that they uncover, until nothing changes.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{CandidateFix, CandidateId, Candidates};
use super::edits::EditBatch;
use super::fixer;
use super::fixer::FixerResult;
use super::referents::{EditedClaims, MisleadingFix};
use super::verifier::{CheckDepth, CheckResult, Verifier, identity};
use crate::base::limits;
use crate::commands;
use crate::commands::Job;
use crate::commands::config::Command;
use crate::engine::Selection;
use crate::finding::{Finding, Remedy};
use crate::git::scratch::Scratch;
use crate::git::write::Patch;
use crate::snapshot::Snapshot;

/// One set of fixes, applied and checked.
pub(super) struct Trial {
    pub patch: Patch,
    /// The scope with the patch laid over it.
    pub snapshot: Snapshot,
    /// The check of the selected rules.
    pub selected: CheckResult,
    /// The check of the other rules, if it came to that.
    pub unselected: Option<CheckResult>,
    /// What the patch made worse.
    pub harm: Option<String>,
    /// Findings that were new, or newly fixable, in a later pass, and whose fixes were applied too.
    pub uncovered: Vec<Finding>,
    applied: FxHashSet<CandidateId>,
    edited_claims: EditedClaims,
    fixer_runs: FxHashMap<CandidateId, FixerRun>,
}

/// The last run of a command's `fix` in a trial.
struct FixerRun {
    /// The trial's patch after it. The fix is run again only if other fixes have changed that since.
    patch: Patch,
    failure: Option<String>,
}

pub(super) struct TrialRunner<'a> {
    pub verifier: &'a Verifier<'a>,
    pub before: &'a CheckResult,
    pub candidates: Candidates<'a>,
    /// Made on first use.
    worktree: Option<Scratch>,
    trials: usize,
    command_runs: usize,
}

impl<'a> TrialRunner<'a> {
    pub fn new(verifier: &'a Verifier<'a>, before: &'a CheckResult, candidates: Candidates<'a>) -> Self {
        Self { verifier, before, candidates, worktree: None, trials: 0, command_runs: 0 }
    }

    pub fn is_over_budget(&self) -> bool {
        self.trials >= limits::REPAIR_TRIALS || self.command_runs >= limits::REPAIR_COMMAND_RUNS
    }

    /// The scope as it is, with no fix applied.
    pub fn empty_trial(&self) -> Trial {
        Trial {
            patch: Patch::new(),
            snapshot: self.verifier.scope.snapshot.clone(),
            selected: self.before.clone(),
            unselected: None,
            harm: None,
            uncovered: Vec::new(),
            applied: FxHashSet::default(),
            edited_claims: EditedClaims::default(),
            fixer_runs: FxHashMap::default(),
        }
    }

    /// Tries every candidate but those held back. If one proves useless or misleading, it is reverted and the
    /// trial starts again.
    pub fn try_without(&mut self, held_back: &[CandidateId]) -> Result<Trial> {
        let held_back: FxHashSet<_> = held_back.iter().copied().collect();
        loop {
            self.trials += 1;
            let mut trial = self.empty_trial();
            self.apply_until_stable(&mut trial, &held_back)?;
            self.revert_useless(&trial)?;
            // A claim may rest on another's fix, as a tree's entry does, so only a state that could be kept counts.
            if held_back.is_empty() && trial.harm.is_none() && self.is_all_wanted(&trial) {
                self.revert_misleading(&trial)?;
            }
            if self.is_all_wanted(&trial) {
                return Ok(trial);
            }
        }
    }

    fn is_all_wanted(&self, trial: &Trial) -> bool {
        trial.applied.iter().all(|id| self.candidates.is_wanted(*id))
    }

    /// Each pass applies the fixes of the last check's findings, and checks again. Commands are slow, so they
    /// run only once the audits have nothing more to fix and show no harm.
    fn apply_until_stable(&mut self, trial: &mut Trial, held_back: &FxHashSet<CandidateId>) -> Result<()> {
        let at_first = self.candidates.among(&self.before.report.findings, &trial.snapshot)?;
        let fixable_at_first: FxHashSet<_> = at_first.iter().map(|it| identity(it.finding)).collect();
        // Fixes that undo each other would go on for ever, so passes that leave no fewer to apply are limited.
        let mut fewest_pending = usize::MAX;
        let mut idle_passes = 0;
        loop {
            let findings = trial.selected.report.findings.clone();
            let mut pending = self.candidates.among(&findings, &trial.snapshot)?;
            pending.retain(|it| it.changes_files() && !held_back.contains(&it.id));
            if pending.len() < fewest_pending {
                fewest_pending = pending.len();
            } else {
                idle_passes += 1;
            }

            let mut uncovered = pending.clone();
            uncovered.retain(|it| !trial.applied.contains(&it.id) && !fixable_at_first.contains(&identity(it.finding)));
            let changed = idle_passes <= limits::REPAIR_IDLE_PASSES && self.apply(trial, &pending)?;
            uncovered.retain(|it| trial.applied.contains(&it.id));
            trial.uncovered.extend(uncovered.iter().map(|it| it.finding.clone()));
            if changed {
                trial.selected = self.verifier.check_selected(&trial.snapshot, CheckDepth::AuditsOnly)?;
                continue;
            }

            self.look_for_harm(trial)?;
            if trial.harm.is_some() || trial.selected.depth == CheckDepth::WithCommands {
                return Ok(());
            }
            self.command_runs += 1;
            trial.selected = self.verifier.check_selected(&trial.snapshot, CheckDepth::WithCommands)?;
        }
    }

    fn look_for_harm(&self, trial: &mut Trial) -> Result<()> {
        trial.harm = None;
        trial.unselected = None;
        if trial.patch.is_empty() {
            return Ok(());
        }
        let awaits_action = |finding: &Finding| self.candidates.awaits_action(finding, &trial.snapshot);
        trial.harm = trial.selected.harm_since_except(self.before, awaits_action);
        if trial.harm.is_some() {
            return Ok(());
        }
        trial.unselected = self.verifier.check_unselected(&trial.snapshot, trial.selected.depth)?;
        if let Some(unselected) = &trial.unselected {
            trial.harm = self.verifier.harm_to_unselected(unselected)?;
        }
        Ok(())
    }

    /// Says whether the trial changed. The commands' fixes wait for a pass in which no edit changes anything.
    fn apply(&mut self, trial: &mut Trial, pending: &[CandidateFix]) -> Result<bool> {
        Ok(self.apply_edits(trial, pending)? || self.apply_command_fixes(trial, pending)?)
    }

    /// An edit that overlaps an earlier one waits for the next pass, in which its rule makes it anew.
    fn apply_edits(&mut self, trial: &mut Trial, pending: &[CandidateFix]) -> Result<bool> {
        let snapshot = trial.snapshot.clone();
        let mut batch = EditBatch::new(&snapshot);
        for CandidateFix { id, fix, .. } in pending {
            let Remedy::Edits(edits) = &fix.remedy else { continue };
            match batch.try_add(edits) {
                Ok(true) => {
                    trial.applied.insert(*id);
                    trial.edited_claims.add(*id, fix);
                }
                Ok(false) => {}
                Err(cause) => self.candidates.revert(*id, format!("{cause:#}")),
            }
        }
        trial.edited_claims.follow_edits(|path| batch.shifts_in(path));
        let edited = batch.finish()?;
        if edited.is_empty() {
            return Ok(false);
        }
        let worktree = match &mut self.worktree {
            Some(worktree) => worktree,
            none => none.insert(Scratch::new(&self.verifier.scope.snapshot)?),
        };
        let written = worktree.apply(edited)?;
        Ok(self.add_changes(trial, written))
    }

    fn apply_command_fixes(&mut self, trial: &mut Trial, pending: &[CandidateFix]) -> Result<bool> {
        let mut changed = false;
        for &CandidateFix { id, fix, .. } in pending {
            let Remedy::Command(name) = &fix.remedy else { continue };
            let is_up_to_date = trial.fixer_runs.get(&id).is_some_and(|run| run.patch == trial.patch);
            if is_up_to_date || !self.candidates.is_wanted(id) {
                continue;
            }
            let Some(command) = self.candidates.command(name) else { continue };
            let result = self.run_fixer(command, &trial.snapshot)?;
            self.command_runs += 1;
            match result {
                FixerResult::Rejected(cause) => self.candidates.revert(id, cause),
                FixerResult::Failed(cause) => {
                    trial.fixer_runs.insert(id, FixerRun { patch: trial.patch.clone(), failure: Some(cause) });
                }
                FixerResult::Finished(changes) => {
                    if let Some(objection) = self.objection_to(&changes) {
                        self.candidates.revert(id, objection);
                        continue;
                    }
                    let before = trial.snapshot.clone();
                    if self.add_changes(trial, changes) {
                        trial.edited_claims.follow_rewrite(&before, &trial.snapshot);
                        trial.applied.insert(id);
                        changed = true;
                    }
                    trial.fixer_runs.insert(id, FixerRun { patch: trial.patch.clone(), failure: None });
                }
            }
        }
        Ok(changed)
    }

    fn objection_to(&self, changes: &Patch) -> Option<String> {
        match changes.iter().find(|(_, file)| file.as_ref().is_some_and(|file| !file.kind.is_file())) {
            Some((path, _)) => Some(format!("it makes or changes the symbolic link `{path}`")),
            None => self.candidates.only_copies.objection_to(changes),
        }
    }

    fn run_fixer(&self, command: &Command, snapshot: &Snapshot) -> Result<FixerResult> {
        let mut files = Vec::new();
        if command.fix_takes_files() {
            files = self.verifier.with_run(snapshot, Selection::only(commands::rule(command).id), |run| {
                let jobs = run.command_scope().map(|scope| scope.jobs()).unwrap_or_default();
                Ok(jobs.into_iter().flat_map(|job| job.files).collect())
            })?;
        }
        fixer::run(Job { command, files }, snapshot, &self.candidates.protected)
    }

    /// Adds changes to the trial's patch, and says whether that changed it.
    fn add_changes(&self, trial: &mut Trial, changes: Patch) -> bool {
        let original = &self.verifier.scope.snapshot;
        let earlier = trial.patch.clone();
        for (path, file) in changes {
            if original.holds(&path, file.as_ref()) {
                trial.patch.remove(&path);
            } else {
                trial.patch.insert(path, file);
            }
        }
        if trial.patch == earlier {
            return false;
        }
        trial.snapshot = original.overlaid(&trial.patch);
        true
    }

    /// Reverts the fixes whose claim does not refer to what they named.
    fn revert_misleading(&mut self, trial: &Trial) -> Result<()> {
        if trial.edited_claims.is_empty() {
            return Ok(());
        }
        let misleading = self
            .verifier
            .with_run(&trial.snapshot, Selection::default(), |run| Ok(trial.edited_claims.misleading_fixes(run)))?;
        for MisleadingFix { id, cause } in misleading {
            self.candidates.revert(id, cause);
        }
        Ok(())
    }

    /// Reverts the fixes that were tried and left their finding in place.
    fn revert_useless(&mut self, trial: &Trial) -> Result<()> {
        let (before, after) = (&self.before.report.findings, &trial.selected.report.findings);
        for CandidateFix { id, finding, .. } in self.candidates.among(after, &trial.snapshot)? {
            let was_applied = trial.applied.contains(&id);
            let fixer_run = trial.fixer_runs.get(&id);
            if !was_applied && fixer_run.is_none() {
                continue;
            }
            // A linter's fix may mend only some of what it reports.
            let count = |findings: &[Finding]| findings.iter().filter(|other| other.rule == finding.rule).count();
            if was_applied && fixer_run.is_some() && count(after) < count(before) {
                continue;
            }
            let failure = fixer_run.and_then(|run| run.failure.clone());
            self.candidates.revert(id, failure.unwrap_or_else(|| "the finding is still there afterwards".to_owned()));
        }
        Ok(())
    }
}
