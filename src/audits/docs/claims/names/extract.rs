//! All that a doc gives which might be a name, a flag or a default of this repository.

use super::claim::NameClaim;
use super::{cited_names, commands, defaults};
use crate::audits::docs::Doc;

/// They follow from the doc alone, so the commands of every program are among them.
pub fn candidates(doc: &Doc) -> Vec<NameClaim> {
    let extract = |doc: &Doc| {
        let mut claims = [cited_names::of(doc), commands::of(doc), defaults::of(doc)].concat();
        claims.sort_by_key(|claim| claim.span.start);
        claims
    };
    doc.derived(extract).to_vec()
}
