//! `trueup audit NAME`: each audit's own report.

mod common;
mod context;
mod project;
mod stories;
mod tracks;
mod workflows;

use anyhow::Result;

use super::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    audit: Audit,
}

#[derive(clap::Subcommand)]
enum Audit {
    /// Score the health of .claude/context/, or of the agent docs
    Context(context::Args),
    /// Check the track registry in .agent/kf/, its branches and its lock
    Tracks(tracks::Args),
    /// Check the workflows in .agents/ against their table
    Workflows(workflows::Args),
    /// Reconcile story folders, worktrees and the knowledge base
    Stories(stories::Args),
    /// Check skills, hook scripts, schemas, the manifest, exports and input coverage
    Project(project::Args),
}

pub fn run(args: Args) -> Result<Exit> {
    match args.audit {
        Audit::Context(args) => context::run(args),
        Audit::Tracks(args) => tracks::run(args),
        Audit::Workflows(args) => workflows::run(args),
        Audit::Stories(args) => stories::run(args),
        Audit::Project(args) => project::run(args),
    }
}
