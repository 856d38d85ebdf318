//! What git knows about hooks: where it looks for them, and what a push would publish.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::process::{Run, clear_git_variables};
use super::{ObjectId, Repo};
use crate::repo_path;

/// The first git that runs the hooks defined in its config.
const CONFIGURED_HOOKS_SINCE: [u32; 2] = [2, 54];

/// A hook defined by `hook.NAME.command` and `hook.NAME.event`.
#[derive(Debug, Default)]
pub struct ConfiguredHook {
    pub name: String,
    pub command: String,
    pub events: Vec<String>,
    pub disabled: bool,
}

/// The commits of a pushed ref that no remote has yet.
pub struct Unpublished {
    pub commits: Vec<ObjectId>,
    /// Their published parents.
    pub boundary: Vec<ObjectId>,
}

impl Repo {
    /// Where git looks for hook files. It may not exist.
    pub fn hooks_directory(&self) -> Result<PathBuf> {
        let start = self.work_tree().unwrap_or(self.git_dir());
        // Not our usual git, which is told to look for hooks nowhere.
        let mut git = Command::new("git");
        clear_git_variables(&mut git).current_dir(start).env("GIT_DIR", self.git_dir());
        Ok(start.join(repo_path::to_os(&git.args(["rev-parse", "--git-path", "hooks"]).line()?)))
    }

    pub fn configured_hooks(&self) -> Vec<ConfiguredHook> {
        // Git fails when nothing matches.
        let listed = self.git().args(["config", "-z", "--get-regexp", r"^hook\."]).line().unwrap_or_default();
        let mut hooks = BTreeMap::<&str, ConfiguredHook>::new();
        for record in listed.split('\0') {
            let (key, value) = record.split_once('\n').unwrap_or((record, "true"));
            let Some((name, setting)) = key.strip_prefix("hook.").and_then(|key| key.rsplit_once('.')) else {
                continue;
            };
            let hook =
                hooks.entry(name).or_insert_with(|| ConfiguredHook { name: name.to_owned(), ..Default::default() });
            match setting {
                "command" => hook.command = value.to_owned(),
                "event" if value.is_empty() => hook.events.clear(),
                "event" => hook.events.push(value.to_owned()),
                "enabled" => hook.disabled = ["false", "no", "off", "0", ""].contains(&value.to_lowercase().as_str()),
                _ => {}
            }
        }
        hooks.into_values().collect()
    }

    pub fn runs_configured_hooks(&self) -> bool {
        let version = self.git().arg("version").line().unwrap_or_default();
        let numbers =
            version.trim_start_matches("git version ").split('.').map_while(|number| number.parse::<u32>().ok());
        numbers.take(2).ge(CONFIGURED_HOOKS_SINCE)
    }

    /// `on_remote` is where the ref stands now, if this clone has that commit.
    pub fn unpublished(&self, tip: ObjectId, on_remote: Option<ObjectId>) -> Result<Unpublished> {
        let mut git = self.git();
        git.args(["rev-list", "--boundary", &tip.to_string(), "--not", "--remotes"]);
        let listed = git.args(on_remote.map(|commit| commit.to_string())).arg("--").line()?;
        Ok(Unpublished {
            commits: listed.lines().filter_map(|line| line.parse().ok()).collect(),
            boundary: listed.lines().filter_map(|line| line.strip_prefix('-')?.parse().ok()).collect(),
        })
    }

    /// The paths that these commits change, sorted. A merge changes only what differs from every parent.
    pub fn paths_changed_by(&self, commits: &[ObjectId]) -> Result<Vec<String>> {
        let input: String = commits.iter().map(|commit| format!("{commit}\n")).collect();
        let mut git = self.git();
        git.args(["diff-tree", "--stdin", "-r", "-c", "--root", "-z", "--name-only", "--no-commit-id", "--no-renames"]);
        let listed = git.with_input(input.as_bytes())?;
        let paths = listed.split(|byte| *byte == 0).filter(|path| !path.is_empty());
        Ok(paths.map(|path| repo_path::from_bytes(path).into_owned()).collect::<BTreeSet<_>>().into_iter().collect())
    }
}
