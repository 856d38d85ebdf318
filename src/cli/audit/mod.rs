//! `trueup audit NAME`: each audit's own report.

mod context;
mod flags;
mod flow;
mod plans;
mod project;
mod stories;
mod tracks;
mod workflows;

use anyhow::Result;

use super::Exit;

#[derive(clap::Args)]
#[command(after_help = "For the docs, config and commands audits, run `trueup check --select NAME`.")]
pub struct AuditArgs {
    #[command(subcommand)]
    audit: AuditName,
}

#[derive(clap::Subcommand)]
enum AuditName {
    /// Score the health of .claude/context/, or of the agent docs
    Context(context::ContextArgs),
    /// Check the track registry in .agent/kf/, its branches and its lock
    Tracks(tracks::TracksArgs),
    /// Check the workflows in .agents/ against their table
    Workflows(workflows::WorkflowsArgs),
    /// Reconcile story folders, worktrees and the knowledge base
    Stories(stories::StoriesArgs),
    /// Check OpenSpec, ADR folders, Backlog.md, BMAD, Spec Kit and GSD
    Plans(plans::PlansArgs),
    /// Check skills, hook scripts, schemas, the manifest, exports and input coverage
    Project(project::ProjectArgs),
}

pub fn run(args: AuditArgs) -> Result<Exit> {
    match args.audit {
        AuditName::Context(args) => flow::run(&args),
        AuditName::Tracks(args) => flow::run(&args),
        AuditName::Workflows(args) => flow::run(&args),
        AuditName::Stories(args) => flow::run(&args),
        AuditName::Plans(args) => flow::run(&args),
        AuditName::Project(args) => flow::run(&args),
    }
}
