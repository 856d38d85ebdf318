//! Cited functions, methods and types, against what the code defines and what it used to.
//!
//! | Step | Where |
//! |---|---|
//! | extract | `citations` |
//! | trigger | `trigger` |
//! | resolve | `index` asks `lookup`, which reads `sources`. None of them reads history |
//! | decide | `proof` finds a moment of its life at which it fitted better, `decision` and `audience` weigh that, `successor` finds the commit that ended it, and `finding` words it |

pub mod audience;
mod citations;
mod decision;
mod earlier_code;
mod edited_docs;
mod finding;
mod index;
mod lookup;
mod namesakes;
mod proof;
mod reach;
pub mod remit;
mod rules;
mod samples;
mod severity;
mod sources;
mod successor;
mod trigger;
mod unparsed;

use rustc_hash::FxHashMap;

use self::citations::SymbolClaim;
use self::index::CodeIndex;
use self::lookup::{SearchDepth, Suspect, SymbolProblem, SymbolReferent, SymbolStatus};
use self::proof::{Inquiry, Proof, ProofSearch};
use self::rules::{DEAD_SYMBOL, SIGNATURE};
use self::successor::{EarlierOutlines, FateSearch};
use self::trigger::SymbolTrigger;
use super::{Affected, ClaimKind, Decision, Purpose, Resolution, ResolutionOf, Unresolved};
use crate::audits::docs::Doc;
use crate::audits::docs::view::View;
use crate::finding::{CitedTarget, Rule};
use crate::formats::Span;
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::parts::FilePart;
use crate::snapshot::Base;

pub struct Symbols<'a> {
    view: View<'a>,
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
    proofs: FxHashMap<(String, usize), Proof>,
    outlines: EarlierOutlines,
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
            code: CodeIndex::new(&view),
            view,
            trigger: None,
            purpose: Purpose::Check,
            statuses: FxHashMap::default(),
            confirmed: FxHashMap::default(),
            referents: FxHashMap::default(),
            proofs: FxHashMap::default(),
            outlines: EarlierOutlines::default(),
        }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let (trigger, docs) = SymbolTrigger::with_docs(&self.view, base, &mut self.code);
        self.trigger = Some(trigger);
        Affected { docs, ..Affected::default() }
    }

    fn learn(&self, doc: &Doc) {
        self.view.doc_index.learn(&trigger::CITED_NAMES, doc);
        self.view.doc_index.learn(&trigger::CITED_SYMBOLS, doc);
    }

    fn is_affected(&self, doc: &Doc, claim: &SymbolClaim) -> bool {
        self.trigger.as_ref().is_none_or(|trigger| trigger.affects(&self.view, doc, claim))
    }

    fn extract(&self, doc: &Doc, _: &mut Vec<String>) -> Vec<SymbolClaim> {
        citations::of(doc)
    }

    /// The name with its qualifier, since a formatter may rewrite anything in the list.
    fn life_span(_: &Doc, claim: &SymbolClaim) -> Span {
        claim.citation.span.start..claim.citation.name.end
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
        let others = CodeIndex::new(&self.view).statuses(&unprepared, SearchDepth::Quick);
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
            unresolved.iter().filter(|one| decision::could_be_reported(&suspect_of(one)).is_ok()).collect();
        let mut inquiries: Vec<_> = unresolved
            .iter()
            .map(|one| Inquiry { suspect: suspect_of(one), life: one.evidence.life, proof: None })
            .collect();
        ProofSearch::new(&self.view, self.code.cache()).run(&mut inquiries);
        if let Some(trigger) = &self.trigger {
            let unproven = inquiries.iter().filter(|one| one.proof.is_none());
            unparsed::note_lost_names(&self.view.cx, trigger.base, unproven.map(|one| &one.suspect));
        }

        // Nothing is reported before every file that holds the name has been parsed.
        let mut to_confirm = Vec::new();
        for Inquiry { suspect, proof, .. } in &inquiries {
            let is_worth_reporting = decision::is_worth_reporting(&self.view.classifier, suspect, proof.as_ref());
            if self.purpose == Purpose::Explain || is_worth_reporting.is_ok() {
                to_confirm.push(suspect.symbol());
            }
        }
        self.confirmed = self.code.statuses(&to_confirm, SearchDepth::Thorough);
        if self.purpose == Purpose::Explain {
            self.referents.extend(self.code.referents(&to_confirm, SearchDepth::Thorough));
        }
        let places = unresolved.iter().map(|one| (one.doc.path.clone(), one.index));
        self.proofs = places.zip(inquiries).filter_map(|(place, one)| Some((place, one.proof?))).collect();
    }

    fn target(claim: &SymbolClaim, referent: &SymbolReferent) -> Option<CitedTarget> {
        let symbol = &claim.citation.symbol;
        let (name, owner) = (symbol.name.clone(), symbol.owner().map(str::to_owned));
        match referent.clone() {
            SymbolReferent::Definition { path, .. } => {
                Some(CitedTarget::Part { path, part: FilePart::Definition { name, owner } })
            }
            SymbolReferent::Use { path } => Some(CitedTarget::Name { name, used_in: path }),
            SymbolReferent::NotLocated => None,
        }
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
        let proof = self.proofs.get(&(unresolved.doc.path.clone(), unresolved.index));
        let is_worth_reporting = decision::is_worth_reporting(&self.view.classifier, &first_seen, proof)
            .and_then(|()| decision::is_worth_reporting(&self.view.classifier, &suspect, proof));
        if let Err(reason) = is_worth_reporting {
            return Decision::Silent(reason);
        }
        if let Some(sentence) = self.code.gap() {
            return Decision::Skip(sentence);
        }
        let Some(proof) = proof else { return Decision::Report(Box::new(finding::inferred(&self.view, &suspect))) };
        let fate =
            FateSearch { cx: &self.view.cx, cache: self.code.cache(), outlines: &self.outlines, symbol, proof }.run();
        finding::proven(&self.view, &suspect, proof, &fate).into()
    }

    fn unsupported(&self) -> Option<String> {
        unparsed::languages_in_use(&self.view.cx)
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
