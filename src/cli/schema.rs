use anyhow::Result;

use super::Verdict;
use crate::config::Config;
use crate::console;
use crate::report::json::JsonReport;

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
}

pub fn run(args: Args) -> Result<Verdict> {
    let schema = match args.document {
        Document::Config => schemars::schema_for!(Config),
        Document::Report => schemars::schema_for!(JsonReport),
    };
    console::print(&(serde_json::to_string_pretty(&schema)? + "\n"))?;
    Ok(Verdict::Passed)
}
