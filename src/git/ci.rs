//! Fetching what a CI checkout lacks. No ref moves, and the clone never loses history.

use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::process::RunGit;
use super::{ObjectId, Repo, short};

const REMOTE: &str = "origin";
/// How many commits further to look for a merge base each time, before fetching all.
const DEEPENING: [&str; 3] = ["--deepen=32", "--deepen=512", "--unshallow"];
const FETCH_FLAGS: [&str; 5] =
    ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"];

impl Repo {
    /// Makes sure that the clone has this commit, with or without its ancestors.
    pub fn fetch_commit(&self, commit: ObjectId) -> Result<ObjectId> {
        if self.tree_of(commit).is_err() {
            // In a complete clone, a depth would cut the history short.
            let depth = if self.is_shallow() { Some("--depth=1") } else { None };
            self.fetch(depth, &[commit])?;
        }
        // A pushed tag's id is that of the tag object.
        self.resolve(&commit.to_string())
    }

    /// The tip of one of the remote's branches; if the remote does not answer, as the clone last saw it.
    pub fn fetch_branch(&self, name: &str) -> Result<ObjectId> {
        let reference = format!("refs/heads/{name}");
        let listed = self.git_for_fetching().args(["ls-remote", REMOTE, &reference]).line();
        let tip = listed.and_then(|listed| {
            let id = listed.lines().find_map(|line| line.strip_suffix(&reference)?.strip_suffix('\t')?.parse().ok());
            self.fetch_commit(id.with_context(|| format!("`{REMOTE}` has no branch `{name}`"))?)
        });
        tip.or_else(|error| self.try_resolve(&format!("refs/remotes/{REMOTE}/{name}")).ok_or(error))
    }

    /// The merge base, for which a shallow clone is deepened as far as needed.
    pub fn fetch_merge_base(&self, one: ObjectId, other: ObjectId) -> Result<ObjectId> {
        for depth in DEEPENING {
            if !self.is_cut_between(one, other)? {
                break;
            }
            self.fetch(Some(depth), &[one, other])?;
        }
        self.merge_base(one, other).with_context(|| format!("{} and {} share no history", short(one), short(other)))
    }

    /// Completes the history of a commit in a shallow clone, and its trees in a partial one.
    pub fn fetch_history(&self, commit: ObjectId) -> Result<()> {
        if self.is_shallow() {
            self.fetch(Some("--unshallow"), &[commit])?;
        }
        ensure!(!self.is_shallow(), "the clone is still shallow after `git fetch --unshallow`");
        if self.is_partial() {
            self.fetch_objects(&self.missing_objects(&["--filter=blob:none"], &[commit])?)?;
        }
        Ok(())
    }

    /// Whether the clone was made with a filter, as every sparse checkout in a workflow is.
    pub fn is_partial(&self) -> bool {
        self.flag(&format!("remote.{REMOTE}.promisor")) == Some(true)
            || self.setting("extensions.partialClone").is_some()
    }

    /// Fetches the files of these commits that a partial clone lacks, in one request. A clone without
    /// trees needs another for those.
    pub fn fetch_files(&self, commits: &[ObjectId]) -> Result<()> {
        self.fetch_objects(&self.missing_objects(&["--no-walk", "--filter=blob:none"], commits)?)?;
        self.fetch_objects(&self.missing_objects(&["--no-walk"], commits)?)
    }

    /// Fetches blobs, or trees with all the trees below them.
    pub fn fetch_objects(&self, objects: &[ObjectId]) -> Result<()> {
        if objects.is_empty() {
            return Ok(());
        }
        let ids: String = objects.iter().map(|id| format!("{id}\n")).collect();
        let mut git = self.git_for_fetching();
        // If we told the remote which commits we have, it would assume that we have their files too.
        git.args(["-c", "fetch.negotiationAlgorithm=noop", "fetch"]).args(FETCH_FLAGS);
        git.args(["--filter=blob:none", "--stdin", REMOTE]).with_input(ids.as_bytes()).map(drop)
    }

    fn missing_objects(&self, flags: &[&str], commits: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut git = self.git();
        git.args(["rev-list", "--objects", "--no-object-names", "--missing=print"]).args(flags);
        let listed = git.args(commits.iter().map(ObjectId::to_string)).arg("--").line()?;
        Ok(listed.lines().filter_map(|line| line.strip_prefix('?')?.parse().ok()).collect())
    }

    /// Whether the shallow boundary runs through the commits that only one of the two has. A merge
    /// base found then may not be the nearest.
    fn is_cut_between(&self, one: ObjectId, other: ObjectId) -> Result<bool> {
        if !self.is_shallow() {
            return Ok(false);
        }
        let without_parents = self.git().args(["rev-list", "--max-parents=0", &format!("{one}...{other}")]).line()?;
        Ok(!without_parents.is_empty())
    }

    fn fetch(&self, depth: Option<&str>, commits: &[ObjectId]) -> Result<()> {
        let mut git = self.git_for_fetching();
        git.arg("fetch").args(FETCH_FLAGS);
        git.args(depth).arg(REMOTE).args(commits.iter().map(ObjectId::to_string)).bytes().map(drop)
    }

    /// In CI nobody can type a password or stop a stalled transfer, so git must not wait for either.
    fn git_for_fetching(&self) -> Command {
        let mut git = self.git_with_network();
        git.env("GIT_TERMINAL_PROMPT", "0").args(["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=120"]);
        git
    }
}
