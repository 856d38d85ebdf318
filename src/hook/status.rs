//! Where git looks for hooks in this clone, and what it would find there.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::runners::Runner;
use super::{GitHook, shim};
use crate::base::repo_path;
use crate::git::Repo;
use crate::git::hooks::ConfiguredHook;

/// Added to the hooks directory's name, for the folder beside it that keeps the hooks we displace.
/// There a hook has its own name and depth still, and so finds its way as before.
const EARLIER_SUFFIX: &str = ".before-trueup";

/// A hooks directory, with links resolved.
pub struct Site {
    pub directory: PathBuf,
    pub reach: Reach,
    pub(super) root: PathBuf,
    configured: Vec<ConfiguredHook>,
    git_runs_configured: bool,
}

/// Who else a change to the hooks directory would reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reach {
    ThisClone,
    Tracked,
    /// It lies outside the repository.
    Shared,
}

/// Whether git runs a hook of ours, and by what route or why not.
pub struct Status {
    pub is_live: bool,
    pub detail: String,
}

impl Site {
    pub fn of(repo: &Repo) -> Result<Self> {
        Self::at(repo, &repo.hooks_directory()?)
    }

    pub(super) fn at(repo: &Repo, directory: &Path) -> Result<Self> {
        let directory = resolved(directory);
        let reach = match repo.work_tree().and_then(|root| directory.strip_prefix(root).ok()) {
            _ if directory.starts_with(repo.common_dir()) => Reach::ThisClone,
            Some(inside) if repo.index_snapshot()?.contains(&repo_path::from_os(inside)) => Reach::Tracked,
            Some(_) => Reach::ThisClone,
            None => Reach::Shared,
        };
        let configured = repo.configured_hooks();
        let git_runs_configured = !configured.is_empty() && repo.runs_configured_hooks();
        let root = repo.work_tree().unwrap_or(repo.git_dir()).to_owned();
        Ok(Self { directory, reach, root, configured, git_runs_configured })
    }

    pub(super) fn earlier_folder(&self) -> PathBuf {
        let mut folder = self.directory.clone().into_os_string();
        folder.push(EARLIER_SUFFIX);
        folder.into()
    }

    /// Where the hook that ours displaces from `slot` is kept.
    pub(super) fn earlier(&self, hook: GitHook, slot: &str) -> PathBuf {
        // pre-commit and prek move our script between the two slots, so it is the one to ask.
        let script = shim::read(&self.directory.join(slot));
        let named = slots(hook).into_iter().find(|slot| shim::runs_earlier(&script, slot));
        self.earlier_folder().join(named.as_deref().unwrap_or(slot))
    }

    pub(super) fn runner(&self, hook: GitHook) -> Option<Runner> {
        Runner::in_charge(&self.directory, &shim::read(&self.directory.join(hook.name())))
    }

    /// The name of the file that our script belongs in.
    pub(super) fn slot(&self, hook: GitHook) -> String {
        let [own, legacy] = slots(hook);
        let is_run_by_git = shim::is_executable(&self.directory.join(&own));
        if is_run_by_git && self.runner(hook) == Some(Runner::PreCommit) { legacy } else { own }
    }

    /// A path as the user would type it at the top of the work tree.
    pub fn shown(&self, path: &Path) -> String {
        repo_path::from_os(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// What runs this hook of ours without our script.
    pub(super) fn other_caller(&self, hook: GitHook) -> Option<String> {
        let is_caller =
            |configured: &&ConfiguredHook| !configured.disabled && shim::is_called_in(&configured.command, hook);
        if let Some(configured) = self.configured_for(hook).filter(|_| self.git_runs_configured).find(is_caller) {
            return Some(format!("`hook.{}.command` in git's config", configured.name));
        }
        let file = self.directory.join(hook.name());
        let script = shim::read(&file);
        if !shim::is_ours(&script) && shim::is_called_in(&script, hook) && shim::is_executable(&file) {
            return Some(self.shown(&file));
        }
        let runner = self.runner(hook).filter(|_| shim::is_executable(&file))?;
        Some(format!("{}, from {}", runner.name(), runner.config_calling(&self.root, &self.directory, hook)?))
    }

    pub fn status(&self, hook: GitHook) -> Status {
        let slot = self.slot(hook);
        let (file, earlier) = (self.directory.join(&slot), self.earlier(hook, &slot));
        let (script, shown) = (shim::read(&file), self.shown(&file));
        let (is_live, mut detail) = match self.other_caller(hook) {
            Some(caller) => (true, format!("run by {caller}")),
            None if self.directory.exists() && !self.directory.is_dir() => {
                (false, format!("`core.hooksPath` is {}, which turns hooks off", self.directory.display()))
            }
            None if !shim::is_ours(&script) => match self.runner(hook) {
                Some(runner) => {
                    (false, format!("{} does not run trueup; `trueup install` says what to do", runner.name()))
                }
                None if file.exists() => (false, format!("{shown} does not run trueup; `trueup install` adds it")),
                None => (false, "not installed; run `trueup install`".to_owned()),
            },
            None if !shim::is_executable(&file) => (false, format!("{shown} is not executable; run `trueup install`")),
            None if !shim::finds_trueup(&script) => {
                (false, format!("{shown} cannot find trueup; run `trueup install`"))
            }
            None if shim::is_executable(&earlier) => {
                (true, format!("{shown}, which first runs {}", self.shown(&earlier)))
            }
            None => (true, shown),
        };
        for configured in self.configured_for(hook) {
            let state = match (self.git_runs_configured, configured.disabled) {
                (false, _) => "which this version of git ignores",
                (true, true) => "which is disabled",
                (true, false) => "which git runs",
            };
            detail += &format!("; git's config has `hook.{}`, {state}", configured.name);
        }
        Status { is_live, detail }
    }

    fn configured_for(&self, hook: GitHook) -> impl Iterator<Item = &ConfiguredHook> {
        self.configured.iter().filter(move |configured| configured.events.iter().any(|event| event == hook.name()))
    }
}

/// The hook's own file, and the one that pre-commit and prek run before their own work.
pub(super) fn slots(hook: GitHook) -> [String; 2] {
    [hook.name().to_owned(), format!("{hook}.legacy")]
}

/// The path with its links followed, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    // Canonical paths on Windows have a prefix that the repository's own paths lack.
    let real = if cfg!(windows) { std::path::absolute(path) } else { path.canonicalize() };
    real.unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    })
}
