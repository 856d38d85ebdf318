//! Which commands are due, and the files that each is handed.

use super::config::{Command, CommandHook};
use super::rule;
use crate::audits::kit::environment::Environment;
use crate::base::repo_path;
use crate::config::Config;
use crate::finding::Rule;
use crate::git::Repo;
use crate::snapshot::{Base, Located, Snapshot};

/// What the commands are to check.
pub struct CommandScope<'a> {
    pub repo: &'a Repo,
    pub environment: &'a Environment,
    pub snapshot: &'a Snapshot,
    pub bases: &'a [Base],
    pub config: &'a Config,
    /// The selected rules.
    pub wanted: &'a [&'static Rule],
    /// The hook that is running. `None` if the user asked for the check.
    pub hook: Option<CommandHook>,
    /// The files and folders that the user named. If there are any, all other paths are left out.
    pub chosen_paths: &'a [String],
    /// Stands in for the paths that differ from every base.
    pub changed_paths: Option<&'a [String]>,
    /// Use a temporary worktree even if the disk matches the snapshot.
    pub isolate: bool,
}

/// A command that is due.
#[derive(Debug, Clone)]
pub struct Job<'a> {
    pub command: &'a Command,
    /// What `{files}` stands for. Empty if neither `run` nor `fix` has it.
    pub files: Vec<String>,
}

impl Job<'_> {
    /// The snapshot's files that the command line itself names, such as a script or its settings.
    pub(super) fn files_on_command_line(&self, snapshot: &Snapshot) -> Vec<String> {
        let mut files = Vec::new();
        for word in self.command.run.words() {
            let value = word.split_once('=').map_or(word.as_str(), |(_, value)| value);
            if !value.starts_with('/')
                && let Some(path) = repo_path::join("", value)
                && let Located::File(real) = snapshot.locate(&path)
            {
                files.extend([path, real]);
            }
        }
        files.dedup();
        files
    }
}

struct PathInScope<'a> {
    path: &'a str,
    /// Removed files, links and submodules make a command due, but are not handed to it.
    is_file: bool,
}

impl<'a> CommandScope<'a> {
    /// The selected commands that cover a path in the scope, trusted or not.
    pub fn jobs(&self) -> Vec<Job<'a>> {
        let selected: Vec<_> = self.config.commands.iter().filter(|command| self.selects(command)).collect();
        if selected.is_empty() {
            return Vec::new();
        }
        let mut paths = self.changed_or_all_paths();
        paths.retain(|it| !self.config.exclude.matches(it.path) && self.is_chosen(it.path));
        selected.into_iter().filter_map(|command| job_for(command, &paths)).collect()
    }

    fn selects(&self, command: &Command) -> bool {
        self.wanted.contains(&rule(command)) && self.hook.is_none_or(|hook| command.hooks.contains(&hook))
    }

    fn is_chosen(&self, path: &str) -> bool {
        self.chosen_paths.is_empty() || self.chosen_paths.iter().any(|chosen| repo_path::is_within(path, chosen))
    }

    /// The paths that differ from every base, or all of them if there is no base.
    fn changed_or_all_paths(&self) -> Vec<PathInScope<'a>> {
        if let Some(changed) = self.changed_paths {
            let is_file = |path: &str| self.snapshot.entry(path).is_some_and(|entry| entry.kind.is_file());
            return changed.iter().map(|path| PathInScope { path, is_file: is_file(path) }).collect();
        }
        let Some((first, others)) = self.bases.split_first() else {
            let all = self.snapshot.files_below("");
            return all.map(|(path, entry)| PathInScope { path, is_file: entry.kind.is_file() }).collect();
        };
        let changed = first.change.files().iter();
        changed
            .filter(|file| others.iter().all(|base| base.change.get(&file.path).is_some()))
            .map(|file| PathInScope { path: &file.path, is_file: file.new.is_some_and(|entry| entry.kind.is_file()) })
            .collect()
    }
}

/// `None` if the command has nothing to check.
fn job_for<'a>(command: &'a Command, paths: &[PathInScope]) -> Option<Job<'a>> {
    let mut covered = paths.iter().filter(|it| command.covers(it.path)).peekable();
    covered.peek()?;
    if !command.run.takes_files() && !command.fix_takes_files() {
        return Some(Job { command, files: Vec::new() });
    }
    let files: Vec<_> = covered.filter(|it| it.is_file).map(|it| it.path.to_owned()).collect();
    if command.run.takes_files() && files.is_empty() {
        return None;
    }
    Some(Job { command, files })
}
