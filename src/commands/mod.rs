//! The user's own commands: which are due, where they run, and what they found.

pub mod config;
pub mod detected;
mod excerpt;
mod execute;
mod findings;
mod output;
mod place;
mod plan;
pub mod trust;
mod worktree;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use self::config::Command;
pub use self::detected::detected_commands;
pub use self::execute::{CommandResult, Failure, fix_in};
use self::place::FileCoverage;
pub use self::plan::{CommandScope, Job};
use self::trust::Permission;
pub use self::trust::command_program as program;
use crate::config::Config;
use crate::finding::{Outcome, Rule};

/// What stands in place of an audit's name in the ids of the commands' rules.
pub const AUDIT: &str = "commands";

/// The result of each command that gave one, by the command's name.
pub type CommandResults = BTreeMap<String, CommandResult>;

pub struct CommandsOutcome {
    /// The rules of the commands that were due.
    pub rules: Vec<&'static Rule>,
    pub outcome: Outcome,
    pub results: CommandResults,
}

pub fn validate(config: &Config) -> Result<()> {
    for (index, command) in config.commands.iter().enumerate() {
        let name = command.name();
        let is_plain = |character: char| character.is_alphanumeric() || "-_.:".contains(character);
        let problem = if name.is_empty() || !name.chars().all(is_plain) {
            format!("`{name}` cannot name a command; use letters, digits, `-`, `_`, `.` and `:`")
        } else if config.commands[..index].iter().any(|earlier| earlier.name() == name) {
            format!("two commands are named `{name}`")
        } else {
            continue;
        };
        return Err(config.error_at(command.name.span().start, &problem));
    }
    Ok(())
}

/// `commands/<name>`. Findings refer to their rule for the life of the process, so each is made once.
pub fn rule(command: &Command) -> &'static Rule {
    static MADE: Mutex<BTreeMap<String, &'static Rule>> = Mutex::new(BTreeMap::new());
    let make = |name: &String| -> &'static Rule {
        Box::leak(Box::new(Rule {
            id: format!("{AUDIT}/{name}").leak(),
            summary: format!("The command `{name}` fails.").leak(),
            explanation: "One of this repository's own linters or tests failed, or reported a problem. \
                          Its output says what to mend; `trueup fix` tries the command's `fix`, if it has one.",
            ..Rule::DEFAULTS
        }))
    };
    MADE.lock().unwrap_or_else(PoisonError::into_inner).entry(command.name().to_owned()).or_insert_with_key(make)
}

/// Runs the commands that are due and trusted. The others that are due are skipped, with the reason.
pub fn check(scope: &CommandScope) -> Result<CommandsOutcome> {
    let mut outcome = Outcome::default();
    let mut jobs = scope.jobs();
    let rules = jobs.iter().map(|job| rule(job.command)).collect();
    let permission = match scope.hook {
        Some(hook) => Some(Permission::from(hook)),
        // Within a hook, only a repair asks for a check.
        None => trust::repair_permission(scope.environment),
    };
    jobs.retain(|job| match trust::objection(scope.environment, &program(job.command), permission, scope.snapshot) {
        Some(objection) => {
            outcome.skip(rule(job.command), objection);
            false
        }
        None => true,
    });
    let mut results = BTreeMap::new();
    for run in place::run_on_snapshot(scope, jobs)? {
        match &run.coverage {
            FileCoverage::Full => {}
            FileCoverage::Partial(reason) => outcome.skip(rule(run.job.command), reason),
            FileCoverage::NoVerdict(reason) => {
                outcome.skip(rule(run.job.command), reason);
                continue;
            }
        }
        outcome.absorb(findings::of(scope, &run));
        results.insert(run.job.command.name().to_owned(), run.result);
    }
    Ok(CommandsOutcome { rules, outcome, results })
}
