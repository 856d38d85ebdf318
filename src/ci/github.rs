//! What started a GitHub Actions run, and so what the checked commit is compared with.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::{EventBase, variable};
use crate::git::{ObjectId, Repo, short};

pub(super) struct GithubEvent {
    name: Option<String>,
    /// The event's JSON, or why it could not be read.
    payload: Result<Value, String>,
}

impl GithubEvent {
    pub(super) fn from_environment() -> Self {
        let read = || -> Result<Value> {
            let path = std::env::var_os("GITHUB_EVENT_PATH").context("GITHUB_EVENT_PATH is not set")?;
            let unreadable = || format!("cannot read the event in {}", path.display());
            serde_json::from_slice(&std::fs::read(&path).with_context(unreadable)?).with_context(unreadable)
        };
        Self { name: variable("GITHUB_EVENT_NAME"), payload: read().map_err(|error| format!("{error:#}")) }
    }

    pub(super) fn deletes_a_ref(&self) -> bool {
        self.is("push") && self.flag("/deleted")
    }

    /// Whether the event is about a change at all, unlike a schedule.
    pub(super) fn has_a_change(&self) -> bool {
        ["pull_request", "pull_request_target", "push", "merge_group"].iter().any(|name| self.is(name))
    }

    /// At least one base, fetched if need be, or the reason why there is none.
    pub(super) fn bases(&self, repo: &Repo, head: ObjectId) -> Result<Vec<EventBase>> {
        let name = self.name.as_deref().context("GITHUB_EVENT_NAME is not set")?;
        ensure!(self.has_a_change(), "a `{name}` event has no change to compare");
        if let Err(problem) = &self.payload {
            bail!("{problem}");
        }
        match name {
            "pull_request" => Ok(vec![self.pull_request_base(repo, head)?]),
            "pull_request_target" if commit_of_the_run() == Some(head) => bail!(
                "under `pull_request_target` the checkout is the base branch, so the pull request was not checked; use `pull_request`"
            ),
            "pull_request_target" => Ok(vec![self.pull_request_base(repo, head)?]),
            "push" => self.push_bases(repo, head),
            _ => {
                self.require_checkout_of("/merge_group/head_sha", repo, head)?;
                let base = self.id("/merge_group/base_sha").context("the event names no base for the merge group")?;
                Ok(vec![EventBase { commit: repo.fetch_commit(base)?, role: "the merge group's base".to_owned() }])
            }
        }
    }

    /// Why code scanning must not be given this run's results, if it must not.
    pub(super) fn obstacle_to_upload(&self, head: ObjectId) -> Option<&'static str> {
        let is_the_pull_request = self.is("pull_request") && self.id("/pull_request/head/sha") == Some(head);
        if variable("GITHUB_REF").is_some_and(|name| name.starts_with("refs/heads/gh-readonly-queue/")) {
            Some("a merge queue's ref can vanish before the upload is processed")
        } else if self.is("push") && variable("GITHUB_ACTOR").is_some_and(|actor| actor == "dependabot[bot]") {
            Some("code scanning refuses uploads from Dependabot's pushes")
        } else if !is_the_pull_request && commit_of_the_run().is_some_and(|commit| commit != head) {
            Some("the checkout is not the run's commit, so its results would replace another commit's alerts")
        } else {
            None
        }
    }

    /// The event's own `base.sha` can be stale, and would then bring in other people's changes.
    fn pull_request_base(&self, repo: &Repo, head: ObjectId) -> Result<EventBase> {
        let proposed = self.id("/pull_request/head/sha");
        // By default the checkout is GitHub's trial merge of the pull request into its base branch.
        if let [target, merged] = repo.parents(head)?[..]
            && proposed != Some(head)
            && (proposed == Some(merged) || commit_of_the_run() == Some(head))
        {
            let role = "the branch that the pull request merges into".to_owned();
            return Ok(EventBase { commit: repo.fetch_commit(target)?, role });
        }
        let branch = self.text("/pull_request/base/ref").context("the event names no base branch");
        let tip = branch.and_then(|branch| repo.fetch_branch(branch));
        let tip = tip.or_else(|error| repo.fetch_commit(self.id("/pull_request/base/sha").ok_or(error)?))?;
        let commit = repo.fetch_merge_base(head, tip)?;
        ensure!(commit != head, "the checkout holds none of the pull request's commits");
        Ok(EventBase { commit, role: "where the pull request left its base branch".to_owned() })
    }

    fn push_bases(&self, repo: &Repo, head: ObjectId) -> Result<Vec<EventBase>> {
        self.require_checkout_of("/after", repo, head)?;
        let before = self.id("/before").context("the ref is new").and_then(|before| {
            let commit = repo.fetch_commit(before).context("the commit before the push is not available")?;
            Ok(EventBase { commit, role: "the commit before the push".to_owned() })
        });
        match before {
            // A rebase brings in the default branch's findings, which are not this push's doing.
            Ok(before) if self.flag("/forced") => Ok([before].into_iter().chain(self.fork_point(repo, head)).collect()),
            Ok(before) => Ok(vec![before]),
            Err(why) => Ok(vec![self.fork_point(repo, head).with_context(|| format!("{why:#}"))?]),
        }
    }

    fn fork_point(&self, repo: &Repo, head: ObjectId) -> Result<EventBase> {
        let default = self.text("/repository/default_branch").context("the event names no default branch")?;
        let pushed = self.text("/ref").map(str::to_owned).or_else(|| variable("GITHUB_REF"));
        ensure!(pushed.is_some_and(|name| name != format!("refs/heads/{default}")), "this is the default branch");
        let commit = repo.fetch_merge_base(head, repo.fetch_branch(default)?)?;
        Ok(EventBase { commit, role: format!("the merge base with `{default}`") })
    }

    /// A workflow may check out some other commit, for which the event's base would be the wrong one.
    fn require_checkout_of(&self, pointer: &str, repo: &Repo, head: ObjectId) -> Result<()> {
        if commit_of_the_run() == Some(head) {
            return Ok(());
        }
        let Some(expected) = self.id(pointer) else { return Ok(()) };
        let contained = |commit| commit == head || repo.merge_base(commit, head) == Some(commit);
        let is_checked_out = repo.try_resolve(&expected.to_string()).is_some_and(contained);
        ensure!(is_checked_out, "the checkout does not contain the event's commit, {}", short(expected));
        Ok(())
    }

    fn is(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }

    fn field(&self, pointer: &str) -> Option<&Value> {
        self.payload.as_ref().ok()?.pointer(pointer)
    }

    fn flag(&self, pointer: &str) -> bool {
        self.field(pointer) == Some(&Value::Bool(true))
    }

    fn text(&self, pointer: &str) -> Option<&str> {
        self.field(pointer)?.as_str()
    }

    /// An id of all zeros stands for no commit.
    fn id(&self, pointer: &str) -> Option<ObjectId> {
        self.text(pointer)?.parse().ok().filter(|id: &ObjectId| !id.is_null())
    }
}

fn commit_of_the_run() -> Option<ObjectId> {
    variable("GITHUB_SHA")?.parse().ok()
}
