//! What the claims of some docs refer to, for every kind alike. No history is read, and nothing is judged.

use std::sync::Arc;

use rayon::prelude::*;

use crate::audits::docs::Doc;
use crate::audits::docs::claims::{Claim, ClaimKind, Purpose};
use crate::audits::docs::view::View;
use crate::base::limits;
use crate::finding::DocCitation;
use crate::formats::Span;
use crate::formats::languages::words::words;
use crate::formats::markdown::BlockKind;
use crate::snapshot::Snapshot;

/// Which claims to look up.
#[derive(Clone, Copy)]
pub struct CitationRequest<'r> {
    pub docs: &'r (dyn Fn(&str) -> bool + Sync),
    /// Given a doc's path and a claim's span.
    pub places: &'r (dyn Fn(&str, &Span) -> bool + Sync),
    /// A claim that takes a search of the code is looked up only if this accepts the last word of its name.
    pub names: &'r (dyn Fn(&str) -> bool + Sync),
    /// Where the claims are looked up. The docs always come from the checked snapshot.
    pub snapshot: &'r Snapshot,
}

/// The requested docs. Records and the others that are left out cite nothing.
pub(super) fn docs(view: &View, request: CitationRequest) -> Vec<Arc<Doc>> {
    let listed = view.classifier.classify(view.cx.snapshot, request.docs);
    let docs = listed.par_iter().filter_map(|(path, classification)| {
        let doc = Doc::parsed(&view.cx, path, classification.kind?, &view.cx.snapshot.text(path).ok()?);
        if view.classifier.notice_in(&doc).is_some() { None } else { Some(doc) }
    });
    docs.collect()
}

pub(super) fn of_kind<'a, K: ClaimKind<'a>>(
    view: &View<'a>,
    docs: &[Arc<Doc>],
    request: CitationRequest<'_>,
) -> Vec<DocCitation> {
    let mut kind = K::new(view.clone());
    let is_wanted = |doc: &Doc, claim: &K::Claim| {
        let has_a_wanted_name = || words(doc.at(&K::life_span(doc, claim))).last().is_some_and(request.names);
        (request.places)(&doc.path, &claim.span()) && (!K::NEEDS_ALL_CLAIMS || has_a_wanted_name())
    };
    let extracted = docs.par_iter().filter_map(|doc| {
        let mut claims = kind.extract(doc, &mut Vec::new());
        // A claim of the other kinds may be read in the light of its neighbours.
        if K::NEEDS_ALL_CLAIMS {
            claims.retain(|claim| is_wanted(doc, claim));
        }
        if claims.iter().any(|claim| is_wanted(doc, claim)) { Some((&**doc, claims)) } else { None }
    });
    let extracted: Vec<_> = extracted.collect();
    if K::NEEDS_ALL_CLAIMS && !extracted.is_empty() {
        let all = extracted.iter().flat_map(|(doc, claims)| claims.iter().map(|claim| (*doc, claim)));
        kind.prepare(&all.collect::<Vec<_>>(), Purpose::Explain);
    }
    let of_doc = |(doc, claims): &(&Doc, Vec<K::Claim>)| {
        let resolved = claims.iter().zip(kind.resolve(doc, &doc.path, claims));
        let wanted = resolved.filter(|(claim, _)| is_wanted(doc, claim));
        wanted.filter_map(|(claim, found)| Some(citation::<K>(doc, claim, &K::referent(&found)?))).collect::<Vec<_>>()
    };
    extracted.par_iter().flat_map_iter(of_doc).collect()
}

fn citation<'a, K: ClaimKind<'a>>(doc: &Doc, claim: &K::Claim, referent: &K::Referent) -> DocCitation {
    let passage = passage_around(doc, &claim.span());
    let whole = doc.at(&passage);
    let cut = whole.floor_char_boundary(limits::PASSAGE_BYTES);
    DocCitation {
        kind: K::NAME,
        location: doc.location(&claim.span()),
        text: claim.subject(doc).to_owned(),
        passage: doc.location(&passage),
        passage_text: if cut < whole.len() { format!("{}…", &whole[..cut]) } else { whole.to_owned() },
        is_in_agent_doc: doc.is_for_agents(),
        referent: referent.to_string(),
        target: K::target(claim, referent),
    }
}

fn passage_around(doc: &Doc, claim: &Span) -> Span {
    let line_of = |offset| doc.text.line_span(doc.text.position(offset).line).unwrap_or(claim.clone());
    let whole = match doc.block_at(claim.start) {
        Some(block) if !matches!(block.kind, BlockKind::Code { .. } | BlockKind::Html) => block.span.clone(),
        Some(_) | None => line_of(claim.start).start..line_of(claim.end).end,
    };
    whole.start..whole.start + doc.at(&whole).trim_end().len()
}
