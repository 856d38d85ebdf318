use std::path::Path;

use anyhow::Result;

use super::{Exit, trust};
use crate::audits::kit::Presence;
use crate::base::wording::{counted, printable};
use crate::commands::trust::Trusted;
use crate::config::Config;
use crate::engine::{Policy, Selection};
use crate::git::Repo;
use crate::hook::status::HooksFolder;
use crate::hook::{GitHook, claude};
use crate::os::{child, console};
use crate::output::palette::{GOOD, WARNING};
use crate::output::table::{Cell, Table};
use crate::snapshot::Snapshot;
use crate::{audits, commands, config};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, directory: &Path) -> Result<Exit> {
    let repo = Repo::discover(directory)?;
    // Printed first, so that a bad config does not hide it.
    console::print(&hooks(&repo)?)?;
    let snapshot = repo.work_tree_snapshot()?;
    let config = Policy::load(&snapshot)?.config;
    console::print(&format!("\n{}\n{}", audits(&snapshot, &config)?, programs(&repo, &snapshot, &config)?))?;
    if let Some(refusal) = repo.refusal() {
        console::print(&format!("Nothing is run or written here: {}.\n", printable(&refusal.to_string())))?;
    }
    if repo.is_shallow() {
        console::print(
            "This clone is shallow, so history is no evidence here; `git fetch --unshallow` completes it.\n",
        )?;
    }
    Ok(Exit::Passed)
}

fn hooks(repo: &Repo) -> Result<String> {
    let hooks_folder = HooksFolder::of(repo)?;
    let mut table = Table::new(["Hook", "State", "Detail"]);
    for hook in GitHook::ALL {
        let status = hooks_folder.status(hook);
        table.row([hook.name().into(), state(status.is_live, "live", "off"), status.detail.into()]);
    }
    let (is_live, detail) = match claude::ClaudeSettings::read(repo.require_work_tree()?) {
        Ok(settings) if !settings.has_our_hook() => (false, "`trueup install --agent claude` adds it".to_owned()),
        Ok(_) if which::which("trueup").is_err() => {
            (false, format!("{} has it, but `trueup` is not on PATH", claude::SETTINGS))
        }
        Ok(_) => (true, claude::SETTINGS.to_owned()),
        Err(error) => (false, format!("{error:#}")),
    };
    table.row(["agent".into(), state(is_live, "live", "off"), detail.into()]);
    Ok(table.render())
}

fn audits(snapshot: &Snapshot, config: &Config) -> Result<String> {
    let rules = Selection::default().rules(config)?;
    let by_files = audits::ALL.iter().map(|audit| (audit.name(), audit.presence(snapshot, config)));
    let commands = match config.commands.len() {
        0 => Presence::Off(format!("there is no `[[command]]` in {}", config::FILE)),
        count => Presence::On(format!("{} has {}", config::FILE, counted(count, "command"))),
    };
    let mut table = Table::new(["Audit", "State", "Why"]);
    for (name, presence) in by_files.chain([(commands::AUDIT, commands)]) {
        let (is_on, why) = match presence {
            Presence::On(why) if rules.iter().any(|rule| rule.audit() == name) => (true, why),
            Presence::On(_) => (false, format!("`[rules]` in {} turns it off", config::FILE)),
            Presence::Off(why) => (false, why),
        };
        table.row([name.into(), state(is_on, "on", "off"), why.into()]);
    }
    Ok(table.render())
}

fn programs(repo: &Repo, snapshot: &Snapshot, config: &Config) -> Result<String> {
    let permits = trust::permits(repo, snapshot, config);
    if permits.is_empty() {
        return Ok("This repository names no programs, so there is nothing to trust.\n".to_owned());
    }
    let (trusted, root) = (Trusted::load(repo), repo.require_work_tree()?);
    let mut table = Table::new(["Program", "State", "Runs"]);
    for permit in &permits {
        let program = &permit.program;
        let words = program
            .settings
            .iter()
            .find(|(key, _)| *key == "run")
            .map(|(_, words)| words.as_slice())
            .unwrap_or_default();
        let is_missing = |name: &&String| !name.contains('$') && child::find_program(name, root).is_none();
        let missing = words.first().filter(is_missing).map(|name| format!(" (`{name}` was not found)"));
        let runs = words.join(" ") + &missing.unwrap_or_default();
        table.row([program.name.as_str().into(), state(trusted.covers(permit), "trusted", "untrusted"), runs.into()]);
    }
    let verdict = match permits.iter().all(|permit| trusted.covers(permit)) {
        true => "This clone is trusted.",
        false => "This clone is not trusted to run them all; `trueup trust` shows them and lets them run.",
    };
    Ok(format!("{}{verdict}\n", table.render()))
}

fn state(is_good: bool, good: &str, bad: &str) -> Cell {
    let (word, colour) = if is_good { (good, GOOD) } else { (bad, WARNING) };
    Cell::styled(word, colour)
}
