//! Finding the commit that wrote each claim, by walking back through its doc's versions and renames.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Moment;
use super::text::TextSearch;
use crate::audits::docs::memo::Memo;
use crate::audits::kit::hosts;
use crate::cache::{Cache, digest};
use crate::formats::markdown::is_markdown;
use crate::git::{History, ObjectId, PastCommit, Touch, TouchKind};
use crate::snapshot::{Past, Snapshot};

const CACHE: &str = "evidence.cache";

/// The first version of a doc in a claim's life.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Birth {
    pub commit: PastCommit,
    pub doc_path: String,
    /// The doc's renames since, newest first.
    pub doc_moves: Vec<DocMove>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DocMove {
    pub commit: PastCommit,
    pub old_path: String,
}

impl Birth {
    pub fn moment(&self) -> Moment {
        Moment { commit: self.commit.id, doc_path: self.doc_path.clone() }
    }

    /// The commits at which a claim may have stopped resolving, newest first: these removals, and its doc's moves.
    pub fn turning_points(&self, removals: impl IntoIterator<Item = PastCommit>) -> Vec<PastCommit> {
        let doc_moves = self.doc_moves.iter().map(|doc_move| doc_move.commit);
        let mut commits: Vec<_> = removals.into_iter().chain(doc_moves).collect();
        commits.sort_by_key(|commit| Reverse(*commit));
        commits.dedup();
        commits
    }
}

/// The past of the docs in one snapshot.
pub struct DocHistories<'a> {
    pub(super) past: &'a Past,
    pub(super) snapshot: &'a Snapshot,
    cache: OnceLock<Cache>,
    /// By the commit from which history was read for them.
    commits_that_removed_a_doc: Memo<Option<PastCommit>, FxHashSet<ObjectId>>,
}

impl<'a> DocHistories<'a> {
    pub fn new(past: &'a Past, snapshot: &'a Snapshot) -> Self {
        Self { past, snapshot, cache: OnceLock::new(), commits_that_removed_a_doc: Memo::default() }
    }

    /// What earlier runs have learnt of claims.
    pub fn cache(&self) -> &Cache {
        self.cache.get_or_init(|| Cache::open(self.snapshot, CACHE))
    }

    /// The newest commit, from `start` on, that may have moved a doc to this path.
    pub(super) fn last_possible_move(&self, doc_path: &str, start: Option<PastCommit>) -> Option<PastCommit> {
        let history = self.past.history()?;
        let touch = history.back_to(start).touches(doc_path).find(|touch| self.may_be_a_rename(history, touch))?;
        Some(*touch.commit)
    }

    /// One for each claim of the search.
    pub(super) fn births(&self, doc_path: &str, search: &TextSearch) -> Vec<Option<Birth>> {
        let Some(history) = self.past.history() else { return search.texts().map(|_| None).collect() };
        let newest = history.touches(doc_path).next().map(|touch| touch.commit.id);
        let question = |text: &str| digest(("birth", doc_path, newest, self.past.history_gap().is_some(), text));
        // An answer holds for as long as the doc's versions since that birth are the same.
        let digests = Memo::default();
        let versions_since = |birth: &Option<Birth>| {
            let start = birth.as_ref().map(|birth| birth.commit);
            let ids = || Vec::from_iter(history.back_to(start).touches(doc_path).map(|touch| touch.commit.id));
            *digests.get(start, || digest(ids()))
        };
        let remembered = |text: Option<&str>| {
            let Some(text) = text else { return Some(None) };
            let (birth, versions): (Option<Birth>, u64) = self.cache().get(question(text))?;
            if versions == versions_since(&birth) { Some(birth) } else { None }
        };
        if let Some(births) = search.texts().map(remembered).collect() {
            return births;
        }
        let failures_before = self.snapshot.read_log().count();
        let births = BirthSearch::new(self, history, search).run(doc_path);
        if self.snapshot.read_log().count() == failures_before {
            for (text, birth) in search.texts().zip(&births) {
                text.into_iter().for_each(|text| self.cache().put(question(text), &(birth, versions_since(birth))));
            }
        }
        births
    }

    /// Finding renames is slow, so it is done only where this says that there may be one.
    fn may_be_a_rename(&self, history: &History, touch: &Touch) -> bool {
        if touch.kind != TouchKind::Added {
            return false;
        }
        let start = if history.is_read() { None } else { Some(*touch.commit) };
        let is_a_doc = |path| is_markdown(path) || hosts::is_a_plain_rule_file(path);
        let removals = || history.back_to(start).removals_below("").filter(|touch| is_a_doc(touch.path));
        let commits = || removals().map(|touch| touch.commit.id).collect();
        self.commits_that_removed_a_doc.get(start, commits).contains(&touch.commit.id)
    }

    fn old_path(&self, history: &History, touch: &Touch) -> Option<String> {
        if !self.may_be_a_rename(history, touch) {
            return None;
        }
        self.cache().get_or_insert(("renamed from", touch.commit.id, touch.path), || {
            Some(self.past.change_of(touch.commit.id)?.renamed_from(touch.path)?.to_owned())
        })
    }
}

struct BirthSearch<'s> {
    histories: &'s DocHistories<'s>,
    history: &'s History,
    search: &'s TextSearch,
    births: Vec<Option<Birth>>,
    /// The claims whose birth is still to be found.
    unborn: Vec<usize>,
    /// By blob, which texts it holds. `None` if it could not be read.
    held: FxHashMap<ObjectId, Option<Arc<Vec<bool>>>>,
}

impl<'s> BirthSearch<'s> {
    fn new(histories: &'s DocHistories<'s>, history: &'s History, search: &'s TextSearch) -> Self {
        let births = search.texts().map(|_| None).collect();
        let unborn = search.texts().enumerate().filter(|(_, text)| text.is_some()).map(|(index, _)| index).collect();
        Self { histories, history, search, births, unborn, held: FxHashMap::default() }
    }

    /// A birth is the newest commit that holds a text while none of its parents does. So a branch that
    /// never had the text does not end its life.
    fn run(mut self, doc_path: &str) -> Vec<Option<Birth>> {
        let history = self.history;
        let mut doc_moves: Vec<DocMove> = Vec::new();
        let mut touches = history.touches(doc_path);
        let mut has_read_everything = true;
        while !self.unborn.is_empty()
            && let Some(touch) = touches.next()
        {
            let is_another_file = doc_moves.last().is_some_and(|last| *touch.commit >= last.commit);
            if touch.kind == TouchKind::Removed || is_another_file {
                continue;
            }
            let old_path = self.histories.old_path(history, &touch);
            match self.written_by(&touch, old_path.as_deref().unwrap_or(touch.path)) {
                Some(written) if has_read_everything => {
                    for index in self.unborn.extract_if(.., |index| written[*index]) {
                        let (commit, doc_path) = (*touch.commit, touch.path.to_owned());
                        self.births[index] = Some(Birth { commit, doc_path, doc_moves: doc_moves.clone() });
                    }
                }
                Some(_) => {}
                // It goes on, so that every version which a partial clone lacks is logged and fetched at once.
                None => has_read_everything = false,
            }
            if let Some(old_path) = old_path {
                touches = history.touches(&old_path);
                doc_moves.push(DocMove { commit: *touch.commit, old_path });
            }
        }
        self.births
    }

    /// For each claim, whether this commit brought in its text. `None` if a version could not be read.
    fn written_by(&mut self, touch: &Touch, path_before: &str) -> Option<Vec<bool>> {
        let parents = self.histories.past.parents(touch.commit.id);
        let after = self.held_at(touch.commit.id, touch.path);
        let before: Vec<_> = parents.into_iter().map(|parent| self.held_at(parent, path_before)).collect();
        let before = before.into_iter().collect::<Option<Vec<_>>>()?;
        Some(after?.iter().enumerate().map(|(index, held)| *held && !before.iter().any(|then| then[index])).collect())
    }

    fn held_at(&mut self, commit: ObjectId, path: &str) -> Option<Arc<Vec<bool>>> {
        let past = self.histories.past;
        let Some(blob) = past.blob_at(commit, path).ok()? else {
            return Some(Arc::new(vec![false; self.births.len()]));
        };
        let read = || Some(Arc::new(self.search.held_by(past.read_blob(path, blob).ok()?)));
        self.held.entry(blob).or_insert_with(read).clone()
    }
}
