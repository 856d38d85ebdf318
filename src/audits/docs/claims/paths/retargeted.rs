//! A link or import that still resolves after its doc moved, but to another file of the same name.

use super::removal::{self, Fate};
use super::repoint::Repointing;
use crate::audits::docs::Doc;
use crate::audits::docs::claims::MovedClaim;
use crate::audits::docs::references::{Reference, References};
use crate::audits::docs::resolver::PathReferent;
use crate::audits::docs::view::View;
use crate::finding::{Finding, Rule, Safety};
use crate::snapshot::Base;

pub fn finding(rule: &'static Rule, view: &View, moved: &MovedClaim<'_, Reference, PathReferent>) -> Option<Finding> {
    let MovedClaim { doc, claim: reference, referent: now, .. } = *moved;
    if !reference.form.is_relative_to_its_file() {
        return None;
    }
    let (base, moment, then) = moved.evidence.in_bases().find(|(_, moment, _)| moment.doc_path != doc.path)?;
    // A link from a site's root leads to that site's page, as in a translation or another version.
    if then.reading.path == now.reading.path || reference.path.starts_with('/') {
        return None;
    }
    let target = match removal::in_change(view, base, &then.reading.path) {
        Fate::Unmoved => then.reading.path.clone(),
        Fate::Renamed { to, .. } if to.is_certain => to.path,
        // What it leads to now may be that same file, rewritten as it moved.
        Fate::Renamed { .. } | Fate::Deleted { .. } => return None,
    };
    // The move brought its own copy.
    let is_a_new_file =
        !base.snapshot().contains(&now.reading.path) && base.change.renamed_from(&now.reading.path).is_none();
    // `./` and `../` mean whatever folder the doc is in.
    let names_no_file = !reference.path.contains(char::is_alphanumeric);
    if !then.closeness.is_exact() || is_a_new_file || names_no_file || target == now.reading.path {
        return None;
    }
    // Whoever went through the links may have given this one the text that another had.
    let is_linked = moved.all_referents.iter().any(|referent| referent.reading.path == target);
    if is_linked && !has_the_same_links(doc, base, &moment.doc_path) {
        return None;
    }
    let (written, old_place) = (doc.at(&reference.written), &moment.doc_path);
    let message = format!("`{written}` meant `{target}`, but leads to {now} since this file moved from `{old_place}`");
    let fix = Repointing { view, doc, reference, place: &now.reading, target: &target }.fix(
        &then.reading,
        old_place,
        Safety::Safe,
    );
    let finding = Finding::new(rule, doc.location(&reference.subject), doc.at(&reference.subject), message);
    Some(finding.with_label("now another file").with_fix(fix).caused_by(target))
}

fn has_the_same_links(doc: &Doc, base: &Base, old_place: &str) -> bool {
    let destinations = |doc: &Doc| -> Vec<String> {
        let references = doc.derived(References::of);
        let links = references.paths.iter().filter(|reference| reference.form.is_relative_to_its_file());
        links.map(|link| link.path.clone()).collect()
    };
    Doc::load(base.snapshot(), old_place, doc.kind).is_ok_and(|old| destinations(&old) == destinations(doc))
}
