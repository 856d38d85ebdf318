use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Exit;
use super::common::{TextOrJson, snapshot};
use crate::engine::{Options, Policy, Run, Scope, Workspace};
use crate::git::Repo;
use crate::os::console;
use crate::output::why;

#[derive(clap::Args)]
pub struct WhyArgs {
    /// A Markdown file, or one line of it
    #[arg(value_name = "PATH[:LINE]")]
    place: PathBuf,
    /// Use the index in place of the work tree
    #[arg(long, conflicts_with = "rev")]
    staged: bool,
    /// Use a commit in place of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(args: WhyArgs, directory: &Path) -> Result<Exit> {
    let workspace = Workspace::new(Repo::discover(directory)?);
    let repo = workspace.repo();
    let scope = Scope::whole(if args.staged { repo.index_snapshot()? } else { snapshot(repo, args.rev.as_deref())? });
    let place = repo.path_from_argument(&args.place)?;
    let (path, line) = if scope.snapshot.contains(&place) { (place.as_str(), None) } else { split_off_line(&place)? };

    let policy = Policy::load(&scope.snapshot)?;
    let (environment, options) = (workspace.environment(None, false), Options::default());
    let explanation = Run::new(repo, &scope, &policy, &environment, &options)?.explain_line(path, line)?;
    console::print(&match args.format {
        TextOrJson::Text => why::text(&explanation, line),
        TextOrJson::Json => why::json(&explanation)?,
    })?;
    Ok(Exit::Passed)
}

/// Takes `a.md:12`, and `a.md:12:5` as a finding prints it.
fn split_off_line(place: &str) -> Result<(&str, Option<usize>)> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (mut path, mut line) = (place, None);
    for _ in ["column", "line"] {
        if let Some((before, number)) = path.rsplit_once(':')
            && is_number(number)
        {
            (path, line) = (before, Some(number.parse().with_context(|| format!("`{place}` has no such line"))?));
        }
    }
    Ok((path, line))
}
