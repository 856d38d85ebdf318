//! Kiloforge's track state: the registry, dependencies, conflict pairs, branches and merge lock.

mod cleanup;
pub mod config;
pub mod health;
pub mod merge_lock;
mod model;
mod problems;
pub mod report;
mod rules;

use anyhow::Result;

use self::model::RegistryLayout;
use self::model::settings::KiloforgeConfig;
use self::model::{CENTRAL_FILE, META_FILE, TRACK_FILE, TracksModel};
use self::problems::Problems;
use super::kit::{Audit, Context, Focus, Presence};
use crate::base::repo_path;
use crate::config::{Config, RuleSetting};
use crate::finding::{Outcome, Rule, RuleInput, Severity};
use crate::snapshot::{Change, Snapshot};

pub const NAME: &str = "tracks";

pub struct TracksAudit;

impl Audit for TracksAudit {
    fn name(&self) -> &'static str {
        NAME
    }

    fn rules(&self) -> &'static [&'static Rule] {
        rules::ALL
    }

    fn presence(&self, snapshot: &Snapshot, config: &Config) -> Presence {
        let directory = &config.tracks.directory;
        if snapshot.entry(directory).is_some() {
            return Presence::Off(format!("`{directory}` is not a plain directory"));
        }
        Presence::of(&format!("{directory}/"), snapshot)
    }

    fn maintains_tool_state(&self) -> bool {
        true
    }

    fn record_trees(&self) -> &'static [&'static str] {
        &[".agent/kf/"]
    }

    fn is_affected_by(&self, change: &Change, cx: &Context) -> bool {
        change.touches(&cx.config.tracks.directory)
    }

    fn check(&self, cx: &Context, focus: &Focus) -> Result<Outcome> {
        let model = TracksModel::load(cx.snapshot, &cx.config.tracks.directory);
        let mut outcome = Outcome::default();
        if model.lacks_registry() {
            outcome.skip_all(rules::ALL, model.problems.first_skip_reason().unwrap_or_default());
            return Ok(outcome);
        }
        rules::check_content(&model, cx, &directories_in_focus(&model, focus), &mut outcome);
        if rules::ALL.iter().any(|rule| rule.input == RuleInput::Clone && cx.wants(rule)) {
            rules::check_clone(&model, cx.environment, &mut outcome)?;
        }
        rules::roll_ups::copy_from_sources(cx, &mut outcome);
        withhold_fixes_of_notes(&mut outcome, cx.config);
        Ok(outcome)
    }
}

/// A note is hidden by default, so its fix would be an edit that nobody asked for. Raising the
/// rule's severity asks for it.
fn withhold_fixes_of_notes(outcome: &mut Outcome, config: &Config) {
    for finding in &mut outcome.findings {
        let configured = config.setting_for(finding.rule).and_then(RuleSetting::severity);
        if configured.unwrap_or(finding.severity) == Severity::Note {
            finding.fix = None;
        }
    }
}

/// The tracks whose `track.yaml` must be read. Those files are most of the bytes, and what is wrong
/// in one depends only on its own directory, `tracks.yaml` and the layout.
fn directories_in_focus<'a>(model: &TracksModel<'a>, focus: &Focus) -> Vec<&'a str> {
    let mut ids = model.directories.clone();
    match focus {
        Focus::Everything => {}
        Focus::Subjects(subjects) => {
            ids.retain(|id| subjects.contains_key(&model.file_of(id, TRACK_FILE)) || !model.records.contains_key(*id));
        }
        Focus::NewSince(base) => {
            let changed = base.change.files_below(&model.path("tracks")).iter();
            let mut metas = changed.filter(|file| repo_path::file_name(&file.path) == META_FILE);
            let may_switch_layout =
                model.central.is_some() && metas.any(|file| file.is_addition() || file.is_removal());
            if !may_switch_layout && !base.change.touches(&model.path(CENTRAL_FILE)) {
                ids.retain(|id| base.change.touches(&model.directory_of(id)));
            }
        }
    }
    ids
}

/// The branch that tracks are merged into, unless `config.yaml` cannot be read.
pub fn primary_branch(snapshot: &Snapshot, config: &Config) -> Option<String> {
    KiloforgeConfig::read(snapshot, &config.tracks.directory, &mut Problems::default())
        .primary_branch()
        .map(str::to_owned)
}

pub struct RegistrySummary {
    pub layout: RegistryLayout,
    pub track_count: usize,
}

pub fn registry_summary(snapshot: &Snapshot, config: &Config) -> RegistrySummary {
    let model = TracksModel::load(snapshot, &config.tracks.directory);
    RegistrySummary { layout: model.layout, track_count: model.records.len() }
}
