//! Cited functions, methods and types, against what the code defines and what it used to.
//!
//! | Step | Where |
//! |---|---|
//! | extract | `citations` |
//! | trigger | `trigger` |
//! | resolve | `index` asks `lookup`, which reads `sources`. None of them reads history |
//! | decide | `proof` finds a commit in which the citation fitted better, `decision` weighs it, `finding` words it |

mod citations;
mod decision;
mod earlier_code;
mod finding;
mod index;
mod lookup;
mod name_search;
mod namesakes;
mod proof;
mod rules;
mod sources;
mod successor;
mod trigger;
mod unparsed;

use rustc_hash::FxHashMap;

use self::citations::SymbolClaim;
use self::index::CodeIndex;
use self::lookup::{SearchDepth, Suspect, SymbolProblem, SymbolReferent, SymbolStatus};
use self::proof::{ProofOrReason, ProofSearch};
use self::rules::{DEAD_SYMBOL, SIGNATURE};
use self::trigger::SymbolTrigger;
use super::{Affected, ClaimKind, Decision, Purpose, Resolution, ResolutionOf, Unresolved};
use crate::audits::docs::Doc;
use crate::audits::docs::view::View;
use crate::audits::kit::Context;
use crate::finding::Rule;
use crate::formats::languages::cited::CitedSymbol;
use crate::snapshot::Base;

pub struct Symbols<'a> {
    cx: Context<'a>,
    code: CodeIndex<'a>,
    /// Set in a check of a change.
    trigger: Option<SymbolTrigger<'a>>,
    purpose: Purpose,
    /// What a quick search shows of every prepared symbol.
    statuses: FxHashMap<CitedSymbol, SymbolStatus>,
    /// What a thorough search shows of those that could be reported.
    confirmed: FxHashMap<CitedSymbol, SymbolStatus>,
    /// Filled only for an explanation.
    referents: FxHashMap<CitedSymbol, SymbolReferent>,
    /// By the doc's path, and the claim's position in it.
    proofs: FxHashMap<(String, usize), ProofOrReason>,
}

impl<'a> ClaimKind<'a> for Symbols<'a> {
    const NAME: &'static str = "symbol";
    const RULES: &'static [&'static Rule] = &[&DEAD_SYMBOL, &SIGNATURE];
    const NEEDS_ALL_CLAIMS: bool = true;

    type At<'b> = Symbols<'b>;
    type Claim = SymbolClaim;
    type Referent = SymbolReferent;
    type Problem = SymbolProblem;

    fn new(view: View<'a>) -> Self {
        Self {
            cx: view.cx,
            code: CodeIndex::new(&view.cx),
            trigger: None,
            purpose: Purpose::Check,
            statuses: FxHashMap::default(),
            confirmed: FxHashMap::default(),
            referents: FxHashMap::default(),
            proofs: FxHashMap::default(),
        }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let (trigger, docs) = SymbolTrigger::with_docs(&self.cx, base, &mut self.code);
        self.trigger = Some(trigger);
        Affected { docs, ..Affected::default() }
    }

    fn is_affected(&self, doc: &Doc, claim: &SymbolClaim) -> bool {
        self.trigger.as_ref().is_none_or(|trigger| trigger.affects(doc, claim))
    }

    fn extract(&self, doc: &Doc, _: &mut Vec<String>) -> Vec<SymbolClaim> {
        citations::of(doc)
    }

    fn prepare(&mut self, claims: &[(&Doc, &SymbolClaim)], purpose: Purpose) {
        let symbols: Vec<_> = claims.iter().filter_map(|(_, claim)| claim.checked_symbol().ok()).collect();
        self.purpose = purpose;
        self.statuses = self.code.statuses(&symbols, SearchDepth::Quick);
        if purpose == Purpose::Explain {
            self.referents = self.code.referents(&symbols, SearchDepth::Quick);
        }
    }

    fn resolve(&self, _: &Doc, _: &str, claims: &[SymbolClaim]) -> Vec<ResolutionOf<'a, Self>> {
        // The driver prepares nothing in a base, so there each doc costs a search of its own.
        let symbols = claims.iter().filter_map(|claim| claim.checked_symbol().ok());
        let unprepared: Vec<_> = symbols.filter(|symbol| !self.statuses.contains_key(symbol)).collect();
        let others = CodeIndex::new(&self.cx).statuses(&unprepared, SearchDepth::Quick);
        let resolve_one = |claim: &SymbolClaim| {
            let symbol = match claim.checked_symbol() {
                Ok(symbol) => symbol,
                Err(reason) => return Resolution::Unknown(reason),
            };
            match self.statuses.get(symbol).unwrap_or_else(|| &others[symbol]) {
                SymbolStatus::Holds => Resolution::Holds(self.referent(symbol)),
                SymbolStatus::Unknown(unknown) => Resolution::Unknown(unknown.reason()),
                SymbolStatus::Fails(problem) => Resolution::Fails(problem.clone()),
            }
        };
        claims.iter().map(resolve_one).collect()
    }

    fn prepare_decisions(&mut self, unresolved: &[Unresolved<'_, 'a, Self>]) {
        let unresolved: Vec<_> =
            unresolved.iter().filter(|one| decision::has_a_finding_of_its_own(&suspect_of(one)).is_ok()).collect();
        let suspects: Vec<_> = unresolved.iter().map(|one| suspect_of(one)).collect();
        let since = self.trigger.as_ref().map(|trigger| trigger.base);
        let proofs = ProofSearch { cx: &self.cx, cache: self.code.cache(), since }.run(&suspects);
        if let Some(base) = since {
            let unproven = suspects.iter().zip(&proofs).filter(|(_, proof)| proof.is_err());
            unparsed::note_lost_names(&self.cx, base, unproven.map(|(suspect, _)| suspect));
        }

        // Nothing is reported before every file that holds the name has been parsed.
        let mut to_confirm = Vec::new();
        for (suspect, proof) in suspects.iter().zip(&proofs) {
            if self.purpose == Purpose::Explain || decision::is_worth_reporting(suspect, proof).is_ok() {
                to_confirm.push(suspect.symbol());
            }
        }
        self.confirmed = self.code.statuses(&to_confirm, SearchDepth::Thorough);
        if self.purpose == Purpose::Explain {
            self.referents.extend(self.code.referents(&to_confirm, SearchDepth::Thorough));
        }
        self.proofs = unresolved.iter().map(|one| (one.doc.path.clone(), one.index)).zip(proofs).collect();
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let first_seen = suspect_of(unresolved);
        let symbol = first_seen.symbol();
        let suspect = match self.confirmed.get(symbol) {
            Some(SymbolStatus::Holds) => return Decision::Holds(self.referent(symbol).to_string()),
            Some(SymbolStatus::Unknown(unknown)) => return Decision::Silent(unknown.reason()),
            Some(SymbolStatus::Fails(problem)) => Suspect { problem, ..first_seen },
            None => first_seen,
        };
        let not_sought = Err(&proof::NEVER_FITTED);
        let proof = self.proofs.get(&(unresolved.doc.path.clone(), unresolved.index)).unwrap_or(&not_sought);
        let is_worth_reporting = decision::is_worth_reporting(&first_seen, proof)
            .and_then(|()| decision::is_worth_reporting(&suspect, proof));
        if let Err(reason) = is_worth_reporting {
            return Decision::Silent(reason);
        }
        if let Some(sentence) = self.code.gap() {
            return Decision::Skip(sentence);
        }
        match proof {
            Ok(proof) => finding::proven(&self.cx, self.code.cache(), &suspect, proof).into(),
            Err(_) => Decision::Report(Box::new(finding::inferred(&suspect))),
        }
    }

    fn unsupported(&self) -> Option<String> {
        unparsed::languages_in_use(&self.cx)
    }
}

impl Symbols<'_> {
    fn referent(&self, symbol: &CitedSymbol) -> SymbolReferent {
        self.referents.get(symbol).cloned().unwrap_or(SymbolReferent::NotLocated)
    }
}

fn suspect_of<'c, 'a>(unresolved: &Unresolved<'c, 'a, Symbols<'a>>) -> Suspect<'c> {
    Suspect { doc: unresolved.doc, claim: unresolved.claim, problem: unresolved.problem }
}
