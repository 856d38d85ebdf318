use anyhow::Result;

use super::common::{Auditor, FixArgs, ReportArgs};
use crate::audits::kit::Audit;
use crate::audits::project::{ProjectAudit, coverage};
use crate::cli::Exit;
use crate::cli::common::TextOrJson;
use crate::engine::Selection;
use crate::os::console;
use crate::repair::Request;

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

pub fn run(args: Args) -> Result<Exit> {
    let auditor = Auditor::new(&args.report)?;
    let selection = Selection::only(ProjectAudit.name());
    let kept_every_fix =
        auditor.fix_first(&args.fixing, Request { selection: selection.clone(), ..Request::default() })?;

    let mut target = auditor.target()?;
    let run = target.run(selection)?;
    let (report, coverage) = (run.report()?, coverage::matrix(&run.context()));
    console::print(&match args.report.format {
        TextOrJson::Text => crate::audits::project::report::text(&report, &coverage, args.notes),
        TextOrJson::Json => crate::audits::project::report::json(&report, &coverage)?,
    })?;
    Ok(Exit::of(kept_every_fix && report.passed()))
}
