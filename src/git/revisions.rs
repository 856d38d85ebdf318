//! Turning HEAD, a branch or any other revision into a commit.

use anyhow::{Result, bail};

use super::process::RunGit;
use super::{ObjectId, Repo};

impl Repo {
    /// The current commit, or `None` before the first one.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        self.0.store.head(self)
    }

    /// The parents of the commit being prepared: HEAD, and in a merge the commits being merged.
    pub fn pending_parents(&self) -> Result<Vec<ObjectId>> {
        let merging = std::fs::read_to_string(self.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        Ok(self.head()?.into_iter().chain(merging.lines().filter_map(|line| line.trim().parse().ok())).collect())
    }

    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        match self.try_resolve(revision) {
            Some(commit) => Ok(commit),
            None if self.is_shallow() => {
                bail!("`{revision}` is not a commit in this shallow clone; fetch more history and try again")
            }
            None => bail!("`{revision}` is not a commit in this repository; check the spelling, or fetch it"),
        }
    }

    /// The commit that a revision names, through any tags.
    pub fn try_resolve(&self, revision: &str) -> Option<ObjectId> {
        if self.gix_can_read_refs()
            && let Some(commit) = self.resolve_with_gix(revision)
        {
            return Some(commit);
        }
        let commit = format!("{revision}^{{commit}}");
        self.git().args(["rev-parse", "--quiet", "--verify", "--end-of-options", &commit]).line().ok()?.parse().ok()
    }

    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        self.git().arg("merge-base").args([one.to_string(), other.to_string()]).line().ok()?.parse().ok()
    }

    /// These commits in the same order, without those that are ancestors of another.
    pub fn without_ancestors(&self, commits: &[ObjectId]) -> Result<Vec<ObjectId>> {
        if commits.len() < 2 {
            return Ok(commits.to_vec());
        }
        let mut git = self.git();
        let listed = git.args(["merge-base", "--independent"]).args(commits.iter().map(ObjectId::to_string)).line()?;
        let independent: Vec<ObjectId> = listed.lines().filter_map(|line| line.parse().ok()).collect();
        Ok(commits.iter().copied().filter(|commit| independent.contains(commit)).collect())
    }

    /// gix reads refs only as files in the git directory, so the git program answers for any other storage.
    pub(super) fn gix_can_read_refs(&self) -> bool {
        // The value is a format's name, or a URI such as `files:///elsewhere`.
        self.setting("extensions.refStorage").is_none_or(|storage| storage == "files")
    }

    fn resolve_with_gix(&self, revision: &str) -> Option<ObjectId> {
        self.with_gix(|gix| Some(gix.rev_parse_single(revision).ok()?.object().ok()?.peel_to_commit().ok()?.id))?
    }
}
