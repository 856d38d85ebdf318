//! The index against the directories.

use std::ops::Bound;

use rustc_hash::FxHashMap;

use super::index::Row;
use super::layout::{Directory, Layout};
use super::page::Page;
use super::{Checker, about, index, layout, rules, state};
use crate::finding::{Finding, Location, Outcome, Severity};

/// Where each id is first listed.
pub type RowsById = FxHashMap<String, Location>;

pub fn check(page: &Page, layout: &Layout, outcome: &mut Outcome) -> RowsById {
    let rows = index::rows(page);
    let mut by_id = FxHashMap::<&str, Vec<&Row>>::default();
    for row in &rows {
        by_id.entry(&row.id).or_default().push(row);
    }
    for same_id in by_id.values() {
        outcome.findings.extend(repeated_rows(same_id, page, layout));
        outcome.findings.extend(same_id.iter().filter_map(|row| check_row(row, same_id.len() == 1, page, layout)));
    }
    let unlisted = layout.directories().filter(|directory| !by_id.contains_key(directory.id.as_str()));
    outcome.findings.extend(unlisted.map(|directory| orphan(directory, layout)));
    by_id.into_iter().map(|(id, rows)| (id.to_owned(), page.location(rows[0].id_span.clone()))).collect()
}

fn check_row(row: &Row, is_only_row: bool, page: &Page, layout: &Layout) -> Option<Finding> {
    let (listed, holders) = (row.state(), layout.holding(&row.id));
    if holders.iter().any(|directory| directory.state == listed) {
        return None;
    }
    let cell = row.state_cell.as_ref();
    let at_state = page.location(cell.and_then(|cell| cell.written()).unwrap_or(row.id_span.clone()));
    let finding = if holders.is_empty() {
        let claim = if listed.is_empty() { "listed".to_owned() } else { format!("listed as {listed}") };
        let problem = format!("{claim} but has no directory");
        about(&rules::MISSING_DIRECTORY, page.location(row.id_span.clone()), &row.id, &problem)
            .with_help("correct the id, restore the directory or remove the row")
            .caused_by(format!("{}/{}", layout::state_directory(listed), row.id))
    } else if state::is_known(listed) {
        about(&rules::WRONG_STATE, at_state, &row.id, &format!("listed as {listed} but found in {}", states(holders)))
    } else {
        let claim = if listed.is_empty() { "no state".to_owned() } else { format!("the unknown state `{listed}`") };
        about(&rules::UNKNOWN_STATE, at_state, &row.id, &format!("listed with {claim}; found in {}", states(holders)))
    };
    let truth = layout.only_directory(&row.id).filter(|_| is_only_row);
    let finding = match (truth, cell) {
        (Some(directory), Some(cell)) => finding.with_fix(cell.fix(page, directory.state)),
        (Some(_), None) => finding.with_help("move the row back to the main table, or the directory to done/"),
        (None, _) => finding,
    };
    Some(finding.caused_by_all(holders.iter().map(|directory| &directory.path)))
}

fn repeated_rows(same_id: &[&Row], page: &Page, layout: &Layout) -> Vec<Finding> {
    let [first, repeats @ ..] = same_id else { return Vec::new() };
    if repeats.is_empty() {
        return Vec::new();
    }
    let all_done = same_id.iter().all(|row| row.state() == state::DONE);
    let allowed = if all_done { later_completions(&first.id, layout) } else { 0 };
    let problem = format!("listed again, after line {}", page.location(first.id_span.clone()).start.line);
    let finding = |row: &&Row| {
        about(&rules::DUPLICATE_ROW, page.location(row.id_span.clone()), &row.id, &problem).with_help("keep one row")
    };
    repeats.iter().skip(allowed).map(finding).collect()
}

/// An id that is completed again gets a timestamp on its directory, but not always in its row.
fn later_completions(id: &str, layout: &Layout) -> usize {
    let is_timestamp = |suffix: &str| suffix.chars().filter(char::is_ascii_digit).count() >= 6;
    let following = layout.by_id.range::<str, _>((Bound::Excluded(id), Bound::Unbounded));
    following
        .map_while(|(other, directories)| Some((other.strip_prefix(id)?, directories)))
        .filter(|(suffix, directories)| {
            is_timestamp(suffix) && directories.iter().any(|held| held.state == state::DONE)
        })
        .count()
}

fn orphan(directory: &Directory, layout: &Layout) -> Finding {
    let problem = format!("found in {}/ but has no row in active-workflows.md", directory.state);
    let finding = about(&rules::ORPHAN, layout.location_of(directory), &directory.id, &problem)
        .caused_by(layout::INDEX)
        .caused_by(&directory.path);
    // The table of completed workflows keeps only its newest rows.
    if directory.state == state::DONE {
        finding.with_severity(Severity::Note)
    } else {
        finding.with_help(format!("add its row to `{}`", layout::INDEX))
    }
}

fn states(directories: &[Directory]) -> String {
    directories.iter().map(|directory| format!("{}/", directory.state)).collect::<Vec<_>>().join(" and ")
}

impl Checker<'_> {
    pub(super) fn check_directories(&mut self) {
        for state in &self.layout.missing_states {
            let path = layout::state_directory(state);
            let message = format!("Directory {path}/ does not exist.");
            let finding = Finding::new(&rules::MISSING_STATE_DIRECTORY, self.layout.index_location(), *state, message);
            self.outcome.report(finding.caused_by(path));
        }
        for (id, directories) in self.layout.by_id.iter().filter(|(_, directories)| directories.len() > 1) {
            let location = self.row_of(id);
            let finding =
                about(&rules::DUPLICATE_DIRECTORY, location, id, &format!("found in {}", states(directories)))
                    .with_help("keep one directory, or give the newer workflow another id");
            self.outcome.report(finding.caused_by_all(directories.iter().map(|held| &held.path)));
        }
    }
}
