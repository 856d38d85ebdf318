//! Workflows in `.agents/`. The directory that holds a workflow is the truth about its state; the
//! index, its dossier and the focus page must agree.

pub mod config;
mod dossier;
mod focus;
mod index;
mod layout;
mod listing;
mod page;
mod progress;
pub mod report;
mod rules;
mod state;
mod summary;

use anyhow::Result;

use self::layout::{WorkflowDirectory, WorkflowLayout};
use self::page::Page;
pub use self::summary::{WorkflowSummary, is_inconsistency, summaries};
use super::kit::read::NotRead;
use super::kit::{Audit, Context, Focus, Presence};
use crate::base::repo_path;
use crate::config::Config;
use crate::finding::{Finding, Location, Outcome, Rule};
use crate::snapshot::{Change, Entry, Located, Snapshot};

pub const NO_INDEX: &str = "No active-workflows.md found. Cannot perform state check.";

pub struct WorkflowsAudit;

impl Audit for WorkflowsAudit {
    fn name(&self) -> &'static str {
        "workflows"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        rules::ALL
    }

    fn presence(&self, snapshot: &Snapshot, _: &Config) -> Presence {
        match layout::marker_file(snapshot) {
            Some(path) => Presence::On(format!("`{path}` exists")),
            None => Presence::Off(format!("there is no `{}`", layout::INDEX)),
        }
    }

    fn maintains_tool_state(&self) -> bool {
        true
    }

    fn record_trees(&self) -> &'static [&'static str] {
        &[".agents/workflows/", ".agents/state/"]
    }

    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool {
        change.touches(layout::STATE) || change.touches(layout::WORKFLOWS) || layout::has_links(cx.snapshot)
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let layout = WorkflowLayout::scan(cx.snapshot);
        let index_name = repo_path::file_name(layout::INDEX);
        let rows = match Page::read(cx.snapshot, layout::INDEX, index_name, rules::ON_ROWS, &mut outcome) {
            Ok(page) => listing::check(&page, &layout, &mut outcome),
            Err(NotRead::Skipped) => listing::RowsById::default(),
            Err(NotRead::Absent) => {
                report_missing_index(cx.snapshot, &mut outcome);
                return Ok(outcome);
            }
        };
        let mut checker = WorkflowChecker { cx, layout: &layout, rows, outcome };
        checker.check_directories();
        checker.check_required_files();
        checker.check_focus();
        let to_read = workflows_to_read(&layout, cx.snapshot, focus);
        checker.check_dossiers(&to_read);
        checker.check_progress(&to_read);
        Ok(checker.outcome)
    }
}

/// What the checks after the index's own have in common. Each is a method, in the file for its topic.
struct WorkflowChecker<'a> {
    cx: &'a Context<'a>,
    layout: &'a WorkflowLayout,
    rows: listing::RowsById,
    outcome: Outcome,
}

impl WorkflowChecker<'_> {
    fn check_required_files(&mut self) {
        for directory in self.layout.directories() {
            self.require_file(directory, layout::DOSSIER, &rules::MISSING_DOSSIER);
            if directory.state == state::ACTIVE {
                self.require_file(directory, layout::HANDOFF, &rules::MISSING_HANDOFF);
                self.require_file(directory, layout::RUN_LOG, &rules::MISSING_RUN_LOG);
            }
        }
    }

    fn require_file(&mut self, directory: &WorkflowDirectory, name: &str, rule: &'static Rule) {
        let path = directory.file(name);
        if matches!(self.cx.snapshot.locate(&path), Located::Missing | Located::Directory(_)) {
            let finding = workflow_finding(rule, self.row_of(&directory.id), &directory.id, &format!("missing {name}"));
            self.outcome.report(finding.with_help(format!("write `{path}`")).caused_by(path));
        }
    }

    /// One of a workflow's own files.
    fn read(&mut self, directory: &WorkflowDirectory, name: &str, rules: &[&'static Rule]) -> Option<Page> {
        Page::read(self.cx.snapshot, &directory.file(name), &directory.id, rules, &mut self.outcome).ok()
    }

    /// Where to report something that is about a workflow but in none of its files: its row, or else the index.
    /// A finding's path is part of its identity, so it must not depend on which files the workflow has.
    fn row_of(&self, id: &str) -> Location {
        self.rows.get(id).cloned().unwrap_or_else(|| self.layout.index_location())
    }
}

/// A finding about one workflow.
fn workflow_finding(rule: &'static Rule, location: Location, id: &str, problem: &str) -> Finding {
    Finding::new(rule, location, id, format!("{id}: {problem}"))
}

fn report_missing_index(snapshot: &Snapshot, outcome: &mut Outcome) {
    let Some(marker_file) = layout::marker_file(snapshot) else { return };
    let subject = repo_path::file_name(layout::INDEX);
    let finding = Finding::new(&rules::MISSING_INDEX, Location::file(&marker_file), subject, NO_INDEX);
    outcome.report(finding.with_help(format!("restore `{}`", layout::INDEX)).caused_by(layout::INDEX));
    for rule in rules::ALL.iter().filter(|rule| ***rule != rules::MISSING_INDEX) {
        outcome.skip(rule, format!("there is no `{}`", layout::INDEX));
    }
}

/// The workflows whose own files could hold a finding that the caller wants.
fn workflows_to_read<'a>(layout: &'a WorkflowLayout, snapshot: &Snapshot, focus: &Focus) -> Vec<&'a WorkflowDirectory> {
    let all = layout.directories();
    match focus {
        Focus::NewSince(base) if !affects_every_workflow(&base.change, snapshot) => {
            all.filter(|directory| base.change.touches(&directory.path)).collect()
        }
        Focus::NewSince(_) | Focus::Everything | Focus::Subjects(_) => all.collect(),
    }
}

fn affects_every_workflow(change: &Change, snapshot: &Snapshot) -> bool {
    let is_link = |entry: Option<Entry>| entry.is_some_and(|entry| !entry.kind.is_file());
    change.get(layout::INDEX).is_some_and(|index| index.is_addition() || is_link(index.old))
        || [layout::HANDOFF_TEMPLATE, layout::RUN_LOG_TEMPLATE].iter().any(|template| change.touches(template))
        || layout::has_links(snapshot)
}
