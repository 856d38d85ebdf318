use std::path::Path;

use anyhow::Result;

use super::Exit;
pub use super::install::Args;
use super::install::{Agent, print_lines};
use crate::git::Repo;
use crate::hook::{claude, install};

pub fn run(args: Args, directory: &Path) -> Result<Exit> {
    let repo = Repo::discover_for_writing(directory)?;
    let mut lines = match args.agent {
        None => install::uninstall(&repo, args.when_shared())?,
        Some(Agent::Claude) => {
            let settings = claude::ClaudeSettings::read(repo.require_work_tree()?)?;
            settings.remove_our_hook()?;
            Vec::from_iter(settings.has_our_hook().then(|| format!("removed the Stop hook from {}", claude::SETTINGS)))
        }
    };
    if lines.is_empty() {
        lines.push("nothing was installed".to_owned());
    }
    print_lines(&lines)?;
    Ok(Exit::Passed)
}
