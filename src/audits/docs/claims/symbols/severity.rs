//! How severe a citation is that has been proven false.

use super::citations::CitedIn;
use super::lookup::{Suspect, SymbolProblem};
use super::proof::Proof;
use super::successor::DefinitionFate;
use crate::audits::docs::claims::confidence::{CitedCode, CodeEvidence, CodeRemoval, Readership};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::view::View;
use crate::finding::Severity;
use crate::formats::languages::signature::Fit;
use crate::formats::languages::words::is_compound;

pub fn severity(view: &View, suspect: &Suspect, proof: &Proof, fate: &DefinitionFate) -> Severity {
    let evidence = match suspect.problem {
        SymbolProblem::Misfit(closest) if suspect.is_a_declaration(&closest.definition) => {
            CodeEvidence::ChangedDeclaration
        }
        SymbolProblem::Misfit(_) => CodeEvidence::BrokenCall,
        SymbolProblem::NotOnType | SymbolProblem::NameMissing | SymbolProblem::TypeMissing => {
            CodeEvidence::LostDefinition
        }
    };
    if (evidence == CodeEvidence::LostDefinition && may_be_any_librarys(view, suspect))
        || (evidence == CodeEvidence::ChangedDeclaration && shows_a_style(suspect))
        || may_keep_its_shape(suspect)
    {
        return Severity::Low;
    }
    let removal = CodeRemoval { cited_at: &suspect.claim.citation.name, commit: fate.ended_in.map(|commit| commit.id) };
    let has_a_successor = fate.new_name.is_some() || fate.in_place.is_some();
    let removal = if has_a_successor { None } else { Some(removal) };
    evidence.severity(view, suspect.doc, &CitedCode { held_in: proof.commit, path: &fate.last_path, removal })
}

/// Many libraries have an `Agent` or a `Client`, and a doc for users need not say where it takes one from.
fn may_be_any_librarys(view: &View, suspect: &Suspect) -> bool {
    let symbol = suspect.symbol();
    let is_for_users =
        suspect.claim.cited_in == CitedIn::SampleCode || Readership::of(view, suspect.doc) == Readership::FrontPage;
    is_for_users && symbol.owner().is_none() && !is_compound(&symbol.name)
}

/// A declaration that is given as an example need not be one of ours.
fn shows_a_style(suspect: &Suspect) -> bool {
    Mention::of(suspect.doc, &suspect.claim.citation.name) == Mention::Example
}

/// A README shows users the shape of a value, which stays true when its types only get other names.
fn may_keep_its_shape(suspect: &Suspect) -> bool {
    !suspect.doc.is_for_agents()
        && matches!(suspect.problem, SymbolProblem::Misfit(closest) if closest.fit >= Fit::Names)
}
