//! What git has no other copy of. No fix may destroy it, not even an unsafe one.

use std::cell::OnceCell;

use crate::git::Repo;
use crate::git::write::Patch;
use crate::snapshot::{Origin, Snapshot};

pub(super) struct OnlyCopies<'a> {
    repo: &'a Repo,
    /// The state that is being repaired.
    snapshot: &'a Snapshot,
    /// What git still holds after a repair: the index when the work tree is repaired, else HEAD.
    kept_by_git: OnceCell<Option<Snapshot>>,
}

impl<'a> OnlyCopies<'a> {
    pub fn new(repo: &'a Repo, snapshot: &'a Snapshot) -> Self {
        Self { repo, snapshot, kept_by_git: OnceCell::new() }
    }

    /// Why this file may not be deleted.
    pub fn objection_to_deleting(&self, path: &str) -> Option<String> {
        if self.is_only_copy(path) { Some(describe("delete", path)) } else { None }
    }

    /// Why a fixer's changes may not be kept. To empty a file is as bad as to delete it.
    pub fn objection_to(&self, changes: &Patch) -> Option<String> {
        let was_blank = |path| self.snapshot.raw_bytes(path).is_ok_and(|bytes| bytes.trim_ascii().is_empty());
        changes.iter().find_map(|(path, file)| match file {
            None => self.objection_to_deleting(path),
            Some(file) if file.bytes.trim_ascii().is_empty() && !was_blank(path) && self.is_only_copy(path) => {
                Some(describe("empty", path))
            }
            Some(_) => None,
        })
    }

    fn is_only_copy(&self, path: &str) -> bool {
        let Some(entry) = self.snapshot.entry(path) else { return false };
        match self.snapshot.origin() {
            Origin::Commit(_) => false,
            Origin::Index => {
                let head = self.kept_by_git.get_or_init(|| self.head_snapshot());
                let committed = head.as_ref().and_then(|head| head.entry(path));
                committed.is_none_or(|committed| committed.id != entry.id)
            }
            Origin::WorkTree => {
                let Some(index) = self.kept_by_git.get_or_init(|| self.repo.index_snapshot().ok()) else { return true };
                let (Some(staged), Some(root)) = (index.entry(path), self.repo.work_tree()) else { return true };
                // By content, since `git status` does not look at a file that is marked as unchanged.
                index.first_unlike_disk(root, &[(path, staged)]).is_some()
            }
        }
    }

    fn head_snapshot(&self) -> Option<Snapshot> {
        let Ok(Some(head)) = self.repo.head() else { return None };
        self.repo.commit_snapshot(head).ok()
    }
}

fn describe(verb: &str, path: &str) -> String {
    format!("it would {verb} `{path}`, and git has no copy of what is in it; commit it first, or do it by hand")
}
