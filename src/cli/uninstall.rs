//! `trueup uninstall`: removing the hooks.

use std::path::Path;

use anyhow::Result;

use super::Exit;
use super::install::{InstallArgs, print_lines};
use crate::git::Repo;
use crate::hook::agent::AgentSettings;
use crate::hook::install;

pub(super) fn run(args: InstallArgs, directory: &Path) -> Result<Exit> {
    let repo = Repo::discover_for_writing(directory)?;
    let mut lines = match args.agent {
        None => install::uninstall(&repo, args.when_shared())?,
        Some(host) => {
            if AgentSettings::read(repo.require_work_tree()?, host)?.remove_our_hooks()? {
                vec![format!("removed the hooks from {}", host.settings_file())]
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
