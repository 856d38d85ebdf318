//! The audits. Each reads a snapshot and the facts handed to it, opens no file and prints nothing.

pub mod context;
pub mod docs;
pub mod kit;
pub mod project;
pub mod stories;
pub mod tracks;
pub mod wazir;
pub mod workflows;

use self::kit::Audit;

pub const ALL: [&dyn Audit; 6] = [
    &docs::Docs,
    &context::ContextAudit,
    &tracks::TracksAudit,
    &workflows::WorkflowsAudit,
    &stories::StoriesAudit,
    &project::ProjectAudit,
];
