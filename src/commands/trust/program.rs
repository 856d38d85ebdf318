//! What the user is asked to trust.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::audits::kit::program::Program;
use crate::base::wording::printable;
use crate::commands::config::{Command, CommandHook};
use crate::config::{Config, RuleSetting};
use crate::finding::hex;

/// Trust records store this, so it must stay the same from release to release.
pub(super) fn program_hash(program: &Program) -> String {
    hex(&Sha256::digest(serde_json::json!([program.name, program.settings, program.hidden]).to_string()))
}

/// All that decides which programs a command starts, and on what.
pub fn command_program(command: &Command) -> Program {
    let settings = [
        ("run", command.run.words().to_vec()),
        ("fix", command.fix.as_ref().map(|fix| fix.words().to_vec()).unwrap_or_default()),
        ("files", command.patterns().unwrap_or_default().to_vec()),
        ("link", command.link.iter().map(|link| link.0.clone()).collect()),
    ];
    Program {
        name: format!("command `{}`", command.name()),
        settings: settings.into_iter().filter(|(_, words)| !words.is_empty()).collect(),
        hidden: Vec::new(),
    }
}

/// What starts a command without the user asking. Each is trusted by itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    PreCommit,
    PrePush,
    Agent,
    /// The repair that `fix` under `[hooks]` adds to pre-commit.
    HookFix,
}

impl Permission {
    pub fn place(self) -> &'static str {
        match self {
            Self::PreCommit => "the pre-commit hook",
            Self::PrePush => "the pre-push hook",
            Self::Agent => "the agent's hook",
            Self::HookFix => "the fixes of `[hooks] fix`",
        }
    }
}

impl From<CommandHook> for Permission {
    fn from(hook: CommandHook) -> Self {
        match hook {
            CommandHook::PreCommit => Self::PreCommit,
            CommandHook::PrePush => Self::PrePush,
            CommandHook::Agent => Self::Agent,
        }
    }
}

/// What the user grants in trusting a program: the program, and the hooks in which the config runs it.
pub struct Permit {
    pub program: Program,
    pub triggers: BTreeSet<Permission>,
}

impl Permit {
    pub fn for_command(command: &Command, config: &Config) -> Self {
        let is_off = config.setting_for(crate::commands::rule(command)) == Some(RuleSetting::Off);
        let mut triggers = BTreeSet::new();
        // No hook runs a detected command, so trusting one must not cover a `[[command]]` that copies it.
        if !is_off && command.detected_in.is_none() {
            triggers.extend(command.hooks.iter().copied().map(Permission::from));
        }
        if !is_off && config.hooks.fix {
            triggers.insert(Permission::HookFix);
        }
        Self { program: command_program(command), triggers }
    }

    /// The name and `mark`, then a line for each setting, safe to print.
    pub fn describe(&self, mark: &str) -> String {
        let mut text = format!("  {}{mark}\n", printable(&self.program.name));
        for (key, words) in &self.program.settings {
            text += &format!("    {key} = {}\n", printable(&Value::from(words.as_slice()).to_string()));
        }
        if !self.triggers.is_empty() {
            let places: Vec<_> = self.triggers.iter().map(|permission| permission.place()).collect();
            text += &format!("    in {}\n", places.join(", "));
        }
        text
    }
}
