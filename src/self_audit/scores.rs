//! How each check fared, and the quality score.

use std::collections::BTreeMap;

use super::record::{CheckResult, CheckRow, CheckStatus};
use crate::finding::{Rule, Status};
use crate::repair::judge::Sweep;

/// Checks with no finding over checks run, as a percentage.
pub fn score(sweep: &Sweep) -> Option<f64> {
    let count = |status| sweep.report.checks.iter().filter(|check| check.status == status).count() as f64;
    let (passed, failed) = (count(Status::Passed), count(Status::Failed));
    (passed + failed > 0.0).then(|| 100.0 * passed / (passed + failed))
}

pub fn rows(before: &Sweep, after: &Sweep) -> Vec<CheckRow> {
    let checks = before.report.checks.iter().chain(&after.report.checks);
    let rules: BTreeMap<_, _> = checks.map(|check| (check.rule.id, check.rule)).collect();
    let row = |rule: &Rule| {
        let findings = before.report.findings.iter().chain(&after.report.findings);
        let worst = findings.filter(|finding| finding.rule == rule).map(|finding| finding.severity).max();
        CheckRow {
            rule: rule.id.to_owned(),
            severity: worst.unwrap_or(rule.severity),
            before: result(before, rule),
            after: result(after, rule),
        }
    };
    rules.into_values().map(row).collect()
}

pub fn skipped(reason: &str) -> CheckResult {
    CheckResult { status: CheckStatus::Skipped, reason: Some(reason.to_owned()), tests: None }
}

/// A rule's checks are sorted so that a failure comes before any skips.
fn result(sweep: &Sweep, rule: &Rule) -> CheckResult {
    let ran = |status| CheckResult { status, reason: None, tests: sweep.test_counts(rule) };
    match sweep.report.checks.iter().find(|check| check.rule == rule).map(|check| &check.status) {
        Some(Status::Passed) => ran(CheckStatus::Passed),
        Some(Status::Failed) => ran(CheckStatus::Failed),
        Some(Status::Skipped(reason)) => skipped(reason),
        None => skipped("its files are not there"),
    }
}
