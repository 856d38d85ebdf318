//! Tries fixes in a temporary worktree, verifies them there, and keeps them only on green.

mod ask;
mod candidates;
mod diff;
pub mod edits;
mod fixer;
pub mod judge;
mod keep;
mod merge;
mod only_copy;
pub mod protected;
pub mod round;
pub mod summary;
pub mod test_counts;
mod trial;

use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

pub use self::diff::preview;
use self::judge::{Depth, Judge, Sweep};
use self::round::Round;
use crate::audits::kit::environment::Environment;
pub use crate::commands::detected::detected_commands;
use crate::engine::{Options, Policy, Scope, Selection};
use crate::finding::{Action, Finding, Remedy, Report, Safety, Severity};
use crate::git::{Repo, scratch};
use crate::snapshot::Origin;

#[derive(Default, Clone)]
pub struct Request<'a> {
    pub selection: Selection,
    /// Which findings may be fixed. The default is all.
    pub filter: Option<&'a dyn Fn(&Finding) -> bool>,
    pub fail_on: Option<Severity>,
    pub dry_run: bool,
    pub allow_unsafe: bool,
    /// Keep fixes beside failures that were there before and got no worse.
    pub allow_existing: bool,
    pub consent: Consent,
}

/// What the user is asked at the terminal.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Consent {
    #[default]
    Assumed,
    /// A yes or no for each unsafe fix.
    EachUnsafe,
    /// A yes or no for every fix.
    Each,
    /// One yes or no for all of the verified fixes.
    Once,
}

pub struct Repair {
    /// The state that the user now has.
    pub after: Report,
    /// What became of each finding, notes with no fix aside.
    pub attempts: Vec<Attempt>,
    /// Why nothing was kept.
    pub obstacles: Vec<Obstacle>,
    /// The files that the verified fixes change.
    pub files: Vec<String>,
    /// In a dry run, what would change.
    pub diff: String,
    staged: bool,
    /// A passing hook prints one line at most.
    in_hook: bool,
}

#[derive(Debug, Clone)]
pub struct Attempt {
    pub finding: Finding,
    pub fate: Fate,
    /// It went away with the fix of another finding.
    pub incidental: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Fate {
    Fixed,
    /// Verified, in a dry run.
    WouldFix,
    /// Its fix did harm or no good, for this cause.
    Reverted(String),
    /// Its fix worked, but the round was red.
    Discarded,
    /// Its action on live state failed, for this cause.
    Refused(String),
    Declined,
    NeedsUnsafe,
    /// The request's filter left it out, or it is a note of a rule that was not asked for.
    LeftOut,
    /// It has no fix, or one that may not be applied, for this cause.
    Manual(Option<String>),
}

/// What makes a round red.
#[derive(Debug, Clone)]
pub enum Obstacle {
    Failing(Vec<Finding>),
    /// Why a command gave no verdict.
    NotRun(String),
    Protected(protected::Violation),
    ChangedMeanwhile(String),
    /// The fix cannot be laid over the unstaged state of this path.
    Conflict(String),
    /// `git commit PATH` would commit a staged fix and leave the unfixed text in the index.
    PartialCommit,
}

impl Repair {
    /// Whether every fix that was tried was kept, or would be.
    pub fn succeeded(&self) -> bool {
        let is_lost = |attempt: &Attempt| matches!(attempt.fate, Fate::Reverted(_) | Fate::Refused(_));
        self.obstacles.is_empty() && !self.attempts.iter().any(is_lost)
    }

    /// The findings that no fix mended or would mend.
    pub fn remaining(&self) -> Report {
        let is_open = |attempt: &&Attempt| !matches!(attempt.fate, Fate::Fixed | Fate::WouldFix | Fate::Discarded);
        let was_tried = self.attempts.iter().any(|attempt| matches!(attempt.fate, Fate::WouldFix | Fate::Discarded));
        let mut report = self.after.clone();
        if was_tried {
            report.findings = self.attempts.iter().filter(is_open).map(|attempt| attempt.finding.clone()).collect();
        }
        report
    }
}

/// `audit NAME --fix`: repairs what it can in the work tree, and leaves the rest.
pub fn fix_audit(repo: &Repo, environment: &Environment, request: Request) -> Result<Repair> {
    scratch::clear_leftovers(repo);
    fix(repo, &Scope::whole(repo.work_tree_snapshot()?), environment, &Request { allow_existing: true, ..request })
}

/// Repairs the work tree or the index.
pub fn fix(repo: &Repo, scope: &Scope, environment: &Environment, request: &Request) -> Result<Repair> {
    let started = SystemTime::now();
    scope.snapshot.watch_disk();
    let policy = Policy::load(&scope.snapshot)?;
    let options = Options { selection: request.selection.clone(), fail_on: request.fail_on, ..Options::default() };
    let judge = Judge::new(repo, scope, &policy, environment, &options)?;
    let before = judge.selected(&scope.snapshot, Depth::Commands)?;
    repair(&judge, before, request, started)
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
        let judge = Judge::new(repo, scope, policy, environment, options)?;
        repair(&judge, Sweep::of(report), &Request::default(), SystemTime::now())?
    } else {
        unchanged(report, scope)
    };
    Ok(Repair { in_hook: true, ..repair })
}

fn unchanged(report: Report, scope: &Scope) -> Repair {
    Repair {
        after: report,
        attempts: Vec::new(),
        obstacles: Vec::new(),
        files: Vec::new(),
        diff: String::new(),
        staged: scope.snapshot.origin() == Origin::Index,
        in_hook: false,
    }
}

fn repair(judge: &Judge, before: Sweep, request: &Request, started: SystemTime) -> Result<Repair> {
    let snapshot = &judge.scope.snapshot;
    let mut round = Round::play(judge, &before, request)?;
    let mut repair = unchanged(before.report, judge.scope);
    repair.files = round.patch.keys().cloned().collect();
    if request.dry_run {
        repair.diff = diff::of_patch(snapshot, &round.patch);
    }
    let may_keep = round.obstacles.is_empty() && round.has_work() && !request.dry_run;
    if may_keep && request.consent == Consent::Once && !ask::keep_all(&round.attempts, snapshot, &round.patch)? {
        round.conclude(&Fate::Declined);
    } else if may_keep {
        round.obstacles.extend(keep::keep(judge.repo, snapshot, &round.patch, started)?);
        if round.obstacles.is_empty() {
            let acted = perform_actions(&mut round.attempts);
            round.conclude(&Fate::Fixed);
            let now = if acted {
                judge.selected(&snapshot.overlaid(&round.patch), Depth::Commands)?
            } else {
                round.after.clone()
            };
            repair.after = now.report;
        }
    }
    if !round.obstacles.is_empty() {
        round.conclude(&Fate::Discarded);
    }
    Ok(Repair { attempts: round.attempts, obstacles: round.obstacles, ..repair })
}

/// Performs each pending action once, most severe first, and says whether there was any.
fn perform_actions(attempts: &mut [Attempt]) -> bool {
    let mut pending: Vec<_> =
        attempts.iter_mut().filter_map(|attempt| Some((attempt.pending_action()?, attempt))).collect();
    pending.sort_by_key(|(_, attempt)| std::cmp::Reverse(attempt.finding.severity));
    let mut results = rustc_hash::FxHashMap::default();
    for (action, attempt) in &mut pending {
        let perform = || {
            // Asked again, since the commands may have run for minutes.
            if let Some(objection) = only_copy::objection_to_action(action.as_ref()) {
                return Fate::Refused(objection);
            }
            action.perform().map_or_else(|cause| Fate::Refused(format!("{cause:#}")), |()| Fate::Fixed)
        };
        attempt.fate = results.entry(Arc::as_ptr(action).cast::<()>()).or_insert_with(perform).clone();
    }
    !pending.is_empty()
}

impl Attempt {
    fn pending_action(&self) -> Option<Arc<dyn Action>> {
        match &self.finding.fix.as_ref()?.remedy {
            Remedy::Action(action) if self.fate == Fate::WouldFix && !self.incidental => Some(action.clone()),
            _ => None,
        }
    }
}
