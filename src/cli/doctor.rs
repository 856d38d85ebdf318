//! `trueup doctor`: the state of the hooks and the audits, what they cover, and trust.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::{Exit, trust};
use crate::audits::docs::DocKind;
use crate::audits::docs::classify::{self, Classifier};
use crate::audits::kit::Presence;
use crate::base::wording::{counted, printable};
use crate::commands::trust::Trusted;
use crate::config::Config;
use crate::engine::{Policy, Selection};
use crate::formats::languages::{Language, unparsed};
use crate::git::Repo;
use crate::hook::status::HooksFolder;
use crate::hook::{GitHook, agent};
use crate::os::{child, console};
use crate::output::palette::{GOOD, WARNING};
use crate::output::table::{Cell, Table};
use crate::snapshot::Snapshot;
use crate::{audits, commands, config};

/// How many docs of each kind are named.
const DOCS_NAMED: usize = 3;

pub(super) fn run(directory: &Path) -> Result<Exit> {
    let repo = Repo::discover(directory)?;
    // Printed first, so that a bad config does not hide it.
    console::print(&hooks(&repo)?)?;
    let snapshot = repo.work_tree_snapshot()?;
    let config = Policy::load(&snapshot)?.config;
    let sections = [audits(&snapshot, &config)?, coverage(&snapshot, &config), programs(&repo, &snapshot, &config)?];
    console::print(&format!("\n{}", sections.join("\n")))?;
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
    let git_hooks = GitHook::ALL.map(|hook| (hook.name(), hooks_folder.status(hook)));
    for (name, status) in git_hooks.into_iter().chain(agent::statuses(repo.require_work_tree()?)) {
        let state = if status.is_live { Cell::styled("live", GOOD) } else { Cell::styled("off", WARNING) };
        table.row([name.into(), state, status.detail.into()]);
    }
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
    let (mut without_files, mut turned_off) = (Vec::new(), Vec::new());
    for (name, presence) in by_files.chain([(commands::AUDIT, commands)]) {
        match presence {
            Presence::On(why) if rules.iter().any(|rule| rule.audit() == name) => {
                table.row([name.into(), Cell::styled("on", GOOD), why.into()]);
            }
            Presence::On(_) => turned_off.push(name),
            Presence::Off(_) => without_files.push(name),
        }
    }
    let mut off = Vec::new();
    if !turned_off.is_empty() {
        off.push(format!("{} (by `[rules]` in {})", turned_off.join(", "), config::FILE));
    }
    if !without_files.is_empty() {
        off.push(format!("{} (nothing here to check)", without_files.join(", ")));
    }
    Ok(table.render() + &if off.is_empty() { String::new() } else { format!("Off: {}\n", off.join("; ")) })
}

/// Which docs are read, and in which languages the code that they cite is understood.
fn coverage(snapshot: &Snapshot, config: &Config) -> String {
    let docs = Classifier::new(snapshot, config).classify(snapshot, |_| true);
    let mut table = Table::new(["Covered", "Files", "Which"]).align_right([1]);
    for (title, kind) in
        [("agent docs", Some(DocKind::Agent)), ("other docs", Some(DocKind::Other)), ("left out", None)]
    {
        let mut paths: Vec<_> = docs.iter().filter(|(_, it)| it.kind == kind).map(|(path, _)| *path).collect();
        paths.sort_by_key(|path| path.matches('/').count());
        let mut which = paths[..paths.len().min(DOCS_NAMED)].join(", ");
        if paths.len() > DOCS_NAMED {
            which += ", ...";
        }
        table.row([title, &paths.len().to_string(), &which]);
    }
    let code = || snapshot.files_below("").map(|(path, _)| path).filter(|path| !classify::is_foreign(path));
    table.row(languages_row("parsed code", code().filter_map(Language::of_file).map(|language| language.name)));
    table.row(languages_row("unparsed code", code().filter_map(unparsed::language_of)));
    table.render() + "A doc that calls itself a record is left out too; `trueup why PATH` says how one is treated.\n"
}

/// `languages` has a name for each file.
fn languages_row<'a>(title: &str, languages: impl Iterator<Item = &'a str>) -> [String; 3] {
    let mut counts = BTreeMap::<_, usize>::new();
    for language in languages {
        *counts.entry(language).or_default() += 1;
    }
    let named: Vec<_> = counts.iter().map(|(name, count)| format!("{name} ({count})")).collect();
    [title.to_owned(), counts.values().sum::<usize>().to_string(), named.join(", ")]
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
        let mut runs = words.join(" ");
        // A name with a variable in it is only known when it runs.
        if let Some(name) = words.first()
            && !name.contains('$')
            && child::find_program(name, root).is_none()
        {
            runs += &format!(" (`{name}` was not found)");
        }
        let state =
            if trusted.covers(permit) { Cell::styled("trusted", GOOD) } else { Cell::styled("untrusted", WARNING) };
        table.row([program.name.as_str().into(), state, runs.into()]);
    }
    let verdict = if permits.iter().all(|permit| trusted.covers(permit)) {
        "This clone is trusted."
    } else {
        "This clone is not trusted to run them all; `trueup trust` shows them and lets them run."
    };
    Ok(format!("{}{verdict}\n", table.render()))
}
