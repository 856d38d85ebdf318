use anyhow::{Result, bail};

use super::common::{Format, ReportArgs, fix_first};
use crate::audits::workflows::{self, Workflows};
use crate::audits::{Audit, Presence};
use crate::cli::Verdict;
use crate::cli::common;
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::git::Repo;
use crate::repair::Request;
use crate::{console, report};

#[derive(clap::Args)]
pub struct Args {
    /// First make State cells and dossiers agree with the directories
    #[arg(long, conflicts_with = "rev")]
    fix: bool,
    /// Apply the unsafe fixes too
    #[arg(long = "unsafe", requires = "fix")]
    allow_unsafe: bool,
    /// Audit a commit in place of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Also list the finished workflows that have no row
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let live = args.report.live.live(&repo);
    let selection = Selection::only(Workflows.name());
    let request = Request {
        selection: selection.clone(),
        fail_on: args.report.fail_on,
        allow_unsafe: args.allow_unsafe,
        ..Request::default()
    };
    let kept_every_fix = !args.fix || fix_first(&repo, &live, request, args.report.format)?;

    let scope = Scope::whole(common::snapshot(&repo, args.rev.as_deref())?);
    let policy = Policy::load(&scope.snapshot)?;
    if let Presence::Off(reason) = Workflows.presence(&scope.snapshot, &policy.config) {
        bail!("{} ({reason})", workflows::NO_INDEX);
    }
    let options = Options { selection, fail_on: args.report.fail_on, ..Options::default() };
    let report = Run::new(&repo, &scope, &policy, &live, &options)?.report()?;
    let standings = workflows::standings(&scope.snapshot, &report.findings);
    console::print(&match args.report.format {
        Format::Text => report::workflows::text(&report, &standings, args.notes),
        Format::Json => report::workflows::json(&report, &standings)?,
    })?;
    Ok(Verdict::of(kept_every_fix && report.passed()))
}
