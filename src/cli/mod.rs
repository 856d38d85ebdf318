//! The command line. Each subcommand has a file with its flags and its `run`.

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
mod refs;
mod schema;
mod self_audit;
mod target;
mod trust;
mod uninstall;
mod why;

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
    command: CliCommand,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Report what is false: everything, or only what a change broke
    Check(check::CheckArgs),
    /// Try the fixes in a temporary worktree, and keep them if every check passes
    Fix(fix::FixCommandArgs),
    /// Show how a doc is treated, and what became of each reference in it
    Why(why::WhyArgs),
    /// List the passages of docs that cite a file, a name, or what a change touched
    Refs(refs::RefsArgs),
    /// Show one audit's own report
    Audit(audit::AuditArgs),
    /// Audit and repair HEAD in rounds, leaving a branch to review
    SelfAudit(self_audit::SelfAuditArgs),
    /// Show the last self-audits and their trend
    History(history::HistoryArgs),
    /// Install the git hooks
    Install(install::InstallArgs),
    /// Remove the git hooks and restore any that were there before
    Uninstall(install::InstallArgs),
    /// Show the programs that this repository's config names, and let them run in this clone
    Trust(trust::TrustArgs),
    /// Show which hooks are live, which audits are on, and what is trusted
    Doctor,
    /// Write a commented trueup.toml
    Init,
    /// Accept all present findings, in trueup-baseline.json
    Baseline(baseline::BaselineArgs),
    /// List the rules, or explain one
    Explain(explain::ExplainArgs),
    /// Print the JSON Schema of the config or the report
    Schema(schema::SchemaArgs),
    /// Print a shell's completion script
    Completions(completions::CompletionsArgs),
    /// Serve check, refs, why and fix to a coding agent, over MCP on standard input and output
    Mcp,
    /// Serve an editor, over the Language Server Protocol on standard input and output
    Lsp {
        /// Changes nothing; some editors always pass it
        #[arg(long)]
        stdio: bool,
    },
    /// What the installed hooks call
    Hook(hook::HookArgs),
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
    // Every commit waits for this call, so it skips building the parser for all the subcommands.
    if std::env::args_os().skip(1).eq(["hook", "pre-commit"]) {
        return hook::run(hook::HookArgs::PRE_COMMIT, Path::new("."));
    }
    let cli = Cli::parse();
    let directory = cli.directory.as_deref().unwrap_or(Path::new("."));
    // The `.` makes this fail for a file too. Commands that open no repository must still refuse a wrong `-C`.
    directory.join(".").metadata().with_context(|| format!("cannot enter {}", directory.display()))?;
    match cli.command {
        CliCommand::Check(args) => check::run(args),
        CliCommand::Fix(args) => fix::run(args),
        CliCommand::Why(args) => why::run(args, directory),
        CliCommand::Refs(args) => refs::run(args, directory),
        CliCommand::Audit(args) => audit::run(args),
        CliCommand::SelfAudit(args) => self_audit::run(args),
        CliCommand::History(args) => history::run(args, directory),
        CliCommand::Install(args) => install::run(args, directory),
        CliCommand::Uninstall(args) => uninstall::run(args, directory),
        CliCommand::Trust(args) => trust::run(args, directory),
        CliCommand::Doctor => doctor::run(directory),
        CliCommand::Init => init::run(directory),
        CliCommand::Baseline(args) => baseline::run(args),
        CliCommand::Explain(args) => explain::run(args, directory),
        CliCommand::Schema(args) => schema::run(args),
        CliCommand::Completions(args) => completions::run(args),
        CliCommand::Mcp => crate::mcp::serve(directory).map(|()| Exit::Passed),
        CliCommand::Lsp { .. } => Ok(Exit::of(crate::lsp::serve())),
        CliCommand::Hook(args) => hook::run(args, directory),
    }
}
