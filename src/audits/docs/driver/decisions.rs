//! Asking a kind of claim what to say of each resolved claim in one doc.

use super::earlier::EarlierClaims;
use crate::audits::docs::Doc;
use crate::audits::docs::claims::{ClaimKind, Decision, MovedClaim, Resolution, ResolutionOf};
use crate::audits::docs::view::View;
use crate::git;

pub struct DocDecisions<'c, 'a, K: ClaimKind<'a>> {
    kind: &'c K,
    doc: &'c Doc,
    claims: &'c [K::Claim],
    resolutions: &'c [ResolutionOf<'a, K>],
    earlier: &'c EarlierClaims<'c, 'a, K>,
    /// The referents of the claims that hold. Set only if the change moves the doc.
    referents_after_move: Option<Vec<&'c K::Referent>>,
}

impl<'c, 'a, K: ClaimKind<'a>> DocDecisions<'c, 'a, K> {
    pub fn new(
        kind: &'c K,
        view: &View,
        doc: &'c Doc,
        claims: &'c [K::Claim],
        resolutions: &'c [ResolutionOf<'a, K>],
        earlier: &'c EarlierClaims<'c, 'a, K>,
    ) -> Self {
        let referents = resolutions.iter().filter_map(Resolution::referent);
        let referents_after_move = if view.is_moved_by_the_change(doc) { Some(referents.collect()) } else { None };
        Self { kind, doc, claims, resolutions, earlier, referents_after_move }
    }

    pub fn is_for_a_moved_doc(&self) -> bool {
        self.referents_after_move.is_some()
    }

    pub fn of(&self, index: usize) -> Decision {
        match &self.resolutions[index] {
            Resolution::Holds(referent) => self.of_one_that_holds(index, referent),
            Resolution::Fails(problem) => self.kind.decide(&self.earlier.unresolved(index, problem)),
            Resolution::Unknown(reason) => Decision::Silent(reason),
            Resolution::Unreadable(sentence) => Decision::Skip(sentence.clone()),
        }
    }

    /// The commit that wrote a claim which does not resolve.
    pub fn written_in(&self, index: usize) -> Option<String> {
        if !self.resolutions[index].fails() {
            return None;
        }
        Some(git::short(self.earlier.evidence(index).life.birth()?.commit.id))
    }

    fn of_one_that_holds(&self, index: usize, referent: &K::Referent) -> Decision {
        if let Some(all_referents) = &self.referents_after_move {
            let (doc, claim, evidence) = (self.doc, &self.claims[index], self.earlier.evidence(index));
            if let Some(finding) =
                self.kind.decide_after_move(&MovedClaim { doc, claim, referent, evidence, all_referents })
            {
                return Decision::Report(Box::new(finding));
            }
        }
        Decision::Holds(referent.to_string())
    }
}
