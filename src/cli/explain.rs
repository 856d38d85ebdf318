//! `trueup explain`: the rules, or one rule in full.

use std::path::Path;

use anyhow::{Result, bail};

use super::Exit;
use crate::base::wording::printable_lines;
use crate::config::Config;
use crate::engine;
use crate::engine::Policy;
use crate::git::Repo;
use crate::os::console;
use crate::output::rules;

#[derive(clap::Args)]
pub(super) struct ExplainArgs {
    /// A rule id, a check number or an audit
    rule: Option<String>,
    /// Print every built-in rule in full, as Markdown
    #[arg(long, conflicts_with = "rule")]
    reference: bool,
}

pub(super) fn run(args: ExplainArgs, directory: &Path) -> Result<Exit> {
    // Inside a repository its commands are rules too.
    let local_config = || Some(Policy::load(&Repo::discover(directory).ok()?.work_tree_snapshot().ok()?).ok()?.config);
    let config = if args.reference { Config::default() } else { local_config().unwrap_or_default() };
    let mut known = engine::known_rules(&config);
    let text = match args.rule.as_deref() {
        None if args.reference => rules::reference(&known),
        None => rules::list(&known),
        Some(name) if let Some(rule) = known.iter().find(|rule| rule.id == name || rule.number == Some(name)) => {
            rules::describe(rule)
        }
        Some(name) if let Some(problem) = engine::unknown_name(name, &known) => bail!(problem),
        Some(audit) => {
            known.retain(|rule| rule.audit() == audit);
            if known.is_empty() {
                format!("`{audit}` has no rules here: each `[[command]]` in trueup.toml adds one")
            } else {
                rules::list(&known)
            }
        }
    };
    console::print(&(printable_lines(&text) + "\n"))?;
    Ok(Exit::Passed)
}
