//! What git knows about hooks: where it looks for them, and what a push would publish.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::process::RunGit;
use super::{ObjectId, Repo};
use crate::base::repo_path;
use crate::os::git_variables::clear_git_variables;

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

/// The commits of a whole push that no remote-tracking branch has, each with its parents.
pub struct PushGraph {
    parents: FxHashMap<ObjectId, Vec<ObjectId>>,
}

impl PushGraph {
    /// `on_remote` is where the ref stands now, if this clone has that commit.
    pub fn unpublished(&self, tip: ObjectId, on_remote: Option<ObjectId>) -> Unpublished {
        let published = match on_remote {
            Some(commit) => self.walk(commit, &FxHashSet::default()).commits.into_iter().collect(),
            None => FxHashSet::default(),
        };
        self.walk(tip, &published)
    }

    fn walk(&self, tip: ObjectId, published: &FxHashSet<ObjectId>) -> Unpublished {
        let mut found = Unpublished { commits: Vec::new(), boundary: Vec::new() };
        let mut seen = FxHashSet::default();
        let mut pending = vec![tip];
        while let Some(commit) = pending.pop() {
            if !seen.insert(commit) {
                continue;
            }
            match self.parents.get(&commit) {
                Some(parents) if !published.contains(&commit) => {
                    found.commits.push(commit);
                    pending.extend(parents);
                }
                _ => found.boundary.push(commit),
            }
        }
        found
    }
}

impl Repo {
    /// Where git looks for hook files. It may not exist.
    pub fn hooks_directory(&self) -> Result<PathBuf> {
        let start = self.work_tree().unwrap_or(self.git_dir());
        // `Repo::git` cannot answer this, since it overrides `core.hooksPath`.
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

    /// `tips` are the pushed commits, and those that their refs stand at on the remote.
    pub fn push_graph(&self, tips: &[ObjectId]) -> Result<PushGraph> {
        let mut git = self.git();
        git.args(["rev-list", "--parents", "--stdin", "--not", "--remotes", "--"]);
        let listed = git.with_input(one_on_each_line(tips).as_bytes())?;
        let mut parents = FxHashMap::default();
        for line in String::from_utf8_lossy(&listed).lines() {
            let mut ids = line.split(' ').filter_map(|word| word.parse::<ObjectId>().ok());
            if let Some(commit) = ids.next() {
                parents.insert(commit, ids.collect());
            }
        }
        Ok(PushGraph { parents })
    }

    /// The paths that each of these commits changes. A merge changes only what differs from every parent.
    pub fn paths_changed_by(&self, commits: &[ObjectId]) -> Result<FxHashMap<ObjectId, Vec<String>>> {
        let mut changed = FxHashMap::<ObjectId, Vec<String>>::default();
        if commits.is_empty() {
            return Ok(changed);
        }
        let mut git = self.git();
        git.args(["diff-tree", "--stdin", "-r", "-c", "--root", "-z", "--raw", "--always", "--no-renames"]);
        let listed = git.with_input(one_on_each_line(commits).as_bytes())?;
        // A commit's id, then for each file a field that starts with a colon, and the path.
        let mut fields = listed.split(|byte| *byte == 0).map(repo_path::from_bytes);
        let mut commit = commits[0];
        while let Some(field) = fields.next() {
            if field.starts_with(':') {
                changed.entry(commit).or_default().extend(fields.next().map(String::from));
            } else if let Ok(id) = field.parse() {
                commit = id;
                changed.entry(commit).or_default();
            }
        }
        Ok(changed)
    }
}

fn one_on_each_line(commits: &[ObjectId]) -> String {
    commits.iter().map(|commit| format!("{commit}\n")).collect()
}
