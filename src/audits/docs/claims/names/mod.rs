//! Names, flags and defaults in any language, against the words of the source. One search answers them all.
//!
//! | Step | Where |
//! |---|---|
//! | extract | `extract` joins `cited_names`, `commands` and `defaults` |
//! | trigger | `trigger` |
//! | resolve | `question` says what one file answers, and `source::search` asks them all |
//! | decide | `source::proof` asks earlier versions, and `decision` weighs and words that |

mod cited_names;
mod claim;
mod commands;
mod decision;
mod defaults;
mod extract;
mod question;
pub mod rules;
mod trigger;

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use self::claim::{NameClaim, Setting};
use self::decision::FailedName;
use self::question::{NameAnswer, NameQuestion};
use self::rules::{DEAD_FLAG, DEAD_NAME, STALE_DEFAULT};
use self::trigger::NameTrigger;
use super::{
    Affected, ClaimKind, Decision, NEGATED, Purpose, Resolution, ResolutionOf, Silence, Unresolved, past_tense,
};
use crate::audits::docs::Doc;
use crate::audits::docs::source::files::FileRole;

use crate::audits::docs::source::programs::OwnNames;
use crate::audits::docs::source::proof::{ProofTime, SearchedRoles, SourceInquiry, SourceProof, find_proofs};
use crate::audits::docs::source::question::Sighting;
use crate::audits::docs::source::search::{SourceAnswer, SourceSearch};
use crate::audits::docs::view::View;
use crate::cache::Cache;
use crate::finding::Rule;
use crate::formats::Span;
use crate::snapshot::Base;

const CACHE: &str = "names.cache";

pub struct Names<'a> {
    view: View<'a>,
    search: SourceSearch<'a, NameQuestion>,
    cache: OnceLock<Cache>,
    own: OnceLock<OwnNames>,
    /// Set in a check of a change.
    trigger: Option<NameTrigger<'a>>,
    /// By the doc's path, and the claim's position in it.
    proofs: FxHashMap<(String, usize), SourceProof<NameAnswer>>,
}

impl<'a> ClaimKind<'a> for Names<'a> {
    const NAME: &'static str = "name";
    const RULES: &'static [&'static Rule] = &[&DEAD_NAME, &DEAD_FLAG, &STALE_DEFAULT];
    const NEEDS_ALL_CLAIMS: bool = true;

    type At<'b> = Names<'b>;
    type Claim = NameClaim;
    type Referent = String;
    type Problem = ();

    fn new(view: View<'a>) -> Self {
        let (search, proofs) = (SourceSearch::new(&view), FxHashMap::default());
        Self { view, search, cache: OnceLock::new(), own: OnceLock::new(), trigger: None, proofs }
    }

    fn trigger(&mut self, base: &'a Base) -> Affected {
        let view = self.view.clone();
        let left_open = |mut questions: FxHashSet<NameQuestion>| {
            self.ask(&Vec::from_iter(&questions));
            questions.retain(|question| !self.search.is_settled(question));
            questions
        };
        let (trigger, affected) = NameTrigger::with_docs(&view, base, left_open);
        self.trigger = Some(trigger);
        affected
    }

    fn learn(&self, doc: &Doc) {
        self.view.doc_index.learn(&trigger::KEYS, doc);
        self.view.doc_index.learn(&trigger::QUESTIONS, doc);
    }

    fn is_affected(&self, doc: &Doc, claim: &NameClaim) -> bool {
        self.trigger.as_ref().is_none_or(|trigger| trigger.affects(&self.view, doc, claim))
    }

    fn extract(&self, doc: &Doc, _: &mut Vec<String>) -> Vec<NameClaim> {
        let mut claims = extract::candidates(doc);
        claims.retain(|claim| self.view.cx.wants(rule_of(claim)));
        // Telling our programs from others reads every manifest, which most changes give no cause for.
        if claims.iter().any(|claim| self.is_affected(doc, claim)) {
            claims.retain(|claim| claim.program().is_none_or(|program| self.own().programs.contains(program)));
        }
        claims
    }

    fn life_span(_: &Doc, claim: &NameClaim) -> Span {
        claim.life_span.clone()
    }

    fn prepare(&mut self, claims: &[(&Doc, &NameClaim)], _: Purpose) {
        self.ask(&claims.iter().map(|(_, claim)| &claim.question).collect::<Vec<_>>());
    }

    /// Only the checked snapshot is asked, once its claims are prepared. A proof is found in another way.
    fn resolve(&self, _: &Doc, _: &str, claims: &[NameClaim]) -> Vec<ResolutionOf<'a, Self>> {
        let resolve_one = |NameClaim { question, .. }: &NameClaim| match (self.search.answer(question), question) {
            (Some(SourceAnswer::Open(sightings)), NameQuestion::Default { value, .. }) => {
                decision::only_literal(value, sightings).map_or_else(Resolution::Unknown, |_| Resolution::Fails(()))
            }
            (Some(SourceAnswer::Open(_)), _) => Resolution::Fails(()),
            (Some(SourceAnswer::Settled) | None, _) => Resolution::Holds(question.referent()),
        };
        claims.iter().map(resolve_one).collect()
    }

    fn prepare_decisions(&mut self, unresolved: &[Unresolved<'_, 'a, Self>]) {
        let unresolved: Vec<_> =
            unresolved.iter().filter(|one| may_be_a_claim(one.doc, &one.claim.span).is_ok()).collect();
        let mut inquiries: Vec<_> = unresolved.iter().map(|one| inquiry_into(one)).collect();
        find_proofs(&self.view, self.cache(), &mut inquiries);
        let mut follow_ups = Vec::new();
        for (one, SourceInquiry { question, proof, .. }) in unresolved.iter().zip(inquiries) {
            if proof.is_some() {
                follow_ups.extend(question.follow_ups());
            }
            self.proofs.extend(proof.map(|proof| ((one.doc.path.clone(), one.index), proof)));
        }
        self.ask(&Vec::from_iter(&follow_ups));
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        if let Err(reason) = may_be_a_claim(unresolved.doc, &unresolved.claim.span) {
            return Decision::Silent(reason);
        }
        let (view, search, doc, claim) = (&self.view, &self.search, unresolved.doc, unresolved.claim);
        let sightings = match search.answer(&claim.question) {
            Some(SourceAnswer::Open(sightings)) => sightings.as_slice(),
            Some(SourceAnswer::Settled) | None => &[],
        };
        let proof = self.proofs.get(&(doc.path.clone(), unresolved.index));
        match (FailedName { view, search, doc, claim, sightings, proof }.finding(|| self.own()), search.gap()) {
            (Ok(_), Some(sentence)) => Decision::Skip(sentence.to_owned()),
            (finding, _) => finding.into(),
        }
    }
}

impl Names<'_> {
    fn ask(&mut self, questions: &[&NameQuestion]) {
        if !questions.is_empty() {
            let cache = self.cache.get_or_init(|| Cache::open(self.view.cx.snapshot, CACHE));
            self.search.ask(questions.iter().copied(), cache);
        }
    }

    fn cache(&self) -> &Cache {
        self.cache.get_or_init(|| Cache::open(self.view.cx.snapshot, CACHE))
    }

    fn own(&self) -> &OwnNames {
        self.own.get_or_init(|| OwnNames::of(self.view.cx.snapshot, self.cache()))
    }
}

/// What the text alone shows. Notes on one piece of work are full of names that it removed, or only thought of.
fn may_be_a_claim(doc: &Doc, span: &Span) -> Result<(), Silence> {
    past_tense::is_of_the_present(doc, span)?;
    if past_tense::is_a_work_item(doc, span) { Err(&NEGATED) } else { Ok(()) }
}

fn rule_of(claim: &NameClaim) -> &'static Rule {
    match claim.question {
        NameQuestion::Name(_) | NameQuestion::Spelled(_) | NameQuestion::Prefix(_) => &DEAD_NAME,
        NameQuestion::Flag(_) | NameQuestion::Subcommand(_) => &DEAD_FLAG,
        NameQuestion::Default { .. } => &STALE_DEFAULT,
    }
}

fn inquiry_into<'c, 'a>(unresolved: &Unresolved<'c, 'a, Names<'a>>) -> SourceInquiry<'c, NameQuestion> {
    let (doc, claim) = (unresolved.doc, unresolved.claim);
    SourceInquiry {
        question: &claim.question,
        doc,
        life: unresolved.evidence.life,
        wanted: if claim.can_be_inferred_false() { ProofTime::BeforeItsBirth } else { ProofTime::InItsLife },
        is_meant: Box::new(move |seen: &Sighting<NameAnswer>| decision::is_meant(doc, claim, seen)),
        searched: searched_roles(doc, claim),
        proof: None,
    }
}

fn searched_roles(doc: &Doc, claim: &NameClaim) -> SearchedRoles {
    let may_name_a_test = doc.is_for_agents() && claim.setting == Setting::Prose;
    match FileRole::of(&doc.path) {
        FileRole::Sample => SearchedRoles::All,
        FileRole::Product if !may_name_a_test => SearchedRoles::Product,
        FileRole::Product | FileRole::Test => SearchedRoles::ProductAndTests,
    }
}
