//! The citations that an edit of their doc alone could make a finding of.
//!
//! A name that is new to a doc has no past, and a citation that stands as it stood is judged as it was.
//! That leaves few, so most edits of a doc cost no search of the code.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::citations::{self, Firmness, SymbolClaim};
use crate::audits::docs::Doc;
use crate::audits::docs::claims::Claim;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::view::View;
use crate::formats::languages::words::words;
use crate::snapshot::Base;

/// The subjects that are now cited more often or in other words, if they are declared or the base's version had their names.
pub fn reworded_subjects(view: &View, base: &Base, doc: &Doc) -> FxHashSet<String> {
    let old = view.version_in(base, doc);
    let old_claims = if view.may_have_been_silenced(&old, doc) { Vec::new() } else { citations::of(&old) };
    let mut unmatched = FxHashMap::<_, VecDeque<&SymbolClaim>>::default();
    for claim in old_claims.iter().filter(|claim| claim.checked_symbol().is_ok()) {
        unmatched.entry((claim.subject.clone(), block_of(&old, claim))).or_default().push_back(claim);
    }
    let old_words: FxHashSet<_> = words(old.source()).collect();
    let mut subjects = FxHashSet::default();
    for claim in citations::of(doc) {
        let Ok(symbol) = claim.checked_symbol() else { continue };
        if claim.firmness == Firmness::Mentioned && !old_words.contains(symbol.name.as_str()) {
            continue;
        }
        let before = unmatched.get_mut(&(claim.subject.clone(), block_of(doc, &claim))).and_then(VecDeque::pop_front);
        let stands_as_it_stood = before.is_some_and(|before| {
            before.means_the_same_as(&claim)
                && Mention::is_alike(&old, &before.citation.name, doc, &claim.citation.name)
        });
        if !stands_as_it_stood {
            subjects.insert(claim.subject);
        }
    }
    subjects
}

fn block_of<'d>(doc: &'d Doc, claim: &SymbolClaim) -> &'d str {
    doc.block_at(claim.citation.span.start).map_or("", |block| doc.at(&block.span).trim())
}
