//! Which commits belong to the work that a run checks.

use super::{Past, Snapshot};
pub use crate::git::log::CommitRange;
use crate::git::{self, ObjectId};

/// The run's bases that have commits after them. A commit being prepared has none.
pub fn earlier_bases(past: &Past) -> Vec<ObjectId> {
    past.bases().iter().map(|base| base.commit).filter(|commit| !past.tips().contains(commit)).collect()
}

impl CommitRange {
    /// The commits since the run's bases or, if it has none, since the base branch. The error is
    /// the reason for a skip.
    pub fn of_run(snapshot: &Snapshot, past: &Past, base_branch: Option<&str>) -> Result<Self, String> {
        let bases = earlier_bases(past);
        match bases.first() {
            Some(first) => Self::read(snapshot.repo(), past.tips(), git::short(*first), bases),
            None => Self::of_branch(snapshot, past, base_branch),
        }
    }

    /// The commits that the base branch lacks.
    pub fn of_branch(snapshot: &Snapshot, past: &Past, base_branch: Option<&str>) -> Result<Self, String> {
        let repo = snapshot.repo();
        let tip = *past.tips().first().ok_or("there are no commits yet")?;
        let branches = match base_branch {
            Some(branch) => vec![branch],
            None if repo.is_on_hotfix_branch() => vec!["main", "master", "develop"],
            None => vec!["develop", "main", "master"],
        };
        let (name, commit) = branches
            .iter()
            .flat_map(|branch| [branch.to_string(), format!("origin/{branch}")])
            .find_map(|name| repo.try_resolve(&name).map(|commit| (name, commit)))
            .ok_or_else(|| format!("there is no base branch to compare with ({})", branches.join(", ")))?;
        let base = repo.merge_base(tip, commit).ok_or_else(|| format!("there is no merge base with `{name}`"))?;
        Self::read(repo, past.tips(), name, vec![base])
    }
}
