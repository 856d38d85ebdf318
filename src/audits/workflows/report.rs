//! The report of `trueup audit workflows`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::{WorkflowSummary, is_inconsistency, rules};
use crate::base::repo_path::to_lossy;
use crate::base::wording::{counted, printable};
use crate::finding::{Finding, Report, Safety};
use crate::formats;
use crate::output::json::JsonReport;
use crate::output::text;

pub fn text(report: &Report, summaries: &BTreeMap<String, WorkflowSummary>, notes: bool) -> String {
    if let Some(stop) = report.findings.iter().find(|finding| *finding.rule == rules::MISSING_INDEX) {
        return format!("{}\n", stop.message);
    }
    let mut by_id: Vec<_> = report.findings.iter().collect();
    by_id.sort_by_key(|finding| &finding.subject);
    let (inconsistencies, rest): (Vec<_>, Vec<_>) = by_id.into_iter().partition(|finding| is_inconsistency(finding));
    let (warnings, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|finding| !finding.is_note());
    // Finished workflows outlive their rows, so there may be hundreds of these.
    let (hidden, shown): (Vec<_>, Vec<_>) = rest.into_iter().partition(|note| !notes && *note.rule == rules::ORPHAN);

    let mut out = format!("State Check Results:\n\nConsistent: {}\n", counted(consistent(summaries), "workflow"));
    out += &list("Inconsistencies found:\n", &inconsistencies);
    out += &list("\nWarnings:\n", &warnings);
    out += &list("\nNotes:\n", &shown);
    let mut closing = text::skips(report);
    if !hidden.is_empty() {
        closing += &format!("`--notes` lists {} without a row.\n", counted(hidden.len(), "finished workflow"));
    }
    let fixable = report.findings.iter().filter(|finding| finding.has_fix(Safety::Safe)).count();
    if fixable > 0 {
        closing += &format!("`trueup audit workflows --fix` mends {fixable} of these.\n");
    }
    if inconsistencies.is_empty() {
        closing += "No inconsistencies found.\n";
    }
    if closing.is_empty() { out } else { format!("{out}\n{closing}") }
}

fn list(heading: &str, findings: &[&Finding]) -> String {
    let lines: String = findings.iter().map(|finding| format!("- {}\n", printable(&finding.message))).collect();
    if lines.is_empty() { lines } else { format!("{heading}{lines}") }
}

fn consistent(summaries: &BTreeMap<String, WorkflowSummary>) -> usize {
    summaries.values().filter(|summary| summary.is_consistent).count()
}

#[derive(Serialize)]
struct WorkflowsJson<'a> {
    #[serde(flatten)]
    report: JsonReport,
    consistent: usize,
    workflows: Vec<WorkflowJson<'a>>,
}

#[derive(Serialize)]
struct WorkflowJson<'a> {
    id: String,
    found_in: &'a [&'static str],
    listed_as: Option<&'a str>,
    owner: Option<&'a str>,
    consistent: bool,
}

pub fn json(report: &Report, summaries: &BTreeMap<String, WorkflowSummary>) -> Result<String> {
    let workflows = summaries.iter().map(|(id, summary)| WorkflowJson {
        id: to_lossy(id),
        found_in: &summary.found_in,
        listed_as: summary.listed_as.as_deref(),
        owner: summary.owner.as_deref(),
        consistent: summary.is_consistent,
    });
    let json =
        WorkflowsJson { report: report.into(), consistent: consistent(summaries), workflows: workflows.collect() };
    formats::json::document(&json)
}
