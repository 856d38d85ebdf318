//! The JSON report. Its fields are public interface: add to them, never change them.

use std::num::NonZeroUsize;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::repo_path::to_lossy;
use crate::finding::{Check, Finding, Report, Safety, Severity, Status};
use crate::formats;

#[derive(Serialize, JsonSchema)]
pub struct JsonReport {
    /// The format's version, 1.
    version: u32,
    /// Sorted by path and position. Notes are included.
    findings: Vec<JsonFinding>,
    /// How each rule fared. A rule has one more entry for each thing that it skipped.
    checks: Vec<JsonCheck>,
    /// How many docs were left out as records, fixtures and the like. Only a check of everything that left out any has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    docs_left_out: Option<NonZeroUsize>,
}

/// Lines and columns count from 1, columns in Unicode code points.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct JsonFinding {
    rule: &'static str,
    /// The number that the checked format's own tools give this check.
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<&'static str>,
    severity: Severity,
    path: String,
    line: usize,
    column: usize,
    end_line: usize,
    /// One past the last character.
    end_column: usize,
    /// The reference as written, or the id of the thing concerned.
    subject: String,
    message: String,
    /// What a person can do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    /// Made from the rule, path, subject and occurrence, so it outlives a change of line.
    fingerprint: String,
    fix: Option<JsonFix>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Fix")]
struct JsonFix {
    safety: Safety,
    summary: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Check")]
struct JsonCheck {
    rule: &'static str,
    status: JsonCheckStatus,
    /// Why it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "CheckStatus")]
enum JsonCheckStatus {
    Passed,
    Failed,
    Skipped,
}

pub fn render(report: &Report) -> Result<String> {
    formats::json::document(&JsonReport::from(report))
}

impl From<&Report> for JsonReport {
    fn from(report: &Report) -> Self {
        Self {
            version: 1,
            findings: report.findings.iter().map(JsonFinding::from).collect(),
            checks: report.checks.iter().map(JsonCheck::from).collect(),
            docs_left_out: NonZeroUsize::new(report.docs_left_out),
        }
    }
}

impl From<&Finding> for JsonFinding {
    fn from(finding: &Finding) -> Self {
        let location = &finding.location;
        Self {
            rule: finding.rule.id,
            check: finding.rule.number,
            severity: finding.severity,
            path: to_lossy(&location.path),
            line: location.start.line,
            column: location.start.column,
            end_line: location.end.line,
            end_column: location.end.column,
            subject: to_lossy(&finding.subject),
            message: to_lossy(&finding.message),
            help: finding.help.as_deref().map(to_lossy),
            fingerprint: finding.fingerprint(),
            fix: finding.fix.as_ref().map(|fix| JsonFix { safety: fix.safety, summary: to_lossy(&fix.summary) }),
        }
    }
}

impl From<&Check> for JsonCheck {
    fn from(check: &Check) -> Self {
        let (status, reason) = match &check.status {
            Status::Passed => (JsonCheckStatus::Passed, None),
            Status::Failed => (JsonCheckStatus::Failed, None),
            Status::Skipped(reason) => (JsonCheckStatus::Skipped, Some(to_lossy(reason))),
        };
        Self { rule: check.rule.id, status, reason }
    }
}
