//! What the caller wants of a repair, and how the user is asked.

use anyhow::Result;

use super::attempt::FixAttempt;
use crate::engine::Selection;
use crate::finding::{Finding, Fix, Safety, Severity};

#[derive(Default, Clone)]
pub struct RepairRequest<'a> {
    pub selection: Selection,
    /// Which findings may be fixed. The default is all.
    pub filter: Option<&'a dyn Fn(&Finding) -> bool>,
    /// If any, only the findings in or caused by these paths are fixed, and only they must pass.
    pub paths: Vec<String>,
    /// Fix the findings that the baseline accepts too.
    pub fix_accepted: bool,
    pub fail_on: Option<Severity>,
    pub dry_run: bool,
    pub allow_unsafe: bool,
    /// Keep fixes beside failures that were there before and got no worse.
    pub allow_existing: bool,
    /// Without `allow_existing`, how to ask when only such failures stand in the way.
    pub ask_about_existing: Option<AskUser<'a>>,
    pub consent: Consent<'a>,
}

/// What the user is asked about, with the front end's way of asking.
#[derive(Default, Clone, Copy)]
pub enum Consent<'a> {
    #[default]
    Assumed,
    /// A yes or no for each unsafe fix, before it is tried.
    EachUnsafe(AskUser<'a>),
    /// A yes or no for every fix, before it is tried.
    Each(AskUser<'a>),
    /// One yes or no for all of the fixes, after they are verified.
    Once(AskUser<'a>),
}

/// An error ends the repair, with nothing changed.
pub type AskUser<'a> = &'a dyn Fn(&FixQuestion) -> Result<UserAnswer>;

pub enum FixQuestion<'a> {
    /// Whether to try the fix that these findings share.
    TryFix { findings: Vec<&'a Finding>, diff: String },
    /// Whether to keep these verified fixes.
    KeepFixes { attempts: Vec<&'a FixAttempt>, diff: String },
    /// Whether to keep these verified fixes, though these earlier findings still fail the check.
    KeepBesideFailures { attempts: Vec<&'a FixAttempt>, failures: &'a [Finding] },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UserAnswer {
    Yes,
    No,
    /// No to this and to all that follow.
    Quit,
}

impl<'a> Consent<'a> {
    /// How to ask about this fix before it is tried, if the user is to be asked.
    pub(super) fn asker_for(self, fix: &Fix) -> Option<AskUser<'a>> {
        match self {
            Self::Each(ask) => Some(ask),
            Self::EachUnsafe(ask) if fix.safety == Safety::Unsafe => Some(ask),
            Self::EachUnsafe(_) | Self::Assumed | Self::Once(_) => None,
        }
    }
}
