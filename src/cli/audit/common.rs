//! What the audits' own commands share.

use anyhow::Result;

use crate::cli::common::LiveArgs;
use crate::console;
use crate::finding::Severity;
use crate::git::Repo;
use crate::repair::{self, Request};
use crate::services::live::Live;

#[derive(Default, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,
    #[command(flatten)]
    pub live: LiveArgs,
}

/// Repairs the work tree ahead of a report, and gives whether every fix that was tried was kept.
pub fn fix_first(repo: &Repo, live: &Live, request: Request, format: Format) -> Result<bool> {
    let repair = repair::fix_audit(repo, live, request)?;
    match format {
        Format::Text => console::print(&format!("{}\n", repair.account()))?,
        Format::Json => console::print_error(&repair.account()),
    }
    Ok(repair.succeeded())
}
