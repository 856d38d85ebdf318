//! The report of `trueup audit plans`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::FORMATS;
use super::format::Survey;
use crate::base::repo_path::to_lossy;
use crate::base::wording::printable;
use crate::finding::Report;
use crate::output::json::JsonReport;
use crate::output::palette::BOLD;
use crate::output::{rule_table, text};
use crate::snapshot::Snapshot;
use crate::{formats, output};

/// One plan that was found.
#[derive(Serialize)]
pub struct PlanSummary {
    format: &'static str,
    path: String,
    counts: BTreeMap<&'static str, usize>,
}

pub fn summaries(snapshot: &Snapshot) -> Vec<PlanSummary> {
    let mut summaries = Vec::new();
    for format in FORMATS {
        for root in format.roots(snapshot) {
            let counts = Survey::take(format, &root, snapshot).counts;
            summaries.push(PlanSummary { format: format.title(), path: to_lossy(&root), counts });
        }
    }
    summaries
}

pub fn text(report: &Report, plans: &[PlanSummary], notes: bool) -> String {
    let mut report = report.clone();
    let mut sections = Vec::new();
    for format in FORMATS {
        let headings: String = plans.iter().filter(|plan| plan.format == format.title()).map(heading).collect();
        if headings.is_empty() {
            // Nobody needs to be told of each format that they do not use.
            report.checks.retain(|check| !format.rules().contains(&check.rule));
        } else {
            sections.push(headings + &rule_table::render(&report, |rule| format.rules().contains(&rule)));
        }
    }
    let style = text::Style { notes, fix_command: output::fix_command("trueup fix --select plans", &report) };
    sections.push(text::findings(&report.findings, &style) + &text::skips(&report) + &text::closing(&report, &style));
    sections.join("\n")
}

fn heading(plan: &PlanSummary) -> String {
    let counts: Vec<_> = plan.counts.iter().map(|(kind, count)| format!("{kind}: {count}")).collect();
    format!("{BOLD}{}{BOLD:#} in {} ({})\n", plan.format, printable(&plan.path), counts.join(", "))
}

#[derive(Serialize)]
struct PlansJson<'a> {
    #[serde(flatten)]
    report: JsonReport,
    plans: &'a [PlanSummary],
}

pub fn json(report: &Report, plans: &[PlanSummary]) -> Result<String> {
    formats::json::document(&PlansJson { report: report.into(), plans })
}
