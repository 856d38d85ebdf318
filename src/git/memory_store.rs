//! Objects and history that exist only in memory. Tests use it through `snapshot::memory::MemoryRepo`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, RwLock};

use anyhow::{Context, Result};
use gix::objs::Kind;
use jiff::Timestamp;
use rustc_hash::{FxHashMap, FxHashSet};

use super::store::{ObjectStore, TouchedPaths, WalkedCommit};
use super::touched::touched_paths;
use super::write::mode_of;
use super::{Entry, ObjectId, Repo, RepoParts, Unreadable};
use crate::base::progress::OnSteps;
use crate::base::repo_path;

/// Stands for the git directory. No file can be read or made below it, and no process can start in it.
const NO_DIRECTORY: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

#[derive(Default)]
pub struct MemoryStore(RwLock<StoredObjects>);

#[derive(Default)]
struct StoredObjects {
    objects: FxHashMap<ObjectId, Vec<u8>>,
    /// Parents first.
    commits: Vec<WalkedCommit>,
    head: Option<ObjectId>,
}

#[derive(Debug, Clone, Copy)]
pub struct CommitDates {
    pub author: Timestamp,
    pub committer: Timestamp,
}

impl MemoryStore {
    /// A bare repository that reads this store, including what is added to it later.
    pub fn repo(self: &Arc<Self>) -> Repo {
        let git_dir = PathBuf::from(NO_DIRECTORY);
        let (common_dir, index_file) = (git_dir.clone(), git_dir.join("index"));
        Repo(Arc::new(RepoParts {
            store: self.clone(),
            start: git_dir.clone(),
            git_dir,
            common_dir,
            index_file,
            work_tree: None,
            refusal: None,
        }))
    }

    pub fn add_blob(&self, bytes: &[u8]) -> ObjectId {
        self.add(Kind::Blob, bytes.to_vec())
    }

    pub fn add_commit(&self, files: &BTreeMap<String, Entry>, parents: &[ObjectId], dates: CommitDates) -> ObjectId {
        let files: Vec<_> = files.iter().map(|(path, entry)| (path.as_str(), *entry)).collect();
        let mut text = format!("tree {}\n", self.add_tree(&files));
        for parent in parents {
            text += &format!("parent {parent}\n");
        }
        for (role, date) in [("author", dates.author), ("committer", dates.committer)] {
            text += &format!("{role} Test <test@example.com> {} +0000\n", date.as_second());
        }
        // The number keeps two commits apart that are otherwise the same.
        text += &format!("\nCommit {}\n", self.0.read().unwrap().commits.len() + 1);
        let id = self.add(Kind::Commit, text.into_bytes());
        let commit = WalkedCommit { id, time: dates.committer.as_second(), parents: parents.to_vec() };
        self.0.write().unwrap().commits.push(commit);
        id
    }

    pub fn set_head(&self, commit: ObjectId) {
        self.0.write().unwrap().head = Some(commit);
    }

    /// The paths are relative to the tree and sorted, which is also git's order for a tree's children.
    fn add_tree(&self, files: &[(&str, Entry)]) -> ObjectId {
        fn folder_of(path: &str) -> Option<&str> {
            path.split_once('/').map(|(folder, _)| folder)
        }
        let mut tree = Vec::new();
        for group in files.chunk_by(|a, b| folder_of(a.0).is_some() && folder_of(a.0) == folder_of(b.0)) {
            let (path, entry) = group[0];
            let (mode, name, id) = match folder_of(path) {
                Some(folder) => {
                    let inside: Vec<_> =
                        group.iter().map(|(path, entry)| (&path[folder.len() + 1..], *entry)).collect();
                    ("40000", folder, self.add_tree(&inside))
                }
                None => (mode_of(entry.kind), path, entry.id.expect("a committed file has an id")),
            };
            tree.extend(repo_path::to_bytes(&format!("{mode} {name}\0")).iter());
            tree.extend(id.as_bytes());
        }
        self.add(Kind::Tree, tree)
    }

    fn add(&self, kind: Kind, bytes: Vec<u8>) -> ObjectId {
        let id = gix::objs::compute_hash(gix::hash::Kind::Sha1, kind, &bytes).unwrap();
        self.0.write().unwrap().objects.insert(id, bytes);
        id
    }

    fn reachable_from(&self, tips: &[ObjectId]) -> FxHashSet<ObjectId> {
        let mut reached: FxHashSet<_> = tips.iter().copied().collect();
        for commit in self.0.read().unwrap().commits.iter().rev() {
            if reached.contains(&commit.id) {
                reached.extend(&commit.parents);
            }
        }
        reached
    }
}

impl ObjectStore for MemoryStore {
    fn blob(&self, id: ObjectId) -> Result<Vec<u8>, Unreadable> {
        self.0.read().unwrap().objects.get(&id).cloned().ok_or(Unreadable::NotFetched(id))
    }

    fn object(&self, id: ObjectId, kind: Kind) -> Result<Vec<u8>> {
        self.0.read().unwrap().objects.get(&id).cloned().with_context(|| format!("there is no {kind} {id}"))
    }

    fn head(&self, _: &Repo) -> Result<Option<ObjectId>> {
        Ok(self.0.read().unwrap().head)
    }

    fn commits_between(&self, _: &Repo, tips: &[ObjectId], excluded: &[ObjectId]) -> Result<Vec<WalkedCommit>> {
        let (reached, excluded) = (self.reachable_from(tips), self.reachable_from(excluded));
        let mut commits = self.0.read().unwrap().commits.clone();
        commits.retain(|commit| reached.contains(&commit.id) && !excluded.contains(&commit.id));
        Ok(commits)
    }

    fn paths_touched_by(&self, repo: &Repo, commits: &[WalkedCommit], _: &OnSteps) -> Result<Vec<TouchedPaths>> {
        commits.iter().map(|commit| touched_paths(repo, commit)).collect()
    }

    fn lend_gix(&self, _: &mut dyn FnMut(&gix::Repository)) {}
}
