//! The user's own commands: which are due, where they run, and what they found.

pub mod config;
pub mod detected;
mod excerpt;
mod execute;
mod findings;
mod output;
mod place;
pub mod trust;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use self::config::{Command, CommandHook};
pub use self::detected::detected_commands;
pub use self::execute::{Failure, Ran, fix_in};
use self::place::Coverage;
use self::trust::Permission;
pub use self::trust::command_program as program;
use crate::base::repo_path;
use crate::config::Config;
use crate::engine::{Run, Trigger};
use crate::finding::{Outcome, Rule};
use crate::snapshot::EntryKind;

pub const AUDIT: &str = "commands";

/// A command that is due.
#[derive(Debug, Clone)]
pub struct Job<'a> {
    pub command: &'a Command,
    /// What `{files}` stands for. Empty if neither `run` nor `fix` has it.
    pub files: Vec<String>,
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

pub fn rules(config: &Config) -> Vec<&'static Rule> {
    config.commands.iter().map(rule).collect()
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

/// The config's commands that this run selects and that cover a path in its scope, trusted or not.
pub fn plan<'a>(run: &Run<'a>) -> Vec<Job<'a>> {
    let config = &run.policy.config;
    let is_due = |command: &&Command| {
        let in_hook = |hook| command.hooks.contains(&hook);
        run.wanted.contains(&rule(command))
            && match run.options.trigger {
                Trigger::OnRequest => true,
                Trigger::PreCommit => in_hook(CommandHook::PreCommit),
                Trigger::PrePush => in_hook(CommandHook::PrePush),
                Trigger::AgentStop => in_hook(CommandHook::Agent),
                Trigger::PostMerge => false,
            }
    };
    let due: Vec<_> = config.commands.iter().filter(is_due).collect();
    let in_scope = if due.is_empty() { Vec::new() } else { paths_in_scope(run) };
    let job = |command: &'a Command| {
        let mut covered = in_scope.iter().filter(|(path, _)| command.covers(path)).peekable();
        covered.peek()?;
        let takes_files = command.run.takes_files() || command.fix.as_ref().is_some_and(|fix| fix.takes_files());
        // Removed files, links and submodules make a command due, but are not handed to it.
        let handed =
            covered.filter(|(_, kind)| kind.is_some_and(EntryKind::is_file)).map(|(path, _)| (*path).to_owned());
        let files: Vec<_> = if takes_files { handed.collect() } else { Vec::new() };
        (!command.run.takes_files() || !files.is_empty()).then_some(Job { command, files })
    };
    due.into_iter().filter_map(job).collect()
}

/// The paths that differ from every base, or all of them if there is none, with what is there now.
fn paths_in_scope<'r>(run: &'r Run) -> Vec<(&'r str, Option<EntryKind>)> {
    let mut paths: Vec<_> = match (&run.options.command_paths, run.bases()) {
        (Some(given), _) => {
            given.iter().map(|path| (path.as_str(), run.scope.snapshot.entry(path).map(|entry| entry.kind))).collect()
        }
        (None, []) => run.scope.snapshot.files_below("").map(|(path, entry)| (path, Some(entry.kind))).collect(),
        (None, [first, others @ ..]) => {
            let files = first.change.files().iter();
            let in_all = files.filter(|file| others.iter().all(|base| base.change.get(&file.path).is_some()));
            in_all.map(|file| (file.path.as_str(), file.new.map(|entry| entry.kind))).collect()
        }
    };
    let chosen = &run.options.paths;
    paths.retain(|(path, _)| {
        !run.policy.config.exclude.matches(path)
            && (chosen.is_empty() || chosen.iter().any(|chosen| repo_path::is_within(path, chosen)))
    });
    paths
}

impl Run<'_> {
    /// What came of the command with this name, if [`Run::report`] has run it.
    pub fn command_result(&self, name: &str) -> Option<&Ran> {
        self.command_results.get()?.get(name)
    }
}

/// The rules of the commands that were in scope, and what they found.
pub fn run(run: &Run) -> Result<(Vec<&'static Rule>, Outcome)> {
    let mut outcome = Outcome::default();
    let mut jobs = plan(run);
    let rules = jobs.iter().map(|job| rule(job.command)).collect();
    let trigger = match run.options.trigger {
        Trigger::PreCommit => Some(Permission::PreCommit),
        Trigger::PrePush => Some(Permission::PrePush),
        Trigger::AgentStop => Some(Permission::Agent),
        // Within a hook, only a repair makes requests.
        Trigger::OnRequest | Trigger::PostMerge => run.environment.repair_trigger(),
    };
    jobs.retain(|job| match run.environment.objection(&program(job.command), trigger, &run.scope.snapshot) {
        Some(objection) => {
            outcome.skip(rule(job.command), objection);
            false
        }
        None => true,
    });
    let mut results = BTreeMap::new();
    for placed in place::run_on_snapshot(run, jobs)? {
        match &placed.coverage {
            Coverage::Full => {}
            Coverage::Partial(reason) => outcome.skip(rule(placed.job.command), reason),
            Coverage::NoVerdict(reason) => {
                outcome.skip(rule(placed.job.command), reason);
                continue;
            }
        }
        outcome.absorb(findings::of(run, &placed));
        results.insert(placed.job.command.name().to_owned(), placed.ran);
    }
    let _ = run.command_results.set(results);
    Ok((rules, outcome))
}
