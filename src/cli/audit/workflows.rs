//! `trueup audit workflows`.

use anyhow::{Result, bail};

use super::flags::{FixArgs, ReportArgs};
use super::flow::{AuditCommand, AuditResult, AuditRun};
use crate::audits::kit::{Audit, Presence};
use crate::audits::workflows;
use crate::audits::workflows::{WorkflowsAudit, report};
use crate::cli::common::TextOrJson;
use crate::config::Config;
use crate::engine::Selection;
use crate::os::console;
use crate::repair::RepairRequest;
use crate::snapshot::Snapshot;

#[derive(clap::Args)]
pub(super) struct WorkflowsArgs {
    #[command(flatten)]
    fixing: FixArgs,
    /// Also list the finished workflows that have no row
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

impl AuditCommand for WorkflowsArgs {
    fn report_args(&self) -> &ReportArgs {
        &self.report
    }

    fn selection(&self, _: &Snapshot, _: &Config) -> Selection {
        Selection::only(WorkflowsAudit.name())
    }

    fn repair_first(&self) -> Option<RepairRequest<'static>> {
        self.fixing.request()
    }

    fn require_files(&self, snapshot: &Snapshot, config: &Config) -> Result<()> {
        if let Presence::Off(reason) = WorkflowsAudit.presence(snapshot, config) {
            bail!("{} ({reason})", workflows::NO_INDEX);
        }
        Ok(())
    }

    fn check_and_print(&self, audit: &AuditRun) -> Result<AuditResult> {
        let report = audit.run.report()?;
        let summaries = workflows::summaries(&audit.run.scope.snapshot, &report.findings);
        console::print(&match self.report.format {
            TextOrJson::Text => report::text(&report, &summaries, self.notes),
            TextOrJson::Json => report::json(&report, &summaries)?,
        })?;
        Ok(report.into())
    }
}
