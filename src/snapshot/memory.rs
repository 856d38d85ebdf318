//! A repository with a history that needs no disk and no process, for testing an audit's heuristics.
//!
//! Edit the files, commit, and take a [`Snapshot`] of any commit or of the edits since the last one.
//! `engine::in_memory::check_in_memory` runs the audits on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{Entry, EntryKind, Origin, Snapshot};
use crate::base::repo_path;
pub use crate::git::memory_store::CommitDates;
use crate::git::memory_store::MemoryStore;
use crate::git::{Listing, ObjectId, Repo};

/// 2020-01-01, at noon in UTC.
const FIRST_DATE: Timestamp = Timestamp::constant(1_577_880_000, 0);

pub struct MemoryRepo {
    store: Arc<MemoryStore>,
    repo: Repo,
    /// What the next commit will hold.
    files: BTreeMap<String, Entry>,
    next_date: Timestamp,
}

impl Default for MemoryRepo {
    fn default() -> Self {
        let store = Arc::<MemoryStore>::default();
        Self { repo: store.repo(), store, files: BTreeMap::new(), next_date: FIRST_DATE }
    }
}

impl MemoryRepo {
    pub fn write(&mut self, path: &str, content: impl AsRef<[u8]>) -> &mut Self {
        self.put(path, EntryKind::File, content.as_ref())
    }

    pub fn write_executable(&mut self, path: &str, content: impl AsRef<[u8]>) -> &mut Self {
        self.put(path, EntryKind::Executable, content.as_ref())
    }

    pub fn symlink(&mut self, path: &str, target: &str) -> &mut Self {
        self.put(path, EntryKind::Symlink, target.as_bytes())
    }

    pub fn submodule(&mut self, path: &str) -> &mut Self {
        self.put(path, EntryKind::Submodule, path.as_bytes())
    }

    /// Removes a file, or a directory with all that is in it.
    pub fn remove(&mut self, path: &str) -> &mut Self {
        self.take(path);
        self
    }

    /// Moves a file or a directory.
    pub fn rename(&mut self, from: &str, to: &str) -> &mut Self {
        for (path, entry) in self.take(from) {
            self.insert(format!("{to}{}", &path[from.len()..]), entry);
        }
        self
    }

    /// Commits on top of HEAD, a day after the previous commit.
    pub fn commit(&mut self) -> ObjectId {
        self.commit_dated(CommitDates { author: self.next_date, committer: self.next_date })
    }

    pub fn commit_dated(&mut self, dates: CommitDates) -> ObjectId {
        self.add_commit(&Vec::from_iter(self.head()), dates)
    }

    /// Commits the files as they are, with HEAD and `other` as the parents.
    pub fn commit_merge(&mut self, other: ObjectId) -> ObjectId {
        let parents: Vec<_> = self.head().into_iter().chain([other]).collect();
        self.add_commit(&parents, CommitDates { author: self.next_date, committer: self.next_date })
    }

    /// Moves HEAD to a commit and takes its files, dropping any edits.
    pub fn check_out(&mut self, commit: ObjectId) -> &mut Self {
        self.store.set_head(commit);
        self.files = self.snapshot(commit).files_below("").map(|(path, entry)| (path.to_owned(), entry)).collect();
        self
    }

    /// The date that [`Self::commit`] would give.
    pub fn next_date(&self) -> Timestamp {
        self.next_date
    }

    pub fn head(&self) -> Option<ObjectId> {
        self.repo.head().unwrap()
    }

    pub fn snapshot(&self, commit: ObjectId) -> Snapshot {
        self.repo.commit_snapshot(commit).unwrap()
    }

    /// The files as they are now, as the index of a commit being prepared on HEAD.
    pub fn staged(&self) -> Snapshot {
        let mut listing = Listing::default();
        for (path, entry) in &self.files {
            listing.push(path, *entry);
        }
        Snapshot::new(&self.repo, Origin::Index, listing)
    }

    fn add_commit(&mut self, parents: &[ObjectId], dates: CommitDates) -> ObjectId {
        let commit = self.store.add_commit(&self.files, parents, dates);
        self.store.set_head(commit);
        self.next_date = dates.committer + SignedDuration::from_hours(24);
        commit
    }

    fn put(&mut self, path: &str, kind: EntryKind, content: &[u8]) -> &mut Self {
        self.insert(path.to_owned(), Entry { kind, id: Some(self.store.add_blob(content)) });
        self
    }

    /// Like `git add`, it replaces a directory of the same name, and a file that is in the way.
    fn insert(&mut self, path: String, entry: Entry) {
        self.files.retain(|other, _| !repo_path::is_within(other, &path) && !repo_path::is_within(&path, other));
        self.files.insert(path, entry);
    }

    fn take(&mut self, path: &str) -> Vec<(String, Entry)> {
        let taken: Vec<_> = self.files.extract_if(.., |other, _| repo_path::is_within(other, path)).collect();
        assert!(!taken.is_empty(), "there is no `{path}`");
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::TouchKind;
    use crate::snapshot::{Past, PathKind, Unreadable};

    #[test]
    fn a_snapshot_has_links_run_bits_ignore_rules_and_attributes() {
        let mut repo = MemoryRepo::default();
        repo.write(".gitignore", "build/\n").write(".gitattributes", "secret.md filter=crypt\n");
        repo.write("secret.md", "x").write_executable("bin/run", "#!/bin/sh\n").write("bin.txt", "");
        let commit = repo.symlink("tools", "bin").submodule("vendor/lib").commit();
        let snapshot = repo.snapshot(commit);

        assert_eq!(snapshot.file_at("tools/run").as_deref(), Some("bin/run"));
        assert_eq!(snapshot.entry("bin/run").unwrap().kind, EntryKind::Executable);
        assert_eq!(snapshot.entry("vendor/lib").unwrap().kind, EntryKind::Submodule);
        assert!(snapshot.is_ignored("build/out.js", PathKind::File));
        assert_eq!(snapshot.read("secret.md"), Err(Unreadable::Filtered("crypt".to_owned())));
    }

    #[test]
    fn the_past_has_renames_old_content_and_dates() {
        let mut repo = MemoryRepo::default();
        let first = repo.write("src/a.rs", "one\ntwo\nthree\n").commit();
        let (author, committer) = ("2021-03-04T00:00Z".parse().unwrap(), "2022-05-06T00:00Z".parse().unwrap());
        repo.rename("src", "lib").write("lib/a.rs", "one\ntwo\nthree\nfour\n");
        let second = repo.commit_dated(CommitDates { author, committer });
        let past = Past::new(&repo.snapshot(second), &[first]).unwrap();

        assert_eq!(past.bases()[0].change.renamed_to("src/a.rs"), Some("lib/a.rs"));
        assert_eq!(past.bases()[0].snapshot().read("src/a.rs").unwrap(), b"one\ntwo\nthree\n");
        assert_eq!(past.read_at(first, "src/a.rs").unwrap(), b"one\ntwo\nthree\n");
        assert_eq!(past.local_date(second).unwrap().to_string(), "2022-05-06");
        let touches: Vec<_> = past.history().unwrap().touches("src/a.rs").map(|it| (it.commit.id, it.kind)).collect();
        assert_eq!(touches, [(second, TouchKind::Removed), (first, TouchKind::Added)]);
    }

    #[test]
    fn a_merge_touches_only_what_differs_from_both_parents() {
        let mut repo = MemoryRepo::default();
        let root = repo.write("a", "1").commit();
        let side = repo.write("from-side", "2").commit();
        repo.check_out(root).write("a", "3").commit();
        let merge = repo.write("from-side", "2").write("in-merge", "4").commit_merge(side);
        let past = Past::new(&repo.snapshot(merge), &[]).unwrap();

        let commits = |path| Vec::from_iter(past.history().unwrap().touches(path).map(|touch| touch.commit.id));
        assert_eq!((commits("from-side"), commits("in-merge")), (vec![side], vec![merge]));
    }
}
