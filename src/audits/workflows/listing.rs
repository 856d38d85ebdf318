//! The index against the directories.

use std::ops::Bound;

use rustc_hash::FxHashMap;

use super::index::IndexRow;
use super::layout::{WorkflowDirectory, WorkflowLayout};
use super::page::Page;
use super::{WorkflowChecker, index, layout, rules, state, workflow_finding};
use crate::audits::kit::duplicates::group_by_key;
use crate::finding::{Finding, Location, Outcome, Severity};

/// Where each id is first listed.
pub type RowsById = FxHashMap<String, Location>;

pub fn check(page: &Page, layout: &WorkflowLayout, outcome: &mut Outcome) -> RowsById {
    let rows = index::rows(page);
    let by_id = group_by_key(&rows, |&row| row.id.as_str());
    for same_id in by_id.values() {
        outcome.findings.extend(repeated_rows(same_id, page, layout));
        for row in same_id {
            let Some(finding) = check_row(row, page, layout) else { continue };
            // Of several rows for one id, no fix can tell which to correct.
            outcome.report(if same_id.len() == 1 { with_remedy(finding, row, page, layout) } else { finding });
        }
    }
    let unlisted = layout.directories().filter(|directory| !by_id.contains_key(directory.id.as_str()));
    outcome.findings.extend(unlisted.map(|directory| orphan(directory, layout)));
    by_id.into_iter().map(|(id, rows)| (id.to_owned(), page.location(rows[0].id_span.clone()))).collect()
}

fn check_row(row: &IndexRow, page: &Page, layout: &WorkflowLayout) -> Option<Finding> {
    let (listed, directories) = (row.state(), layout.directories_of(&row.id));
    if directories.iter().any(|directory| directory.state == listed) {
        return None;
    }
    let cell = row.state_cell.as_ref();
    let at_state = page.location(cell.and_then(|cell| cell.written()).unwrap_or(row.id_span.clone()));
    let finding = if directories.is_empty() {
        let claim = if listed.is_empty() { "listed".to_owned() } else { format!("listed as {listed}") };
        let problem = format!("{claim} but has no directory");
        workflow_finding(&rules::MISSING_DIRECTORY, page.location(row.id_span.clone()), &row.id, &problem)
            .with_help("correct the id, restore the directory or remove the row")
            .caused_by(format!("{}/{}", layout::state_directory(listed), row.id))
    } else if state::is_known(listed) {
        workflow_finding(
            &rules::WRONG_STATE,
            at_state,
            &row.id,
            &format!("listed as {listed} but found in {}", states(directories)),
        )
    } else {
        let claim = if listed.is_empty() { "no state".to_owned() } else { format!("the unknown state `{listed}`") };
        workflow_finding(
            &rules::UNKNOWN_STATE,
            at_state,
            &row.id,
            &format!("listed with {claim}; found in {}", states(directories)),
        )
    };
    Some(finding.caused_by_all(directories.iter().map(|directory| &directory.path)))
}

/// Adds the fix or the advice that makes a row agree with its directory.
fn with_remedy(finding: Finding, row: &IndexRow, page: &Page, layout: &WorkflowLayout) -> Finding {
    let Some(directory) = layout.only_directory(&row.id) else { return finding };
    match &row.state_cell {
        Some(cell) => finding.with_fix(cell.fix(page, directory.state)),
        None => finding.with_help("move the row back to the main table, or the directory to done/"),
    }
}

fn repeated_rows(same_id: &[&IndexRow], page: &Page, layout: &WorkflowLayout) -> Vec<Finding> {
    let [first, repeats @ ..] = same_id else { return Vec::new() };
    if repeats.is_empty() {
        return Vec::new();
    }
    let all_done = same_id.iter().all(|row| row.state() == state::DONE);
    let allowed = if all_done { later_completions(&first.id, layout) } else { 0 };
    let problem = format!("listed again, after line {}", page.location(first.id_span.clone()).start.line);
    let finding = |row: &&IndexRow| {
        workflow_finding(&rules::DUPLICATE_ROW, page.location(row.id_span.clone()), &row.id, &problem)
            .with_help("keep one row")
    };
    repeats.iter().skip(allowed).map(finding).collect()
}

/// How many directories in `done/` are this id with a timestamp added. A workflow that is completed again gets
/// one on its directory but not always in its row, so each of them excuses one repeated row.
fn later_completions(id: &str, layout: &WorkflowLayout) -> usize {
    let is_timestamp = |suffix: &str| suffix.chars().filter(char::is_ascii_digit).count() >= 6;
    let following = layout.by_id.range::<str, _>((Bound::Excluded(id), Bound::Unbounded));
    following
        .map_while(|(other, directories)| Some((other.strip_prefix(id)?, directories)))
        .filter(|(suffix, directories)| {
            is_timestamp(suffix) && directories.iter().any(|held| held.state == state::DONE)
        })
        .count()
}

fn orphan(directory: &WorkflowDirectory, layout: &WorkflowLayout) -> Finding {
    let problem = format!("found in {}/ but has no row in active-workflows.md", directory.state);
    let finding = workflow_finding(&rules::ORPHAN, layout.location_of(directory), &directory.id, &problem)
        .caused_by(layout::INDEX)
        .caused_by(&directory.path);
    // The table of completed workflows keeps only its newest rows.
    if directory.state == state::DONE {
        finding.with_severity(Severity::Note)
    } else {
        finding.with_help(format!("add its row to `{}`", layout::INDEX))
    }
}

fn states(directories: &[WorkflowDirectory]) -> String {
    directories.iter().map(|directory| format!("{}/", directory.state)).collect::<Vec<_>>().join(" and ")
}

impl WorkflowChecker<'_> {
    pub(super) fn check_directories(&mut self) {
        for state in &self.layout.missing_states {
            let path = layout::state_directory(state);
            let message = format!("Directory {path}/ does not exist.");
            let finding = Finding::new(&rules::MISSING_STATE_DIRECTORY, self.layout.index_location(), *state, message);
            self.outcome.report(finding.caused_by(path));
        }
        for (id, directories) in self.layout.by_id.iter().filter(|(_, directories)| directories.len() > 1) {
            let location = self.row_of(id);
            let finding = workflow_finding(
                &rules::DUPLICATE_DIRECTORY,
                location,
                id,
                &format!("found in {}", states(directories)),
            )
            .with_help("keep one directory, or give the newer workflow another id");
            self.outcome.report(finding.caused_by_all(directories.iter().map(|held| &held.path)));
        }
    }
}
