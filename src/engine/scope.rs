//! What a run checks, and why it was started.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use crate::audits::kit::lookup::once_existed;
use crate::base::repo_path;
use crate::finding::RuleInput;
use crate::git::{ObjectId, Repo};
use crate::snapshot::{Origin, Past, Snapshot};

/// What is checked, and what it is compared with.
#[derive(Clone)]
pub struct Scope {
    pub snapshot: Snapshot,
    /// A finding is new only if every base lacks it. With none, all findings are.
    pub bases: Vec<ObjectId>,
}

impl Scope {
    pub fn whole(snapshot: Snapshot) -> Self {
        Self { snapshot, bases: Vec::new() }
    }

    /// Against the merge base with a revision, if one is given.
    pub fn since(snapshot: Snapshot, revision: Option<&str>) -> Result<Self> {
        let base = revision.map(|since| merge_base(snapshot.repo(), &snapshot, since)).transpose()?;
        Ok(Self { snapshot, bases: base.into_iter().collect() })
    }

    /// The commit being prepared, against its parents.
    pub fn staged(repo: &Repo) -> Result<Self> {
        Ok(Self { snapshot: repo.index_snapshot()?, bases: repo.pending_parents()? })
    }

    /// Refuses a path that never existed, which would select nothing and pass. A removed one can still cause findings.
    pub fn known_path(&self, argument: &Path) -> Result<String> {
        let repo = self.snapshot.repo();
        let (path, on_disk) = (repo.path_from_argument(argument)?, repo.start_directory().join(argument));
        // The disk may know it by another name: through a link, or in another letter case.
        if !self.snapshot.contains(&path)
            && let Ok(real) = dunce::canonicalize(&on_disk)
            && let Ok(real) = repo.path_from_argument(&real)
            && self.snapshot.contains(&real)
        {
            return Ok(real);
        }
        // A shell on macOS may complete a name with its accents apart, where git has them composed.
        let composed: String = path.nfc().collect();
        if !self.snapshot.contains(&path) && self.snapshot.contains(&composed) {
            return Ok(composed);
        }
        let past = || Past::new(&self.snapshot, &self.bases);
        ensure!(
            self.snapshot.contains(&path) || on_disk.exists() || once_existed(&past()?, &path),
            "there is no `{}` in this repository",
            repo_path::to_lossy(&path)
        );
        Ok(path)
    }
}

fn merge_base(repo: &Repo, snapshot: &Snapshot, since: &str) -> Result<ObjectId> {
    let other = repo.resolve(since)?;
    let tip = if let Origin::Commit(commit) = snapshot.origin() { commit } else { repo.resolve("HEAD")? };
    if other == tip || repo.parents(tip)?.contains(&other) {
        return Ok(other);
    }
    let remedy = if repo.is_shallow() {
        "this clone is shallow, so fetch more history"
    } else {
        "name a commit on the same line of history"
    };
    repo.merge_base(tip, other).with_context(|| format!("there is no merge base with `{since}`; {remedy}"))
}

/// Why a check runs, which decides what it may look at besides content.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    #[default]
    OnRequest,
    PreCommit,
    PrePush,
    PostMerge,
    AgentStop,
    /// The language server, which starts no program.
    Editor,
}

impl Trigger {
    /// Whether a rule about this input runs. Only content can be blamed on a change, so the other rules run in
    /// a check of everything. After a merge the clone's state is checked too, since merging changes it.
    pub(super) fn covers(self, input: RuleInput, scope: &Scope) -> bool {
        let is_full_check = self == Self::OnRequest && scope.bases.is_empty();
        match input {
            RuleInput::Content => true,
            RuleInput::Clone => is_full_check || self == Self::PostMerge,
            RuleInput::KnowledgeBase | RuleInput::Age => is_full_check,
        }
    }
}
