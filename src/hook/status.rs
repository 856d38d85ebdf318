//! Where git looks for hooks in this clone, and what it would find there.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::runners::HookRunner;
use super::{GitHook, runners, shim};
use crate::base::repo_path;
use crate::git::Repo;
use crate::git::hooks::ConfiguredHook;

/// Added to the hooks directory's name, for the folder beside it that keeps the hooks we displace.
/// A hook keeps its name and its depth there, so `$0` and relative paths still work.
const EARLIER_SUFFIX: &str = ".before-trueup";

/// A hooks directory, with links resolved.
pub struct HooksFolder {
    pub(super) path: PathBuf,
    pub(super) sharing: FolderSharing,
    pub(super) root: PathBuf,
    configured: Vec<ConfiguredHook>,
    git_runs_configured: bool,
}

/// Who else a change to the hooks directory would reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum FolderSharing {
    ThisClone,
    /// Every clone gets it through git.
    Tracked,
    /// Other repositories may use it too.
    OutsideRepository,
}

/// Whether git runs a hook of ours, and by what route or why not.
pub struct HookStatus {
    pub is_live: bool,
    pub detail: String,
}

impl HookStatus {
    pub fn live(detail: String) -> Self {
        Self { is_live: true, detail }
    }

    pub fn off(detail: String) -> Self {
        Self { is_live: false, detail }
    }
}

impl HooksFolder {
    pub fn of(repo: &Repo) -> Result<Self> {
        Self::at(repo, &repo.hooks_directory()?)
    }

    pub(super) fn at(repo: &Repo, directory: &Path) -> Result<Self> {
        let directory = resolved(directory);
        let sharing = match repo.work_tree().and_then(|root| directory.strip_prefix(root).ok()) {
            _ if directory.starts_with(repo.common_dir()) => FolderSharing::ThisClone,
            Some(inside) if repo.index_snapshot()?.contains(&repo_path::from_os(inside)) => FolderSharing::Tracked,
            Some(_) => FolderSharing::ThisClone,
            None => FolderSharing::OutsideRepository,
        };
        let configured = repo.configured_hooks();
        let git_runs_configured = !configured.is_empty() && repo.runs_configured_hooks();
        let root = repo.work_tree().unwrap_or(repo.git_dir()).to_owned();
        Ok(Self { path: directory, sharing, root, configured, git_runs_configured })
    }

    pub(super) fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// The folder that keeps the user's hooks from before ours.
    pub(super) fn earlier_folder(&self) -> PathBuf {
        let mut folder = self.path.clone().into_os_string();
        folder.push(EARLIER_SUFFIX);
        folder.into()
    }

    /// Where the hook that ours displaces from `slot` is kept.
    pub(super) fn earlier(&self, hook: GitHook, slot: &str) -> PathBuf {
        // pre-commit and prek move our script between the two slots, so read the kept name from the script.
        let script = shim::read(&self.file(slot));
        let named = slots(hook).into_iter().find(|slot| shim::runs_earlier(&script, slot));
        self.earlier_folder().join(named.as_deref().unwrap_or(slot))
    }

    pub(super) fn runner(&self, hook: GitHook) -> Option<HookRunner> {
        HookRunner::in_charge(&self.path, &shim::read(&self.file(hook.name())))
    }

    /// The name of the file that our script belongs in.
    pub(super) fn slot(&self, hook: GitHook) -> String {
        let [own, legacy] = slots(hook);
        let is_run_by_git = shim::is_executable(&self.file(&own));
        if is_run_by_git && self.runner(hook) == Some(HookRunner::PreCommit) { legacy } else { own }
    }

    /// A path as the user would type it at the top of the work tree.
    pub(super) fn shown(&self, path: &Path) -> String {
        repo_path::from_os(path.strip_prefix(&self.root).unwrap_or(path))
    }

    /// What runs this hook of ours without our script.
    pub(super) fn other_caller(&self, hook: GitHook) -> Option<String> {
        for configured in self.configured_for(hook).filter(|it| self.git_runs_configured && !it.disabled) {
            if shim::is_called_in(&configured.command, hook) {
                return Some(format!("`hook.{}.command` in git's config", configured.name));
            }
            if let Some(caller) = HookRunner::started_by(&configured.command).and_then(|it| self.call_by(it, hook)) {
                return Some(caller);
            }
        }
        let file = self.file(hook.name());
        if !shim::is_executable(&file) {
            return None;
        }
        let script = shim::read(&file);
        if !shim::is_ours(&script) && shim::is_called_in(&script, hook) {
            return Some(self.shown(&file));
        }
        self.call_by(self.runner(hook)?, hook)
    }

    fn call_by(&self, runner: HookRunner, hook: GitHook) -> Option<String> {
        Some(format!("{}, from {}", runner.name(), runner.config_calling(&self.root, &self.path, hook)?))
    }

    /// Whether husky runs this hook of ours after another command, which may have used up the hook's input.
    pub(super) fn runs_after_another_command(&self, hook: GitHook) -> bool {
        if self.runner(hook) != Some(HookRunner::Husky) {
            return false;
        }
        let script = shim::read(&self.root.join(runners::husky_script(&self.root, &self.path, hook)));
        let is_command = |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.contains("husky.sh");
        let mut commands = script.lines().map(str::trim).filter(is_command);
        commands.position(|line| shim::is_called_in(line, hook)).is_some_and(|position| position > 0)
    }

    pub fn status(&self, hook: GitHook) -> HookStatus {
        let mut status = match self.other_caller(hook) {
            Some(caller) => HookStatus::live(format!("run by {caller}")),
            None => self.status_of_our_script(hook),
        };
        for configured in self.configured_for(hook) {
            let state = if !self.git_runs_configured {
                "which this version of git ignores"
            } else if configured.disabled {
                "which is disabled"
            } else {
                "which git runs"
            };
            status.detail += &format!("; git's config has `hook.{}`, {state}", configured.name);
        }
        status
    }

    fn status_of_our_script(&self, hook: GitHook) -> HookStatus {
        if self.path.exists() && !self.path.is_dir() {
            return HookStatus::off(format!("`core.hooksPath` is {}, which turns hooks off", self.path.display()));
        }
        let slot = self.slot(hook);
        let file = self.file(&slot);
        let (script, shown) = (shim::read(&file), self.shown(&file));
        if !shim::is_ours(&script) {
            return HookStatus::off(match self.runner(hook) {
                Some(runner) => format!("{} does not run trueup; `trueup install` says what to do", runner.name()),
                None if file.exists() => format!("{shown} does not run trueup; `trueup install` adds it"),
                None => "not installed; run `trueup install`".to_owned(),
            });
        }
        if !shim::is_executable(&file) {
            return HookStatus::off(format!("{shown} is not executable; run `trueup install`"));
        }
        if !shim::finds_trueup(&script) {
            return HookStatus::off(format!("{shown} cannot find trueup; run `trueup install`"));
        }
        let earlier = self.earlier(hook, &slot);
        if shim::is_executable(&earlier) {
            return HookStatus::live(format!("{shown}, which first runs {}", self.shown(&earlier)));
        }
        HookStatus::live(shown)
    }

    fn configured_for(&self, hook: GitHook) -> impl Iterator<Item = &ConfiguredHook> {
        self.configured.iter().filter(move |configured| configured.events.iter().any(|event| event == hook.name()))
    }
}

/// The file names that our script can have: the hook's own, and the one that pre-commit and prek run
/// before their own work.
pub(super) fn slots(hook: GitHook) -> [String; 2] {
    [hook.name().to_owned(), format!("{hook}.legacy")]
}

/// The path with its links followed, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    })
}
