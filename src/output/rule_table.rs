//! A table of rules and their results, for an audit's own report.

use super::palette::{BAD, GOOD, WARNING};
use super::table::{Cell, Table};
use crate::finding::{Report, Rule, Status};

/// The wanted rules that ran to a verdict. The others are listed with their reasons below the findings.
pub fn render(report: &Report, is_wanted: impl Fn(&Rule) -> bool) -> String {
    let mut table = Table::new(["Rule", "Findings", "Status"]).align_right([1]);
    let checks = report.checks.iter().filter(|check| is_wanted(check.rule));
    let judged: Vec<_> = checks.filter(|check| !matches!(check.status, Status::Skipped(_))).collect();
    for check in &judged {
        let count = report.problems().filter(|found| found.rule == check.rule).count();
        let (status, colour) = match count {
            0 => ("PASS", GOOD),
            _ if report.blocking().any(|finding| finding.rule == check.rule) => ("FAIL", BAD),
            _ => ("WARN", WARNING),
        };
        table.row([Cell::from(check.rule.id), count.to_string().into(), Cell::styled(status, colour)]);
    }
    if judged.is_empty() { String::new() } else { table.render() }
}
