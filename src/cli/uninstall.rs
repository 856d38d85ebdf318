//! `trueup uninstall`: removing the hooks.

use std::path::Path;

use anyhow::Result;

use super::Exit;
use super::install::{Agent, InstallArgs, print_lines};
use crate::git::Repo;
use crate::hook::{claude, install};

pub(super) fn run(args: InstallArgs, directory: &Path) -> Result<Exit> {
    let repo = Repo::discover_for_writing(directory)?;
    let mut lines = match args.agent {
        None => install::uninstall(&repo, args.when_shared())?,
        Some(Agent::Claude) => {
            let settings = claude::ClaudeSettings::read(repo.require_work_tree()?)?;
            if settings.has_our_hook() {
                settings.remove_our_hook()?;
                vec![format!("removed the Stop hook from {}", claude::SETTINGS)]
            } else {
                Vec::new()
            }
        }
    };
    if lines.is_empty() {
        lines.push("nothing was installed".to_owned());
    }
    print_lines(&lines)?;
    Ok(Exit::Passed)
}
