//! Taking one kind of claim through its steps.
//!
//! Resolving looks only at a snapshot. Deciding weighs a failure against the past, which both sides
//! of a change share. So a claim that fails alike on both sides cannot be a new finding, and is
//! dropped before any history is read.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bases::{KindInBases, Views};
use super::citations::{self, CitationRequest};
use super::decisions::DocDecisions;
use super::earlier::EarlierClaims;
use crate::audits::docs::Doc;
use crate::audits::docs::claims::{Affected, Claim, ClaimKind, Decision, Purpose, Resolution, ResolutionOf};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::view::View;
use crate::finding::{ClaimExplanation, DocCitation, Outcome, ResolvedClaim, Rule};
use crate::formats::{Span, overlap};
use crate::snapshot::Base;

/// One doc, and which of its claims the caller will use.
pub struct DocRequest<'r> {
    pub doc: Arc<Doc>,
    /// Only the claims with these subjects.
    pub subjects: Option<&'r BTreeSet<String>>,
    /// Only the claims that do not fail alike in this base.
    pub since: Option<&'r Base>,
    /// The doc as that base has it, read for the first kind that needs it.
    pub version_in_base: OnceCell<Option<Arc<Doc>>>,
}

/// A kind of claim with its types hidden, so that all can stand in one list.
pub trait Checker<'a>: Send + Sync {
    fn rules(&self) -> &'static [&'static Rule];

    fn needs_all_claims(&self) -> bool;

    fn trigger(&mut self, base: &'a Base) -> Affected;

    fn learn(&self, doc: &Doc);

    fn check(&self, request: &DocRequest<'_>) -> Outcome;

    /// What is left to say once every doc has been given to [`Self::check`].
    fn finish(&mut self) -> Outcome;

    fn unsupported(&self) -> Option<String>;

    /// Every claim in a doc, with what became of it.
    fn explain(&mut self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<ClaimExplanation>;

    /// The claims that overlap one of these spans, resolved but not decided.
    fn resolve_at(&mut self, doc: &Doc, spans: &[Span]) -> Vec<ResolvedClaim>;
}

/// A line in the list of the kinds of claim.
pub struct KindEntry<'a> {
    pub rules: &'static [&'static Rule],
    pub cited_text: fn(&Doc) -> Option<String>,
    pub start: fn(&Arc<Views<'a>>) -> Box<dyn Checker<'a> + 'a>,
    pub cite: fn(&View<'a>, &[Arc<Doc>], CitationRequest) -> Vec<DocCitation>,
}

impl<'a> KindEntry<'a> {
    pub fn of<K: ClaimKind<'a>>() -> Self {
        Self {
            rules: K::RULES,
            cited_text: K::cited_text,
            start: KindChecker::<K>::start,
            cite: citations::of_kind::<K>,
        }
    }
}

struct KindChecker<'a, K: ClaimKind<'a>> {
    views: Arc<Views<'a>>,
    now: K,
    bases: KindInBases<'a, K>,
    /// For a kind that needs all claims, those extracted so far.
    waiting: Mutex<Vec<DocClaims<K::Claim>>>,
}

struct DocClaims<C> {
    doc: Arc<Doc>,
    claims: Vec<C>,
}

impl<'a, K: ClaimKind<'a>> Checker<'a> for KindChecker<'a, K> {
    fn rules(&self) -> &'static [&'static Rule] {
        K::RULES
    }

    fn needs_all_claims(&self) -> bool {
        K::NEEDS_ALL_CLAIMS
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        self.now.trigger(base)
    }

    fn learn(&self, doc: &Doc) {
        self.now.learn(doc);
    }

    fn check(&self, request: &DocRequest<'_>) -> Outcome {
        let doc = &request.doc;
        let mut unchecked = Vec::new();
        let mut claims = self.now.extract(doc, &mut unchecked);
        let mut outcome = skips::<K>(unchecked);
        let mut chosen = self.chosen_subjects(request, &claims);
        if chosen.is_empty() {
            return outcome;
        }
        if K::NEEDS_ALL_CLAIMS {
            claims.retain(|claim| chosen.contains(claim.subject(doc)));
            self.waiting.lock().unwrap_or_else(PoisonError::into_inner).push(DocClaims { doc: doc.clone(), claims });
            return outcome;
        }
        let resolutions = self.now.resolve(doc, &doc.path, &claims);
        for subject in self.subjects_that_fail_alike(request, &claims, &resolutions) {
            chosen.remove(subject);
        }
        outcome.absorb(self.report(doc, &claims, &resolutions, |claim| chosen.contains(claim.subject(doc))));
        outcome
    }

    fn finish(&mut self) -> Outcome {
        let mut waiting = std::mem::take(self.waiting.get_mut().unwrap_or_else(PoisonError::into_inner));
        let mut outcome = Outcome::default();
        if !waiting.is_empty() {
            waiting.sort_by(|a, b| a.doc.path.cmp(&b.doc.path));
            let docs: Vec<_> = waiting.iter().map(|entry| (&*entry.doc, entry.claims.as_slice())).collect();
            let resolutions = self.resolve_together(&docs, Purpose::Check);
            let reports = docs.par_iter().zip(&resolutions);
            let reports = reports.map(|((doc, claims), resolutions)| self.report(doc, claims, resolutions, |_| true));
            outcome = reports.collect::<Vec<_>>().into_iter().collect();
        }
        outcome.absorb(skips::<K>(self.now.unchecked()));
        outcome
    }

    fn unsupported(&self) -> Option<String> {
        self.now.unsupported()
    }

    fn explain(&mut self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<ClaimExplanation> {
        let claims = self.now.extract(doc, unchecked);
        let resolutions = if K::NEEDS_ALL_CLAIMS && !claims.is_empty() {
            self.resolve_together(&[(doc, &claims)], Purpose::Explain).remove(0)
        } else {
            self.now.resolve(doc, &doc.path, &claims)
        };
        let earlier = self.earlier(doc, &claims, &resolutions);
        let decisions = DocDecisions::new(&self.now, &self.views.now, doc, &claims, &resolutions, &earlier);
        let mut explained = Vec::new();
        for (index, claim) in claims.iter().enumerate() {
            explained.push(ClaimExplanation {
                kind: K::NAME,
                location: doc.location(&claim.span()),
                text: claim.subject(doc).to_owned(),
                decision: decisions.of(index),
                written_in: decisions.written_in(index),
            });
        }
        unchecked.extend(self.now.unchecked());
        if !claims.is_empty() {
            unchecked.extend(self.now.unsupported());
        }
        explained
    }

    fn resolve_at(&mut self, doc: &Doc, spans: &[Span]) -> Vec<ResolvedClaim> {
        let is_wanted = |claim: &K::Claim| spans.iter().any(|span| overlap(span, &claim.span()));
        let mut claims = self.now.extract(doc, &mut Vec::new());
        if !claims.iter().any(is_wanted) {
            return Vec::new();
        }
        if K::NEEDS_ALL_CLAIMS {
            claims.retain(is_wanted);
            self.now.prepare(&claims.iter().map(|claim| (doc, claim)).collect::<Vec<_>>(), Purpose::Explain);
        }
        let resolved = |(claim, resolution): (&K::Claim, _)| ResolvedClaim {
            span: claim.span(),
            referent: K::referent(&resolution).map(|referent| referent.to_string()),
        };
        let resolutions = self.now.resolve(doc, &doc.path, &claims);
        claims.iter().zip(resolutions).filter(|(claim, _)| is_wanted(claim)).map(resolved).collect()
    }
}

impl<'a, K: ClaimKind<'a>> KindChecker<'a, K> {
    fn start(views: &Arc<Views<'a>>) -> Box<dyn Checker<'a> + 'a> {
        let (now, bases) = (K::new(views.now.clone()), KindInBases::new(views));
        Box::new(Self { views: views.clone(), now, bases, waiting: Mutex::default() })
    }

    /// For a kind that needs all claims: resolves those of each doc, and prepares to decide those that fail.
    fn resolve_together(&mut self, docs: &[(&Doc, &[K::Claim])], purpose: Purpose) -> Vec<Vec<ResolutionOf<'a, K>>> {
        let all = docs.iter().flat_map(|(doc, claims)| claims.iter().map(|claim| (*doc, claim)));
        self.now.prepare(&all.collect::<Vec<_>>(), purpose);
        let resolutions: Vec<_> = docs.iter().map(|(doc, claims)| self.now.resolve(doc, &doc.path, claims)).collect();
        let (view, bases) = (&self.views.now, &self.bases);
        let mut earlier = Vec::new();
        for ((doc, claims), resolutions) in docs.iter().zip(&resolutions) {
            earlier.push(EarlierClaims::new(view, bases, doc, claims, |index| resolutions[index].fails()));
        }
        let mut unresolved = Vec::new();
        for (earlier, resolutions) in earlier.iter().zip(&resolutions) {
            for (index, resolution) in resolutions.iter().enumerate() {
                if let Resolution::Fails(problem) = resolution {
                    unresolved.push(earlier.unresolved(index, problem));
                }
            }
        }
        if !unresolved.is_empty() {
            self.now.prepare_decisions(&unresolved);
        }
        resolutions
    }

    fn earlier<'c>(
        &'c self,
        doc: &'c Doc,
        claims: &'c [K::Claim],
        resolutions: &[ResolutionOf<'a, K>],
    ) -> EarlierClaims<'c, 'a, K> {
        let is_moved = self.views.now.is_moved_by_the_change(doc);
        EarlierClaims::new(&self.views.now, &self.bases, doc, claims, |index| is_moved || resolutions[index].fails())
    }

    /// Findings that share a subject are numbered, so all of its claims are checked or none.
    fn chosen_subjects(&self, request: &DocRequest<'_>, claims: &[K::Claim]) -> FxHashSet<String> {
        let doc = &request.doc;
        let is_chosen = |claim: &&K::Claim| match (request.subjects, request.since) {
            (Some(subjects), _) => subjects.contains(claim.subject(doc)),
            (None, Some(_)) => self.now.is_affected(doc, claim),
            (None, None) => true,
        };
        claims.iter().filter(is_chosen).map(|claim| claim.subject(doc).to_owned()).collect()
    }

    fn subjects_that_fail_alike<'c>(
        &self,
        request: &'c DocRequest<'_>,
        claims: &'c [K::Claim],
        resolutions: &'c [ResolutionOf<'a, K>],
    ) -> Vec<&'c str> {
        let Some(base) = request.since else { return Vec::new() };
        if !resolutions.iter().any(Resolution::fails) {
            return Vec::new();
        }
        let old_doc = request.version_in_base.get_or_init(|| self.views.comparable_version(&request.doc, base));
        let Some(old_doc) = old_doc else { return Vec::new() };
        let Some(then) = self.bases.get(base) else { return Vec::new() };
        let old_claims = then.extract(old_doc, &mut Vec::new());
        let old_resolutions = then.resolve(old_doc, &old_doc.path, &old_claims);
        let old = failures_by_subject::<K>(old_doc, &old_claims, &old_resolutions);
        let new = failures_by_subject::<K>(&request.doc, claims, resolutions);
        let alike = new.into_iter().filter(|(subject, failures)| old.get(subject) == Some(failures));
        alike.map(|(subject, _)| subject).collect()
    }

    fn report(
        &self,
        doc: &Doc,
        claims: &[K::Claim],
        resolutions: &[ResolutionOf<'a, K>],
        is_chosen: impl Fn(&K::Claim) -> bool,
    ) -> Outcome {
        let earlier = self.earlier(doc, claims, resolutions);
        let decisions = DocDecisions::new(&self.now, &self.views.now, doc, claims, resolutions, &earlier);
        let mut outcome = Outcome::default();
        for (index, (claim, resolution)) in claims.iter().zip(resolutions).enumerate() {
            let needs_a_decision = match resolution {
                Resolution::Holds(_) => decisions.is_for_a_moved_doc() && is_chosen(claim),
                Resolution::Fails(_) => is_chosen(claim),
                Resolution::Unknown(_) => false,
                Resolution::Unreadable(_) => true,
            };
            if !needs_a_decision {
                continue;
            }
            match decisions.of(index) {
                Decision::Report(finding) => outcome.report(*finding),
                Decision::Skip(sentence) => outcome.skip_all(K::RULES, &sentence),
                Decision::Holds(_) | Decision::Silent(_) => {}
            }
        }
        // The spellings of one `{a,b}` are claims in one place.
        outcome.findings.dedup_by(|a, b| a.rule == b.rule && a.location == b.location);
        outcome
    }
}

fn skips<'a, K: ClaimKind<'a>>(sentences: Vec<String>) -> Outcome {
    let mut outcome = Outcome::default();
    for sentence in sentences {
        outcome.skip_all(K::RULES, &sentence);
    }
    outcome
}

/// All that a decision on a claim rests on, besides the past.
struct FailedClaim<'c, C, P> {
    doc: &'c Doc,
    claim: &'c C,
    problem: &'c P,
}

impl<C: Claim, P> FailedClaim<'_, C, P> {
    fn is_worded_as(&self, other: &Self) -> bool {
        let (span, other_span) = (self.claim.span(), other.claim.span());
        let is_the_same_text = std::ptr::eq(self.doc, other.doc) && span == other_span;
        is_the_same_text || Mention::is_alike(self.doc, &span, other.doc, &other_span)
    }
}

impl<C: Claim, P: PartialEq> PartialEq for FailedClaim<'_, C, P> {
    fn eq(&self, other: &Self) -> bool {
        self.problem == other.problem && self.claim.means_the_same_as(other.claim) && self.is_worded_as(other)
    }
}

type FailuresBySubject<'c, C, P> = FxHashMap<&'c str, Vec<FailedClaim<'c, C, P>>>;

fn failures_by_subject<'c, 'a, K: ClaimKind<'a>>(
    doc: &'c Doc,
    claims: &'c [K::Claim],
    resolutions: &'c [ResolutionOf<'a, K>],
) -> FailuresBySubject<'c, K::Claim, K::Problem> {
    let mut groups = FailuresBySubject::default();
    for (claim, resolution) in claims.iter().zip(resolutions) {
        if let Resolution::Fails(problem) = resolution {
            groups.entry(claim.subject(doc)).or_default().push(FailedClaim { doc, claim, problem });
        }
    }
    groups
}
