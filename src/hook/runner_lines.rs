//! The lines that make another runner start trueup. The whole team gets them through git, so they let someone who
//! lacks trueup carry on.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{GitHook, shim};
use crate::base::repo_path;

/// lefthook skips a command for which it has no files, as when a change only removes some. This one is always there.
const LEFTHOOK_FILES: &str = "git rev-parse --git-path HEAD";

/// Where a repository's developers get trueup from.
#[derive(Clone, Copy)]
pub(super) enum InstallRoute {
    NpmDependency,
    Other,
}

impl InstallRoute {
    pub fn of(root: &Path) -> Self {
        let manifest = shim::read(&root.join("package.json"));
        let manifest: Value = serde_json::from_str(manifest.trim_start_matches('\u{FEFF}')).unwrap_or_default();
        let lists_us = |section: &&str| !manifest[section]["trueup"].is_null();
        if ["devDependencies", "dependencies"].iter().any(lists_us) { Self::NpmDependency } else { Self::Other }
    }

    /// What someone who lacks trueup is told. It has no character that a shell or JSON would need escaped.
    pub fn missing_notice(self) -> &'static str {
        match self {
            Self::NpmDependency => "trueup is not installed, so its check was skipped; run npm install",
            Self::Other => "trueup is not installed, so its check was skipped; see Install in the README of trueup",
        }
    }

    /// One line of shell, with no single quote in it.
    fn line(self, hook: GitHook, arguments: &str) -> String {
        let notice = self.missing_notice();
        match self {
            // `trueup-native` is the binary itself, which saves starting Node. pnpm does not link it.
            Self::NpmDependency => format!(
                r#"if trueup=$(PATH=node_modules/.bin:$PATH; command -v trueup-native || command -v trueup); then "$trueup" hook {hook}{arguments}; else echo "{notice}"; fi"#
            ),
            Self::Other => format!(
                r#"if command -v trueup >/dev/null; then trueup hook {hook}{arguments}; else echo "{notice}"; fi"#
            ),
        }
    }

    /// The line for a hook's shell script.
    pub fn shell_line(self, hook: GitHook) -> String {
        self.line(hook, if hook == GitHook::PreCommit { "" } else { r#" "$@""# })
    }

    /// In the language of `config`, which is the name of lefthook's file.
    pub fn lefthook_entries(self, config: &str, hooks: &[GitHook]) -> String {
        let commands = hooks.iter().map(|hook| (*hook, self.lefthook_command(*hook)));
        let settings = |command: &Map<String, Value>, indent: &str, separator: &str| -> String {
            // YAML and TOML write these values alike.
            let written = |value: &Value| value.as_str().map_or(value.to_string(), |text| format!("'{text}'"));
            command.iter().map(|(key, value)| format!("{indent}{key}{separator}{}\n", written(value))).collect()
        };
        match repo_path::extension(config) {
            Some("toml") => commands
                .map(|(hook, command)| format!("[{hook}.commands.trueup]\n{}", settings(&command, "", " = ")))
                .collect(),
            Some("json" | "jsonc") => {
                let entries = commands.map(|(hook, command)| (hook.name(), json!({"commands": {"trueup": command}})));
                format!("{:#}\n", entries.collect::<Value>())
            }
            _ => commands
                .map(|(hook, command)| {
                    format!("{hook}:\n  commands:\n    trueup:\n{}", settings(&command, "      ", ": "))
                })
                .collect(),
        }
    }

    fn lefthook_command(self, hook: GitHook) -> Map<String, Value> {
        let mut command = Map::new();
        if hook == GitHook::PostMerge {
            command.insert("run".to_owned(), self.line(hook, " {1}").into());
            return command;
        }
        command.insert("run".to_owned(), format!("{} # {{files}}", self.line(hook, "")).into());
        command.insert("files".to_owned(), LEFTHOOK_FILES.into());
        if hook == GitHook::PrePush {
            command.insert("use_stdin".to_owned(), true.into());
        }
        command
    }
}
