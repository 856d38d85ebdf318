use std::io::IsTerminal;

use anyhow::Result;

use super::common::{Auditor, FixArgs, ReportArgs};
use crate::audits::context::{Assessment, Subject};
use crate::cli::Exit;
use crate::cli::common::TextOrJson;
use crate::engine::Selection;
use crate::os::console;
use crate::repair;
use crate::repair::{Consent, Request};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    fixing: FixArgs,
    /// Make the safe edits without asking; otherwise, at a terminal, --fix asks about each edit
    #[arg(long, requires = "fix")]
    yes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let auditor = Auditor::new(&args.report)?;
    let kept_every_fix = !args.fixing.fix || fix(&auditor, &args)?;

    let mut target = auditor.target()?;
    let subject = Subject::of(&target.scope.snapshot, &target.policy.config);
    let run = target.run(selection(&subject))?;
    let mut report = run.report()?;
    report.retain(subject.holds());
    let assessment = Assessment::new(&subject, &report.findings, &run.context());
    console::print(&match args.report.format {
        TextOrJson::Text => {
            let fixes = assessment.stale.iter().filter_map(|drift| drift.finding.fix.as_ref());
            crate::audits::context::report::text(&assessment, &report, &repair::preview(fixes, &run.scope.snapshot)?)
        }
        TextOrJson::Json => crate::audits::context::report::json(&assessment, &report)?,
    })?;
    Ok(Exit::of(kept_every_fix && report.passed()))
}

fn selection(subject: &Subject) -> Selection {
    Selection { select: subject.audits().iter().map(|name| (*name).to_owned()).collect(), ignore: Vec::new() }
}

fn fix(auditor: &Auditor, args: &Args) -> Result<bool> {
    let target = auditor.target()?;
    let subject = Subject::of(&target.scope.snapshot, &target.policy.config);
    let asks = !args.yes && std::io::stdin().is_terminal();
    let request = Request {
        selection: selection(&subject),
        filter: Some(&subject.holds()),
        allow_unsafe: asks,
        consent: if asks { Consent::Each } else { Consent::Assumed },
        ..Request::default()
    };
    auditor.fix_first(&args.fixing, request)
}
