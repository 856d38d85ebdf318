//! Every workflow that a row or a directory names, and whether the findings leave it consistent.

use std::collections::BTreeMap;

use super::layout::WorkflowLayout;
use super::page::Page;
use super::{index, layout};
use crate::finding::{Finding, Severity};
use crate::snapshot::Snapshot;

#[derive(Default)]
pub struct WorkflowSummary {
    /// The state directories that hold it.
    pub found_in: Vec<&'static str>,
    pub listed_as: Option<String>,
    pub owner: Option<String>,
    pub is_consistent: bool,
}

/// By id. Where the index cannot be read, no workflow is known to be consistent.
pub fn summaries(snapshot: &Snapshot, findings: &[Finding]) -> BTreeMap<String, WorkflowSummary> {
    let mut summaries = BTreeMap::<String, WorkflowSummary>::new();
    for directory in WorkflowLayout::scan(snapshot).directories() {
        summaries.entry(directory.id.clone()).or_default().found_in.push(directory.state);
    }
    let Some(page) = Page::read_quietly(snapshot, layout::INDEX) else { return summaries };
    for row in index::rows(&page).into_iter().rev() {
        let summary = summaries.entry(row.id.clone()).or_default();
        summary.listed_as = Some(row.state().to_owned());
        summary.owner = row.owner;
    }
    summaries.values_mut().for_each(|summary| summary.is_consistent = true);
    for finding in findings.iter().filter(|finding| is_inconsistency(finding)) {
        summaries.entry(finding.subject.clone()).and_modify(|summary| summary.is_consistent = false);
    }
    summaries
}

/// A finding that is less severe is a warning or a note, and leaves its workflow consistent.
pub fn is_inconsistency(finding: &Finding) -> bool {
    finding.severity >= Severity::High
}
