//! `trueup check`: reporting what is false.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::common::write_output;
use super::target::TargetArgs;
use crate::engine::{Options, Policy, Run, Scope, Workspace};
use crate::finding::{Report, Severity};
use crate::git::short;
use crate::os::console;
use crate::output::{github, gitlab, json, markdown, sarif, text};
use crate::repair::protected;
use crate::{ci, output};

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    target: TargetArgs,
    /// Check a commit in place of the work tree
    #[arg(long, value_name = "REV", conflicts_with = "staged")]
    rev: Option<String>,
    /// How to print the findings [default: text, or github with --ci in GitHub Actions]
    #[arg(long, value_enum)]
    format: Option<CheckFormat>,
    /// Also write SARIF to FILE
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    /// Compare by checking all of both sides: the same result, slower
    #[arg(long)]
    exhaustive: bool,
    #[command(flatten)]
    pipeline: CiArgs,
}

#[derive(Default, Clone, Copy, PartialEq, clap::ValueEnum)]
enum CheckFormat {
    /// For people, like a compiler's messages
    #[default]
    Text,
    /// A line for each finding
    Concise,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// GitLab's Code Quality report, always of all findings
    Gitlab,
    Markdown,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Continuous integration")]
struct CiArgs {
    /// Check HEAD against the base that GitHub Actions or GitLab CI names
    #[arg(long, conflicts_with_all = ["staged", "since"])]
    ci: bool,
    /// With --ci, report every finding and not only the new ones
    #[arg(long, requires = "ci")]
    all: bool,
    /// With --ci, fetch all history, and set the output `upload` if the SARIF file is fit for code scanning
    #[arg(long, requires_all = ["ci", "sarif"])]
    for_upload: bool,
    /// The code scanning category to name in SARIF
    #[arg(long, value_name = "NAME")]
    category: Option<String>,
}

pub(super) fn run(args: CheckArgs) -> Result<Exit> {
    let workspace = args.target.environment.workspace()?;
    let report = if args.pipeline.ci { check_in_ci(&workspace, &args)? } else { check(&workspace, &args)? };
    Ok(Exit::of(report.passed()))
}

fn check(workspace: &Workspace, args: &CheckArgs) -> Result<Report> {
    let repo = workspace.repo();
    let scope = args.target.change.scope(repo, args.rev.as_deref())?;
    let (environment, options) = (args.target.environment.environment(workspace), args.options(&scope)?);
    let policy = Policy::load(&scope.snapshot)?;
    let run = Run::new(repo, &scope, &policy, &environment, &options)?;
    let report = with_usable_fixes(run.report()?, &run)?;
    let format = args.format.unwrap_or_default();
    let needs_full_scan = !scope.bases.is_empty() && format == CheckFormat::Gitlab;
    let full_scan = if needs_full_scan { Some(ci::full_scan(&run, &report)?) } else { None };
    let fix_command = output::fix_command(&args.target.fix_command(), &report);
    args.emit(format, &report, full_scan.as_ref().unwrap_or(&report), &fix_command)?;
    Ok(report)
}

fn check_in_ci(workspace: &Workspace, args: &CheckArgs) -> Result<Report> {
    let repo = workspace.repo();
    let request = ci::StepRequest {
        revision: args.rev.as_deref().unwrap_or("HEAD"),
        everything: args.pipeline.all,
        for_upload: args.pipeline.for_upload,
        for_code_quality: args.format == Some(CheckFormat::Gitlab),
    };
    let (mut step, scope) = ci::Step::begin(repo, &request)?;
    let format = args.format.unwrap_or(if step.is_on_github() { CheckFormat::Github } else { CheckFormat::Text });
    let Some(scope) = scope else {
        let nothing = Report { findings: Vec::new(), checks: Vec::new(), fail_on: Severity::High, docs_left_out: 0 };
        // An empty scan would read as "all fixed".
        if !format.is_of_all_findings() {
            console::print(&args.render(format, &nothing, "")?)?;
        }
        step.finish(&nothing, &nothing, None, "")?;
        return Ok(nothing);
    };
    let (environment, options) = (args.target.environment.environment(workspace), args.options(&scope)?);
    let policy = Policy::load(&scope.snapshot)?;
    let run = Run::new(repo, &scope, &policy, &environment, &options)?;
    let needs_full_scan = !scope.bases.is_empty() && (args.sarif.is_some() || format.is_of_all_findings());
    step.fetch_evidence(&run, &scope);
    if needs_full_scan {
        step.fetch_evidence(&run, &Scope::whole(scope.snapshot.clone()));
    }
    let report = with_usable_fixes(run.report()?, &run)?;
    let full_scan = if needs_full_scan { Some(with_usable_fixes(ci::full_scan(&run, &report)?, &run)?) } else { None };
    if format == CheckFormat::Github {
        console::print(step.warnings())?;
    }
    // The advice is for the author's clone, so it has none of this job's flags. After a force push, the last base
    // is the one that the branch still has.
    let since = scope.bases.last().map(|base| format!(" --since {}", short(*base))).unwrap_or_default();
    let fix_command = output::fix_command(&format!("trueup fix{since}"), &report);
    args.emit(format, &report, full_scan.as_ref().unwrap_or(&report), &fix_command)?;
    step.finish(&report, &args.listed(&report), args.sarif_file().as_deref(), &fix_command)?;
    Ok(report)
}

fn with_usable_fixes(mut report: Report, run: &Run) -> Result<Report> {
    protected::withhold_fixes(&mut report, &run.scope.snapshot, &run.policy.config)?;
    Ok(report)
}

impl CheckFormat {
    /// Whether its reader takes a finding that is missing for one that was mended.
    fn is_of_all_findings(self) -> bool {
        matches!(self, Self::Sarif | Self::Gitlab)
    }
}

impl CheckArgs {
    fn options(&self, scope: &Scope) -> Result<Options> {
        Ok(Options {
            selection: self.target.selection(),
            paths: self.target.paths(scope)?,
            fail_on: self.target.fail_on,
            exhaustive: self.exhaustive,
            ..Options::default()
        })
    }

    fn sarif_file(&self) -> Option<PathBuf> {
        self.sarif.as_deref().map(|file| self.target.environment.resolve(file))
    }

    /// Prints the report, and writes the SARIF file if one was asked for.
    fn emit(&self, format: CheckFormat, report: &Report, full_scan: &Report, fix_command: &str) -> Result<()> {
        if let Some(file) = self.sarif_file() {
            write_output(&file, self.render(CheckFormat::Sarif, full_scan, fix_command)?.as_bytes())?;
        }
        // That report goes to a file, and has no place for skips or for what decided the exit status.
        if format == CheckFormat::Gitlab {
            console::print_error(&self.render(CheckFormat::Text, report, fix_command)?);
        }
        console::print(&self.render(
            format,
            if format.is_of_all_findings() { full_scan } else { report },
            fix_command,
        )?)
    }

    fn render(&self, format: CheckFormat, report: &Report, fix_command: &str) -> Result<String> {
        let style = text::Style { notes: self.notes, fix_command: fix_command.to_owned() };
        Ok(match format {
            CheckFormat::Text => text::render(report, &style),
            CheckFormat::Concise => text::render_concise(report, &style),
            // Programs read it, so it always has the notes.
            CheckFormat::Json => json::render(report)?,
            CheckFormat::Sarif => sarif::render(&self.listed(report), self.pipeline.category.as_deref())?,
            CheckFormat::Github => github::render(&self.listed(report), fix_command),
            CheckFormat::Gitlab => gitlab::render(&self.listed(report))?,
            CheckFormat::Markdown => markdown::render(&self.listed(report), fix_command),
        })
    }

    /// The report without its notes, unless `--notes` was given.
    fn listed<'a>(&self, report: &'a Report) -> Cow<'a, Report> {
        let mut listed = Cow::Borrowed(report);
        if !self.notes && report.count(Severity::Note) > 0 {
            listed.to_mut().findings.retain(|finding| !finding.is_note());
        }
        listed
    }
}
