//! The result of a run.

use super::{Finding, Rule, Severity};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    /// The rule has a finding other than a note.
    Failed,
    Skipped(String),
}

/// The result of one rule. A rule has one more entry for each thing that it skipped.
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
    /// Counted only by a check of everything.
    pub docs_left_out: usize,
}

impl Report {
    /// The findings, notes aside.
    pub fn problems(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.is_note())
    }

    pub fn blocking(&self) -> impl Iterator<Item = &Finding> {
        self.problems().filter(|finding| finding.severity >= self.fail_on)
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
            if !self.findings.iter().any(|finding| finding.rule == check.rule && !finding.is_note()) {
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
