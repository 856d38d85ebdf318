//! Which rules a run uses.

use anyhow::{Result, bail};

use super::sources;
use crate::base::wording::nearest;
use crate::config::{Config, RuleSetting};
use crate::finding::Rule;

/// Audit names and rule ids. An empty `select` means all.
#[derive(Debug, Default, Clone)]
pub struct Selection {
    pub select: Vec<String>,
    pub ignore: Vec<String>,
}

impl Selection {
    pub fn only(name: &str) -> Self {
        Self { select: vec![name.to_owned()], ignore: Vec::new() }
    }

    /// Whether the user named this rule or its audit.
    pub fn asks_for(&self, rule: &Rule) -> bool {
        self.select.iter().any(|name| rule.is_named_by(name))
    }

    pub fn rules(&self, config: &Config) -> Result<Vec<&'static Rule>> {
        let mut rules = known_rules(config);
        if let Some(problem) = self.select.iter().chain(&self.ignore).find_map(|name| unknown_name(name, &rules)) {
            bail!(problem);
        }
        rules.retain(|rule| self.includes(rule, config));
        Ok(rules)
    }

    fn includes(&self, rule: &Rule, config: &Config) -> bool {
        if self.ignore.iter().any(|name| rule.is_named_by(name)) {
            return false;
        }
        // Selecting a rule by its own id turns it on, whatever the config says.
        if self.select.iter().any(|name| name == rule.id) {
            return true;
        }
        let is_turned_off = config.setting_for(rule) == Some(RuleSetting::Off);
        let lacks_opt_in = rule.opt_in && !config.rules.contains_key(rule.id);
        if is_turned_off || lacks_opt_in {
            return false;
        }
        self.select.is_empty() || self.asks_for(rule)
    }
}

/// The built-in rules, and one for each configured command.
pub fn known_rules(config: &Config) -> Vec<&'static Rule> {
    sources::all().into_iter().flat_map(|source| source.rules(config)).collect()
}

/// What to tell the user if `name` is neither an audit nor one of these rules.
pub fn unknown_name(name: &str, rules: &[&'static Rule]) -> Option<String> {
    let audits = sources::all().into_iter().map(|source| source.name());
    let names: Vec<_> = audits.chain(rules.iter().map(|rule| rule.id)).collect();
    if names.contains(&name) {
        return None;
    }
    let without_audit = names.iter().copied().find(|id| id.split_once('/').is_some_and(|(_, rest)| rest == name));
    Some(match without_audit.or_else(|| nearest(name, names)) {
        Some(likely) => format!("`{name}` is not a rule or an audit; did you mean `{likely}`?"),
        None => format!("`{name}` is not a rule or an audit; `trueup explain` lists them"),
    })
}

pub(super) fn validate_rule_settings(config: &Config) -> Result<()> {
    let rules = known_rules(config);
    match config.rules.keys().find_map(|name| Some((name.span().start, unknown_name(name.get_ref(), &rules)?))) {
        Some((offset, problem)) => Err(config.error_at(offset, &problem)),
        None => Ok(()),
    }
}
