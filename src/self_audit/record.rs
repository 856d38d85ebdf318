//! What a self-audit found and did. Its JSON is public interface: add to it, never change it.

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::audits::project::coverage::InputCoverage;
use crate::finding::{Finding, Severity};
use crate::output::json;
use crate::repair::test_counts::TestCounts;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Record")]
pub struct SelfAuditRecord {
    /// The format's version, 1.
    pub version: u32,
    /// Scores are the percentage of checks run that had no finding, or null if none ran.
    #[serde(flatten)]
    pub run: PastRun,
    pub stopped: Stop,
    pub loops: Vec<Loop>,
    pub checks: Vec<CheckRow>,
    pub findings: Vec<FindingRecord>,
    pub learnings: Vec<Learning>,
    pub files_changed: Vec<String>,
    pub trend: Trend,
    pub input_coverage: InputCoverage,
    #[serde(skip)]
    pub verdict: RunVerdict,
}

#[derive(Debug, Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum RunVerdict {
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

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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
    pub before: RuleResult,
    pub after: RuleResult,
}

#[derive(Clone, Serialize, JsonSchema)]
#[schemars(rename = "CheckResult")]
pub struct RuleResult {
    pub status: RuleStatus,
    /// Why it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestCounts>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "CheckStatus")]
pub enum RuleStatus {
    Passed,
    Failed,
    Skipped,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Entry")]
pub struct FindingRecord {
    #[serde(flatten, serialize_with = "as_in_a_report")]
    #[schemars(with = "json::JsonFinding")]
    pub finding: Finding,
    pub status: FindingStatus,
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

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Status")]
#[strum(serialize_all = "lowercase")]
pub enum FindingStatus {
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

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PastRun {
    pub run_id: String,
    pub date: String,
    pub commit: String,
    pub branch: Option<String>,
    pub verdict: String,
    pub finding_count: u32,
    pub fix_count: u32,
    pub manual_count: u32,
    pub score_before: Option<f64>,
    pub score_after: Option<f64>,
}

/// The newest of some runs against the oldest. There is no direction with fewer than two.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Trend {
    /// Newest first.
    pub runs: Vec<PastRun>,
    pub findings: Option<Direction>,
    /// Of the score after each run.
    pub score: Option<Direction>,
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Flat,
}

impl RunVerdict {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl LoopOutcome {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FindingStatus {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn needs_a_person(self) -> bool {
        matches!(self, Self::Manual | Self::Reverted)
    }
}

impl FindingRecord {
    pub fn new(finding: Finding, status: FindingStatus, cause: Option<String>) -> Self {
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
