//! The flags and steps that several subcommands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::civil::Date;

use crate::audits::kit::environment::Environment;
use crate::base::repo_path;
use crate::engine::{Scope, Selection, Workspace};
use crate::git::Repo;
use crate::snapshot::Snapshot;

#[derive(Default, Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum TextOrJson {
    #[default]
    Text,
    Json,
}

#[derive(Clone, clap::Args)]
pub(super) struct SelectionArgs {
    /// Run only these audits or rules
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    select: Vec<String>,
    /// Leave out these audits or rules
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    ignore: Vec<String>,
}

impl From<SelectionArgs> for Selection {
    fn from(args: SelectionArgs) -> Self {
        let tidy = |names: Vec<String>| {
            names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
        };
        Self { select: tidy(args.select), ignore: tidy(args.ignore) }
    }
}

#[derive(clap::Args)]
pub(super) struct EnvironmentArgs {
    /// Take this as today's date
    #[arg(long, value_name = "YYYY-MM-DD")]
    now: Option<Date>,
    /// Run the programs that the config names, this once, even if they are not trusted
    #[arg(long)]
    trust: bool,
    /// The global `-C`.
    #[arg(from_global)]
    directory: Option<PathBuf>,
}

impl EnvironmentArgs {
    pub fn workspace(&self) -> Result<Workspace> {
        let directory = self.directory.as_deref().unwrap_or(Path::new("."));
        Ok(Workspace::new(if self.trust { Repo::discover_trusted(directory)? } else { Repo::discover(directory)? }))
    }

    /// For a command that is of no use unless it can write.
    pub fn workspace_for_writing(&self) -> Result<Workspace> {
        let workspace = self.workspace()?;
        workspace.repo().require_accepted()?;
        Ok(workspace)
    }

    pub fn environment(&self, workspace: &Workspace) -> Environment {
        workspace.environment(self.now, self.trust)
    }

    /// The words that give another command these flags.
    pub fn as_typed(&self) -> Vec<String> {
        let mut words = Vec::new();
        if self.trust {
            words.push("--trust".to_owned());
        }
        if let Some(directory) = &self.directory {
            words.extend(["-C".to_owned(), repo_path::from_os(directory)]);
        }
        words
    }

    /// Where a path on the command line leads, given `-C`.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        match &self.directory {
            Some(directory) => directory.join(path),
            None => path.to_owned(),
        }
    }
}

#[derive(clap::Args)]
pub(super) struct ChangeArgs {
    /// Use the index, and only the findings that HEAD lacks
    #[arg(long, conflicts_with = "since")]
    pub staged: bool,
    /// Only the findings that the merge base with REV lacks
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
}

impl ChangeArgs {
    /// The scope of these flags over a commit, or over the work tree if none is given.
    pub fn scope(&self, repo: &Repo, revision: Option<&str>) -> Result<Scope> {
        if self.staged {
            return Scope::staged(repo);
        }
        Scope::since(snapshot(repo, revision)?, self.since.as_deref())
    }
}

/// A commit, or the work tree if none is given.
pub(super) fn snapshot(repo: &Repo, revision: Option<&str>) -> Result<Snapshot> {
    match revision {
        Some(revision) => repo.commit_snapshot(repo.resolve(revision)?),
        None => repo.work_tree_snapshot(),
    }
}

/// Writes in place, since the user may name a pipe or a device.
pub(super) fn write_output(file: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::write(file, bytes).with_context(|| format!("cannot write {}", file.display()))
}
