use anyhow::Result;

use super::Exit;
use crate::config::Config;
use crate::formats::json;
use crate::os::console;
use crate::output::json::JsonReport;
use crate::self_audit::record::SelfAuditRecord;

#[derive(clap::Args)]
pub struct Args {
    document: Document,
}

#[derive(Clone, clap::ValueEnum)]
enum Document {
    /// trueup.toml
    Config,
    /// The output of `check --format json`
    Report,
    /// The output of `self-audit --format json`
    SelfAudit,
}

pub fn run(args: Args) -> Result<Exit> {
    let schema = match args.document {
        Document::Config => schemars::schema_for!(Config),
        Document::Report => schemars::schema_for!(JsonReport),
        Document::SelfAudit => schemars::schema_for!(SelfAuditRecord),
    };
    console::print(&json::document(&schema)?)?;
    Ok(Exit::Passed)
}
