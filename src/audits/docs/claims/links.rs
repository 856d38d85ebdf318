//! Links and images that point at a file of the repository.

use super::paths::retargeted;
use super::paths::unmatched::{PathsAndPast, UnmatchedPath};
use super::{Affected, ClaimKind, Decision, MovedClaim, Resolution, ResolutionOf, Unresolved};
use crate::audits::docs::Doc;
use crate::audits::docs::references::{PathForm, Reference, References};
use crate::audits::docs::resolver::{PathMatch, PathReferent};
use crate::audits::docs::view::View;
use crate::finding::{CitedTarget, Finding, Rule};
use crate::formats::Span;
use crate::snapshot::Base;

pub static DEAD_LINK: Rule = Rule {
    id: "docs/dead-link",
    summary: "A link or image points at a file that is not there.",
    explanation: "\
Reads Markdown links, images and link definitions, and `href` and `src` in HTML. A link is relative to its file, or with a leading `/` \
to the repository's root. URLs are not fetched.

The finding is high when the link has worked since it was written, when it has the wrong letter case, when its doc has moved and it \
leads to another file, and for any dead link in an agent doc. Another dead link is medium in a doc that GitHub renders. In a doc \
that a site generator may render it could be a route, and is left alone.

The safe fix follows git's renames, mends letter case, and repoints the relative links of a doc that moved.",
    example: "See the [setup guide](docs/setup.md).    (after `git mv docs/setup.md docs/install.md`)",
    ..Rule::DEFAULTS
};

pub struct Links<'a>(PathsAndPast<'a>);

impl<'a> ClaimKind<'a> for Links<'a> {
    const NAME: &'static str = "link";
    const RULES: &'static [&'static Rule] = &[&DEAD_LINK];

    type At<'b> = Links<'b>;
    type Claim = Reference;
    type Referent = PathReferent;
    type Problem = PathMatch;

    fn new(view: View<'a>) -> Self {
        Self(PathsAndPast::new(view))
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

    fn life_span(doc: &Doc, link: &Reference) -> Span {
        link.life_span(doc, link.written.end)
    }

    fn resolve(&self, doc: &Doc, doc_path: &str, links: &[Reference]) -> Vec<ResolutionOf<'a, Self>> {
        let resolve = |link| match self.0.view.paths.match_link(doc, doc_path, link) {
            PathMatch::Exact(reading) => Resolution::Holds(PathReferent::exactly(reading)),
            // Even one that leads out of the repository may do so only because its doc moved.
            found => Resolution::Fails(found),
        };
        links.iter().map(resolve).collect()
    }

    fn target(_: &Reference, referent: &PathReferent) -> Option<CitedTarget> {
        Some(CitedTarget::Path(referent.reading.path.clone()))
    }

    fn decide(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Decision {
        UnmatchedPath::new(&DEAD_LINK, &self.0, unresolved, unresolved.problem).decide()
    }

    fn decide_after_move(&self, moved: &MovedClaim<'_, Reference, PathReferent>) -> Option<Finding> {
        retargeted::finding(&DEAD_LINK, &self.0.view, moved)
    }
}
