//! `trueup check`: reporting what is false.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Exit;
use super::common::{ChangeArgs, EnvironmentArgs, SelectionArgs, write_output};
use crate::audits::kit::lookup::once_existed;
use crate::base::repo_path;
use crate::engine::{Options, Policy, Run, Scope, Workspace};
use crate::finding::{Report, Severity};
use crate::git::Repo;
use crate::os::console;
use crate::output::{github, json, markdown, sarif, text};
use crate::snapshot::Past;
use crate::{ci, engine};

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    /// Report only the findings in, or caused by, these files or directories
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    change: ChangeArgs,
    /// Check a commit in place of the work tree
    #[arg(long, value_name = "REV", conflicts_with = "staged")]
    rev: Option<String>,
    #[command(flatten)]
    selection: SelectionArgs,
    /// How to print the findings [default: text, or github with --ci]
    #[arg(long, value_enum)]
    format: Option<CheckFormat>,
    /// Also write SARIF to FILE
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    /// Compare by checking all of both sides: the same result, slower
    #[arg(long)]
    exhaustive: bool,
    #[command(flatten)]
    environment: EnvironmentArgs,
    #[command(flatten)]
    github: CiArgs,
}

#[derive(Default, Clone, Copy, PartialEq, clap::ValueEnum)]
enum CheckFormat {
    /// For people, like a compiler's messages
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    Markdown,
}

#[derive(clap::Args)]
#[command(next_help_heading = "GitHub Actions")]
struct CiArgs {
    /// Check HEAD against the base in the GitHub event, and write the step's summary and outputs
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
    let workspace = args.environment.workspace()?;
    let report = if args.github.ci { check_in_ci(&workspace, &args)? } else { check(&workspace, &args)? };
    Ok(Exit::of(report.passed()))
}

fn check(workspace: &Workspace, args: &CheckArgs) -> Result<Report> {
    let repo = workspace.repo();
    let scope = args.change.scope(repo, args.rev.as_deref())?;
    let report = engine::check(repo, &scope, &args.environment.environment(workspace), &args.options(repo, &scope)?)?;
    args.emit(args.format.unwrap_or_default(), &report, &report)?;
    Ok(report)
}

fn check_in_ci(workspace: &Workspace, args: &CheckArgs) -> Result<Report> {
    let repo = workspace.repo();
    let revision = args.rev.as_deref().unwrap_or("HEAD");
    let request = ci::StepRequest { revision, everything: args.github.all, for_upload: args.github.for_upload };
    let (mut step, scope) = ci::Step::begin(repo, &request)?;
    let format = args.format.unwrap_or(CheckFormat::Github);
    let Some(scope) = scope else {
        let nothing = Report { findings: Vec::new(), checks: Vec::new(), fail_on: Severity::High, docs_left_out: 0 };
        // An empty SARIF log would read as "all fixed".
        if format != CheckFormat::Sarif {
            console::print(&args.render(format, &nothing)?)?;
        }
        step.finish(&nothing, &nothing, None)?;
        return Ok(nothing);
    };
    let (environment, options) = (args.environment.environment(workspace), args.options(repo, &scope)?);
    let policy = Policy::load(&scope.snapshot)?;
    let run = Run::new(repo, &scope, &policy, &environment, &options)?;
    let needs_full_scan = !scope.bases.is_empty() && (args.sarif.is_some() || format == CheckFormat::Sarif);
    step.fetch_evidence(&run, &scope);
    if needs_full_scan {
        step.fetch_evidence(&run, &Scope::whole(scope.snapshot.clone()));
    }
    let report = run.report()?;
    let full_scan = if needs_full_scan { Some(ci::full_scan(&run, &report)?) } else { None };
    if format == CheckFormat::Github {
        console::print(step.warnings())?;
    }
    args.emit(format, &report, full_scan.as_ref().unwrap_or(&report))?;
    step.finish(&report, &args.listed(&report), args.sarif_file().as_deref())?;
    Ok(report)
}

impl CheckArgs {
    fn options(&self, repo: &Repo, scope: &Scope) -> Result<Options> {
        Ok(Options {
            selection: self.selection.clone().into(),
            paths: self
                .paths
                .iter()
                .map(|path| known_path(repo, scope, path, &self.environment))
                .collect::<Result<_>>()?,
            fail_on: self.fail_on,
            exhaustive: self.exhaustive,
            ..Options::default()
        })
    }

    fn sarif_file(&self) -> Option<PathBuf> {
        self.sarif.as_deref().map(|file| self.environment.resolve(file))
    }

    /// Prints the report, and writes the SARIF file if one was asked for.
    fn emit(&self, format: CheckFormat, report: &Report, for_sarif: &Report) -> Result<()> {
        if let Some(file) = self.sarif_file() {
            write_output(&file, self.render(CheckFormat::Sarif, for_sarif)?.as_bytes())?;
        }
        console::print(&self.render(format, if format == CheckFormat::Sarif { for_sarif } else { report })?)
    }

    fn render(&self, format: CheckFormat, report: &Report) -> Result<String> {
        Ok(match format {
            CheckFormat::Text => {
                let fix_command = self.change.fix_command().to_owned();
                text::render(report, &text::Style { notes: self.notes, fix_command })
            }
            // Programs read it, so it always has the notes.
            CheckFormat::Json => json::render(report)?,
            CheckFormat::Sarif => sarif::render(&self.listed(report), self.github.category.as_deref())?,
            CheckFormat::Github => github::render(&self.listed(report)),
            CheckFormat::Markdown => markdown::render(&self.listed(report)),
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

/// Refuses a path that never existed, which would select nothing and pass. A removed one can still cause findings.
fn known_path(repo: &Repo, scope: &Scope, argument: &Path, flags: &EnvironmentArgs) -> Result<String> {
    let path = repo.path_from_argument(argument)?;
    let past = || Past::new(&scope.snapshot, &scope.bases);
    ensure!(
        scope.snapshot.contains(&path) || flags.resolve(argument).exists() || once_existed(&past()?, &path),
        "there is no `{}` in this repository",
        repo_path::to_lossy(&path)
    );
    Ok(path)
}
