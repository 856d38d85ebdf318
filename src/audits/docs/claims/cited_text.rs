//! Putting together the text by which a trigger finds a doc.

use std::collections::BTreeSet;

use crate::audits::docs::Doc;
use crate::audits::docs::references::{PathForm, Reference, References};

/// Each distinct one on a line.
pub fn of_parts<'t>(parts: impl IntoIterator<Item = &'t str>) -> String {
    Vec::from_iter(BTreeSet::from_iter(parts)).join("\n")
}

/// The paragraphs, items, rows or fences in which these offsets lie.
pub fn of_blocks(doc: &Doc, offsets: impl Iterator<Item = usize>) -> String {
    let spans: BTreeSet<_> =
        offsets.map(|offset| doc.block_at(offset).map(|it| (it.span.start, it.span.end))).collect();
    of_parts(spans.into_iter().map(|span| span.map_or(doc.source(), |(start, end)| doc.at(&(start..end)))))
}

/// The wanted references, as written and as read.
pub fn of_references(doc: &Doc, is_wanted: impl Fn(&Reference) -> bool) -> String {
    let references = doc.derived(References::of);
    let wanted = || references.paths.iter().filter(|reference| is_wanted(reference));
    // Outside front matter, only a glob with a slash is known for one.
    let scopes: Vec<_> = wanted().filter(|it| it.form == PathForm::Scope).map(|it| format!("/{}", it.path)).collect();
    let parts = wanted().flat_map(|it| [doc.at(&it.subject), &it.path].into_iter().chain(it.after_cd.as_deref()));
    of_parts(parts.chain(scopes.iter().map(String::as_str)))
}
