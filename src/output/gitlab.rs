//! GitLab's Code Quality report.

use anyhow::Result;
use serde_json::{Value, json};

use super::worst_first;
use crate::base::repo_path::to_lossy;
use crate::base::wording::printable;
use crate::finding::{Finding, Report, Severity};
use crate::formats;

pub fn render(report: &Report) -> Result<String> {
    formats::json::document(&worst_first(report).into_iter().map(item).collect::<Vec<_>>())
}

fn item(finding: &Finding) -> Value {
    let severity = match finding.severity {
        Severity::Note | Severity::Low => "info",
        Severity::Medium => "minor",
        Severity::High => "major",
        Severity::Critical => "critical",
    };
    json!({
        "description": printable(finding.message.lines().next().unwrap_or_default()),
        "check_name": finding.rule.id,
        "fingerprint": finding.fingerprint(),
        "severity": severity,
        "location": {"path": to_lossy(&finding.location.path), "lines": {"begin": finding.location.start.line}},
    })
}
