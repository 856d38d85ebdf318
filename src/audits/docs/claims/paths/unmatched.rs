//! A path or link that does not resolve exactly, with all that is known of it.

use rustc_hash::FxHashMap;

use crate::audits::docs::Doc;
use crate::audits::docs::claims::{ClaimKind, Evidence, Unresolved};
use crate::audits::docs::life::Life;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::Reference;
use crate::audits::docs::resolver::names::SuffixIndex;
use crate::audits::docs::resolver::{PathMatch, PathReferent, suffix_of};
use crate::audits::docs::sites::page_name;
use crate::audits::docs::view::View;
use crate::finding::Rule;
use crate::formats::markdown::is_markdown;
use crate::git::PastCommit;

/// How many removed paths with the same ending are looked at.
const MOST_NAMESAKES: usize = 64;

/// One snapshot's view, with the paths that history has removed.
pub struct PathsAndPast<'a> {
    pub view: View<'a>,
    /// By the commit from which history was read for them.
    removed: Memo<Option<PastCommit>, SuffixIndex<'a>>,
    /// The same for pages, by their [`page_name`] in lower case.
    removed_pages: Memo<Option<PastCommit>, FxHashMap<String, Vec<&'a str>>>,
}

impl<'a> PathsAndPast<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, removed: Memo::default(), removed_pages: Memo::default() }
    }

    /// It reads history.
    pub fn removed_pages_named(&self, name: &str, life: Life) -> Vec<&'a str> {
        let Some(history) = self.view.cx.past.history() else { return Vec::new() };
        let start = life.history_start();
        let by_name = self.removed_pages.get(start, || {
            let mut pages = FxHashMap::<_, Vec<_>>::default();
            for touch in history.back_to(start).removals_below("").filter(|touch| is_markdown(touch.path)) {
                pages.entry(page_name(touch.path).to_lowercase()).or_default().push(touch.path);
            }
            pages
        });
        by_name.get(&name.to_lowercase()).cloned().unwrap_or_default()
    }

    /// The files that a commit within a claim's reach removed, and their directories. It reads history.
    pub fn removed_ending_with(&self, suffix: &str, life: Life) -> Vec<&'a str> {
        let Some(history) = self.view.cx.past.history() else { return Vec::new() };
        let start = life.history_start();
        let period = history.back_to(start);
        let index = self.removed.get(start, || SuffixIndex::new(period.removals_below("").map(|touch| touch.path)));
        let is_reached = |path: &&str| period.last_removal(path).is_some_and(|removal| life.reaches(&removal));
        index.ending_with(suffix).filter(is_reached).take(MOST_NAMESAKES).collect()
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

    /// This reference and `reach` others on each side of it, with their positions.
    pub fn references_within(&self, reach: usize) -> impl Iterator<Item = (usize, &'c Reference)> + use<'c> {
        self.references.iter().enumerate().skip(self.index.saturating_sub(reach)).take(2 * reach + 1)
    }

    /// Links and imports have one meaning, whoever the doc is for.
    pub fn has_exact_meaning(&self) -> bool {
        self.reference.form.is_relative_to_its_file()
    }
}
