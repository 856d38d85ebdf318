//! `trueup install`: adding the hooks.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Exit, trust};
use crate::base::wording::printable;
use crate::engine::Policy;
use crate::git::Repo;
use crate::hook::{claude, install};
use crate::os::console;

#[derive(clap::Args)]
pub(super) struct InstallArgs {
    /// Use this coding agent's hook in place of git's
    #[arg(long, value_enum, conflicts_with = "shared")]
    pub agent: Option<Agent>,
    /// Change the hooks directory even though it is tracked, or other repositories use it
    #[arg(long)]
    shared: bool,
}

impl InstallArgs {
    pub(super) fn when_shared(&self) -> install::WhenShared {
        if self.shared { install::WhenShared::Change } else { install::WhenShared::Leave }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Agent {
    /// Claude Code's Stop hook, in .claude/settings.json
    Claude,
}

pub(super) fn run(args: InstallArgs, directory: &Path) -> Result<Exit> {
    let repo = Repo::discover_for_writing(directory)?;
    if let Some(Agent::Claude) = args.agent {
        return install_for_claude(&repo);
    }
    let snapshot = repo.work_tree_snapshot()?;
    let config = Policy::load(&snapshot)?.config;
    let installed = install::install(&repo, args.when_shared())?;
    print_lines(&installed.lines)?;
    trust::show_and_record(&repo, &snapshot, &config)?;
    match installed.left_to_do {
        Some(instructions) => bail!(instructions),
        None => Ok(Exit::Passed),
    }
}

fn install_for_claude(repo: &Repo) -> Result<Exit> {
    let settings = claude::ClaudeSettings::read(repo.require_work_tree()?)?;
    let mut lines = Vec::new();
    if settings.has_our_hook() {
        lines.push(format!("{} already has the Stop hook", claude::SETTINGS));
    } else {
        settings.add_our_hook()?;
        lines.push(format!("added the Stop hook to {}", claude::SETTINGS));
    }
    if which::which("trueup").is_err() {
        lines.push("the agent will look for `trueup` on PATH, where it is not; put it there".to_owned());
    }
    print_lines(&lines)?;
    Ok(Exit::Passed)
}

pub(super) fn print_lines(lines: &[String]) -> Result<()> {
    console::print(&lines.iter().map(|line| format!("trueup: {}\n", printable(line))).collect::<String>())
}
