//! Applying a set of fixes in the temporary worktree, and those that they uncover, until nothing moves.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{Candidates, Id};
use super::edits::Batch;
use super::fixer;
use super::fixer::FixerResult;
use super::judge::{Depth, Judge, Sweep, identity};
use crate::base::limits;
use crate::commands;
use crate::commands::Job;
use crate::commands::config::Command;
use crate::engine::Selection;
use crate::finding::{Finding, Fix, Remedy};
use crate::git::scratch::Scratch;
use crate::git::write::Patch;
use crate::snapshot::Snapshot;

type Pending<'f> = (Id, &'f Finding, &'f Fix);

pub struct Trial {
    pub patch: Patch,
    /// The scope with the patch laid over it.
    pub snapshot: Snapshot,
    pub selected: Sweep,
    pub unselected: Option<Sweep>,
    /// What the patch made worse.
    pub harm: Option<String>,
    /// Findings that were new, or newly fixable, in a later pass, and whose fixes were applied too.
    pub uncovered: Vec<Finding>,
    applied: FxHashSet<Id>,
    /// For each command whose fix has run, the patch that it left and how it failed.
    fixes_run: FxHashMap<Id, (Patch, Option<String>)>,
}

pub struct Bench<'a> {
    pub judge: &'a Judge<'a>,
    pub before: &'a Sweep,
    pub candidates: Candidates<'a>,
    worktree: Option<Scratch>,
    trials: usize,
    command_runs: usize,
}

impl<'a> Bench<'a> {
    pub fn new(judge: &'a Judge<'a>, before: &'a Sweep, candidates: Candidates<'a>) -> Self {
        Self { judge, before, candidates, worktree: None, trials: 0, command_runs: 0 }
    }

    pub fn is_over_budget(&self) -> bool {
        self.trials >= limits::REPAIR_TRIALS || self.command_runs >= limits::REPAIR_COMMAND_RUNS
    }

    /// The scope as it is.
    pub fn untouched(&self) -> Trial {
        Trial {
            patch: Patch::new(),
            snapshot: self.judge.scope.snapshot.clone(),
            selected: self.before.clone(),
            unselected: None,
            harm: None,
            uncovered: Vec::new(),
            applied: FxHashSet::default(),
            fixes_run: FxHashMap::default(),
        }
    }

    /// Tries every candidate but those `held` back. One that proves useless is reverted on the way.
    pub fn try_without(&mut self, held: &[Id]) -> Result<Trial> {
        let held = held.iter().copied().collect();
        loop {
            self.trials += 1;
            let mut trial = self.untouched();
            self.settle(&mut trial, &held)?;
            self.revert_useless(&trial)?;
            if trial.applied.iter().all(|id| self.candidates.is_wanted(*id)) {
                return Ok(trial);
            }
        }
    }

    /// Commands are slow, so they run only once the rules are content.
    fn settle(&mut self, trial: &mut Trial, held: &FxHashSet<Id>) -> Result<()> {
        let at_first = self.candidates.among(&self.before.report.findings, &trial.snapshot)?;
        let known: FxHashSet<_> = at_first.into_iter().map(|(_, finding, _)| identity(finding)).collect();
        let (mut fewest, mut idle_passes) = (usize::MAX, 0);
        loop {
            let findings = trial.selected.report.findings.clone();
            let mut pending = self.candidates.among(&findings, &trial.snapshot)?;
            pending.retain(|(id, _, fix)| !held.contains(id) && !matches!(fix.remedy, Remedy::Action(_)));
            idle_passes += usize::from(pending.len() >= fewest);
            fewest = fewest.min(pending.len());
            let is_uncovered =
                |(id, finding, _): &&Pending| !trial.applied.contains(id) && !known.contains(&identity(finding));
            let uncovered: Vec<_> = pending.iter().filter(is_uncovered).copied().collect();
            let moved = idle_passes <= limits::REPAIR_IDLE_PASSES
                && (self.apply_edits(trial, &pending)? || self.apply_commands(trial, &pending)?);
            let followed = uncovered.into_iter().filter(|(id, ..)| trial.applied.contains(id));
            trial.uncovered.extend(followed.map(|(_, finding, _)| finding.clone()));
            if moved {
                trial.selected = self.judge.selected(&trial.snapshot, Depth::Rules)?;
                continue;
            }
            self.look_for_harm(trial)?;
            if trial.harm.is_some() || trial.selected.depth == Depth::Commands {
                return Ok(());
            }
            self.command_runs += 1;
            trial.selected = self.judge.selected(&trial.snapshot, Depth::Commands)?;
        }
    }

    fn look_for_harm(&self, trial: &mut Trial) -> Result<()> {
        (trial.harm, trial.unselected) = (None, None);
        if trial.patch.is_empty() {
            return Ok(());
        }
        trial.harm =
            trial.selected.harm_since(self.before, |finding| self.candidates.awaits_action(finding, &trial.snapshot));
        if trial.harm.is_none() {
            trial.unselected = self.judge.unselected(&trial.snapshot, trial.selected.depth)?;
            trial.harm = trial.unselected.as_ref().map_or(Ok(None), |sweep| self.judge.unselected_harm(sweep))?;
        }
        Ok(())
    }

    /// An edit that overlaps an earlier one waits for the next pass, in which its rule makes it anew.
    fn apply_edits(&mut self, trial: &mut Trial, pending: &[Pending]) -> Result<bool> {
        let snapshot = trial.snapshot.clone();
        let mut batch = Batch::new(&snapshot);
        for (id, _, fix) in pending {
            if let Remedy::Edits(edits) = &fix.remedy {
                match batch.add(edits) {
                    Ok(taken) => trial.applied.extend(taken.then_some(*id)),
                    Err(cause) => self.candidates.revert(*id, format!("{cause:#}")),
                }
            }
        }
        let edited = batch.finish()?;
        if edited.is_empty() {
            return Ok(false);
        }
        let worktree = match &mut self.worktree {
            Some(worktree) => worktree,
            none => none.insert(Scratch::new(&self.judge.scope.snapshot)?),
        };
        let written = worktree.apply(edited)?;
        Ok(self.absorb(trial, written))
    }

    fn apply_commands(&mut self, trial: &mut Trial, pending: &[Pending]) -> Result<bool> {
        let mut moved = false;
        for (id, _, fix) in pending {
            let Remedy::Command(name) = &fix.remedy else { continue };
            let has_seen_this = trial.fixes_run.get(id).is_some_and(|(left, _)| *left == trial.patch);
            let Some(command) =
                self.candidates.command(name).filter(|_| !has_seen_this && self.candidates.is_wanted(*id))
            else {
                continue;
            };
            let result = self.run_fix(command, &trial.snapshot)?;
            self.command_runs += 1;
            match result {
                FixerResult::Rejected(cause) => self.candidates.revert(*id, cause),
                FixerResult::Failed(complaint) => {
                    trial.fixes_run.insert(*id, (trial.patch.clone(), Some(complaint)));
                }
                FixerResult::Finished(changes) => {
                    if let Some(objection) = self.objection_to(&changes) {
                        self.candidates.revert(*id, objection);
                        continue;
                    }
                    if self.absorb(trial, changes) {
                        trial.applied.insert(*id);
                        moved = true;
                    }
                    trial.fixes_run.insert(*id, (trial.patch.clone(), None));
                }
            }
        }
        Ok(moved)
    }

    fn objection_to(&self, changes: &Patch) -> Option<String> {
        match changes.iter().find(|(_, file)| file.as_ref().is_some_and(|file| !file.kind.is_file())) {
            Some((path, _)) => Some(format!("it makes or changes the symbolic link `{path}`")),
            None => self.candidates.only_copies.objection_to(changes),
        }
    }

    fn run_fix(&self, command: &Command, snapshot: &Snapshot) -> Result<FixerResult> {
        let files = match command.fix.as_ref().is_some_and(|fix| fix.takes_files()) {
            true => self.judge.with_run(snapshot, Selection::only(commands::rule(command).id), |run| {
                Ok(run.command_scope().iter().flat_map(|scope| scope.jobs()).flat_map(|job| job.files).collect())
            })?,
            false => Vec::new(),
        };
        fixer::run(Job { command, files }, snapshot, &self.candidates.protected)
    }

    /// Adds changes to the trial, and says whether they changed it.
    fn absorb(&self, trial: &mut Trial, changes: Patch) -> bool {
        let original = &self.judge.scope.snapshot;
        let earlier = trial.patch.clone();
        for (path, file) in changes {
            if original.holds(&path, file.as_ref()) {
                trial.patch.remove(&path);
            } else {
                trial.patch.insert(path, file);
            }
        }
        let moved = trial.patch != earlier;
        if moved {
            trial.snapshot = original.overlaid(&trial.patch);
        }
        moved
    }

    fn revert_useless(&mut self, trial: &Trial) -> Result<()> {
        let findings = &trial.selected.report.findings;
        for (id, finding, _) in self.candidates.among(findings, &trial.snapshot)? {
            let count = |findings: &[Finding]| findings.iter().filter(|other| other.rule == finding.rule).count();
            match trial.fixes_run.get(&id) {
                // A linter's fix may mend only some of what it reports.
                Some(_) if trial.applied.contains(&id) && count(findings) < count(&self.before.report.findings) => {}
                Some((_, Some(complaint))) => self.candidates.revert(id, complaint.clone()),
                None if !trial.applied.contains(&id) => {}
                _ => self.candidates.revert(id, "the finding is still there afterwards".to_owned()),
            }
        }
        Ok(())
    }
}
