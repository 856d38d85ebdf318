//! `trueup trust`: letting the config's programs run.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::{Exit, common};
use crate::audits::kit::{Audit, Presence};
use crate::audits::stories::{StoriesAudit, knowledge_base};
use crate::base::wording::{counted, printable};
use crate::commands::trust::{Permit, Trusted};
use crate::config::Config;
use crate::engine::Policy;
use crate::git::Repo;
use crate::os::console;
use crate::snapshot::{Origin, Snapshot};
use crate::{commands, git};

#[derive(clap::Args)]
#[group(multiple = false)]
pub(super) struct TrustArgs {
    /// Take the config from the index in place of the work tree
    #[arg(long)]
    staged: bool,
    /// Take the config from this commit, and let programs run on the commit even if it was only fetched
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Withdraw all the trust given in this clone
    #[arg(long)]
    revoke: bool,
}

pub(super) fn run(args: TrustArgs, directory: &Path) -> Result<Exit> {
    let repo = Repo::discover_for_writing(directory)?;
    if args.revoke {
        Trusted::revoke_all(&repo)?;
        console::print("trueup: nothing is trusted in this clone now\n")?;
        return Ok(Exit::Passed);
    }
    let snapshot = if args.staged { repo.index_snapshot()? } else { common::snapshot(&repo, args.rev.as_deref())? };
    if show_and_record(&repo, &snapshot, &Policy::load(&snapshot)?.config)? == 0 {
        console::print("trueup: this repository names no programs, so there is nothing to trust\n")?;
    }
    Ok(Exit::Passed)
}

/// Lists the programs that the config names and trusts them. Returns how many there are.
pub(super) fn show_and_record(repo: &Repo, snapshot: &Snapshot, config: &Config) -> Result<usize> {
    let permits = permits(repo, snapshot, config);
    if permits.is_empty() {
        return Ok(0);
    }
    let trusted = Trusted::load(repo);
    let mut listing = String::new();
    for permit in &permits {
        listing += &permit.describe(mark(&trusted, permit));
    }
    let commit = if let Origin::Commit(commit) = snapshot.origin() { Some(commit) } else { None };
    trusted.add(repo, &permits, commit)?;
    let scripts = commit.map(|commit| format!(", and the scripts of {}", git::short(commit))).unwrap_or_default();
    console::print(&format!(
        "trueup: this clone now trusts {}{scripts}; `trueup trust --revoke` undoes that\n{listing}",
        counted(permits.len(), "program")
    ))?;
    Ok(permits.len())
}

/// The words that mark a program in the listing as newly trusted.
fn mark(trusted: &Trusted, permit: &Permit) -> &'static str {
    if trusted.covers(permit) {
        ""
    } else if trusted.has_program(&permit.program) {
        " (new: it runs in more hooks)"
    } else {
        " (new)"
    }
}

/// Everything that a repository can have us start.
pub(super) fn permits(repo: &Repo, snapshot: &Snapshot, config: &Config) -> Vec<Permit> {
    let detected = commands::detected_commands(snapshot, config);
    let commands = config.commands.iter().chain(&detected);
    let mut permits: Vec<_> = commands.map(|command| Permit::for_command(command, config)).collect();
    if config.stories.knowledge_base.is_some() || matches!(StoriesAudit.presence(snapshot, config), Presence::On(_)) {
        match knowledge_base::server_program(repo, snapshot, config) {
            Ok(server) => permits.extend(server.map(|program| Permit { program, triggers: BTreeSet::new() })),
            Err(error) => console::print_error(&format!("trueup: warning: {}\n", printable(&format!("{error:#}")))),
        }
    }
    permits
}
