//! The vocabulary that audits, the engine, repairs and reports share.

mod cause;
mod citation;
mod explanation;
mod fix;
mod location;
mod outcome;
mod report;
mod rule;

use sha2::{Digest, Sha256};

pub use self::cause::group_by_cause;
pub use self::citation::{CitedTarget, CitingPassage, CitingPassages, DocCitation, Specificity};
pub use self::explanation::{ClaimExplanation, Decision, DocExplanation, DocTreatment, Reason, ResolvedClaim};
pub use self::fix::{Action, Edit, Fix, Remedy, Safety};
pub use self::location::Location;
pub use self::outcome::{Outcome, Skip};
pub use self::report::{Check, Report, Status};
pub use self::rule::{Rule, RuleInput, Severity};
use crate::base::repo_path;

#[derive(Debug, Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub location: Location,
    /// The reference as written, or the id of the thing concerned.
    pub subject: String,
    /// What is wrong, complete without `label` and `help`.
    pub message: String,
    /// A few words shown under the offending text.
    pub label: Option<String>,
    /// What a person can do about it.
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// Other paths whose state causes it, so that `check PATH` can select it.
    pub causes: Vec<String>,
    /// Names what brought it about, where findings in other words or of other rules can share that.
    pub event: Option<String>,
    /// Set by the engine.
    pub is_in_agent_doc: bool,
    /// How many findings with the same rule, path and subject come before it. Set by the engine.
    pub occurrence: usize,
    /// The line that it starts on. Set by the engine.
    pub source_line: Option<String>,
}

impl Finding {
    pub fn new(
        rule: &'static Rule,
        location: Location,
        subject: impl Into<String>,
        message: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            severity: rule.severity,
            location,
            subject: subject.into(),
            message: message.into(),
            label: None,
            help: None,
            fix: None,
            causes: Vec::new(),
            event: None,
            is_in_agent_doc: false,
            occurrence: 0,
            source_line: None,
        }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn with_label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn with_fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    pub fn caused_by(mut self, path: impl Into<String>) -> Self {
        self.causes.push(path.into());
        self
    }

    pub fn caused_by_all(self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        paths.into_iter().fold(self, Self::caused_by)
    }

    pub fn with_event(self, event: impl Into<Option<String>>) -> Self {
        Self { event: event.into(), ..self }
    }

    /// Whether it is in, or caused by, one of these files or directories. No paths stand for all.
    pub fn concerns(&self, paths: &[String]) -> bool {
        let is_chosen = |path: &String| paths.iter().any(|chosen| repo_path::is_within(path, chosen));
        paths.is_empty() || is_chosen(&self.location.path) || self.causes.iter().any(is_chosen)
    }

    pub fn is_note(&self) -> bool {
        self.severity == Severity::Note
    }

    pub fn has_fix(&self, safety: Safety) -> bool {
        self.fix.as_ref().is_some_and(|fix| fix.safety == safety)
    }

    /// Identifies the finding, and stays the same when its line, message or severity changes. Baselines store it.
    pub fn fingerprint(&self) -> String {
        let identity = format!("{}\0{}\0{}\0{}", self.rule.id, self.location.path, self.subject, self.occurrence);
        hex(&Sha256::digest(identity)[..16])
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
