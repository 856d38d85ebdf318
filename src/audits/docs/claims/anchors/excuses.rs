//! Why a fragment that leads to no id which we can see may be no fault.

use super::fragments::Fragments;
use super::{Anchors, FileFragment, letters};
use crate::audits::docs::claims::confidence::{A_DOC_AS_DATA, LINKS_OF_A_COPY, WRITTEN_ELSEWHERE};
use crate::audits::docs::claims::{Silence, Unresolved};
use crate::audits::docs::references::Reference;
use crate::audits::docs::resolver::PageLinks;
use crate::audits::docs::sentence::head;
use crate::audits::docs::{Doc, classify};
use crate::finding::Reason;
use crate::formats::site_syntax::SiteSyntax;
use crate::formats::slugs::SlugStyle;

static AROUND_A_PICTURE: Reason =
    Reason::new("around-a-picture", "it has never led anywhere, and only keeps a click on a picture on the page");
static A_TITLED_PART: Reason =
    Reason::new("titled-part", "the page has a tab or a component of that name, to which the site may give this id");

impl<'a> Anchors<'a> {
    pub(super) fn excuse_without_proof(
        &self,
        unresolved: &Unresolved<'_, 'a, Self>,
        page: &PageLinks,
        fragments: &Fragments,
    ) -> Option<Silence> {
        let (doc, links) = (unresolved.doc, unresolved.claims);
        if is_around_a_picture(doc, unresolved.claim) {
            return Some(&AROUND_A_PICTURE);
        }
        if fragments.style != SlugStyle::GitHub && self.names_a_titled_part(unresolved.problem, fragments) {
            return Some(&A_TITLED_PART);
        }
        if classify::may_be_data(doc) {
            return Some(&A_DOC_AS_DATA);
        }
        let may_be_a_copy = classify::may_be_pasted(doc) && !page.site().is_known();
        let all_fail = || links.iter().all(|link| self.resolve_one(doc, page, link).fails());
        if may_be_a_copy && !self.view.is_of_a_base() && links.len() >= LINKS_OF_A_COPY && all_fail() {
            Some(&WRITTEN_ELSEWHERE)
        } else {
            None
        }
    }

    /// A site keeps old links working with a component such as `<Aliases cones />`, which gives the ids that it names.
    pub(super) fn excuse_despite_proof(&self, missing: &FileFragment, fragments: &Fragments) -> Option<Silence> {
        if fragments.syntax < SiteSyntax::Components {
            return None;
        }
        let text = self.view.cx.snapshot.text(&missing.target).ok()?;
        let tags = text.as_str().split('<').filter(|tag| tag.starts_with(char::is_uppercase));
        // Every other piece is between quotes, and counts only as a whole.
        let names_it = |(index, piece): (usize, &str)| match index % 2 {
            0 => piece.split_whitespace().any(|name| name == missing.fragment),
            _ => piece == missing.fragment,
        };
        let mut pieces = tags.filter_map(|tag| tag.split_once("/>")).flat_map(|(tag, _)| tag.split('"').enumerate());
        if pieces.any(names_it) { Some(&A_TITLED_PART) } else { None }
    }

    /// MkDocs can name a tab after its title, and a component may do the same with its `name`.
    fn names_a_titled_part(&self, FileFragment { target, fragment }: &FileFragment, fragments: &Fragments) -> bool {
        let Ok(text) = self.view.cx.snapshot.text(target) else { return false };
        let tabs = text.as_str().lines().filter_map(|line| line.trim_start().strip_prefix("=== \""));
        let components = fragments.anchors.iter().map(String::as_str).filter(|name| name.contains(' '));
        let wanted = letters(fragment);
        let mut titles = tabs.chain(components).map(letters).filter(|title| !title.is_empty());
        titles.any(|title| wanted.starts_with(&title) || wanted.ends_with(&title))
    }
}

/// As in `<a href="#badge"><img …></a>`, `<a href="#ideas">🤔</a>` and `[![…](…)](#badge)`, with no file before the fragment.
fn is_around_a_picture(doc: &Doc, link: &Reference) -> bool {
    let (before, after) = (&doc.source()[..link.subject.start], head(&doc.source()[link.subject.end..]));
    let content = after.split_once('>').filter(|_| after.starts_with('"')).and_then(|(_, rest)| rest.split_once('<'));
    let has_no_words = content.is_some_and(|(text, next_tag)| {
        !text.contains(char::is_alphanumeric) && (next_tag.starts_with("img") || next_tag.starts_with("/a>"))
    });
    link.path.is_empty() && (before.ends_with(")](") || has_no_words)
}
