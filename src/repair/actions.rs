//! Performing the fixes that change live state, such as a lock or a server's record. These cannot be
//! tried in a worktree or undone, so they come after everything else.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use super::attempt::{FixAttempt, FixOutcome};
use crate::finding::Action;

/// Every action is performed here, so that none can destroy work.
pub fn perform_action(action: &dyn Action) -> Result<()> {
    // Asked at the last moment, since minutes may have passed since the action was planned.
    if let Some(objection) = objection_to_action(action) {
        bail!(objection);
    }
    action.perform()
}

/// Why an action may not be performed.
pub(super) fn objection_to_action(action: &dyn Action) -> Option<String> {
    match action.would_destroy() {
        Ok(None) => None,
        Ok(Some(loss)) => Some(format!("it would destroy {loss}")),
        Err(cause) => Some(format!("it may destroy work: {cause:#}")),
    }
}

/// Performs the pending actions, most severe first, and records the outcome of each.
pub(super) fn perform_pending(attempts: &mut [FixAttempt]) {
    let mut by_severity: Vec<_> = attempts.iter_mut().collect();
    by_severity.sort_by_key(|attempt| Reverse(attempt.finding.severity));
    // Several findings may share one action, which is performed once.
    let mut outcome_by_address = FxHashMap::default();
    for attempt in by_severity {
        let Some(action) = attempt.pending_action() else { continue };
        let perform = || match perform_action(action.as_ref()) {
            Ok(()) => FixOutcome::Fixed,
            Err(cause) => FixOutcome::Refused(format!("{cause:#}")),
        };
        attempt.outcome = outcome_by_address.entry(Arc::as_ptr(&action).cast::<()>()).or_insert_with(perform).clone();
    }
}
