//! The audits. Each reads a snapshot and the facts handed to it, opens no file and prints nothing.

pub mod config_paths;
pub mod context;
pub mod docs;
pub mod kit;
pub mod plans;
pub mod project;
pub mod stories;
pub mod tracks;
pub mod wazir;
pub mod workflows;

use self::kit::Audit;
use self::kit::conventions::Conventions;
use crate::config::Config;
use crate::snapshot::Snapshot;

pub const ALL: [&dyn Audit; 8] = [
    &docs::Docs,
    &config_paths::ConfigAudit,
    &context::ContextAudit,
    &tracks::TracksAudit,
    &workflows::WorkflowsAudit,
    &stories::StoriesAudit,
    &plans::PlansAudit,
    &project::ProjectAudit,
];

/// The folders, at any depth, that hold the records of some audit. Each ends with a slash.
pub fn record_trees() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().flat_map(|audit| audit.record_trees()).copied()
}

/// The files and folders that this repository's settings make the records of some audit.
pub fn configured_records(snapshot: &Snapshot, config: &Config) -> impl Iterator<Item = String> {
    ALL.into_iter().flat_map(|audit| audit.configured_records(snapshot, config))
}

/// The conventions of every tool that the audits find in this snapshot.
pub fn conventions(snapshot: &Snapshot) -> impl Iterator<Item = &'static Conventions> {
    ALL.into_iter().filter_map(|audit| audit.conventions(snapshot))
}
