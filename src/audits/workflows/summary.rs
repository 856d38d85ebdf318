//! Every workflow that a row or a directory names, and whether the findings leave it consistent.

use std::collections::BTreeMap;

use super::layout::Layout;
use super::page::Page;
use super::{index, layout};
use crate::finding::{Finding, Severity};
use crate::snapshot::Snapshot;

#[derive(Default)]
pub struct Standing {
    /// The state directories that hold it.
    pub found_in: Vec<&'static str>,
    pub listed_as: Option<String>,
    pub owner: Option<String>,
    pub is_consistent: bool,
}

/// By id. Where the index cannot be read, no workflow is known to be consistent.
pub fn standings(snapshot: &Snapshot, findings: &[Finding]) -> BTreeMap<String, Standing> {
    let mut standings = BTreeMap::<String, Standing>::new();
    for directory in Layout::scan(snapshot).directories() {
        standings.entry(directory.id.clone()).or_default().found_in.push(directory.state);
    }
    let Some(page) = Page::read_quietly(snapshot, layout::INDEX) else { return standings };
    for row in index::rows(&page).into_iter().rev() {
        let standing = standings.entry(row.id.clone()).or_default();
        standing.listed_as = Some(row.state().to_owned());
        standing.owner = row.owner;
    }
    standings.values_mut().for_each(|standing| standing.is_consistent = true);
    for finding in findings.iter().filter(|finding| is_inconsistency(finding)) {
        standings.entry(finding.subject.clone()).and_modify(|standing| standing.is_consistent = false);
    }
    standings
}

/// Anything less is a warning or a note.
pub fn is_inconsistency(finding: &Finding) -> bool {
    finding.severity >= Severity::High
}
