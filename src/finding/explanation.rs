//! What `trueup why` says about one doc.

use super::{Finding, Location};
use crate::formats::Span;

pub struct DocExplanation {
    pub path: String,
    pub treatment: DocTreatment,
    pub reason: &'static Reason,
    /// In the order of the doc. None for a doc that is left out.
    pub claims: Vec<ClaimExplanation>,
    /// Sentences on what could not be read.
    pub unchecked: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum DocTreatment {
    Agent,
    Other,
    LeftOut,
}

pub struct ClaimExplanation {
    /// Such as `path` or `task`.
    pub kind: &'static str,
    pub location: Location,
    pub text: String,
    pub decision: Decision,
    /// For a claim that does not resolve, the commit that wrote it, abbreviated.
    pub written_in: Option<String>,
}

/// A claim that has been looked up, but not judged.
pub struct ResolvedClaim {
    pub span: Span,
    /// In the words of [`Decision::Holds`].
    pub referent: Option<String>,
}

/// What became of one claim.
pub enum Decision {
    /// It is true, and refers to this.
    Holds(String),
    Report(Box<Finding>),
    Silent(&'static Reason),
    /// It could not be checked. The sentence says why.
    Skip(String),
}

impl From<Result<Finding, &'static Reason>> for Decision {
    fn from(result: Result<Finding, &'static Reason>) -> Self {
        match result {
            Ok(finding) => Self::Report(Box::new(finding)),
            Err(reason) => Self::Silent(reason),
        }
    }
}

/// Why a doc is treated as it is, or why a claim that does not resolve is not reported.
///
/// Declare each as a `static` beside the step that gives it. A test requires a case for it in `tests/cases`.
#[derive(Debug, PartialEq, Eq)]
pub struct Reason {
    pub id: &'static str,
    /// A clause that can follow "because".
    pub text: &'static str,
}

impl Reason {
    pub const fn new(id: &'static str, text: &'static str) -> Self {
        Self { id, text }
    }
}
