//! The life of a claim: the unbroken run of its doc's versions that hold its text.
//!
//! A claim is evidence only of what it referred to while it lived. Every kind of claim asks here which
//! earlier states of the repository those are.

mod births;
mod text;

use std::sync::{Arc, OnceLock};

pub use self::births::{Birth, DocHistories};
use self::text::TextSearch;
use super::Doc;
use super::memo::Memo;
use crate::base::limits;
use crate::formats::Span;
use crate::git::{ObjectId, PastCommit};
use crate::snapshot::{Base, Origin};

/// An earlier state of the repository, in which a claim can be resolved.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Moment {
    pub commit: ObjectId,
    /// Where the claim's doc was then.
    pub doc_path: String,
}

/// A claim was written against `from`, and a rebase then put it after `onto`. What it referred to in
/// `from` counts only if that is gone in `onto`: anything later was the author's own doing.
pub struct RebasedMoments {
    pub from: Moment,
    pub onto: Moment,
}

/// The lives of some claims in one doc. Nothing is read until it is asked for, and then for all at once.
pub struct Lives<'c> {
    histories: &'c DocHistories<'c>,
    doc: &'c Doc,
    spans: Vec<Span>,
    search: OnceLock<TextSearch>,
    /// For a version of the doc, which of the texts it holds.
    held: Memo<Moment, Vec<bool>>,
    births: OnceLock<Vec<Option<Birth>>>,
}

impl<'c> Lives<'c> {
    /// `spans` has the text of each claim. An empty one stands for a claim whose life is of no interest.
    pub fn new(histories: &'c DocHistories<'c>, doc: &'c Doc, spans: Vec<Span>) -> Self {
        Self { histories, doc, spans, search: OnceLock::new(), held: Memo::default(), births: OnceLock::new() }
    }

    pub fn get(&'c self, index: usize) -> Life<'c> {
        Life { lives: self, index }
    }

    fn search(&self) -> &TextSearch {
        self.search.get_or_init(|| TextSearch::new(self.doc.source(), &self.spans))
    }

    fn held_at(&self, moment: &Moment) -> Arc<Vec<bool>> {
        self.held.get(moment.clone(), || {
            let version = self.histories.past.read_at(moment.commit, &moment.doc_path);
            self.search().held_by(version.unwrap_or_default())
        })
    }

    /// The commits that the snapshot is, or would come after, each with the doc's place there.
    fn last_commits(&self) -> Vec<Moment> {
        let (past, doc_path) = (self.histories.past, &self.doc.path);
        if let Origin::Commit(commit) = self.histories.snapshot.origin() {
            return vec![Moment { commit, doc_path: doc_path.clone() }];
        }
        past.last_commits().map(|base| moment_of_base(base, doc_path)).collect()
    }
}

/// The life of one claim.
#[derive(Clone, Copy)]
pub struct Life<'c> {
    lives: &'c Lives<'c>,
    index: usize,
}

impl<'c> Life<'c> {
    /// The bases in which the claim was already there, and which differ from the snapshot. It reads no history.
    pub fn bases(self) -> impl Iterator<Item = (&'c Base, Moment)> {
        let (histories, doc_path) = (self.lives.histories, &self.lives.doc.path);
        let bases = histories.past.bases_other_than(histories.snapshot.origin());
        let moments = bases.map(|base| (base, moment_of_base(base, doc_path)));
        moments.filter(move |(base, moment)| !base.change.touches(doc_path) || self.was_there(moment))
    }

    /// Text that no commit holds yet is born now, and has no past. It reads no history.
    pub fn is_committed(self) -> bool {
        self.last_commit().is_some()
    }

    /// `None` for text that is not committed, and where history cannot be read.
    pub fn birth(self) -> Option<&'c Birth> {
        let last = self.last_commit()?;
        let find = || self.lives.histories.births(&last.doc_path, self.lives.search());
        self.lives.births.get_or_init(find)[self.index].as_ref()
    }

    /// Set if the commit that wrote the claim was later rebased.
    pub fn rebase(self) -> Option<RebasedMoments> {
        let birth = self.birth()?;
        let rebase = self.lives.histories.past.rebase_of(birth.commit.id)?;
        let moment = |commit| Moment { commit, doc_path: birth.doc_path.clone() };
        Some(RebasedMoments { from: moment(rebase.from), onto: moment(rebase.onto) })
    }

    /// The moment just before a commit, if the claim was alive then.
    pub fn moment_before(self, commit: &PastCommit) -> Option<Moment> {
        let birth = self.birth()?;
        if !commit.is_after(&birth.commit) {
            return None;
        }
        let doc_path = match birth.doc_moves.iter().rfind(|doc_move| doc_move.commit >= *commit) {
            Some(next_move) => next_move.old_path.clone(),
            None => self.last_commit()?.doc_path,
        };
        let moment = Moment { commit: self.lives.histories.past.first_parent(commit.id)?, doc_path };
        // The commit may be on a branch that did not have the claim yet.
        if self.was_there(&moment) { Some(moment) } else { None }
    }

    /// A quick test, which says yes for every doc that a commit within the claim's reach has moved.
    pub fn doc_may_have_moved(self) -> bool {
        let Some(last) = self.last_commit() else { return false };
        let last_move = self.lives.histories.last_possible_move(&last.doc_path, self.history_start());
        last_move.is_some_and(|commit| self.reaches(&commit))
    }

    /// Whether a commit bears on the claim: it is in its life, or not long before.
    pub fn reaches(self, commit: &PastCommit) -> bool {
        let is_within = |oldest: Option<PastCommit>| oldest.is_none_or(|oldest| *commit >= oldest);
        // Every claim reaches the latest commits, so the birth is seldom needed.
        is_within(self.oldest_reached_from(None)) || is_within(self.oldest_reached_from(self.birth()))
    }

    /// How far back to read for the claim, or `None` for all of history. That may be further than it reaches,
    /// so what is found must still pass [`Self::reaches`].
    pub fn history_start(self) -> Option<PastCommit> {
        if self.lives.histories.past.history()?.is_read() {
            return None;
        }
        self.oldest_reached_from(self.birth())
    }

    /// `None` if history is not that long. Without a birth, it counts from the tips.
    fn oldest_reached_from(self, birth: Option<&Birth>) -> Option<PastCommit> {
        let commits = self.lives.histories.past.history()?.commits();
        let born_at = birth.map_or(0, |birth| commits.partition_point(|commit| commit.is_after(&birth.commit)));
        commits.get(born_at + limits::COMMITS_BEFORE_A_CLAIM).copied()
    }

    fn last_commit(self) -> Option<Moment> {
        let (histories, doc_path) = (self.lives.histories, &self.lives.doc.path);
        let is_unedited = |moment: &Moment| match histories.snapshot.origin() {
            Origin::Commit(_) => !histories.snapshot.is_overlaid(),
            Origin::Index | Origin::WorkTree => {
                histories.past.bases().iter().any(|base| base.commit == moment.commit && !base.change.touches(doc_path))
            }
        };
        self.lives.last_commits().into_iter().find(|moment| is_unedited(moment) || self.was_there(moment))
    }

    fn was_there(self, moment: &Moment) -> bool {
        self.lives.held_at(moment)[self.index]
    }
}

fn moment_of_base(base: &Base, doc_path: &str) -> Moment {
    Moment { commit: base.commit, doc_path: base.change.path_before(doc_path).to_owned() }
}
