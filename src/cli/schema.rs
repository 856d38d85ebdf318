//! `trueup schema`: the JSON Schemas.

use anyhow::Result;

use super::Exit;
use crate::config::Config;
use crate::formats::json;
use crate::os::console;
use crate::output::json::JsonReport;
use crate::self_audit::record::SelfAuditRecord;

#[derive(clap::Args)]
pub(super) struct SchemaArgs {
    document: SchemaName,
}

#[derive(Clone, clap::ValueEnum)]
enum SchemaName {
    /// trueup.toml
    Config,
    /// The output of `check --format json`
    Report,
    /// The output of `self-audit --format json`
    SelfAudit,
}

pub(super) fn run(args: SchemaArgs) -> Result<Exit> {
    let schema = match args.document {
        SchemaName::Config => schemars::schema_for!(Config),
        SchemaName::Report => schemars::schema_for!(JsonReport),
        SchemaName::SelfAudit => schemars::schema_for!(SelfAuditRecord),
    };
    console::print(&json::document(&schema)?)?;
    Ok(Exit::Passed)
}
