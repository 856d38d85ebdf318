//! `trueup audit context`.

use std::collections::BTreeSet;
use std::io::IsTerminal;

use anyhow::Result;

use super::flags::{FixArgs, ReportArgs};
use super::flow::{AuditCommand, AuditResult, AuditRun};
use crate::audits::context::{Assessment, Subject, report};
use crate::cli::ask;
use crate::cli::common::TextOrJson;
use crate::config::Config;
use crate::engine::Selection;
use crate::os::console;
use crate::repair;
use crate::repair::{Consent, RepairRequest};
use crate::snapshot::Snapshot;

#[derive(clap::Args)]
pub(super) struct ContextArgs {
    #[command(flatten)]
    fixing: FixArgs,
    /// Make the safe edits without asking; otherwise, at a terminal, --fix asks about each edit
    #[arg(long, requires = "fix")]
    yes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

impl AuditCommand for ContextArgs {
    fn report_args(&self) -> &ReportArgs {
        &self.report
    }

    fn selection(&self, snapshot: &Snapshot, config: &Config) -> Selection {
        let audits = Subject::of(snapshot, config).audits();
        Selection { select: audits.iter().map(|name| (*name).to_owned()).collect(), ignore: Vec::new() }
    }

    fn repair_first(&self) -> Option<RepairRequest<'static>> {
        let request = self.fixing.request()?;
        if self.yes || !std::io::stdin().is_terminal() {
            return Some(request);
        }
        Some(RepairRequest { consent: Consent::Each(&ask::at_terminal), ..request })
    }

    fn fixable_files(&self, snapshot: &Snapshot, config: &Config) -> Option<BTreeSet<String>> {
        Some(Subject::of(snapshot, config).paths.into_iter().collect())
    }

    fn check_and_print(&self, audit: &AuditRun) -> Result<AuditResult> {
        let cx = audit.run.context();
        let subject = Subject::of(cx.snapshot, cx.config);
        let mut report = audit.run.report()?;
        report.retain(subject.holds());
        let assessment = Assessment::new(&subject, &report.findings, &cx);
        console::print(&match self.report.format {
            TextOrJson::Text => {
                let fixes = assessment.stale.iter().filter_map(|drift| drift.finding.fix.as_ref());
                report::text(&assessment, &report, &repair::preview(fixes, cx.snapshot)?)
            }
            TextOrJson::Json => report::json(&assessment, &report)?,
        })?;
        Ok(report.into())
    }
}
