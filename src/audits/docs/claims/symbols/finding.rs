//! The finding for a citation that does not hold: what it was, what is there now, and a fix.

use super::audience;
use super::citations::CitedIn;
use super::decision::NAMESAKE;
use super::lookup::{ClosestDefinition, Suspect, SymbolProblem, is_accessor};
use super::proof::Proof;
use super::rules::{DEAD_SYMBOL, SIGNATURE};
use super::severity::severity;
use super::successor::DefinitionFate;
use crate::audits::docs::claims::confidence::Readership;
use crate::audits::docs::claims::{self, renaming};
use crate::audits::docs::view::View;
use crate::base::repo_path;
use crate::finding::Reason;
use crate::finding::{Edit, Finding, Fix, Safety, Severity};
use crate::formats::languages::cited::CitedAs;
use crate::formats::languages::outline::Definition;
use crate::formats::languages::signature;
use crate::formats::languages::words::is_compound;
use crate::formats::markdown::BlockKind;
use crate::git;

pub static WILDCARD_REEXPORT: Reason = Reason::new(
    "wildcard-reexport",
    "the file that defined it now re-exports all of another package, which may have it",
);

static KOTLIN_PROPERTY: Reason =
    Reason::new("kotlin-property", "its class is now in Kotlin, which makes such a method for each property");

pub fn proven(
    view: &View,
    suspect: &Suspect,
    proof: &Proof,
    fate: &DefinitionFate,
) -> Result<Finding, &'static Reason> {
    let finding = if let SymbolProblem::Misfit(closest) = suspect.problem {
        let (live, path) = match &fate.in_place {
            Some(in_place) => (in_place, &fate.path_now),
            None if is_the_same_elsewhere(&proof.earlier.definition, closest) => (&closest.definition, &closest.path),
            None => return Err(&NAMESAKE),
        };
        audience::does_not_give_the_live_signature(suspect, live)?;
        changed(suspect, proof, fate, live, path)
    } else if fate.may_reexport {
        return Err(&WILDCARD_REEXPORT);
    } else if may_be_a_kotlin_property(view, suspect, fate) {
        return Err(&KOTLIN_PROPERTY);
    } else if let Some(new_name) = &fate.new_name {
        audience::does_not_name_the_successor(suspect.doc, suspect.claim.citation.span.start, new_name)?;
        renamed(suspect, &no_longer_defined(fate), new_name)
    } else {
        audience::did_not_leave_with_its_package(view, suspect.doc, proof.commit, &proof.earlier.path)?;
        let removed_in = fate.ended_in.map(|commit| commit.id);
        audience::is_not_imported_anew(view, suspect.doc, suspect.claim.citation.span.start, removed_in)?;
        // All that one commit took out of one file is one cause.
        let removal = no_longer_defined(fate);
        missing(suspect, &removal).with_event(removal).with_help("update the doc, or say there that it was removed")
    };
    Ok(finding
        .with_severity(severity(view, suspect, proof, fate))
        .caused_by(&proof.earlier.path)
        .caused_by(&fate.path_now))
}

/// For a declaration that never fitted.
pub fn inferred(view: &View, suspect: &Suspect) -> Finding {
    let finding = match suspect.problem {
        SymbolProblem::Misfit(closest) => {
            let (subject, path, now) = (&suspect.claim.subject, &closest.path, closest.definition.signature());
            let message = format!("`{subject}` does not fit its definition in `{path}`: `{now}`");
            misfit(suspect, &closest.definition, path, message)
        }
        SymbolProblem::NotOnType | SymbolProblem::NameMissing | SymbolProblem::TypeMissing => {
            missing(suspect, "is declared here, but nothing defines it").with_help("define it, or correct the doc")
        }
    };
    // A skill shows the form of what its reader is to write.
    let is_in_a_procedure = Readership::of(view, suspect.doc) == Readership::Procedure;
    finding.with_severity(if is_in_a_procedure { Severity::Low } else { Severity::Medium })
}

fn may_be_a_kotlin_property(view: &View, suspect: &Suspect, fate: &DefinitionFate) -> bool {
    let Some(class) = repo_path::file_name(&fate.last_path).strip_suffix(".java") else { return false };
    is_accessor(&suspect.symbol().name) && view.paths.names().ending_with(&format!("{class}.kt")).next().is_some()
}

/// Whether a definition in another file is the earlier one moved, and no mere namesake.
fn is_the_same_elsewhere(was: &Definition, closest: &ClosestDefinition) -> bool {
    let is_distinctive = is_compound(&was.name) || was.owner().is_some();
    closest.is_meant
        && is_distinctive
        && (closest.definition.kind, &closest.definition.member_of) == (was.kind, &was.member_of)
}

fn changed(suspect: &Suspect, proof: &Proof, fate: &DefinitionFate, live: &Definition, path: &str) -> Finding {
    let (subject, was, now) = (&suspect.claim.subject, proof.earlier.definition.signature(), live.signature());
    let cause = match fate.ended_in {
        None => "by this change".to_owned(),
        Some(commit) if fate.was_changed_in_place => format!("in {}", git::short(commit.id)),
        Some(commit) => format!("after it left `{}` in {}", fate.last_path, git::short(commit.id)),
    };
    let message = format!("`{subject}` no longer fits its definition in `{path}`: `{was}` became `{now}` {cause}");
    misfit(suspect, live, path, message)
}

fn renamed(suspect: &Suspect, what_happened: &str, new_name: &str) -> Finding {
    let citation = &suspect.claim.citation;
    let span = match &citation.qualifier {
        Some(qualifier) if *suspect.problem == SymbolProblem::TypeMissing => qualifier.clone(),
        Some(_) | None => citation.name.clone(),
    };
    // A name that some other type still has may mean that type's member elsewhere in the doc.
    let fix = if *suspect.problem == SymbolProblem::NotOnType {
        renaming::here(suspect.doc, span, new_name)
    } else {
        renaming::throughout(suspect.doc, span, new_name)
    };
    missing(suspect, &format!("{what_happened}, and seems to be `{new_name}` now")).with_fix(fix)
}

fn no_longer_defined(fate: &DefinitionFate) -> String {
    let cause = claims::when(fate.ended_in.map(|commit| commit.id));
    format!("is no longer defined; it was removed from `{}` {cause}", fate.last_path)
}

fn missing(suspect: &Suspect, what_happened: &str) -> Finding {
    let (doc, citation, symbol) = (suspect.doc, &suspect.claim.citation, suspect.symbol());
    let is_written_alone = citation.span.start == citation.name.start;
    let name = match (suspect.missing_type(), symbol.owner()) {
        (Some(missing_type), _) => missing_type.to_owned(),
        (None, Some(owner)) if is_written_alone => format!("{owner}.{}", symbol.name),
        (None, _) => doc.at(&(citation.span.start..citation.name.end)).to_owned(),
    };
    // A field is part of the signature of the type that declares it.
    let rule = if symbol.form == CitedAs::Field { &SIGNATURE } else { &DEAD_SYMBOL };
    Finding::new(rule, doc.location(&citation.span), &suspect.claim.subject, format!("`{name}` {what_happened}"))
        .with_label("not in the code")
}

fn misfit(suspect: &Suspect, live: &Definition, path: &str, message: String) -> Finding {
    Finding::new(&SIGNATURE, suspect.doc.location(&suspect.claim.citation.span), &suspect.claim.subject, message)
        .with_label(format!("the code has `{}`", live.signature()))
        .with_fix(write_live_signature(suspect, live))
        .caused_by(path)
}

fn write_live_signature(suspect: &Suspect, live: &Definition) -> Option<Fix> {
    let (doc, citation) = (suspect.doc, &suspect.claim.citation);
    let list = match suspect.claim.cited_in {
        _ if suspect.is_a_declaration(live) => live.parameters.as_ref().map(|list| list.text.clone()),
        CitedIn::Prose => Some(signature::required_names(live)?),
        // Only a person knows what arguments a call in sample code should pass.
        CitedIn::SampleCode => return None,
    };
    let is_in_table =
        doc.block_at(citation.span.start).is_some_and(|block| matches!(block.kind, BlockKind::Row { .. }));
    let mut edits = Vec::new();
    for part in [(&citation.list, &list), (&citation.result, &live.result)] {
        let (Some(span), Some(text)) = part else { continue };
        let would_end_the_code_span = text.contains(['`', '\n']);
        if would_end_the_code_span {
            return None;
        }
        let text = if is_in_table { text.replace('|', "\\|") } else { text.clone() };
        edits.push(Edit::Replace { path: doc.path.clone(), span: span.clone(), text });
    }
    if edits.is_empty() {
        return None;
    }
    Some(Fix::edits(Safety::Unsafe, format!("write the live signature, `{}`", live.signature()), edits))
}
