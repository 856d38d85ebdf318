use anyhow::{Result, bail};

use crate::audits::workflows::{self, Workflows};
use crate::audits::{Audit, Presence};
use crate::cli::Verdict;
use crate::cli::common::{self, LiveArgs};
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::finding::Severity;
use crate::git::Repo;
use crate::{console, report};

#[derive(clap::Args)]
pub struct Args {
    /// Audit a commit in place of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    /// Also list the finished workflows that have no row
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    live: LiveArgs,
}

#[derive(Default, Clone, Copy, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let live = args.live.live(&repo);
    let scope = Scope::whole(common::snapshot(&repo, args.rev.as_deref())?);
    let policy = Policy::load(&scope.snapshot)?;
    if let Presence::Off(reason) = Workflows.presence(&scope.snapshot, &policy.config) {
        bail!("{} ({reason})", workflows::NO_INDEX);
    }
    let options = Options { selection: Selection::only(Workflows.name()), fail_on: args.fail_on, ..Options::default() };
    let report = Run::new(&repo, &scope, &policy, &live, &options)?.report()?;
    let standings = workflows::standings(&scope.snapshot, &report.findings);
    console::print(&match args.format {
        Format::Text => report::workflows::text(&report, &standings, args.notes),
        Format::Json => report::workflows::json(&report, &standings)?,
    })?;
    Ok(Verdict::of(report.passed()))
}
