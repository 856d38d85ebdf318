//! What started a GitLab pipeline, and so what the checked commit is compared with.

use anyhow::{Context, Result, bail, ensure};

use super::{EventBase, variable};
use crate::git::{ObjectId, Repo, short};

/// The variables decide, and not the pipeline's source, since a child pipeline inherits its parent's.
pub(super) fn bases(repo: &Repo, head: ObjectId) -> Result<Vec<EventBase>> {
    if let Some(expected) = commit_in("CI_COMMIT_SHA") {
        let is_checked_out = expected == head || repo.merge_base(expected, head) == Some(expected);
        ensure!(is_checked_out, "the checkout does not contain the pipeline's commit, {}", short(expected));
    }
    if variable("CI_MERGE_REQUEST_IID").is_some() || variable("CI_MERGE_REQUEST_EVENT_TYPE").is_some() {
        return Ok(vec![merge_request_base(repo, head)?]);
    }
    if let Some(target) = variable("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME") {
        return Ok(vec![merge_base_with(&target, repo, head)?]);
    }
    if variable("CI_PIPELINE_SOURCE").as_deref() == Some("schedule") {
        bail!("a scheduled pipeline has no change to compare");
    }
    push_bases(repo, head)
}

fn merge_request_base(repo: &Repo, head: ObjectId) -> Result<EventBase> {
    let named_by = |name: &str| commit_in(name).with_context(|| format!("{name} names no commit"));
    let (commit, role) = match variable("CI_MERGE_REQUEST_EVENT_TYPE").as_deref() {
        Some("merged_result") => {
            (named_by("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")?, "the branch that the merge request merges into")
        }
        // The target branch lacks the merge requests that are ahead in the train.
        Some("merge_train") => {
            (*repo.parents(head)?.first().context("the commit has no parent")?, "what is ahead in the merge train")
        }
        _ => (named_by("CI_MERGE_REQUEST_DIFF_BASE_SHA")?, "where the merge request left its target branch"),
    };
    Ok(EventBase { commit: repo.fetch_commit(commit)?, role: role.to_owned() })
}

fn push_bases(repo: &Repo, head: ObjectId) -> Result<Vec<EventBase>> {
    let before = commit_in("CI_COMMIT_BEFORE_SHA").context("the pipeline names no earlier commit");
    let before = before.and_then(|id| repo.fetch_commit(id).context("the commit before the push is not available"));
    let before = match before {
        Ok(before) => before,
        Err(why) => return Ok(vec![fork_point(repo, head).with_context(|| format!("{why:#}"))?]),
    };
    let mut bases = vec![EventBase { commit: before, role: "the commit before the push".to_owned() }];
    // A rebase brings in the default branch's findings, which are not this push's doing.
    let was_forced = repo.fetch_merge_base(head, before).is_ok_and(|shared| shared != before);
    if was_forced {
        bases.extend(fork_point(repo, head));
    }
    Ok(bases)
}

fn fork_point(repo: &Repo, head: ObjectId) -> Result<EventBase> {
    let default = variable("CI_DEFAULT_BRANCH").context("CI_DEFAULT_BRANCH is not set")?;
    ensure!(variable("CI_COMMIT_BRANCH").as_ref() != Some(&default), "this is the default branch");
    match commit_in("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA") {
        Some(id) => Ok(EventBase { commit: repo.fetch_commit(id)?, role: format!("the merge base with `{default}`") }),
        None => merge_base_with(&default, repo, head),
    }
}

fn merge_base_with(branch: &str, repo: &Repo, head: ObjectId) -> Result<EventBase> {
    let commit = repo.fetch_merge_base(head, repo.fetch_branch(branch)?)?;
    Ok(EventBase { commit, role: format!("the merge base with `{branch}`") })
}

/// An id of all zeros stands for no commit.
fn commit_in(name: &str) -> Option<ObjectId> {
    variable(name)?.parse().ok().filter(|id: &ObjectId| !id.is_null())
}
