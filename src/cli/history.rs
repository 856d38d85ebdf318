//! `trueup history`: past self-audits.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::Exit;
use super::common::TextOrJson;
use crate::formats::json;
use crate::git::Repo;
use crate::os::console;
use crate::self_audit::history::{RunHistory, TREND_RUNS};
use crate::self_audit::record::Trend;
use crate::self_audit::report;

#[derive(clap::Args)]
pub(super) struct HistoryArgs {
    /// How many runs to show
    #[arg(long, value_name = "N", default_value_t = TREND_RUNS, value_parser = clap::value_parser!(u32).range(1..))]
    last: u32,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

#[derive(Serialize)]
struct HistoryJson {
    version: u32,
    #[serde(flatten)]
    trend: Trend,
}

pub(super) fn run(args: HistoryArgs, directory: &Path) -> Result<Exit> {
    let history = RunHistory::open_existing(&Repo::discover(directory)?)?;
    let trend = history.map(|history| history.trend(args.last)).transpose()?.unwrap_or_default();
    console::print(&match args.format {
        TextOrJson::Text => report::history(&trend),
        TextOrJson::Json => json::document(&HistoryJson { version: 1, trend })?,
    })?;
    Ok(Exit::Passed)
}
