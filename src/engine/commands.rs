//! The user's own commands.

use anyhow::Result;

use super::Run;
use crate::config::Config;
use crate::finding::{Outcome, Rule};

pub const AUDIT: &str = "commands";

pub(super) fn validate(_: &Config) -> Result<()> {
    Ok(())
}

pub(super) fn rules(_: &Config) -> Vec<&'static Rule> {
    Vec::new()
}

/// The rules of the commands that were in scope, and what they found.
pub(super) fn run(_: &Run) -> Result<(Vec<&'static Rule>, Outcome)> {
    Ok(Default::default())
}
