use anyhow::Result;

use super::workflows::Format;
use crate::audits::Audit;
use crate::audits::project::{Project, coverage};
use crate::cli::Verdict;
use crate::cli::common::{self, LiveArgs};
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::finding::Severity;
use crate::git::Repo;
use crate::repair::{self, Repair, Request};
use crate::{console, report};

#[derive(clap::Args)]
pub struct Args {
    /// First apply the safe fixes, each verified in a temporary worktree
    #[arg(long, conflicts_with = "rev")]
    fix: bool,
    /// Audit a commit in place of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    live: LiveArgs,
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let live = args.live.live(&repo);
    let selection = Selection::only(Project.name());
    let request = Request { selection: selection.clone(), fail_on: args.fail_on, ..Request::default() };
    let repair = args.fix.then(|| repair::fix_audit(&repo, &live, request)).transpose()?;
    let account = repair.as_ref().map(Repair::account).unwrap_or_default();

    let scope = Scope::whole(common::snapshot(&repo, args.rev.as_deref())?);
    let policy = Policy::load(&scope.snapshot)?;
    let options = Options { selection, fail_on: args.fail_on, ..Options::default() };
    let run = Run::new(&repo, &scope, &policy, &live, &options)?;
    let (report, coverage) = (run.report()?, coverage::matrix(&run.context()));
    match args.format {
        Format::Text => console::print(&(report::project::text(&report, &coverage, args.notes) + &account))?,
        Format::Json => {
            console::print_error(&account);
            console::print(&report::project::json(&report, &coverage)?)?;
        }
    }
    Ok(Verdict::of(report.passed() && repair.is_none_or(|repair| repair.succeeded())))
}
