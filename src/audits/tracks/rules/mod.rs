//! The checks, a file for each dimension.

pub mod branches;
pub mod conflicts;
pub mod dependencies;
pub mod directories;
pub mod lock;
mod registration;
pub mod registry;
pub mod roll_ups;
pub mod settings;

use anyhow::Result;

use super::model::file::StateFile;
use super::model::links::LinkSource;
use super::model::{RegistryLayout, TracksModel};
use super::problems::UNPARSABLE;
use crate::audits::kit::Context;
use crate::audits::kit::environment::Environment;
use crate::base::repo_path;
use crate::finding::{Finding, Outcome, Rule, Safety, Severity};
use crate::formats::entries::MapEntry;
use crate::formats::yaml_edit;

/// In the order of their numbers.
pub static ALL: &[&Rule] = &[
    &registry::MISSING_FIELD,
    &registry::INVALID_STATUS,
    &registry::INVALID_TYPE,
    &registry::DUPLICATE_ID,
    &registry::UNSORTED_REGISTRY,
    &registry::INVALID_DATE,
    &directories::MISSING_TRACK_FILE,
    &directories::UNREGISTERED_DIRECTORY,
    &directories::STATUS_MISMATCH,
    &directories::MISSING_SECTION,
    &directories::LEGACY_REGISTRY,
    &dependencies::UNKNOWN_DEPENDENCY,
    &dependencies::FINISHED_DEPENDENCY,
    &dependencies::SELF_DEPENDENCY,
    &dependencies::DEPENDENCY_CYCLE,
    &dependencies::UNSORTED_DEPENDENCIES,
    &conflicts::UNKNOWN_CONFLICT,
    &conflicts::MISORDERED_CONFLICT,
    &conflicts::FINISHED_CONFLICT,
    &conflicts::INVALID_RISK,
    &conflicts::DUPLICATE_CONFLICT,
    &branches::UNKNOWN_BRANCH,
    &branches::FINISHED_BRANCH,
    &roll_ups::BLOCKED_MERGE,
    &branches::MISSING_PRIMARY_BRANCH,
    &branches::DEAD_WORKTREE,
    &settings::MISSING_CONFIG,
    &roll_ups::INVALID_PRIMARY_BRANCH,
    &settings::MISSING_SETTING,
    &lock::STALE_LOCK,
    &lock::LOCK_DEBRIS,
    &roll_ups::INACTIVE_DEPENDENCY,
    &roll_ups::INACTIVE_CONFLICT,
    &roll_ups::DIRECTORY_MISMATCH,
    &branches::MISSING_BRANCH,
    &UNPARSABLE,
    &directories::ID_MISMATCH,
    &dependencies::IGNORED_DEPENDENCY,
    &dependencies::DUPLICATE_DEPENDENCY_KEY,
];

/// Only the tracks in `ids_to_read` have their `track.yaml` read.
pub fn check_content(model: &TracksModel, cx: &Context, ids_to_read: &[&str], outcome: &mut Outcome) {
    model.problems.report(outcome);
    registry::check(model, &cx.config.tracks, outcome);
    directories::check(model, ids_to_read, cx.environment.today(), outcome);
    dependencies::check(model, outcome);
    conflicts::check(model, outcome);
    settings::check(model, outcome);
}

pub fn check_clone(model: &TracksModel, environment: &Environment, outcome: &mut Outcome) -> Result<()> {
    lock::check(model, environment, outcome);
    branches::check(model, environment, outcome)
}

/// The finding, lowered to a note if `is_note`.
fn note_if(is_note: bool, finding: Finding) -> Finding {
    if is_note { finding.with_severity(Severity::Note) } else { finding }
}

/// In the per-track layout no tool reads `deps.yaml` or `conflicts.yaml`.
fn is_unused(model: &TracksModel, source: &LinkSource) -> bool {
    model.layout == RegistryLayout::PerTrack && source.is_side_file()
}

/// The finding for a file whose keys are out of order. Only a file that parses fully gets the fix.
fn unsorted(rule: &'static Rule, file: &StateFile, entries: &[MapEntry], parses_fully: bool) -> Option<Finding> {
    let readable: Vec<_> = entries.iter().filter(|entry| entry.value.is_ok() && !entry.disputed).collect();
    let [earlier, later] = readable.array_windows().find(|[earlier, later]| earlier.key > later.key)?;
    let name = repo_path::file_name(&file.path);
    let message = format!("`{name}` is not sorted: `{}` belongs before `{}`", later.key, earlier.key);
    let finding = Finding::new(rule, file.at(&later.key_span), name, message);
    if !parses_fully {
        return Some(finding);
    }
    Some(finding.with_fix(file.fix(Safety::Safe, "sort it", yaml_edit::sort_entries(file.source(), entries))))
}

/// Advice for an id that names no track.
fn unknown_id_help(model: &TracksModel, id: &str) -> String {
    match model.id_with_same_slug(id) {
        Some(likely) => format!("did you mean `{likely}`?"),
        None => "correct the id, merge the branch that adds the track, or remove the reference".to_owned(),
    }
}
