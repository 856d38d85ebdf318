//! Facts that no snapshot holds. Each is fetched only when a rule asks for it.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::program::Program;
use crate::cache::MemoryCaches;
use crate::git::{Branch, Repo, Worktree};
use crate::snapshot::Snapshot;

/// Says why a program may not start on a snapshot, if it may not. The engine supplies it.
pub type TrustCheck = fn(&Environment, &Program, &Snapshot) -> Option<String>;

/// An audit adds the facts that only it needs in an `impl Environment` block in its own folder.
pub struct Environment {
    pub repo: Repo,
    pub caches: MemoryCaches,
    /// Whether `--trust` lets this run start any program that the repository names.
    pub trust_all: bool,
    pub is_in_hook: bool,
    /// Whether the run checks only commits that the user chose to build on or to push.
    pub vouches_for_commits: bool,
    /// Whether the checked commit is being pushed, and so has yet to meet the default branch.
    pub is_before_push: bool,
    trust_check: TrustCheck,
    pinned_date: Option<Date>,
    /// At most one value of each type; see [`Self::service`].
    services: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

impl Environment {
    pub fn new(
        repo: &Repo,
        caches: MemoryCaches,
        trust_check: TrustCheck,
        pinned_date: Option<Date>,
        trust_all: bool,
    ) -> Self {
        Self {
            repo: repo.clone(),
            caches,
            trust_all,
            is_in_hook: false,
            vouches_for_commits: false,
            is_before_push: false,
            trust_check,
            pinned_date,
            services: Mutex::default(),
        }
    }

    pub fn for_hook(repo: &Repo, caches: MemoryCaches, trust_check: TrustCheck) -> Self {
        Self { is_in_hook: true, ..Self::new(repo, caches, trust_check, None, false) }
    }

    /// For a run that checks only what the user is pushing, or HEAD and commits of its own making.
    pub fn with_own_commits(self) -> Self {
        Self { vouches_for_commits: true, ..self }
    }

    pub fn objection_to_starting(&self, program: &Program, snapshot: &Snapshot) -> Option<String> {
        (self.trust_check)(self, program, snapshot)
    }

    /// State that an audit keeps for as long as this environment lives, such as a connection to a server.
    /// The first call for a type makes the value, and later calls get the same one.
    pub fn service<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let mut services = self.services.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = services.iter().find_map(|service| service.clone().downcast().ok()) {
            return known;
        }
        let new = Arc::new(T::default());
        services.push(new.clone());
        new
    }

    /// The present moment; with `--now`, the end of that day in UTC.
    pub fn now(&self) -> Timestamp {
        let pinned = self.pinned_date.and_then(|date| TimeZone::UTC.to_timestamp(date.at(23, 59, 59, 0)).ok());
        pinned.unwrap_or_else(Timestamp::now)
    }

    pub fn today(&self) -> Date {
        self.pinned_date.unwrap_or_else(|| TimeZone::UTC.to_datetime(self.now()).date())
    }

    /// Why this clone may lack some of the branches that its remotes have.
    pub fn branch_gap(&self) -> Option<&'static str> {
        if self.repo.is_shallow() {
            Some("this clone is shallow")
        } else if self.repo.is_single_branch() {
            Some("this clone fetches a single branch")
        } else {
            None
        }
    }

    pub fn is_ci(&self) -> bool {
        let is_set =
            |name| std::env::var(name).is_ok_and(|value| !matches!(&*value.to_lowercase(), "" | "0" | "false"));
        is_set("CI") || is_set("GITHUB_ACTIONS")
    }

    pub fn has_commits(&self) -> Result<bool> {
        Ok(self.repo.head()?.is_some())
    }

    pub fn branches(&self) -> Result<Vec<Branch>> {
        self.repo.branches()
    }

    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        self.repo.worktrees()
    }
}
