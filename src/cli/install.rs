//! `trueup install`: adding the hooks.

use std::path::Path;

use anyhow::{Result, bail};

use super::{Exit, trust};
use crate::base::wording::printable;
use crate::engine::Policy;
use crate::git::Repo;
use crate::hook::agent::{AgentHost, AgentSettings, hooks_find_trueup};
use crate::hook::install;
use crate::os::console;

#[derive(clap::Args)]
pub(super) struct InstallArgs {
    /// Use this coding agent's hooks in place of git's
    #[arg(long, value_enum, conflicts_with = "shared")]
    pub agent: Option<AgentHost>,
    /// Change the hooks directory even though it is tracked, or other repositories use it
    #[arg(long)]
    shared: bool,
}

impl InstallArgs {
    pub(super) fn when_shared(&self) -> install::WhenShared {
        if self.shared { install::WhenShared::Change } else { install::WhenShared::Leave }
    }
}

pub(super) fn run(args: InstallArgs, directory: &Path) -> Result<Exit> {
    let repo = Repo::discover_for_writing(directory)?;
    if let Some(host) = args.agent {
        return install_for_agent(&repo, host);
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

fn install_for_agent(repo: &Repo, host: AgentHost) -> Result<Exit> {
    let work_tree = repo.require_work_tree()?;
    let mut settings = AgentSettings::read(work_tree, host)?;
    let (file, [start, stop]) = (host.settings_file(), host.events());
    let mut lines = Vec::new();
    if settings.add_our_hooks(work_tree)? {
        lines.push(format!("{file} now has the {start} and {stop} hooks"));
        lines.extend(host.next_step().map(str::to_owned));
    } else {
        lines.push(format!("{file} already has the {start} and {stop} hooks"));
    }
    if !hooks_find_trueup(work_tree) {
        lines.push("the hooks look for `trueup` in node_modules and on PATH, and it is in neither".to_owned());
    }
    print_lines(&lines)?;
    Ok(Exit::Passed)
}

pub(super) fn print_lines(lines: &[String]) -> Result<()> {
    console::print(&lines.iter().map(|line| format!("trueup: {}\n", printable(line))).collect::<String>())
}
