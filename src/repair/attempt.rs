//! What became of each fix, and what stopped a round's fixes from being kept.

use std::sync::Arc;

use super::protected::ProtectedPathViolation;
use crate::finding::{Action, Finding, Fix, Remedy};

#[derive(Debug, Clone)]
pub struct FixAttempt {
    pub finding: Finding,
    pub outcome: FixOutcome,
    /// It went away with the fix of another finding.
    pub incidental: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum FixOutcome {
    Fixed,
    /// Verified, but not kept yet. A dry run ends here.
    WouldFix,
    /// Its fix did harm or no good, for this cause.
    Reverted(String),
    /// Its fix worked, but an [`Obstacle`] stopped the whole round.
    Discarded,
    /// Its action on live state failed, for this cause.
    Refused(String),
    /// The user said no.
    Declined,
    /// Its fix is a guess, and the request allows none.
    NeedsUnsafe,
    /// The request left it out, or it is a note of a rule that was not asked for.
    LeftOut,
    /// It has no fix, or one that may not be applied, for this cause.
    Manual(Option<String>),
}

/// Why none of a round's fixes may be kept.
#[derive(Debug, Clone)]
pub enum Obstacle {
    /// The check would still fail, on these findings.
    Failing(Vec<Finding>),
    /// Why a command gave no verdict.
    NotRun(String),
    Protected(ProtectedPathViolation),
    /// Someone else wrote to this path during the repair.
    ChangedMeanwhile(String),
    /// The fix cannot be laid over the unstaged state of this path.
    Conflict(String),
    /// `git commit PATH` would commit a staged fix and leave the unfixed text in the index.
    PartialCommit,
}

impl FixOutcome {
    pub(super) fn was_tried(&self) -> bool {
        match self {
            Self::Fixed | Self::WouldFix | Self::Reverted(_) | Self::Discarded | Self::Refused(_) => true,
            Self::Declined | Self::NeedsUnsafe | Self::LeftOut | Self::Manual(_) => false,
        }
    }
}

impl FixAttempt {
    /// The finding's fix, unless another finding's fix is what mended it.
    pub fn own_fix(&self) -> Option<&Fix> {
        if self.incidental { None } else { self.finding.fix.as_ref() }
    }

    /// The action on live state that is to be performed if the round is kept.
    pub(super) fn pending_action(&self) -> Option<Arc<dyn Action>> {
        if self.outcome != FixOutcome::WouldFix {
            return None;
        }
        match &self.own_fix()?.remedy {
            Remedy::Action(action) => Some(action.clone()),
            Remedy::Edits(_) | Remedy::Command(_) => None,
        }
    }
}
