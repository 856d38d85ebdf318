//! The flags that the `audit NAME` commands share.

use crate::cli::common::{EnvironmentArgs, TextOrJson};
use crate::finding::Severity;
use crate::repair::RepairRequest;

/// For an audit that fixes files.
#[derive(clap::Args)]
pub(super) struct FixArgs {
    /// First apply the safe fixes, each verified in a temporary worktree
    #[arg(long)]
    fix: bool,
    /// Apply the fixes that are guesses too
    #[arg(long = "unsafe", requires = "fix")]
    allow_unsafe: bool,
}

impl FixArgs {
    /// `None` without `--fix`.
    pub fn request(&self) -> Option<RepairRequest<'static>> {
        if !self.fix {
            return None;
        }
        Some(RepairRequest { allow_unsafe: self.allow_unsafe, ..RepairRequest::default() })
    }
}

#[derive(clap::Args)]
pub(super) struct ReportArgs {
    /// Audit a commit in place of the work tree
    #[arg(long, value_name = "REV", conflicts_with = "fix")]
    pub rev: Option<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: TextOrJson,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,
    #[command(flatten)]
    pub environment: EnvironmentArgs,
}
