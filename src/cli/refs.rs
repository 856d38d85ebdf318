//! `trueup refs`: the passages of docs that cite a file, a name, or what a change touched.

use std::path::Path;

use anyhow::Result;

use super::Exit;
use super::common::TextOrJson;
use crate::engine::{Options, Policy, RefsQuery, Run, Scope, Workspace};
use crate::formats::json;
use crate::git::Repo;
use crate::os::console;
use crate::output::refs::{self, JsonRefs};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub(super) struct RefsArgs {
    /// A file or directory, or the name of a function, type or task
    #[arg(value_name = "PATH|NAME", group = "what")]
    target: Option<String>,
    /// The files and definitions that the index changes
    #[arg(long, group = "what")]
    staged: bool,
    /// The files and definitions that changed since the merge base with REV
    #[arg(long, value_name = "REV", group = "what")]
    since: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub(super) fn run(args: RefsArgs, directory: &Path) -> Result<Exit> {
    let workspace = Workspace::new(Repo::discover(directory)?);
    let repo = workspace.repo();
    let scope = if args.staged {
        Scope::staged(repo)?
    } else {
        Scope::since(repo.work_tree_snapshot()?, args.since.as_deref())?
    };
    let query = match &args.target {
        Some(target) => RefsQuery::of_argument(target, &scope.snapshot)?,
        None => RefsQuery::Change,
    };
    let policy = Policy::load(&scope.snapshot)?;
    let (environment, options) = (workspace.environment(None, false), Options::default());
    let found = Run::new(repo, &scope, &policy, &environment, &options)?.refs(&query, &|_| true);
    console::print(&match args.format {
        TextOrJson::Text => refs::text(&found),
        TextOrJson::Json => json::document(&JsonRefs::from(&found))?,
    })?;
    Ok(Exit::Passed)
}
