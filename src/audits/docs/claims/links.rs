//! Links and images that point at a file of the repository.

use super::paths::retargeted;
use super::paths::unmatched::{PathsAndPast, UnmatchedPath};
use super::{Affected, ClaimKind, Decision, MovedClaim, Resolution, ResolutionOf, Unresolved, cited_text};
use crate::audits::docs::Doc;
use crate::audits::docs::references::{PathForm, Reference, References};
use crate::audits::docs::resolver::{PageLinks, PathMatch, PathReferent, Reading, is_a_route};
use crate::audits::docs::sites::{self, Site};
use crate::audits::docs::view::View;
use crate::finding::{CitedTarget, Finding, Reason, Rule};
use crate::formats::Span;
use crate::snapshot::Base;

pub static DEAD_LINK: Rule = Rule {
    id: "docs/dead-link",
    summary: "A link or image points at a file that is not there.",
    explanation: "\
Reads Markdown links, images and link definitions, and `href`, `src`, `srcset` and `poster` in HTML and JSX. A link is relative to its \
file, or with a leading `/` to the repository's root. In a page of a documentation site it is read as that site reads it, so it may be \
a route. URLs are not fetched.

The finding is high when the link has worked since it was written, when it has the wrong letter case, when its doc has moved and it \
leads to another file, and for any dead link in an agent doc. Another dead link is medium when it is known how the doc is rendered, \
and low or silent where the site may make that page when it is built. A doc none of whose links has ever worked is taken for a copy.

The safe fix follows git's renames, mends letter case, and repoints the relative links of a doc that moved. A route stays a route.",
    example: "See the [setup guide](docs/setup.md).    (after `git mv docs/setup.md docs/install.md`)",
    ..Rule::DEFAULTS
};

static SITE_NOT_UNDERSTOOD: Reason = Reason::new(
    "site-not-understood",
    "most of the site's routes lead nowhere, so its config must do more than it shows",
);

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

    fn trigger(&mut self, base: &'a Base) -> Affected {
        Affected::by_routes(&base.change)
    }

    fn cited_text(doc: &Doc) -> Option<String> {
        Some(cited_text::of_references(doc, |reference| reference.form == PathForm::Link && !reference.path.is_empty()))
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
        let page = PageLinks::new(&self.0.view.paths, doc, doc_path);
        let resolve = |link| match page.follow(link) {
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
        if self.may_be_misread(unresolved) {
            return Decision::Silent(&SITE_NOT_UNDERSTOOD);
        }
        let with_earlier_pages = self.with_earlier_pages(unresolved);
        let found = with_earlier_pages.as_ref().unwrap_or(unresolved.problem);
        UnmatchedPath::new(&DEAD_LINK, &self.0, unresolved, found).decide()
    }

    fn decide_after_move(&self, moved: &MovedClaim<'_, Reference, PathReferent>) -> Option<Finding> {
        retargeted::finding(&DEAD_LINK, &self.0.view, moved)
    }
}

impl<'a> Links<'a> {
    /// A link that the change itself breaks was read rightly before it, whatever is true of the others.
    fn may_be_misread(&self, unresolved: &Unresolved<'_, 'a, Self>) -> bool {
        let (view, doc, path) = (&self.0.view, unresolved.doc, &unresolved.claim.path);
        if view.is_of_a_base() || !(path.starts_with('/') || is_a_route(path)) {
            return false;
        }
        let site = PageLinks::new(&view.paths, doc, &doc.path).site();
        site.is_known() && unresolved.evidence.in_bases().next().is_none() && !site.is_understood()
    }

    /// A route does not spell out its page's path, so history is asked which removed pages gave it.
    fn with_earlier_pages(&self, unresolved: &Unresolved<'_, 'a, Self>) -> Option<PathMatch> {
        let Unresolved { doc, claim: link, problem: PathMatch::Missing { tried, other_case, is_claim }, .. } =
            unresolved
        else {
            return None;
        };
        let page = PageLinks::new(&self.0.view.paths, doc, &doc.path);
        if page.are_only_paths() || !is_a_route(&link.path) || unresolved.evidence.in_bases().next().is_some() {
            return None;
        }
        let mut tried = tried.clone();
        for reading in page.readings(link) {
            let route = Site::without_page_ending(&reading.route);
            let namesakes =
                self.0.removed_pages_named(sites::page_name(&format!("{route}.md")), unresolved.evidence.life);
            let gave_it = namesakes.iter().filter(|path| page.site().routes_by_path(path).iter().any(|it| it == route));
            tried.extend(gave_it.map(|path| Reading { base: reading.start.clone(), path: (*path).to_owned() }));
        }
        Some(PathMatch::Missing { tried, other_case: other_case.clone(), is_claim: *is_claim })
    }
}
