//! Every commit that trueup has seen in this clone, whichever branch it is on, with its parents.

use anyhow::{Context, Result};
use gix::objs::CommitRefIter;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::git::store::WalkedCommit;
use crate::git::{ObjectId, Repo};

/// Up to this many new commits are read without starting git.
const FEW_COMMITS: usize = 128;

/// Commits are ordered oldest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PastCommit {
    /// The date, raised where needed so that a commit is always later than its parents.
    sequence: i64,
    #[serde(serialize_with = "serialize_id", deserialize_with = "deserialize_id")]
    pub id: ObjectId,
    /// The committer's date, in seconds since 1970.
    pub time: i64,
}

impl PastCommit {
    pub fn is_after(&self, other: &Self) -> bool {
        self > other
    }
}

/// A commit's position in the graph. Commits are only ever appended, so it never changes.
pub(super) type CommitIndex = u32;

/// It holds all the ancestors of each of its commits, and lists parents before their children.
#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct CommitGraph {
    commits: Vec<PastCommit>,
    /// The parents of every commit, one commit after another.
    parents: Vec<CommitIndex>,
    /// For each commit, where its parents end in that list.
    parent_ends: Vec<u32>,
}

impl CommitGraph {
    pub fn len(&self) -> usize {
        self.commits.len()
    }

    pub fn commit(&self, index: CommitIndex) -> &PastCommit {
        &self.commits[index as usize]
    }

    pub fn walked(&self, index: CommitIndex) -> WalkedCommit {
        let PastCommit { id, time, .. } = *self.commit(index);
        let parents = self.parents_of(index as usize).iter().map(|parent| self.commit(*parent).id).collect();
        WalkedCommit { id, time, parents }
    }

    /// Whether every index is in range.
    pub fn is_consistent(&self) -> bool {
        self.parent_ends.len() == self.len()
            && self.parent_ends.is_sorted()
            && self.parent_ends.last().is_none_or(|end| *end as usize == self.parents.len())
            && (0..self.len()).all(|index| self.parents_of(index).iter().all(|parent| (*parent as usize) < index))
    }

    /// Adds the tips with their ancestors, and says for each commit of the graph whether it is one of those.
    pub fn reach(&mut self, repo: &Repo, tips: &[ObjectId]) -> Result<Vec<bool>> {
        let mut indices: FxHashMap<_, _> = self.commits.iter().map(|commit| commit.id).zip(0..).collect();
        let new = match few_new_commits(repo, tips, &indices) {
            Some(new) => new,
            None => repo.0.store.commits_between(repo, tips, &self.heads())?,
        };
        self.append(&new, &mut indices);

        let mut is_reached = vec![false; self.len()];
        for tip in tips {
            let index = indices.get(tip).with_context(|| format!("git did not list the commit {tip}"))?;
            is_reached[*index as usize] = true;
        }
        for index in (0..self.len()).rev() {
            if is_reached[index] {
                self.parents_of(index).iter().for_each(|parent| is_reached[*parent as usize] = true);
            }
        }
        Ok(is_reached)
    }

    /// `new` must list parents before their children.
    fn append(&mut self, new: &[WalkedCommit], indices: &mut FxHashMap<ObjectId, CommitIndex>) {
        for commit in new {
            // Git lists known commits too if the head that they were known from has been pruned.
            if indices.contains_key(&commit.id) {
                continue;
            }
            let mut sequence = commit.time;
            for parent in commit.parents.iter().filter_map(|parent| indices.get(parent)) {
                sequence = sequence.max(self.commit(*parent).sequence.saturating_add(1));
                self.parents.push(*parent);
            }
            indices.insert(commit.id, self.len() as CommitIndex);
            self.parent_ends.push(self.parents.len() as u32);
            self.commits.push(PastCommit { sequence, id: commit.id, time: commit.time });
        }
    }

    fn parents_of(&self, index: usize) -> &[CommitIndex] {
        let start = index.checked_sub(1).map_or(0, |before| self.parent_ends[before]);
        &self.parents[start as usize..self.parent_ends[index] as usize]
    }

    /// The commits that have no child.
    fn heads(&self) -> Vec<ObjectId> {
        let mut is_head = vec![true; self.len()];
        self.parents.iter().for_each(|parent| is_head[*parent as usize] = false);
        self.commits.iter().zip(is_head).filter(|(_, is_head)| *is_head).map(|(commit, _)| commit.id).collect()
    }
}

/// The commits between the tips and the known ones, parents first. `None` if git has to list them: they are
/// many, one cannot be read, or the clone gives some commit other parents than it records.
fn few_new_commits(
    repo: &Repo,
    tips: &[ObjectId],
    known: &FxHashMap<ObjectId, CommitIndex>,
) -> Option<Vec<WalkedCommit>> {
    if tips.iter().all(|tip| known.contains_key(tip)) {
        return Some(Vec::new());
    }
    if repo.history_overrides().iter().any(|file| !file.is_empty()) {
        return None;
    }
    let (mut listed, mut listed_ids) = (Vec::new(), FxHashSet::default());
    // Each commit here is a child of the next, and is listed once all its parents are.
    let mut waiting: Vec<WalkedCommit> = Vec::new();
    loop {
        let needed = waiting.last().map_or(tips, |commit| &commit.parents);
        if let Some(id) = needed.iter().find(|id| !known.contains_key(*id) && !listed_ids.contains(*id)) {
            let commit = read_commit(repo, *id)?;
            waiting.push(commit);
        } else if let Some(commit) = waiting.pop() {
            listed_ids.insert(commit.id);
            listed.push(commit);
        } else {
            return Some(listed);
        }
        if listed.len() + waiting.len() > FEW_COMMITS {
            return None;
        }
    }
}

fn read_commit(repo: &Repo, id: ObjectId) -> Option<WalkedCommit> {
    let object = repo.commit_object(id).ok()?;
    let fields = CommitRefIter::from_bytes(&object, id.kind());
    let time = fields.committer().ok()?.time().ok()?.seconds;
    Some(WalkedCommit { id, time, parents: fields.parent_ids().collect() })
}

fn serialize_id<S: Serializer>(id: &ObjectId, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(id.as_bytes())
}

fn deserialize_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectId, D::Error> {
    ObjectId::try_from(<&[u8]>::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
