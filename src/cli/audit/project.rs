//! `trueup audit project`.

use anyhow::Result;

use super::flags::{FixArgs, ReportArgs};
use super::flow::{AuditCommand, AuditResult, AuditRun};
use crate::audits::kit::Audit;
use crate::audits::project::{ProjectAudit, coverage, report};
use crate::cli::common::TextOrJson;
use crate::config::Config;
use crate::engine::Selection;
use crate::os::console;
use crate::repair::RepairRequest;
use crate::snapshot::Snapshot;

#[derive(clap::Args)]
pub(super) struct ProjectArgs {
    #[command(flatten)]
    fixing: FixArgs,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    report: ReportArgs,
}

impl AuditCommand for ProjectArgs {
    fn report_args(&self) -> &ReportArgs {
        &self.report
    }

    fn selection(&self, _: &Snapshot, _: &Config) -> Selection {
        Selection::only(ProjectAudit.name())
    }

    fn repair_first(&self) -> Option<RepairRequest<'static>> {
        self.fixing.request()
    }

    fn check_and_print(&self, audit: &AuditRun) -> Result<AuditResult> {
        let report = audit.run.report()?;
        let coverage = coverage::matrix(&audit.run.context());
        console::print(&match self.report.format {
            TextOrJson::Text => report::text(&report, &coverage, self.notes),
            TextOrJson::Json => report::json(&report, &coverage)?,
        })?;
        Ok(report.into())
    }
}
