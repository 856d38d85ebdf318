use anyhow::Result;

use super::common::{Auditor, FixArgs, ReportArgs};
use crate::audits::Audit;
use crate::audits::project::{Project, coverage};
use crate::cli::Verdict;
use crate::cli::common::TextOrJson;
use crate::engine::Selection;
use crate::repair::Request;
use crate::{console, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    fixing: FixArgs,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Verdict> {
    let auditor = Auditor::new(&args.report)?;
    let selection = Selection::only(Project.name());
    let kept_every_fix =
        auditor.fix_first(&args.fixing, Request { selection: selection.clone(), ..Request::default() })?;

    let mut target = auditor.target()?;
    let run = target.run(selection)?;
    let (report, coverage) = (run.report()?, coverage::matrix(&run.context()));
    console::print(&match args.report.format {
        TextOrJson::Text => report::project::text(&report, &coverage, args.notes),
        TextOrJson::Json => report::project::json(&report, &coverage)?,
    })?;
    Ok(Verdict::of(kept_every_fix && report.passed()))
}
