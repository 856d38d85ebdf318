//! The lines that make another runner start trueup. The whole team gets them through git, so they let someone who
//! lacks trueup carry on.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::GitHook;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::formats::manifests::package_json;

/// lefthook skips a command for which it has no files, as when a change only removes some. This one is always there.
const LEFTHOOK_FILES: &str = "git rev-parse --path-format=relative --git-path HEAD";

/// Where a repository's developers get trueup from.
#[derive(Clone, Copy)]
pub(super) enum InstallRoute {
    NpmDependency,
    Other,
}

impl InstallRoute {
    pub fn of(root: &Path) -> Self {
        let text = Text::decode(std::fs::read(root.join("package.json")).unwrap_or_default());
        let manifest = package_json::FORMAT.parse_or_unknown("package.json", text.as_str());
        if manifest.dependencies.contains("trueup") { Self::NpmDependency } else { Self::Other }
    }

    /// What someone who lacks trueup is told. It has no character that a shell or JSON would need escaped.
    pub fn missing_notice(self) -> &'static str {
        match self {
            Self::NpmDependency => "trueup is not installed, so its check was skipped; run npm install",
            Self::Other => "trueup is not installed, so its check was skipped; see Install in the README of trueup",
        }
    }

    /// The names by which a hook, which starts in the root, may find trueup. The best is first.
    fn programs(self) -> &'static [&'static str] {
        match self {
            // `trueup-native` is the binary itself, which saves starting Node. pnpm does not link it.
            Self::NpmDependency => &["node_modules/.bin/trueup-native", "node_modules/.bin/trueup"],
            Self::Other => &["trueup"],
        }
    }

    /// One line of shell. It adds no double quote, since lefthook on Windows passes those on unescaped.
    fn line(self, hook: GitHook, arguments: &str) -> String {
        let attempt = |program| format!("command -v {program} >/dev/null; then {program} hook {hook}{arguments}");
        let attempts: Vec<_> = self.programs().iter().map(attempt).collect();
        format!("if {}; else echo '{}'; fi", attempts.join("; elif "), self.missing_notice())
    }

    /// The line for a hook's shell script.
    pub fn shell_line(self, hook: GitHook) -> String {
        self.line(hook, if hook == GitHook::PreCommit { "" } else { r#" "$@""# })
    }

    /// In the language of `config`, which is the name of lefthook's file.
    pub fn lefthook_entries(self, config: &str, hooks: &[GitHook]) -> String {
        let commands = hooks.iter().map(|hook| (*hook, self.lefthook_command(*hook)));
        let settings = |command: &Map<String, Value>, indent: &str, separator: &str| -> String {
            // YAML and TOML write these values as JSON does.
            command.iter().map(|(key, value)| format!("{indent}{key}{separator}{value}\n")).collect()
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
