//! `trueup audit plans`.

use anyhow::{Result, bail};

use super::flags::{FixArgs, ReportArgs};
use super::flow::{AuditCommand, AuditResult, AuditRun};
use crate::audits::kit::{Audit, Presence};
use crate::audits::plans::{PlansAudit, report};
use crate::cli::common::TextOrJson;
use crate::config::Config;
use crate::engine::Selection;
use crate::os::console;
use crate::repair::RepairRequest;
use crate::snapshot::Snapshot;

#[derive(clap::Args)]
pub(super) struct PlansArgs {
    #[command(flatten)]
    fixing: FixArgs,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

impl AuditCommand for PlansArgs {
    fn report_args(&self) -> &ReportArgs {
        &self.report
    }

    fn selection(&self, _: &Snapshot, _: &Config) -> Selection {
        Selection::only(PlansAudit.name())
    }

    fn repair_first(&self) -> Option<RepairRequest<'static>> {
        self.fixing.request()
    }

    fn require_files(&self, snapshot: &Snapshot, config: &Config) -> Result<()> {
        if let Presence::Off(reason) = PlansAudit.presence(snapshot, config) {
            bail!("nothing to audit: {reason}");
        }
        Ok(())
    }

    fn check_and_print(&self, audit: &AuditRun) -> Result<AuditResult> {
        let report = audit.run.report()?;
        let plans = report::summaries(&audit.run.scope.snapshot);
        console::print(&match self.report.format {
            TextOrJson::Text => report::text(&report, &plans, self.notes),
            TextOrJson::Json => report::json(&report, &plans)?,
        })?;
        Ok(report.into())
    }
}
