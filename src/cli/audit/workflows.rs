use anyhow::{Result, bail};

use super::common::{Auditor, FixArgs, ReportArgs};
use crate::audits::kit::{Audit, Presence};
use crate::audits::workflows;
use crate::audits::workflows::WorkflowsAudit;
use crate::cli::Exit;
use crate::cli::common::TextOrJson;
use crate::engine::Selection;
use crate::os::console;
use crate::repair::Request;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    fixing: FixArgs,
    /// Also list the finished workflows that have no row
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let auditor = Auditor::new(&args.report)?;
    let selection = Selection::only(WorkflowsAudit.name());
    let kept_every_fix =
        auditor.fix_first(&args.fixing, Request { selection: selection.clone(), ..Request::default() })?;

    let mut target = auditor.target()?;
    if let Presence::Off(reason) = target.presence_of(&WorkflowsAudit) {
        bail!("{} ({reason})", workflows::NO_INDEX);
    }
    let report = target.run(selection)?.report()?;
    let standings = workflows::standings(&target.scope.snapshot, &report.findings);
    console::print(&match args.report.format {
        TextOrJson::Text => crate::audits::workflows::report::text(&report, &standings, args.notes),
        TextOrJson::Json => crate::audits::workflows::report::json(&report, &standings)?,
    })?;
    Ok(Exit::of(kept_every_fix && report.passed()))
}
