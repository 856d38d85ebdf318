//! The vocabulary that audits, the engine, repairs and reports share.

mod fix;
mod rule;

use sha2::{Digest, Sha256};

pub use self::fix::{Action, Edit, Fix, Remedy, Safety};
pub use self::rule::{Basis, Rule, Severity};
use crate::formats::Span;
use crate::formats::text::{Position, Text};

/// A place in a real file. `end` is one past the last character.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub path: String,
    pub start: Position,
    pub end: Position,
}

impl Location {
    pub fn span(path: &str, text: &Text, span: Span) -> Self {
        Self { path: path.to_owned(), start: text.position(span.start), end: text.position(span.end) }
    }

    /// A whole line, counted from 1.
    pub fn line(path: &str, text: &Text, line: usize) -> Self {
        text.line_span(line).map_or_else(|| Self::file(path), |span| Self::span(path, text, span))
    }

    /// The start of a file, for a finding about all of it.
    pub fn file(path: &str) -> Self {
        let start = Position { line: 1, column: 1 };
        Self { path: path.to_owned(), start, end: start }
    }
}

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

    /// Its identity, which outlives a change of line, message or severity. Baselines store it.
    pub fn fingerprint(&self) -> String {
        let identity = format!("{}\0{}\0{}\0{}", self.rule.id, self.location.path, self.subject, self.occurrence);
        hex(&Sha256::digest(identity)[..16])
    }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Something that a rule could not check.
#[derive(Debug, Clone)]
pub struct Skip {
    pub rule: &'static Rule,
    pub reason: String,
}

/// What running an audit gives.
#[derive(Debug, Default, Clone)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub skips: Vec<Skip>,
}

impl Outcome {
    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn skip(&mut self, rule: &'static Rule, reason: impl Into<String>) {
        self.skips.push(Skip { rule, reason: reason.into() });
    }

    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.skips.extend(other.skips);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    /// The rule has a finding other than a note.
    Failed,
    Skipped(String),
}

/// How one rule fared. A rule that ran in part has an entry for each thing that it skipped.
#[derive(Debug, Clone)]
pub struct Check {
    pub rule: &'static Rule,
    pub status: Status,
}

/// The result of a run, as every output format receives it.
#[derive(Debug, Clone)]
pub struct Report {
    /// Sorted by place.
    pub findings: Vec<Finding>,
    /// Sorted by rule.
    pub checks: Vec<Check>,
    pub fail_on: Severity,
}

impl Report {
    pub fn blocking(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity > Severity::Note && finding.severity >= self.fail_on)
    }

    pub fn passed(&self) -> bool {
        self.blocking().next().is_none()
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// Narrows the report. A rule that has no findings left has passed.
    pub fn retain(&mut self, keep: impl FnMut(&Finding) -> bool) {
        self.findings.retain(keep);
        for check in self.checks.iter_mut().filter(|check| check.status == Status::Failed) {
            if !self.findings.iter().any(|finding| finding.rule == check.rule && finding.severity > Severity::Note) {
                check.status = Status::Passed;
            }
        }
    }

    /// Each reason for a skip, with the rules that it holds for.
    pub fn skips(&self) -> Vec<(&str, Vec<&'static str>)> {
        let mut rules_by_reason = std::collections::BTreeMap::<&str, Vec<&str>>::new();
        for check in &self.checks {
            if let Status::Skipped(reason) = &check.status {
                rules_by_reason.entry(reason).or_default().push(check.rule.id);
            }
        }
        rules_by_reason.into_iter().collect()
    }
}
