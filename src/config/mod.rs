//! `trueup.toml`: its top-level keys, and errors that point into it. Each section's keys and checks are
//! declared in the `config.rs` of the audit that reads them.

pub mod arguments;
mod fix;
mod globs;
mod hooks;
mod required_version;
pub mod timeout;

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

pub use self::globs::Globs;
use crate::audits::{docs, project, stories, tracks, workflows};
use crate::base::text::Text;
use crate::base::wording::nearest;
use crate::commands;
use crate::finding::{Rule, Severity};
use crate::formats::toml::{check_size, syntax_error};

pub const FILE: &str = "trueup.toml";

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The releases of trueup that may be used here, such as `>=0.1`.
    pub required_version: Option<String>,
    /// The lowest severity that fails a check. The default is `high`.
    pub fail_on: Option<Severity>,
    /// Files in which nothing is reported.
    pub exclude: Globs,
    /// Files that no fix may touch.
    pub protected: Option<Globs>,
    /// For a rule id or a whole audit, `off` or the severity of its findings.
    #[schemars(with = "BTreeMap<String, RuleSetting>")]
    pub rules: BTreeMap<Spanned<String>, RuleSetting>,
    pub hooks: hooks::Hooks,
    pub fix: fix::FixConfig,
    #[serde(rename = "command")]
    pub commands: Vec<commands::config::Command>,
    pub docs: docs::config::DocsConfig,
    pub tracks: tracks::config::Tracks,
    pub workflows: workflows::config::Workflows,
    pub stories: stories::config::Stories,
    pub project: project::config::Project,
    /// The file's text, for locating a setting by its span.
    #[serde(skip)]
    pub text: Option<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleSetting {
    Off,
    Note,
    Low,
    Medium,
    High,
    Critical,
}

impl RuleSetting {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Note => Some(Severity::Note),
            Self::Low => Some(Severity::Low),
            Self::Medium => Some(Severity::Medium),
            Self::High => Some(Severity::High),
            Self::Critical => Some(Severity::Critical),
        }
    }
}

impl Config {
    pub fn parse(text: Text) -> Result<Self> {
        check_size(text.as_str()).map_err(|error| anyhow!("{FILE}: {error}"))?;
        if let Some((offset, problem)) = required_version::objection(text.as_str()) {
            return Err(error_in(&text, offset, &problem));
        }
        let config: Self = toml::from_str(text.as_str()).map_err(|error| {
            let error = syntax_error(&error);
            error_in(&text, error.offset, &with_nearest_name(&error.message))
        })?;
        if let Some((offset, problem)) = config.stories.dangling_alias() {
            return Err(error_in(&text, offset, &problem));
        }
        Ok(Self { text: Some(text), ..config })
    }

    /// An error about the setting at this offset of the file.
    pub fn error_at(&self, offset: usize, message: &str) -> anyhow::Error {
        self.text.as_ref().map_or_else(|| anyhow!("{FILE}: {message}"), |text| error_in(text, offset, message))
    }

    /// The rule's own setting, or else its audit's.
    pub fn setting_for(&self, rule: &Rule) -> Option<RuleSetting> {
        self.rules.get(rule.id).or_else(|| self.rules.get(rule.audit())).copied()
    }
}

fn error_in(text: &Text, offset: usize, message: &str) -> anyhow::Error {
    let position = text.position(offset);
    anyhow!("{FILE}:{}:{}: {message}", position.line, position.column)
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`" to lead with the likeliest one.
fn with_nearest_name(message: &str) -> String {
    let message =
        message.trim().replacen("unknown field", "unknown key", 1).replacen("unknown variant", "unknown value", 1);
    let mut quoted = message.split('`').skip(1).step_by(2);
    match (quoted.next().and_then(|unknown| nearest(unknown, quoted)), message.split_once(", expected")) {
        (Some(name), Some((problem, _))) if message.starts_with("unknown") => {
            format!("{problem}; did you mean `{name}`?")
        }
        _ => message,
    }
}
