//! What all the hooks have in common: the repository, and the checks to leave out.

use std::path::Path;

use anyhow::Result;

use crate::audits::kit::environment::Environment;
use crate::commands;
use crate::engine::{Options, Policy, Run, Scope, Selection, Trigger, Workspace};
use crate::finding::Report;
use crate::git::{Repo, scratch};

/// Names the audits or rules to leave out of one hook call, or `all`.
pub(super) const SKIP_VARIABLE: &str = "TRUEUP_SKIP";

pub(super) struct HookCall {
    pub repo: Repo,
    pub environment: Environment,
    options: Options,
}

impl HookCall {
    /// `None` if the user asked to skip everything.
    pub fn start(directory: &Path, trigger: Trigger) -> Result<Option<Self>> {
        let skipped = std::env::var(SKIP_VARIABLE).unwrap_or_default();
        let ignore: Vec<_> =
            skipped.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        if ignore.iter().any(|name| name == "all") {
            return Ok(None);
        }
        let workspace = Workspace::new(Repo::discover(directory)?);
        let repo = workspace.repo().clone();
        scratch::clear_leftovers(&repo);
        let options = Options { selection: Selection { select: Vec::new(), ignore }, trigger, ..Options::default() };
        Ok(Some(Self { environment: workspace.hook_environment(), repo, options }))
    }

    /// Drops the names of commands that this config lacks, which would otherwise be an error. The variable
    /// may be exported for good, and each pushed ref has its own config.
    pub fn options_under(&self, policy: &Policy) -> Options {
        let is_configured = |name: &str| policy.config.commands.iter().any(|command| command.name() == name);
        let mut options = self.options.clone();
        options.selection.ignore.retain(|name| match name.split_once('/') {
            Some((commands::AUDIT, command)) => is_configured(command),
            _ => true,
        });
        options
    }

    pub fn check(&self, scope: &Scope) -> Result<Report> {
        self.with_run(scope, |run| run.report())
    }

    pub fn with_run<T>(&self, scope: &Scope, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        let policy = Policy::load(&scope.snapshot)?;
        work(&Run::new(&self.repo, scope, &policy, &self.environment, &self.options_under(&policy))?)
    }
}
