//! What a front end asks of a run.

use super::{Selection, Trigger};
use crate::finding::Severity;

#[derive(Debug, Default, Clone)]
pub struct Options {
    pub selection: Selection,
    /// If any, only findings in or caused by these paths are kept.
    pub paths: Vec<String>,
    /// Report the findings that the baseline accepts too.
    pub include_accepted: bool,
    pub trigger: Trigger,
    /// Overrides the config's `fail-on`.
    pub fail_on: Option<Severity>,
    /// Compare by checking all of both sides. The result is the same, only slower.
    pub exhaustive: bool,
    /// Run commands in a temporary worktree even if the disk matches the snapshot.
    pub isolate_commands: bool,
    /// The changed paths that decide which commands run. By default, those that differ from every base.
    pub command_paths: Option<Vec<String>>,
}
