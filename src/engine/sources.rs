//! Where rules come from: the audits, and the user's own commands. The rest of the engine treats them alike.

use anyhow::Result;

use super::{Run, generated};
use crate::audits;
use crate::audits::kit::{Audit, Presence};
use crate::commands;
use crate::config::Config;
use crate::finding::{Outcome, Rule};

/// A named group of rules, and the way to check them.
pub(super) trait RuleSource {
    /// The first part of its rules' ids.
    fn name(&self) -> &'static str;

    fn rules(&self, config: &Config) -> Vec<&'static Rule>;

    /// Fails if its part of the config parses but cannot be used.
    fn validate(&self, _: &Config) -> Result<()> {
        Ok(())
    }

    /// Checks `rules`, which are those of its own that the run wants.
    fn check(&self, run: &Run, rules: Vec<&'static Rule>) -> Result<SourceOutcome>;
}

#[derive(Default)]
pub(super) struct SourceOutcome {
    /// The rules that had something to check. Only these can pass.
    pub ran: Vec<&'static Rule>,
    pub outcome: Outcome,
}

/// In the order in which they run.
pub(super) fn all() -> Vec<&'static dyn RuleSource> {
    let mut sources: Vec<&dyn RuleSource> = Vec::new();
    for audit in &audits::ALL {
        sources.push(audit);
    }
    sources.push(&UserCommands);
    sources
}

impl RuleSource for &'static dyn Audit {
    fn name(&self) -> &'static str {
        Audit::name(*self)
    }

    fn rules(&self, _: &Config) -> Vec<&'static Rule> {
        Audit::rules(*self).to_vec()
    }

    fn check(&self, run: &Run, mut rules: Vec<&'static Rule>) -> Result<SourceOutcome> {
        let (snapshot, config, selection) = (&run.scope.snapshot, &run.policy.config, &run.options.selection);
        // What failed before now was not read for this audit.
        snapshot.read_log().take_reasons();
        // A hook does not list the rules that passed, so it need not know whether they had anything to check.
        if run.environment.is_in_hook && self.searches_for_its_files() && run.focus_for(*self, &rules).is_none() {
            return Ok(SourceOutcome::default());
        }
        if let Presence::Off(reason) = self.presence(snapshot, config) {
            rules.retain(|rule| selection.asks_for(rule));
            let mut outcome = Outcome::default();
            outcome.skip_all(&rules, &reason);
            return Ok(SourceOutcome { ran: Vec::new(), outcome });
        }
        let mut outcome = run.run_audit(*self, &rules)?;
        if !self.maintains_tool_state() {
            generated::withhold_fixes(&mut outcome.findings, snapshot);
        }
        let mut idle = self.idle_rules(snapshot, config);
        idle.retain(|skip| rules.contains(&skip.rule));
        rules.retain(|rule| idle.iter().all(|skip| skip.rule != *rule));
        outcome.skips.extend(idle.into_iter().filter(|skip| selection.asks_for(skip.rule)));
        Ok(SourceOutcome { ran: rules, outcome })
    }
}

/// One rule for each `[[command]]`. Commands are never run on a base, so all that they report counts as new.
struct UserCommands;

impl RuleSource for UserCommands {
    fn name(&self) -> &'static str {
        commands::AUDIT
    }

    fn rules(&self, config: &Config) -> Vec<&'static Rule> {
        config.commands.iter().map(commands::rule).collect()
    }

    fn validate(&self, config: &Config) -> Result<()> {
        commands::validate(config)
    }

    fn check(&self, run: &Run, _: Vec<&'static Rule>) -> Result<SourceOutcome> {
        let Some(scope) = run.command_scope() else { return Ok(SourceOutcome::default()) };
        let checked = commands::check(&scope)?;
        run.command_results.get_or_init(|| checked.results);
        // `exclude` is not applied again: a failing command is placed at its definition, which may be excluded.
        Ok(SourceOutcome { ran: checked.rules, outcome: run.apply_settings(checked.outcome, scope.snapshot) })
    }
}
