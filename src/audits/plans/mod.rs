//! The state files of the planning formats in wide use. Each format is a [`PlanFormat`] in a file or
//! folder of its own, and a row of [`FORMATS`].

mod adr;
mod backlog;
mod bmad;
mod clashes;
mod fields;
mod format;
mod gsd;
mod numbers;
mod openspec;
pub mod report;
mod speckit;

use std::sync::LazyLock;

use anyhow::Result;

use self::format::{PlanFormat, Survey};
use super::kit::watch::Watch;
use super::kit::{Audit, Context, Focus, Moves, Presence};
use crate::base::repo_path;
use crate::config::Config;
use crate::finding::{Outcome, Rule, Skip};
use crate::snapshot::{Base, Change, Entry, FileChange, Snapshot};

const FORMATS: [&dyn PlanFormat; 6] =
    [&openspec::OpenSpec, &adr::AdrFolders, &backlog::Backlog, &bmad::Bmad, &speckit::SpecKit, &gsd::Gsd];

pub struct PlansAudit;

impl Audit for PlansAudit {
    fn name(&self) -> &'static str {
        "plans"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        static RULES: LazyLock<Vec<&Rule>> =
            LazyLock::new(|| FORMATS.into_iter().flat_map(|format| format.rules()).copied().collect());
        &RULES
    }

    fn presence(&self, snapshot: &Snapshot, _: &Config) -> Presence {
        let found = FORMATS.into_iter().filter(|format| !format.roots(snapshot).is_empty());
        let titles: Vec<_> = found.map(|format| format.title()).collect();
        if titles.is_empty() {
            let all = FORMATS.map(|format| format.title());
            return Presence::Off(format!("there are no files of these formats: {}", all.join(", ")));
        }
        Presence::On(format!("found {}", titles.join(", ")))
    }

    fn searches_for_its_files(&self) -> bool {
        true
    }

    fn idle_rules(&self, snapshot: &Snapshot, _: &Config) -> Vec<Skip> {
        let mut idle = Outcome::default();
        for format in FORMATS.into_iter().filter(|format| format.roots(snapshot).is_empty()) {
            idle.skip_all(format.rules(), &format!("there are no {} files", format.title()));
        }
        idle.skips
    }

    fn record_trees(&self) -> &'static [&'static str] {
        &["openspec/specs/", "openspec/changes/", "_bmad-output/", "sprint-artifacts/", ".planning/phases/"]
    }

    fn configured_records(&self, snapshot: &Snapshot, _: &Config) -> Vec<String> {
        FORMATS.into_iter().flat_map(|format| format.configured_records(snapshot)).collect()
    }

    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool {
        FORMATS.into_iter().any(|format| concerns(change, format, cx))
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        for format in FORMATS.into_iter().filter(|format| is_in_focus(*format, focus, cx)) {
            // A number can be new only if the change from every base reaches the format.
            let mut bases: Vec<_> = cx.past.compared_bases().collect();
            if !bases.iter().all(|base| concerns(&base.change, format, cx)) {
                bases.clear();
            }
            for root in format.roots(cx.snapshot) {
                let survey = Survey::take(format, &root, cx.snapshot);
                outcome.absorb(clashes::check(format, &root, &survey.series, &bases, cx));
                outcome.absorb(survey.outcome);
            }
        }
        Ok(outcome)
    }

    fn moves_since(&self, base: &Base, cx: &Context) -> Moves {
        let mut moves = Moves::new();
        for format in FORMATS.into_iter().filter(|format| concerns(&base.change, *format, cx)) {
            for root in format.roots(cx.snapshot) {
                moves.extend(clashes::moves(format, &root, base.snapshot(), cx.snapshot));
            }
        }
        moves
    }
}

fn is_in_focus(format: &dyn PlanFormat, focus: &Focus, cx: &Context) -> bool {
    if !format.rules().iter().any(|rule| cx.wants(rule)) {
        return false;
    }
    match focus {
        Focus::Everything => true,
        Focus::NewSince(base) => concerns(&base.change, format, cx),
        Focus::Subjects(_) => cx.past.bases().iter().any(|base| concerns(&base.change, format, cx)),
    }
}

/// Whether a change could alter what a format finds. It goes by the changed paths, and lists no plans.
fn concerns(change: &Change, format: &dyn PlanFormat, cx: &Context) -> bool {
    let snapshot = cx.past.checked();
    let configured = format.configured_folder(snapshot);
    let may_read = |path: &str| {
        format.may_read(path, snapshot) || configured.as_ref().is_some_and(|folder| repo_path::is_within(path, folder))
    };
    // Once a link or a submodule comes or goes, any path may lead elsewhere.
    let is_a_link = |entry: Option<Entry>| entry.is_some_and(|entry| !entry.kind.is_file());
    let changes_a_link = |file: &FileChange| is_a_link(file.old) != is_a_link(file.new);
    if change.files().iter().any(|file| may_read(&file.path) || changes_a_link(file)) {
        return true;
    }
    let mut links = snapshot.links().iter().filter(|link| may_read(link)).peekable();
    if links.peek().is_none() {
        return false;
    }
    let watch = Watch::new(change, Context { snapshot, ..*cx });
    links.any(|link| watch.touches(link))
}
