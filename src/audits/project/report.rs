//! The report of `trueup audit project`.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::coverage;
use super::coverage::InputCoverage;
use crate::finding::Report;
use crate::output::json::JsonReport;
use crate::output::{rule_table, text};
use crate::{formats, output};

pub fn text(report: &Report, coverage: &InputCoverage, notes: bool) -> String {
    let mut sections = vec![rule_table::render(report, |_| true)];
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

#[derive(Serialize)]
struct ProjectJson<'a> {
    #[serde(flatten)]
    report: JsonReport,
    coverage: &'a InputCoverage,
}

pub fn json(report: &Report, coverage: &InputCoverage) -> Result<String> {
    formats::json::document(&ProjectJson { report: report.into(), coverage })
}
