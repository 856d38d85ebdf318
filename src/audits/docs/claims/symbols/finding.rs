//! The finding for a citation that does not hold: what it was, what is there now, and a fix.

use super::citations::CitedIn;
use super::lookup::{Suspect, SymbolProblem};
use super::proof::Proof;
use super::rules::{DEAD_SYMBOL, SIGNATURE};
use super::successor::FileNow;
use crate::audits::kit::Context;
use crate::cache::Cache;
use crate::finding::Reason;
use crate::finding::{Edit, Finding, Fix, Safety, Severity};
use crate::formats::languages::cited::CitedAs;
use crate::formats::languages::outline::Definition;
use crate::formats::languages::signature;
use crate::formats::markdown::BlockKind;
use crate::git;

pub static WILDCARD_REEXPORT: Reason = Reason::new(
    "wildcard-reexport",
    "the file that defined it now re-exports all of another package, which may have it",
);

pub fn proven(cx: &Context, cache: &Cache, suspect: &Suspect, proof: &Proof) -> Result<Finding, &'static Reason> {
    let was = &proof.earlier.definition;
    let path_now = path_now(cx, &proof.earlier.path);
    let FileNow { may_reexport, successor } = FileNow::of(cx, cache, proof, path_now);
    let finding = match suspect.problem {
        SymbolProblem::Misfit(closest) => match &successor {
            Some(in_place) if in_place.name == was.name => changed(suspect, was, in_place, path_now),
            Some(_) | None => changed(suspect, was, &closest.definition, &closest.path),
        },
        SymbolProblem::NotOnType | SymbolProblem::NameMissing | SymbolProblem::TypeMissing => match &successor {
            _ if may_reexport => return Err(&WILDCARD_REEXPORT),
            Some(new) if new.name != was.name => renamed(suspect, proof, &new.name),
            Some(_) | None => removed(suspect, proof),
        },
    };
    Ok(finding.caused_by(&proof.earlier.path).caused_by(path_now))
}

/// For a declaration that never fitted.
pub fn inferred(suspect: &Suspect) -> Finding {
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
    finding.with_severity(Severity::Medium)
}

/// Where a file is now, if the change renamed it.
fn path_now<'p>(cx: &'p Context, earlier_path: &'p str) -> &'p str {
    if cx.snapshot.entry(earlier_path).is_some() {
        return earlier_path;
    }
    cx.past.bases().iter().find_map(|base| base.change.renamed_to(earlier_path)).unwrap_or(earlier_path)
}

fn changed(suspect: &Suspect, was: &Definition, live: &Definition, path: &str) -> Finding {
    let (subject, was, now) = (&suspect.claim.subject, was.signature(), live.signature());
    misfit(
        suspect,
        live,
        path,
        format!("`{subject}` no longer fits its definition in `{path}`: `{was}` became `{now}`"),
    )
}

fn removed(suspect: &Suspect, proof: &Proof) -> Finding {
    missing(suspect, &no_longer_defined(proof)).with_help("update the doc, or say there that it was removed")
}

fn renamed(suspect: &Suspect, proof: &Proof, new_name: &str) -> Finding {
    let citation = &suspect.claim.citation;
    let span = match &citation.qualifier {
        Some(qualifier) if *suspect.problem == SymbolProblem::TypeMissing => qualifier.clone(),
        Some(_) | None => citation.name.clone(),
    };
    let fix = Fix::replace(Safety::Unsafe, format!("rename it to `{new_name}`"), &suspect.doc.path, span, new_name);
    missing(suspect, &format!("{}, and it seems to be `{new_name}` now", no_longer_defined(proof))).with_fix(fix)
}

fn no_longer_defined(proof: &Proof) -> String {
    format!("is no longer defined; `{}` had it at {}", proof.earlier.path, git::short(proof.commit))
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
    let (doc, citation, symbol) = (suspect.doc, &suspect.claim.citation, suspect.symbol());
    let is_declaration = symbol.form == CitedAs::Field || signature::is_declaration(symbol, Some(live.language));
    let list = match suspect.claim.cited_in {
        _ if is_declaration => live.parameters.clone(),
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
