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
pub mod rules;
mod state;
mod summary;

use anyhow::Result;

use self::layout::{Directory, Layout};
use self::page::Page;
pub use self::summary::{Standing, is_inconsistency, standings};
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
        match layout::landmark(snapshot) {
            Some(path) => Presence::On(format!("`{path}` exists")),
            None => Presence::Off(format!("there is no `{}`", layout::INDEX)),
        }
    }

    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool {
        change.touches(layout::STATE) || change.touches(layout::WORKFLOWS) || layout::has_links(cx.snapshot)
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let layout = Layout::scan(cx.snapshot);
        let index_name = repo_path::file_name(layout::INDEX);
        let rows = match Page::read(cx.snapshot, layout::INDEX, index_name, rules::ON_ROWS, &mut outcome) {
            Ok(page) => listing::check(&page, &layout, &mut outcome),
            Err(NotRead::Skipped) => listing::RowsById::default(),
            Err(NotRead::Absent) => {
                report_missing_index(cx.snapshot, &mut outcome);
                return Ok(outcome);
            }
        };
        let mut checker = Checker { cx, layout: &layout, rows, outcome };
        checker.check_directories();
        checker.check_required_files();
        checker.check_focus();
        let to_read = worth_reading(&layout, cx.snapshot, focus);
        checker.check_dossiers(&to_read);
        checker.check_progress(&to_read);
        Ok(checker.outcome)
    }
}

/// The checks that follow the index's own add to this, each from its file.
struct Checker<'a> {
    cx: &'a Context<'a>,
    layout: &'a Layout,
    rows: listing::RowsById,
    outcome: Outcome,
}

impl Checker<'_> {
    fn check_required_files(&mut self) {
        let required = [
            (layout::DOSSIER, &rules::MISSING_DOSSIER),
            (layout::HANDOFF, &rules::MISSING_HANDOFF),
            (layout::RUN_LOG, &rules::MISSING_RUN_LOG),
        ];
        for directory in self.layout.directories() {
            for (name, rule) in if directory.state == state::ACTIVE { &required[..] } else { &required[..1] } {
                let path = directory.file(name);
                if matches!(self.cx.snapshot.locate(&path), Located::Missing | Located::Directory(_)) {
                    let finding = about(rule, self.row_of(&directory.id), &directory.id, &format!("missing {name}"));
                    self.outcome.report(finding.with_help(format!("write `{path}`")).caused_by(path));
                }
            }
        }
    }

    /// One of a workflow's own files.
    fn read(&mut self, directory: &Directory, name: &str, rules: &[&'static Rule]) -> Option<Page> {
        Page::read(self.cx.snapshot, &directory.file(name), &directory.id, rules, &mut self.outcome).ok()
    }

    /// The place for a finding that no file of the workflow's own can hold. Were it put in
    /// whichever file came first, adding a file would make an old finding new.
    fn row_of(&self, id: &str) -> Location {
        self.rows.get(id).cloned().unwrap_or_else(|| self.layout.index_location())
    }
}

/// A finding about one workflow.
fn about(rule: &'static Rule, location: Location, id: &str, problem: &str) -> Finding {
    Finding::new(rule, location, id, format!("{id}: {problem}"))
}

fn report_missing_index(snapshot: &Snapshot, outcome: &mut Outcome) {
    let Some(landmark) = layout::landmark(snapshot) else { return };
    let subject = repo_path::file_name(layout::INDEX);
    let finding = Finding::new(&rules::MISSING_INDEX, Location::file(&landmark), subject, NO_INDEX);
    outcome.report(finding.with_help(format!("restore `{}`", layout::INDEX)).caused_by(layout::INDEX));
    for rule in rules::ALL.iter().filter(|rule| ***rule != rules::MISSING_INDEX) {
        outcome.skip(rule, format!("there is no `{}`", layout::INDEX));
    }
}

/// The workflows whose own files could hold a finding that the caller wants.
fn worth_reading<'a>(layout: &'a Layout, snapshot: &Snapshot, focus: &Focus) -> Vec<&'a Directory> {
    let all = layout.directories();
    match focus {
        Focus::NewSince(base) if !affects_every_workflow(&base.change, snapshot) => {
            all.filter(|directory| base.change.touches(&directory.path)).collect()
        }
        _ => all.collect(),
    }
}

fn affects_every_workflow(change: &Change, snapshot: &Snapshot) -> bool {
    let is_link = |entry: Option<Entry>| entry.is_some_and(|entry| !entry.kind.is_file());
    change.get(layout::INDEX).is_some_and(|index| index.is_addition() || is_link(index.old))
        || [layout::HANDOFF_TEMPLATE, layout::RUN_LOG_TEMPLATE].iter().any(|template| change.touches(template))
        || layout::has_links(snapshot)
}
