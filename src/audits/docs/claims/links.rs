//! Links and images that point at a file of the repository.

use super::paths::verdict::{MissingPath, RemovedPaths};
use super::{Affected, ClaimKind, Decision, Resolution, ResolutionOf, Unresolved};
use crate::audits::docs::Doc;
use crate::audits::docs::references::{PathForm, Reference, References};
use crate::audits::docs::resolver::{PathMatch, Reading};
use crate::audits::docs::view::View;
use crate::finding::Rule;
use crate::snapshot::Base;

pub static DEAD_LINK: Rule = Rule {
    id: "docs/dead-link",
    summary: "A link or image points at a file that is not there.",
    explanation: "\
Reads Markdown links, images and link definitions, and `href` and `src` in HTML. A link is relative to its file, or with a leading `/` \
to the repository's root. URLs are not fetched.

In an agent doc every dead link is reported. Elsewhere a link may be a website's route, so it is reported only if it once resolved or \
has the wrong letter case.

The safe fix follows git's renames, mends letter case, and repoints the relative links of a doc that moved.",
    example: "See the [setup guide](docs/setup.md).    (after `git mv docs/setup.md docs/install.md`)",
    ..Rule::DEFAULTS
};

pub struct Links<'a> {
    view: View<'a>,
    removed: RemovedPaths<'a>,
}

impl<'a> ClaimKind<'a> for Links<'a> {
    const NAME: &'static str = "link";
    const RULES: &'static [&'static Rule] = &[&DEAD_LINK];

    type Claim = Reference;
    type Referent = Reading;
    type Problem = PathMatch;

    fn new(view: View<'a>) -> Self {
        Self { removed: RemovedPaths::new(view.cx.past), view }
    }

    fn trigger(&mut self, _: &'a Base) -> Affected {
        Affected::by_moved_files()
    }

    fn extract(&self, doc: &Doc, unchecked: &mut Vec<String>) -> Vec<Reference> {
        let references = doc.derived(References::of);
        unchecked.extend_from_slice(&references.limits_met);
        let names_a_file = |reference: &&Reference| reference.form == PathForm::Link && !reference.path.is_empty();
        references.paths.iter().filter(names_a_file).cloned().collect()
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, links: &[Reference]) -> Vec<ResolutionOf<'a, Self>> {
        let resolve = |link| match self.view.paths.match_link(doc, doc_path, link) {
            PathMatch::Exact(reading) => Resolution::Holds(reading),
            PathMatch::Unknown(reason) => Resolution::Unknown(reason),
            found @ (PathMatch::Approximate { .. } | PathMatch::Missing { .. }) => Resolution::Fails(found),
        };
        links.iter().map(resolve).collect()
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        let match_in_base = |base: &Base| match unresolved.in_base(base)?.1 {
            Resolution::Holds(reading) => Some(PathMatch::Exact(reading.clone())),
            Resolution::Fails(found) => Some(found.clone()),
            Resolution::Unknown(_) | Resolution::Unreadable(_) => None,
        };
        let (doc, reference, found) = (unresolved.doc, unresolved.claim, unresolved.problem);
        let missing = MissingPath { rule: &DEAD_LINK, doc, reference, found, mention: unresolved.mention() };
        self.removed.decide(&self.view.paths, &missing, match_in_base)
    }
}
