//! Resolving one doc's claims in the bases, and at other moments of their lives.

use std::sync::{Arc, OnceLock};

use super::bases::KindInBases;
use crate::audits::docs::Doc;
use crate::audits::docs::claims::{ClaimKind, EarlierReferents, Evidence, ResolutionOf, Unresolved};
use crate::audits::docs::life::{Lives, Moment};
use crate::audits::docs::memo::Memo;
use crate::audits::docs::view::View;
use crate::cache::digest;
use crate::snapshot::Base;

/// The past of one doc's claims of one kind.
pub struct EarlierClaims<'c, 'a, K: ClaimKind<'a>> {
    view: &'c View<'a>,
    kinds: &'c KindInBases<'a, K>,
    doc: &'c Doc,
    claims: &'c [K::Claim],
    lives: Lives<'c>,
    resolutions: Vec<OnceLock<Vec<ResolutionOf<'a, K>>>>,
    referents: Memo<Moment, Vec<Option<K::Referent>>>,
    /// Of all that the claims are made from.
    digest: OnceLock<u64>,
}

impl<'c, 'a, K: ClaimKind<'a>> EarlierClaims<'c, 'a, K> {
    /// Lives are traced only for the claims at whose position `is_traced` says yes.
    pub fn new(
        view: &'c View<'a>,
        kinds: &'c KindInBases<'a, K>,
        doc: &'c Doc,
        claims: &'c [K::Claim],
        is_traced: impl Fn(usize) -> bool,
    ) -> Self {
        let span = |(index, claim)| if is_traced(index) { K::life_span(doc, claim) } else { 0..0 };
        Self {
            view,
            kinds,
            doc,
            claims,
            lives: Lives::new(&view.histories, doc, claims.iter().enumerate().map(span).collect()),
            resolutions: view.cx.past.bases().iter().map(|_| OnceLock::new()).collect(),
            referents: Memo::default(),
            digest: OnceLock::new(),
        }
    }

    pub fn evidence(&'c self, index: usize) -> Evidence<'c, K::Referent> {
        Evidence::new(self.lives.get(index), self, index)
    }

    pub fn unresolved(&'c self, index: usize, problem: &'c K::Problem) -> Unresolved<'c, 'a, K> {
        let (doc, claims) = (self.doc, self.claims);
        Unresolved { doc, claim: &claims[index], problem, evidence: self.evidence(index), claims, index }
    }

    /// `None` for a base that does not differ from the checked snapshot.
    fn resolution_in(&self, base: &Base, index: usize) -> Option<&ResolutionOf<'a, K>> {
        let kind = self.kinds.get(base)?;
        let position = self.view.cx.past.bases().iter().position(|other| other.commit == base.commit)?;
        let resolutions = self.resolutions[position].get_or_init(|| {
            let doc_path = base.change.path_before(&self.doc.path);
            kind.resolve(self.doc, doc_path, self.claims)
        });
        resolutions.get(index)
    }

    fn referents_in_history(&self, moment: &Moment) -> Arc<Vec<Option<K::Referent>>> {
        self.referents.get(moment.clone(), || {
            if let Some(then) = self.kinds.shared_in(moment.commit) {
                return then.resolve(self.doc, &moment.doc_path, self.claims).iter().map(K::referent).collect();
            }
            let Some(snapshot) = self.view.cx.past.snapshot_at(moment.commit) else { return Vec::new() };
            let then = K::At::new(self.view.of_snapshot(&snapshot));
            then.resolve(self.doc, &moment.doc_path, self.claims).iter().map(K::At::referent).collect()
        })
    }

    fn digest(&self) -> u64 {
        let spans = || self.claims.iter().map(|claim| K::life_span(self.doc, claim)).collect::<Vec<_>>();
        *self.digest.get_or_init(|| digest((K::NAME, &self.doc.path, self.doc.kind, self.doc.source(), spans())))
    }
}

impl<'a, K: ClaimKind<'a>> EarlierReferents<K::Referent> for EarlierClaims<'_, 'a, K> {
    fn referent_at(&self, moment: &Moment, index: usize) -> Option<K::Referent> {
        let is_this_moment =
            |base: &&Base| base.commit == moment.commit && base.change.path_before(&self.doc.path) == moment.doc_path;
        if let Some(base) = self.view.cx.past.bases().iter().find(is_this_moment)
            && let Some(resolution) = self.resolution_in(base, index)
        {
            return K::referent(resolution);
        }
        let question = ("referent", moment, self.digest(), index);
        self.view.histories.cache().get_or_insert(question, || self.referents_in_history(moment).get(index)?.clone())
    }
}
