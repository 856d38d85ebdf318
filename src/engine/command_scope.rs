//! What a run hands to the user's commands, and what it keeps of their results.

use super::{Run, Trigger};
use crate::commands::config::CommandHook;
use crate::commands::{CommandResult, CommandScope};

impl Run<'_> {
    /// What the commands need to know of this run. `None` after a merge and in an editor: neither pulling
    /// nor opening a file may run anything.
    pub fn command_scope(&self) -> Option<CommandScope<'_>> {
        let hook = match self.options.trigger {
            Trigger::OnRequest => None,
            Trigger::PreCommit => Some(CommandHook::PreCommit),
            Trigger::PrePush => Some(CommandHook::PrePush),
            Trigger::AgentStop => Some(CommandHook::Agent),
            Trigger::PostMerge | Trigger::Editor => return None,
        };
        Some(CommandScope {
            repo: self.repo,
            environment: self.environment,
            snapshot: &self.scope.snapshot,
            bases: self.bases(),
            config: &self.policy.config,
            wanted: &self.wanted,
            hook,
            chosen_paths: &self.options.paths,
            changed_paths: self.options.command_paths.as_deref(),
            isolate: self.options.isolate_commands,
        })
    }

    /// What came of the command with this name, if [`Run::report`] has run it.
    pub fn command_result(&self, name: &str) -> Option<&CommandResult> {
        self.command_results.get()?.get(name)
    }
}
