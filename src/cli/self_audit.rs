//! `trueup self-audit`: auditing and repairing in rounds.

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::common::{EnvironmentArgs, SelectionArgs, write_output};
use crate::formats::json;
use crate::os::console;
use crate::self_audit;
use crate::self_audit::{SelfAuditOptions, record, report};

#[derive(clap::Args)]
pub(super) struct SelfAuditArgs {
    /// The most rounds to run, up to 10
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=10))]
    loops: u8,
    /// Keep the fixes beside failures that were there before and got no worse
    #[arg(long)]
    allow_existing: bool,
    /// The new branch's name [default: trueup/self-audit/<run id>]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    #[arg(long, value_enum, default_value_t = SelfAuditFormat::Markdown)]
    format: SelfAuditFormat,
    /// Also write the Markdown report to FILE
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also write the JSON report to FILE
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write the branch's commits to FILE, for `git am`
    #[arg(long, value_name = "FILE")]
    patch: Option<PathBuf>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    environment: EnvironmentArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum SelfAuditFormat {
    Markdown,
    Json,
}

pub(super) fn run(args: SelfAuditArgs) -> Result<Exit> {
    let workspace = args.environment.workspace_for_writing()?;
    let repo = workspace.repo();
    let options = SelfAuditOptions {
        loops: args.loops,
        allow_existing: args.allow_existing,
        selection: args.selection.into(),
        branch: args.branch,
        on_loop: &|finished| console::print_error(&report::loop_line(finished)),
        on_warning: &|warning| console::print_error(&format!("trueup: warning: {warning}\n")),
    };
    let record = self_audit::run(repo, &args.environment.environment(&workspace).with_own_commits(), &options)?;
    let (markdown, json) = (report::markdown(&record), json::document(&record)?);
    console::print(if args.format == SelfAuditFormat::Json { &json } else { &markdown })?;
    args.report.iter().try_for_each(|file| write_output(&args.environment.resolve(file), markdown.as_bytes()))?;
    args.json.iter().try_for_each(|file| write_output(&args.environment.resolve(file), json.as_bytes()))?;
    if let Some(file) = &args.patch {
        let commits = |branch| {
            repo.format_patch(repo.resolve(&record.run.commit)?, repo.resolve(&format!("refs/heads/{branch}"))?)
        };
        write_output(
            &args.environment.resolve(file),
            &record.run.branch.as_ref().map(commits).transpose()?.unwrap_or_default(),
        )?;
    }
    Ok(Exit::of(matches!(record.verdict, record::RunVerdict::Passed | record::RunVerdict::Incomplete)))
}
