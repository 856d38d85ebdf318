//! What a self-audit found and did. Its JSON is public interface: add to it, never change it.

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::history::{PastRun, Trend};
use crate::audits::project::coverage::InputCoverage;
use crate::finding::{Finding, Severity};
use crate::output::json;
use crate::repair::test_counts::TestCounts;

#[derive(Serialize, JsonSchema)]
pub struct Record {
    /// The format's version, 1.
    pub version: u32,
    /// Scores are the percentage of checks run that had no finding, or null if none ran.
    #[serde(flatten)]
    pub run: PastRun,
    pub stopped: Stop,
    pub loops: Vec<Loop>,
    pub checks: Vec<CheckRow>,
    pub findings: Vec<Entry>,
    pub learnings: Vec<Learning>,
    pub files_changed: Vec<String>,
    pub trend: Trend,
    pub input_coverage: InputCoverage,
    #[serde(skip)]
    pub verdict: Verdict,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Verdict {
    Passed,
    /// Nothing failed, but a command was not run.
    Incomplete,
    /// A failing finding remains, or a fix was reverted or discarded.
    Failed,
    Aborted,
}

/// Why there was no further loop.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    NothingNew,
    SmallGains,
    Critical,
    LoopLimit,
}

#[derive(Serialize, JsonSchema)]
pub struct Loop {
    pub number: u8,
    pub outcome: LoopOutcome,
    pub finding_count: usize,
    /// Findings that no earlier loop had.
    pub new_count: usize,
    pub fix_count: usize,
    pub score_before: Option<f64>,
    pub score_after: Option<f64>,
    pub commit: Option<String>,
    /// Why it was discarded or aborted.
    pub obstacles: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LoopOutcome {
    Committed,
    Unchanged,
    Discarded,
    Aborted,
}

#[derive(Serialize, JsonSchema)]
pub struct CheckRow {
    pub rule: String,
    pub severity: Severity,
    pub before: CheckResult,
    pub after: CheckResult,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct CheckResult {
    pub status: CheckStatus,
    /// Why it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestCounts>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CheckStatus {
    Passed,
    Failed,
    Skipped,
}

#[derive(Serialize, JsonSchema)]
pub struct Entry {
    #[serde(flatten, serialize_with = "as_in_a_report")]
    #[schemars(with = "json::JsonFinding")]
    pub finding: Finding,
    pub status: Status,
    /// Why its fix was reverted or not applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// How many runs have seen it, this one included.
    pub runs: u32,
    /// It has been left to a person in three runs or more.
    pub recurring: bool,
    /// The file of a recurring finding's task spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fixed,
    Reverted,
    /// Its loop was red or aborted.
    Discarded,
    /// It is medium, and no loop remained.
    Deferred,
    /// It is low.
    Logged,
    Manual,
}

#[derive(Serialize, JsonSchema)]
pub struct Learning {
    pub fingerprint: String,
    /// In the repository if `on_branch`, and otherwise on this machine.
    pub path: String,
    pub on_branch: bool,
    pub summary: String,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Incomplete => "incomplete",
            Self::Failed => "failed",
            Self::Aborted => "aborted",
        }
    }
}

impl LoopOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Committed => "committed",
            Self::Unchanged => "unchanged",
            Self::Discarded => "discarded",
            Self::Aborted => "aborted",
        }
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Reverted => "reverted",
            Self::Discarded => "discarded",
            Self::Deferred => "deferred",
            Self::Logged => "logged",
            Self::Manual => "manual",
        }
    }

    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::Manual | Self::Reverted)
    }
}

impl Entry {
    pub fn new(finding: Finding, status: Status, cause: Option<String>) -> Self {
        Self { finding, status, cause, runs: 1, recurring: false, task: None }
    }

    /// What a person can do about it.
    pub fn remedy(&self) -> String {
        let Finding { help, fix, rule, .. } = &self.finding;
        let advice: Vec<_> = help.iter().chain(fix.as_ref().map(|fix| &fix.summary)).map(String::as_str).collect();
        if advice.is_empty() { format!("see `trueup explain {}`", rule.id) } else { advice.join("; or ") }
    }
}

fn as_in_a_report<S: Serializer>(finding: &Finding, serializer: S) -> Result<S::Ok, S::Error> {
    json::JsonFinding::from(finding).serialize(serializer)
}
