//! Dimension 7: the merge lock.

use crate::audits::kit::environment::Environment;
use crate::audits::tracks::merge_lock::Lock;
use crate::audits::tracks::model::TracksModel;
use crate::finding::{Finding, Fix, Outcome, Rule, RuleInput, Safety, Severity};

const SUBJECT: &str = "merge.lock";

pub static STALE_LOCK: Rule = Rule {
    id: "tracks/stale-lock",
    number: Some("7.1"),
    input: RuleInput::Clone,
    summary: "The merge lock's holder is dead and has not renewed it for four minutes.",
    explanation: "Other workers wait on it. The fix looks once more and then releases it. A lock is never touched while \
        its process lives, or while any worktree is in a rebase, since the merge tool exits then and keeps the lock.",
    example: ".git/merge.lock/info:  4711 2031-05-02T09:30:00Z worker-2",
    ..Rule::DEFAULTS
};

pub static LOCK_DEBRIS: Rule = Rule {
    id: "tracks/lock-debris",
    number: Some("7.2"),
    severity: Severity::Low,
    input: RuleInput::Clone,
    summary: "The merge lock has had no valid `info` file for four minutes.",
    explanation: "Kiloforge never clears such a lock, so it blocks every merge. Nothing shows who took it, so the fix \
        that removes it is unsafe.",
    example: ".git/merge.lock/    (empty)",
    ..Rule::DEFAULTS
};

pub fn check(model: &TracksModel, environment: &Environment, outcome: &mut Outcome) {
    let mut skip = |reason: &str| outcome.skip_all(&[&STALE_LOCK, &LOCK_DEBRIS], reason);
    let lock = match environment.merge_lock() {
        Ok(lock) => lock,
        Err(error) => return skip(&format!("{error:#}")),
    };
    let (rule, safety, message) = match &lock {
        Lock::Held(_) if !cfg!(unix) => return skip("whether the merge lock's holder is alive is known only on Unix"),
        Lock::Free | Lock::Held(_) | Lock::BeingTaken => return,
        Lock::KeptForRebase => return skip("a rebase is under way, and the merge lock may be held for it"),
        Lock::Stale(holder) => {
            let (name, pid, renewed) = (&holder.name, holder.pid, holder.renewed);
            let message = format!("`{name}` last renewed the merge lock at {renewed}, and its process {pid} is gone");
            (&STALE_LOCK, Safety::Safe, message)
        }
        Lock::Debris => {
            let message =
                format!("`{}` names no holder, and blocks every merge", environment.merge_lock_path().display());
            (&LOCK_DEBRIS, Safety::Unsafe, message)
        }
    };
    let release = Fix::action(safety, "release the lock", environment.release_of(&lock));
    outcome.report(Finding::new(rule, model.project_location(), SUBJECT, message).with_fix(release));
}
