use anyhow::Result;

use super::{Verdict, common};
use crate::audits::stories::Stories;
use crate::audits::{Audit, Presence};
use crate::config::Config;
use crate::engine::{Policy, commands};
use crate::git::{Repo, Snapshot};
use crate::services::knowledge_base;
use crate::services::trust::{Program, Trusted};
use crate::wording::{counted, printable};
use crate::{console, repair};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Take the config from the index in place of the work tree
    #[arg(long)]
    staged: bool,
    /// Take the config from this commit
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Withdraw all the trust given in this clone
    #[arg(long)]
    revoke: bool,
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    if args.revoke {
        Trusted::revoke_all(&repo)?;
        console::print("trueup: nothing is trusted in this clone now\n")?;
        return Ok(Verdict::Passed);
    }
    let snapshot = if args.staged { repo.index_snapshot()? } else { common::snapshot(&repo, args.rev.as_deref())? };
    if show_and_record(&repo, &snapshot, &Policy::load(&snapshot)?.config)? == 0 {
        console::print("trueup: this repository names no programs, so there is nothing to trust\n")?;
    }
    Ok(Verdict::Passed)
}

/// Gives the number of programs.
pub(super) fn show_and_record(repo: &Repo, snapshot: &Snapshot, config: &Config) -> Result<usize> {
    let programs = programs(repo, snapshot, config);
    if !programs.is_empty() {
        Trusted::load(repo).add(repo, &programs)?;
        console::print(&format!(
            "trueup: this clone now trusts {}; `trueup trust --revoke` undoes that\n{}",
            counted(programs.len(), "program"),
            programs.iter().map(Program::describe).collect::<String>()
        ))?;
    }
    Ok(programs.len())
}

/// Everything that a repository can have us start.
pub(super) fn programs(repo: &Repo, snapshot: &Snapshot, config: &Config) -> Vec<Program> {
    let detected = repair::detected_commands(snapshot, config);
    let mut programs: Vec<_> = config.commands.iter().chain(&detected).map(commands::program).collect();
    if config.stories.knowledge_base.is_some() || matches!(Stories.presence(snapshot, config), Presence::On(_)) {
        match knowledge_base::server_program(repo, snapshot, config) {
            Ok(server) => programs.extend(server),
            Err(error) => console::print_error(&format!("trueup: warning: {}\n", printable(&format!("{error:#}")))),
        }
    }
    programs
}
