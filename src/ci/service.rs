//! Which CI service is running us, and what its variables say of the change.

use anyhow::{Result, bail};

use super::github::GithubEvent;
use super::{EventBase, gitlab, variable};
use crate::git::{ObjectId, Repo};

pub(super) enum CiService {
    Github(GithubEvent),
    Gitlab,
    Unknown,
}

impl CiService {
    pub fn from_environment() -> Self {
        if variable("GITLAB_CI").is_some() {
            Self::Gitlab
        } else if variable("GITHUB_ACTIONS").is_some() || variable("GITHUB_EVENT_NAME").is_some() {
            Self::Github(GithubEvent::from_environment())
        } else {
            Self::Unknown
        }
    }

    pub fn github_event(&self) -> Option<&GithubEvent> {
        match self {
            Self::Github(event) => Some(event),
            Self::Gitlab | Self::Unknown => None,
        }
    }

    /// At least one base, fetched if need be, or the reason why there is none.
    pub fn bases(&self, repo: &Repo, head: ObjectId) -> Result<Vec<EventBase>> {
        match self {
            Self::Github(event) => event.bases(repo, head),
            Self::Gitlab => gitlab::bases(repo, head),
            Self::Unknown => bail!(
                "this is neither GitHub Actions nor GitLab CI; in place of `--ci`, `--since origin/main` reports only what a branch broke"
            ),
        }
    }
}
