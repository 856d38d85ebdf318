//! Arguments to calls, a file for each subcommand.

mod ask;
mod audit;
mod baseline;
mod check;
mod common;
mod completions;
mod doctor;
mod explain;
mod fix;
mod history;
mod hook;
mod init;
mod install;
mod progress;
mod schema;
mod self_audit;
mod trust;
mod uninstall;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

/// Keeps what a repository says about itself true
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "Exit status: 0 passed; 1 a failing finding, or a fix discarded; 2 could not do the job."
)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Report what is false: everything, or only what a change broke
    Check(check::Args),
    /// Try the fixes in a temporary worktree, and keep them if every check passes
    Fix(fix::Args),
    /// Show one audit's own report
    Audit(audit::AuditArgs),
    /// Audit and repair HEAD in rounds, leaving a branch to review
    SelfAudit(self_audit::Args),
    /// Show the last self-audits and their trend
    History(history::Args),
    /// Install the git hooks
    Install(install::Args),
    /// Remove the git hooks and restore any that were there before
    Uninstall(uninstall::Args),
    /// Show the programs that this repository's config names, and let them run in this clone
    Trust(trust::Args),
    /// Show which hooks are live, which audits are on, and what is trusted
    Doctor(doctor::Args),
    /// Write a commented trueup.toml
    Init,
    /// Accept all present findings, in trueup-baseline.json
    Baseline(baseline::Args),
    /// List the rules, or explain one
    Explain(explain::Args),
    /// Print the JSON Schema of the config or the report
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// What the installed hooks call
    Hook(hook::Args),
}

pub enum Exit {
    Passed,
    Failed,
}

impl Exit {
    fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

pub fn run() -> Result<Exit> {
    progress::show_at_terminal();
    // Every commit waits for this call, which has no use for the description of all the others.
    if std::env::args_os().skip(1).eq(["hook", "pre-commit"]) {
        return hook::run(hook::Args::PRE_COMMIT, Path::new("."));
    }
    let cli = Cli::parse();
    let directory = cli.directory.as_deref().unwrap_or(Path::new("."));
    // The `.` makes this fail for a file too. Commands that open no repository must still refuse a wrong `-C`.
    directory.join(".").metadata().with_context(|| format!("cannot enter {}", directory.display()))?;
    match cli.command {
        Command::Check(args) => check::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Audit(args) => audit::run(args),
        Command::SelfAudit(args) => self_audit::run(args),
        Command::History(args) => history::run(args, directory),
        Command::Install(args) => install::run(args, directory),
        Command::Uninstall(args) => uninstall::run(args, directory),
        Command::Trust(args) => trust::run(args, directory),
        Command::Doctor(args) => doctor::run(args, directory),
        Command::Init => init::run(directory),
        Command::Baseline(args) => baseline::run(args),
        Command::Explain(args) => explain::run(args, directory),
        Command::Schema(args) => schema::run(args),
        Command::Completions(args) => completions::run(args),
        Command::Hook(args) => hook::run(args, directory),
    }
}
