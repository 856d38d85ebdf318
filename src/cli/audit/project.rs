use anyhow::Result;

use super::common::{Format, ReportArgs, fix_first};
use crate::audits::Audit;
use crate::audits::project::{Project, coverage};
use crate::cli::Verdict;
use crate::cli::common;
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::git::Repo;
use crate::repair::Request;
use crate::{console, report};

#[derive(clap::Args)]
pub struct Args {
    /// First apply the safe fixes, each verified in a temporary worktree
    #[arg(long, conflicts_with = "rev")]
    fix: bool,
    /// Apply the unsafe fixes too
    #[arg(long = "unsafe", requires = "fix")]
    allow_unsafe: bool,
    /// Audit a commit in place of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let ReportArgs { format, fail_on, live } = args.report;
    let live = live.live(&repo);
    let selection = Selection::only(Project.name());
    let request =
        Request { selection: selection.clone(), fail_on, allow_unsafe: args.allow_unsafe, ..Request::default() };
    let kept_every_fix = !args.fix || fix_first(&repo, &live, request, format)?;

    let scope = Scope::whole(common::snapshot(&repo, args.rev.as_deref())?);
    let policy = Policy::load(&scope.snapshot)?;
    let options = Options { selection, fail_on, ..Options::default() };
    let run = Run::new(&repo, &scope, &policy, &live, &options)?;
    let (report, coverage) = (run.report()?, coverage::matrix(&run.context()));
    console::print(&match format {
        Format::Text => report::project::text(&report, &coverage, args.notes),
        Format::Json => report::project::json(&report, &coverage)?,
    })?;
    Ok(Verdict::of(kept_every_fix && report.passed()))
}
