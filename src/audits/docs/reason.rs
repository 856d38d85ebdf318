//! Why a doc is left out, or why a claim that does not resolve is not reported.

/// Declared as a `static` beside the step that gives it. `trueup why` shows it, and a test
/// requires a case for each in `tests/cases`.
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
