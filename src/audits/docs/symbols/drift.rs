//! The finding for a citation that no longer holds: what it was, what is there now, and a fix.

use serde::{Deserialize, Serialize};

use super::citations::Site;
use super::proof::Proof;
use super::sources::outline_of;
use super::standing::{Closest, Standing};
use super::{DEAD_SYMBOL, SIGNATURE, Suspect};
use crate::audits::kit::Context;
use crate::base::wording;
use crate::cache::Cache;
use crate::finding::{Edit, Finding, Fix, Safety, Severity};
use crate::formats::Span;
use crate::formats::languages::cited::CitedAs;
use crate::formats::languages::outline::{Definition, DefinitionKind, Outline};
use crate::formats::languages::signature;
use crate::formats::markdown::BlockKind;
use crate::git;
use crate::git::ObjectId;

/// What has become of the file that held the definition.
#[derive(Default, Serialize, Deserialize)]
struct Aftermath {
    /// It has gained a wildcard re-export, which may supply the name.
    may_reexport: bool,
    /// The definition of the same name that is there now, or the one that took its place.
    successor: Option<Definition>,
}

pub fn finding(cx: &Context, cache: &Cache, suspect: &Suspect) -> Option<Finding> {
    let Some(proof) = &suspect.proof else { return Some(inferred(suspect).with_severity(Severity::Medium)) };
    let commit = proof.commit.parse().ok()?;
    let path = cx
        .past
        .bases()
        .iter()
        .find_map(|base| base.change.renamed_to(&proof.path).filter(|_| cx.snapshot.entry(&proof.path).is_none()));
    let path = path.unwrap_or(&proof.path);
    let aftermath = Aftermath::remembered(cx, cache, proof, commit, path);
    let finding = match &suspect.standing {
        Standing::Misfit(closest) => {
            let in_place = aftermath.successor.filter(|live| live.name == proof.definition.name);
            let live = in_place.map_or_else(
                || (**closest).clone(),
                |definition| Closest { path: path.to_owned(), definition, ..**closest },
            );
            let (subject, was, now) =
                (&suspect.cited.subject, proof.definition.signature(), live.definition.signature());
            misfit(
                suspect,
                &live,
                format!("`{subject}` no longer fits its definition in `{}`: `{was}` became `{now}`", live.path),
            )
        }
        _ if aftermath.may_reexport => return None,
        _ => removed(suspect, proof, commit, aftermath.successor.filter(|live| live.name != proof.definition.name)),
    };
    Some(finding.caused_by(&proof.path).caused_by(path))
}

fn inferred(suspect: &Suspect) -> Finding {
    match &suspect.standing {
        Standing::Misfit(live) => {
            let (subject, now) = (&suspect.cited.subject, live.definition.signature());
            misfit(suspect, live, format!("`{subject}` does not fit its definition in `{}`: `{now}`", live.path))
        }
        _ => missing(suspect, "is declared here, but nothing defines it").with_help("define it, or correct the doc"),
    }
}

fn removed(suspect: &Suspect, proof: &Proof, commit: ObjectId, successor: Option<Definition>) -> Finding {
    let (path, commit) = (&proof.path, git::short(commit));
    let Some(Definition { name, .. }) = successor else {
        return missing(suspect, &format!("is no longer defined; `{path}` had it at {commit}"))
            .with_help("update the doc, or say there that it was removed");
    };
    let citation = &suspect.cited.citation;
    let span =
        citation.qualifier.as_ref().filter(|_| suspect.standing == Standing::OwnerGone).unwrap_or(&citation.name);
    missing(suspect, &format!("is no longer defined; `{path}` had it at {commit}, and it seems to be `{name}` now"))
        .with_fix(Fix::replace(Safety::Unsafe, format!("rename it to `{name}`"), &suspect.doc.path, span.clone(), name))
}

fn missing(suspect: &Suspect, what_happened: &str) -> Finding {
    let Suspect { doc, cited, standing, .. } = suspect;
    let (citation, claim) = (&cited.citation, &cited.citation.symbol);
    let name = match (claim.owner(), standing) {
        (Some(owner), Standing::OwnerGone) => owner.to_owned(),
        (Some(owner), _) if citation.span.start == citation.name.start => format!("{owner}.{}", claim.name),
        _ => doc.at(&(citation.span.start..citation.name.end)).to_owned(),
    };
    // A field is part of the signature of the type that declares it.
    let rule = if claim.form == CitedAs::Field { &SIGNATURE } else { &DEAD_SYMBOL };
    Finding::new(rule, doc.location(&citation.span), &cited.subject, format!("`{name}` {what_happened}"))
        .with_label("not in the code")
}

fn misfit(suspect: &Suspect, live: &Closest, message: String) -> Finding {
    Finding::new(&SIGNATURE, suspect.doc.location(&suspect.cited.citation.span), &suspect.cited.subject, message)
        .with_label(format!("the code has `{}`", live.definition.signature()))
        .with_fix(live_signature(suspect, &live.definition))
        .caused_by(&live.path)
}

/// Only a person knows what arguments a call in sample code should pass.
fn live_signature(suspect: &Suspect, live: &Definition) -> Option<Fix> {
    let Suspect { doc, cited, .. } = suspect;
    let citation = &cited.citation;
    let list = match citation.symbol.form == CitedAs::Field
        || signature::is_declaration(&citation.symbol, Some(live.language))
    {
        true => live.parameters.clone(),
        false if cited.site == Site::Prose => Some(signature::required_names(live)?),
        false => return None,
    };
    let in_table = doc.block_at(citation.span.start).is_some_and(|block| matches!(block.kind, BlockKind::Row { .. }));
    let parts: [(Option<Span>, Option<String>); 2] =
        [(citation.list.clone(), list), (citation.result.clone(), live.result.clone())];
    let mut edits = Vec::new();
    for (span, text) in parts.into_iter().filter_map(|(span, text)| span.zip(text)) {
        if text.contains(['`', '\n']) {
            return None;
        }
        edits.push(Edit::Replace {
            path: doc.path.clone(),
            span,
            text: if in_table { text.replace('|', "\\|") } else { text },
        });
    }
    (!edits.is_empty())
        .then(|| Fix::edits(Safety::Unsafe, format!("write the live signature, `{}`", live.signature()), edits))
}

impl Aftermath {
    fn remembered(cx: &Context, cache: &Cache, proof: &Proof, commit: ObjectId, path: &str) -> Self {
        let Some(entry) = cx.snapshot.entry(path) else { return Self::default() };
        let work_out = || {
            let old = outline_of(&proof.path, cx.past.read_at(commit, &proof.path));
            let new = outline_of(path, cx.snapshot.read(path));
            Self {
                may_reexport: new.wildcard_reexports > old.wildcard_reexports,
                successor: successor(&proof.definition, &old, &new).cloned(),
            }
        };
        match entry.id {
            Some(blob) => cache.get_or_insert(("aftermath", proof, blob), work_out),
            None => work_out(),
        }
    }
}

/// Among the file's new definitions of that kind: the only one of the same shape, or the nearest name.
fn successor<'a>(was: &Definition, old: &Outline, new: &'a Outline) -> Option<&'a Definition> {
    let is_peer = |definition: &&Definition| {
        definition.kind == was.kind && definition.member_of == was.member_of && !definition.is_local
    };
    if let Some(namesake) =
        new.named(&was.name).filter(is_peer).find(|live| !old.named(&was.name).any(|earlier| earlier == *live))
    {
        return Some(namesake);
    }
    let added: Vec<_> = new
        .definitions
        .iter()
        .filter(is_peer)
        .filter(|live| !old.named(&live.name).any(|earlier| is_peer(&earlier)))
        .collect();
    let has_same_shape = |live: &&&Definition| match was.kind {
        DefinitionKind::Type => members(new, &live.name).eq(members(old, &was.name)),
        _ => (&live.parameters, &live.result) == (&was.parameters, &was.result),
    };
    if let [only] = added.iter().filter(has_same_shape).take(2).collect::<Vec<_>>()[..] {
        return Some(only);
    }
    let nearest = wording::nearest(&was.name, added.iter().map(|live| live.name.as_str()))?;
    added.into_iter().find(|live| live.name == nearest)
}

fn members<'a>(outline: &'a Outline, owner: &'a str) -> impl Iterator<Item = &'a str> {
    outline.definitions.iter().filter(move |member| member.owner() == Some(owner)).map(|member| member.name.as_str())
}
