//! How each check fared, and the quality score.

use std::collections::BTreeMap;

use super::record::{CheckRow, RuleResult, RuleStatus};
use crate::finding::{Rule, Status};
use crate::repair::verifier::CheckResult;

/// The percentage of the checks run that had no finding. `None` if none ran.
pub(super) fn score(check: &CheckResult) -> Option<f64> {
    let count = |status| check.report.checks.iter().filter(|it| it.status == status).count() as f64;
    let (passed, failed) = (count(Status::Passed), count(Status::Failed));
    if passed + failed > 0.0 { Some(100.0 * passed / (passed + failed)) } else { None }
}

pub(super) fn rows(before: &CheckResult, after: &CheckResult) -> Vec<CheckRow> {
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

pub(super) fn skipped(reason: &str) -> RuleResult {
    RuleResult { status: RuleStatus::Skipped, reason: Some(reason.to_owned()), tests: None }
}

/// A rule's checks are sorted so that a failure comes before any skips.
fn result(check: &CheckResult, rule: &Rule) -> RuleResult {
    let ran = |status| RuleResult { status, reason: None, tests: check.test_counts(rule) };
    match check.report.checks.iter().find(|it| it.rule == rule).map(|it| &it.status) {
        Some(Status::Passed) => ran(RuleStatus::Passed),
        Some(Status::Failed) => ran(RuleStatus::Failed),
        Some(Status::Skipped(reason)) => skipped(reason),
        None => skipped("its files are not there"),
    }
}
