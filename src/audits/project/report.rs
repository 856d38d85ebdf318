//! The report of `trueup audit project`.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::coverage;
use super::coverage::InputCoverage;
use crate::finding::{Report, Status};
use crate::output::json::JsonReport;
use crate::output::palette::{BAD, GOOD, WARNING};
use crate::output::table::{Cell, Table};
use crate::output::text;
use crate::{formats, output};

pub fn text(report: &Report, coverage: &InputCoverage, notes: bool) -> String {
    let mut sections = vec![rule_table(report)];
    if coverage.status != coverage::CoverageStatus::NoRun {
        sections.push(super::coverage::report::text(coverage));
    }
    let audits: BTreeSet<_> = report.findings.iter().map(|finding| finding.rule.audit()).collect();
    let same_scope = format!("trueup fix --select {}", Vec::from_iter(audits).join(","));
    let style = text::Style { notes, fix_command: output::fix_command(&same_scope, report) };
    sections.push(text::findings(&report.findings, &style) + &text::skips(report) + &text::closing(report, &style));
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

/// The rules that ran to a verdict. The others are listed with their reasons below the findings.
fn rule_table(report: &Report) -> String {
    let mut table = Table::new(["Rule", "Findings", "Status"]).align_right([1]);
    let judged: Vec<_> = report.checks.iter().filter(|check| !matches!(check.status, Status::Skipped(_))).collect();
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

#[derive(Serialize)]
struct ProjectJson<'a> {
    #[serde(flatten)]
    report: JsonReport,
    coverage: &'a InputCoverage,
}

pub fn json(report: &Report, coverage: &InputCoverage) -> Result<String> {
    formats::json::document(&ProjectJson { report: report.into(), coverage })
}
