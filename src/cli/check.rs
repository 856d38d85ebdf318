use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::Verdict;
use super::common::{ChangeArgs, LiveArgs, SelectionArgs};
use crate::engine::{self, Options, Scope};
use crate::finding::Severity;
use crate::git::Repo;
use crate::report::{self, Format, text};
use crate::{console, repo_path};

#[derive(clap::Args)]
pub struct Args {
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
    #[arg(long, value_enum, default_value_t)]
    format: Format,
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
    live: LiveArgs,
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let scope = args.change.scope(&repo, args.rev.as_deref())?;
    let paths = args.paths.iter().map(|path| known_path(&repo, &scope, path)).collect::<Result<_>>()?;
    let options = Options {
        selection: args.selection.into(),
        paths,
        fail_on: args.fail_on,
        exhaustive: args.exhaustive,
        ..Options::default()
    };
    let report = engine::check(&repo, &scope, &args.live.live(&repo), &options)?;
    if let Some(file) = &args.sarif {
        std::fs::write(file, report::render(&report, Format::Sarif, args.notes)?)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    console::print(&match args.format {
        Format::Text if args.change.staged => {
            text::render(&report, &text::Style { notes: args.notes, fix_command: "trueup fix --staged".to_owned() })
        }
        format => report::render(&report, format, args.notes)?,
    })?;
    Ok(Verdict::of(report.passed()))
}

/// A mistyped path would select nothing and pass. One that was removed can still cause findings.
fn known_path(repo: &Repo, scope: &Scope, argument: &std::path::Path) -> Result<String> {
    let path = repo.path_from_argument(argument)?;
    let once_existed = || -> Result<bool> {
        let past = crate::git::Past::new(&scope.snapshot, &scope.bases)?;
        let in_history =
            |history: &crate::git::History| history.touches(&path).chain(history.touches_below(&path)).next().is_some();
        Ok(past.bases().iter().any(|base| base.change.touches(&path)) || past.history().is_some_and(in_history))
    };
    ensure!(
        scope.snapshot.contains(&path) || argument.exists() || once_existed()?,
        "there is no `{}` in this repository",
        repo_path::to_lossy(&path)
    );
    Ok(path)
}
