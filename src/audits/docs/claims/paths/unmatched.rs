//! A path or link that does not resolve exactly, with all that is known of it.

use std::sync::OnceLock;

use crate::audits::docs::Doc;
use crate::audits::docs::claims::{ClaimKind, Evidence, Unresolved};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::Reference;
use crate::audits::docs::resolver::names::SuffixIndex;
use crate::audits::docs::resolver::{PathMatch, PathReferent, suffix_of};
use crate::audits::docs::view::View;
use crate::finding::Rule;

/// One snapshot's view, with the paths that history has removed.
pub struct PathsAndPast<'a> {
    pub view: View<'a>,
    removed: OnceLock<Option<SuffixIndex<'a>>>,
}

impl<'a> PathsAndPast<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, removed: OnceLock::new() }
    }

    /// The files that some commit removed, and their directories. It reads history.
    pub fn removed_ending_with<'s>(&'s self, suffix: &'s str) -> impl Iterator<Item = &'a str> + 's {
        let index = || Some(SuffixIndex::new(self.view.cx.past.history()?.removals_below("").map(|touch| touch.path)));
        self.removed.get_or_init(index).iter().flat_map(move |index| index.ending_with(suffix))
    }
}

pub struct UnmatchedPath<'c, 'a> {
    pub rule: &'static Rule,
    pub paths: &'c PathsAndPast<'a>,
    pub view: &'c View<'a>,
    pub doc: &'c Doc,
    pub reference: &'c Reference,
    /// All of the doc's, and its position among them.
    pub references: &'c [Reference],
    pub index: usize,
    pub found: &'c PathMatch,
    pub mention: Mention,
    pub evidence: &'c Evidence<'c, PathReferent>,
}

impl<'c, 'a> UnmatchedPath<'c, 'a> {
    pub fn new<K: ClaimKind<'a, Claim = Reference, Referent = PathReferent>>(
        rule: &'static Rule,
        paths: &'c PathsAndPast<'a>,
        unresolved: &'c Unresolved<'c, 'a, K>,
        found: &'c PathMatch,
    ) -> Self {
        let Unresolved { doc, claim: reference, claims: references, index, ref evidence, .. } = *unresolved;
        let (view, mention) = (&paths.view, unresolved.mention());
        Self { rule, paths, view, doc, reference, references, index, found, mention, evidence }
    }

    /// The written path, without a leading `./`, `../` or `/`.
    pub fn suffix(&self) -> &'c str {
        suffix_of(&self.reference.path)
    }

    /// Links and imports have one meaning, whoever the doc is for.
    pub fn has_exact_meaning(&self) -> bool {
        self.reference.form.is_relative_to_its_file()
    }
}
