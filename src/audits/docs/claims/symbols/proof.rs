//! Proof that a citation fitted a definition better at some moment of its life. This file chooses the
//! moments, and `earlier_code` searches them.
//!
//! No table says which commits changed a definition, and reading them all takes minutes. So it tries the
//! bases, the latest commits, and a few commits around the birth.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::citations;
use super::earlier_code::{self, EarlierDefinition, EarlierQuery, QueryAt, SearchedCode};
use super::lookup::{Suspect, SymbolProblem};
use super::namesakes::is_own_code;
use super::reach;
use super::sources::outline_of;
use crate::audits::docs::Doc;
use crate::audits::docs::life::{Birth, Life, Lives, Moment};
use crate::audits::docs::memo::Memo;
use crate::audits::docs::source::proof::LATEST_COMMITS;
use crate::audits::docs::view::View;
use crate::base::text::Text;
use crate::cache::Cache;
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::languages::signature;
use crate::git::{History, ObjectId, PastCommit};

/// A doc may be written before its code, so a citation is also tried when the period after that of its
/// birth ends. Many citations share that commit.
const PERIOD_SECONDS: i64 = 30 * 24 * 60 * 60;

pub struct Proof {
    pub commit: ObjectId,
    pub earlier: EarlierDefinition,
    pub found_in: ProofSource,
}

pub enum ProofSource {
    Base,
    History,
}

/// A suspect, and the proof that has been found for it so far.
pub struct Inquiry<'c> {
    pub suspect: Suspect<'c>,
    pub life: Life<'c>,
    pub proof: Option<Proof>,
}

/// A commit to search, and what must be so for a definition in it to count.
#[derive(Clone)]
struct Attempt {
    commit: ObjectId,
    time: i64,
    condition: AttemptCondition,
}

#[derive(Clone)]
enum AttemptCondition {
    /// The doc as it was at this moment made the claim.
    CitedAt(Moment),
    /// The claim was alive just before this commit.
    AliveBefore(PastCommit),
    /// It was cited at its birth, and the definition was gone in the commit that it was rebased onto.
    GoneIn { onto: ObjectId, birth: Moment },
}

pub struct ProofSearch<'s, 'a> {
    view: &'s View<'a>,
    cache: &'s Cache,
    attempts_by_birth: Memo<Moment, Vec<Attempt>>,
    earlier_citations: Memo<Moment, Vec<CitedSymbol>>,
}

impl<'s, 'a> ProofSearch<'s, 'a> {
    pub fn new(view: &'s View<'a>, cache: &'s Cache) -> Self {
        Self { view, cache, attempts_by_birth: Memo::default(), earlier_citations: Memo::default() }
    }

    /// The inquiries of one doc must be next to each other.
    pub fn run(&self, inquiries: &mut [Inquiry]) {
        let cx = &self.view.cx;
        self.try_bases(inquiries);
        let mut open: Vec<_> =
            inquiries.iter_mut().filter(|one| one.proof.is_none() && one.life.is_committed()).collect();
        if open.is_empty() {
            return;
        }
        if let Some(history) = cx.past.history() {
            self.try_latest_commits(history, &mut open);
            open.retain(|one| one.proof.is_none());
            self.try_births(history, &mut open);
        }
        if open.iter().any(|one| one.proof.is_none())
            && let Some(gap) = cx.past.history_gap()
        {
            cx.snapshot.read_log().note_reason(gap);
        }
    }

    fn query_of_late<'c>(&self, suspect: &Suspect<'c>) -> EarlierQuery<'c> {
        EarlierQuery::new(suspect, reach::of_late(self.view.cx.snapshot, suspect))
    }

    fn try_bases(&self, inquiries: &mut [Inquiry]) {
        let mut alive = Vec::new();
        for (index, one) in inquiries.iter().enumerate() {
            alive.extend(one.life.bases().map(|(_, moment)| (index, self.query_of_late(&one.suspect), moment)));
        }
        let asked: Vec<_> = alive.iter().map(|(_, query, at)| QueryAt { query, commit: at.commit, time: 0 }).collect();
        let answers = earlier_code::in_each_commit(self.view, self.cache, asked.iter().copied());
        for ((index, _, moment), at) in alive.iter().zip(&asked) {
            let one = &mut inquiries[*index];
            if let Some(earlier) = answers.get(at)
                && one.proof.is_none()
                && self.was_cited_alike(&one.suspect, moment, earlier)
            {
                one.proof = Some(Proof { commit: at.commit, earlier: earlier.clone(), found_in: ProofSource::Base });
            }
        }
    }

    fn try_latest_commits(&self, history: &History, open: &mut [&mut Inquiry]) {
        // What the newest commit wrote was not alive before any of them.
        let is_older = |one: &Inquiry| {
            one.life.bases().next().is_some()
                || one.life.birth().is_some_and(|birth| Some(&birth.commit) != history.commits().first())
        };
        let is_of_everything = !self.view.cx.past.has_requested_bases();
        let mut open: Vec<_> = open.iter_mut().filter(|one| is_of_everything || is_older(one)).collect();
        if open.is_empty() {
            return;
        }
        let latest = history.commits().iter().take(LATEST_COMMITS);
        let attempts: Vec<_> = latest.filter_map(|commit| self.attempt_before(commit)).collect();
        let commits: Vec<_> = attempts.iter().map(|attempt| attempt.commit).collect();
        let queries: Vec<_> = open.iter().map(|one| self.query_of_late(&one.suspect)).collect();
        let answers = earlier_code::in_first_commit(self.view, self.cache, &commits, &queries);
        for ((one, query), answer) in open.iter_mut().zip(&queries).zip(answers) {
            if let Some(found) = answer {
                one.proof = self.proof_from(one, query, &attempts[found.position], &found.earlier);
            }
        }
    }

    fn try_births(&self, history: &History, open: &mut Vec<&mut Inquiry>) {
        let cx = &self.view.cx;
        let mut ever_had_code = FxHashMap::<SearchedCode, bool>::default();
        let mut hopeful = Vec::new();
        for one in open {
            let code = reach::long_ago(cx.snapshot, &one.suspect);
            let has_any =
                || history.touches_below(code.directory).any(|file| code.includes(file.path) && is_own_code(file.path));
            if *ever_had_code.entry(code).or_insert_with(has_any) {
                hopeful.push((EarlierQuery::new(&one.suspect, code), one));
            }
        }
        let inquiries: Vec<&Inquiry> = hopeful.iter().map(|(_, one)| &***one).collect();
        let by_doc = inquiries.par_chunk_by(|a, b| a.suspect.doc.path == b.suspect.doc.path);
        let attempts: Vec<_> = by_doc.flat_map_iter(|of_one_doc| self.attempts_in_doc(history, of_one_doc)).collect();
        let asked = hopeful.iter().zip(&attempts).flat_map(|((query, _), all)| all.iter().map(|one| one.of(query)));
        let answers = earlier_code::in_each_commit(self.view, self.cache, asked);
        let mut proofs = Vec::new();
        for ((query, one), attempts) in hopeful.iter().zip(&attempts) {
            let prove = |attempt: &Attempt| self.proof_from(one, query, attempt, answers.get(&attempt.of(query))?);
            proofs.push(attempts.iter().find_map(prove));
        }
        for ((_, one), proof) in hopeful.iter_mut().zip(proofs) {
            one.proof = proof;
        }
    }

    /// A life is that of the name, which outlasts reformatting. A list may have been edited since to follow
    /// the code, so a citation that does not fit is also tried where its whole text was written.
    fn attempts_in_doc(&self, history: &History, inquiries: &[&Inquiry]) -> Vec<Vec<Attempt>> {
        let whole_text = |one: &&Inquiry| match one.suspect.problem {
            SymbolProblem::Misfit(_) => one.suspect.claim.citation.whole_span(),
            SymbolProblem::NotOnType | SymbolProblem::NameMissing | SymbolProblem::TypeMissing => 0..0,
        };
        let whole =
            Lives::new(&self.view.histories, inquiries[0].suspect.doc, inquiries.iter().map(whole_text).collect());
        let mut all = Vec::new();
        for (index, one) in inquiries.iter().enumerate() {
            let whole_life = if whole_text(one).is_empty() { None } else { Some(whole.get(index)) };
            let mut attempts = Vec::new();
            for life in whole_life.into_iter().chain([one.life]) {
                let Some(birth) = life.birth() else { continue };
                let around_birth = || self.attempts_around(history, life, birth);
                attempts.extend_from_slice(&self.attempts_by_birth.get(birth.moment(), around_birth));
            }
            all.push(attempts);
        }
        all
    }

    /// The latest first, since it shows best where the definition was in the end.
    fn attempts_around(&self, history: &History, life: Life, birth: &Birth) -> Vec<Attempt> {
        let time = birth.commit.time;
        let end_of_next_period = (time / PERIOD_SECONDS + 2).saturating_mul(PERIOD_SECONDS);
        let later = history.commits().iter().take_while(|commit| commit.time >= end_of_next_period);
        let mut attempts = Vec::from_iter(later.last().and_then(|commit| self.attempt_before(commit)));
        attempts.push(Attempt { commit: birth.commit.id, time, condition: AttemptCondition::CitedAt(birth.moment()) });
        if let Some(rebase) = life.rebase() {
            let condition = AttemptCondition::GoneIn { onto: rebase.onto.commit, birth: birth.moment() };
            attempts.push(Attempt { commit: rebase.from.commit, time, condition });
        }
        attempts
    }

    fn attempt_before(&self, next: &PastCommit) -> Option<Attempt> {
        let commit = self.view.cx.past.first_parent(next.id)?;
        Some(Attempt { commit, time: next.time, condition: AttemptCondition::AliveBefore(*next) })
    }

    fn proof_from(
        &self,
        one: &Inquiry,
        query: &EarlierQuery,
        attempt: &Attempt,
        earlier: &EarlierDefinition,
    ) -> Option<Proof> {
        let cited_at = match &attempt.condition {
            AttemptCondition::CitedAt(moment) => moment.clone(),
            AttemptCondition::AliveBefore(next) => one.life.moment_before(next)?,
            AttemptCondition::GoneIn { onto, birth } => {
                let outline = outline_of(&earlier.path, self.view.cx.past.read_at(*onto, &earlier.path));
                if query.answer_in(&earlier.path, &outline.definitions_of(query.name())).is_some() {
                    return None;
                }
                birth.clone()
            }
        };
        if !self.was_cited_alike(&one.suspect, &cited_at, earlier) {
            return None;
        }
        Some(Proof { commit: attempt.commit, earlier: earlier.clone(), found_in: ProofSource::History })
    }

    /// For a citation that does not fit, it is not enough that the doc had the name. It must have had a
    /// citation that fitted the earlier definition, and fits the present one less.
    fn was_cited_alike(&self, suspect: &Suspect, moment: &Moment, earlier: &EarlierDefinition) -> bool {
        let SymbolProblem::Misfit(closest) = suspect.problem else { return true };
        let symbol = suspect.symbol();
        let read = || {
            let version = self.view.cx.past.read_at(moment.commit, &moment.doc_path).unwrap_or_default();
            let doc = Doc::new(&moment.doc_path, suspect.doc.kind, Text::decode(version));
            citations::of(&doc).into_iter().map(|claim| claim.citation.symbol).collect()
        };
        let is_alike = |then: &CitedSymbol| {
            (&then.name, then.owner()) == (&symbol.name, symbol.owner())
                && signature::fit(then, &earlier.definition) > signature::fit(then, &closest.definition)
        };
        self.cache.get_or_insert(("cited alike", moment, symbol, earlier, &closest.definition), || {
            self.earlier_citations.get(moment.clone(), read).iter().any(is_alike)
        })
    }
}

impl Attempt {
    fn of<'q>(&self, query: &'q EarlierQuery<'q>) -> QueryAt<'q> {
        QueryAt { query, commit: self.commit, time: self.time }
    }
}
