//! Output formats. They map a report to text and decide nothing: the report says what fails,
//! and the front end chooses the format and whether notes are listed.

pub mod github;
pub mod gitlab;
pub mod json;
pub mod markdown;
pub mod palette;
pub mod refs;
pub mod rule_table;
pub mod rules;
pub mod sarif;
mod summary;
pub mod table;
pub mod text;
pub mod why;

use crate::base::wording::counted;
use crate::finding::{Finding, Report, Safety, Severity};

/// The order for a format whose reader may see only the first few findings.
fn worst_first(report: &Report) -> Vec<&Finding> {
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}

/// A finding's lines of help, each marked as such.
fn advice(finding: &Finding, fix_command: &str) -> impl Iterator<Item = String> {
    text::advice(finding, fix_command).map(|advice| format!("help: {advice}"))
}

/// The command that keeps this report's fixes. `same_scope` is `trueup fix` with the flags of the check.
pub fn fix_command(same_scope: &str, report: &Report) -> String {
    if report.blocking().all(|finding| finding.has_fix(Safety::Safe)) {
        same_scope.to_owned()
    } else {
        format!("{same_scope} --allow-existing")
    }
}

/// Such as `3 findings (1 high, 2 medium)`, notes aside.
pub fn tally(report: &Report) -> String {
    let total = report.problems().count();
    if total == 0 {
        return "no findings".to_owned();
    }
    let mut parts = Vec::new();
    for severity in Severity::WORST_FIRST {
        let count = report.count(severity);
        if count > 0 && severity != Severity::Note {
            parts.push(format!("{count} {severity}"));
        }
    }
    format!("{} ({})", counted(total, "finding"), parts.join(", "))
}
