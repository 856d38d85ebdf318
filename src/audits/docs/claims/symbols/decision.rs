//! Whether a citation that does not hold is worth a finding. Each step passes, or gives the reason for silence.

use super::audience;
use super::citations::Firmness;
use super::lookup::{ClosestDefinition, Suspect, SymbolProblem};
use super::proof::Proof;
use crate::audits::docs::claims::{AN_EXAMPLE, AN_OUTPUT, NEGATED, Silence, past_tense};
use crate::audits::docs::classify::Classifier;
use crate::audits::docs::mention::Mention;
use crate::finding::Reason;
use crate::formats::languages::cited::CitedSymbol;
use crate::formats::languages::signature::Fit;
use crate::formats::languages::words::is_compound;

pub static MEMBER_OF_MISSING_TYPE: Reason = Reason::new(
    "member-of-missing-type",
    "it is in the body of a type that the code lacks, which is judged as a whole",
);
pub static FITS_AS_BEFORE: Reason =
    Reason::new("fits-as-before", "some definition fits it as well as any did before, so the doc only simplifies");
pub static NAMESAKE: Reason =
    Reason::new("namesake", "the definitions of that name are not what it is about, as `yaml.load` is not your `load`");
pub static LOOSE_DECLARATION: Reason =
    Reason::new("loose-declaration", "it never fitted better, and differs too little to be more than a simplification");
pub static NEVER_FITTED: Reason = Reason::new(
    "never-fitted",
    "no definition here is known to have fitted it better since it was written, so it may not be ours",
);

/// What the text alone shows. It is asked before any history is read.
pub fn could_be_reported(suspect: &Suspect) -> Result<(), Silence> {
    has_a_finding_of_its_own(suspect)?;
    past_tense::is_of_the_present(suspect.doc, &suspect.claim.citation.name)
}

pub fn is_worth_reporting(classifier: &Classifier, suspect: &Suspect, proof: Option<&Proof>) -> Result<(), Silence> {
    could_be_reported(suspect)?;
    match proof {
        Some(proof) => fits_worse_than_before(suspect, proof)?,
        None => {
            is_wrong_without_proof(suspect)?;
            is_asserted(suspect)?;
        }
    }
    audience::is_not_the_readers(classifier, suspect, proof)
}

/// A type that is gone is reported once, and not again for each member in its body.
fn has_a_finding_of_its_own(suspect: &Suspect) -> Result<(), Silence> {
    let is_in_its_body = suspect.claim.citation.qualifier.is_none();
    if *suspect.problem == SymbolProblem::TypeMissing && is_in_its_body { Err(&MEMBER_OF_MISSING_TYPE) } else { Ok(()) }
}

fn fits_worse_than_before(suspect: &Suspect, proof: &Proof) -> Result<(), Silence> {
    match suspect.problem {
        SymbolProblem::Misfit(closest) if closest.fit >= proof.earlier.fit => Err(&FITS_AS_BEFORE),
        SymbolProblem::Misfit(_)
        | SymbolProblem::NotOnType
        | SymbolProblem::NameMissing
        | SymbolProblem::TypeMissing => Ok(()),
    }
}

/// A citation that never fitted better is wrong only if the doc declares it firmly.
fn is_wrong_without_proof(suspect: &Suspect) -> Result<(), Silence> {
    let closest = match suspect.problem {
        SymbolProblem::Misfit(closest) if !closest.is_meant => return Err(&NAMESAKE),
        SymbolProblem::Misfit(closest) => Some(closest),
        SymbolProblem::NotOnType | SymbolProblem::NameMissing | SymbolProblem::TypeMissing => None,
    };
    match (suspect.claim.firmness, closest) {
        (Firmness::Specified, _) => Ok(()),
        (Firmness::Declared, Some(closest)) => is_plainly_different(suspect.symbol(), closest),
        (Firmness::Declared, None) | (Firmness::Mentioned, _) => Err(&NEVER_FITTED),
    }
}

fn is_plainly_different(symbol: &CitedSymbol, closest: &ClosestDefinition) -> Result<(), Silence> {
    let is_distinctive = is_compound(&symbol.name) || symbol.owner().is_some();
    if !is_distinctive {
        return Err(&NAMESAKE);
    }
    let lists_parameters = symbol.list.as_ref().is_some_and(|list| !list.trim().is_empty());
    if lists_parameters && closest.fit == Fit::Nothing { Ok(()) } else { Err(&LOOSE_DECLARATION) }
}

fn is_asserted(suspect: &Suspect) -> Result<(), Silence> {
    match Mention::of(suspect.doc, &suspect.claim.citation.name) {
        Mention::Asserted => Ok(()),
        Mention::Example => Err(&AN_EXAMPLE),
        Mention::Output => Err(&AN_OUTPUT),
        Mention::Negated => Err(&NEGATED),
    }
}
