//! Whether a link that has never worked is dead on its site, or may lead to something that the site makes.

use std::collections::BTreeSet;

use super::unmatched::UnmatchedPath;
use crate::audits::docs::claims::Silence;
use crate::audits::docs::resolver::{PageLinks, PathMatch, is_a_route};
use crate::audits::docs::sites::{Served, Site, is_a_language_code};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::markdown::is_markdown;

static MAY_BE_GENERATED: Reason = Reason::new(
    "may-be-generated",
    "no page has given it since it was written, and the site may make it when it is built",
);

/// A folder with this many pages is written by hand.
const PAGES_OF_A_WRITTEN_FOLDER: usize = 3;
/// So many of a page's links show whether its site is understood.
pub(super) const LINKS_COMPARED: usize = 32;

impl UnmatchedPath<'_, '_> {
    /// `None` if nothing shows that a site renders the doc.
    pub(super) fn is_dead_on_its_site(&self) -> Option<Result<(), Silence>> {
        let links = PageLinks::new(&self.view.paths, self.doc, &self.doc.path);
        let site = links.site();
        if !site.is_known() && !links.has_learnt_root() {
            return None;
        }
        let readings = links.readings(self.reference);
        let is_dead = match readings.first() {
            _ if site.is_a_partial(&self.doc.path) || self.may_fall_back(site) => false,
            Some(reading) if self.may_be_misread(&links, &reading.route) => false,
            Some(reading) if is_a_route(&reading.route) => {
                !self.may_be_a_label(site) && is_among_pages(site, Site::without_page_ending(&reading.route))
            }
            Some(_) | None => site.is_known() && !self.may_be_copied_in(site),
        };
        Some(if is_dead { Ok(()) } else { Err(&MAY_BE_GENERATED) })
    }

    /// A translation may be completed with the pages of the main language.
    fn may_fall_back(&self, site: &Site) -> bool {
        let mut folders = self.doc.directory().split('/');
        site.generates_pages() && folders.any(|name| name != "en" && is_a_language_code(name))
    }

    /// Whether the fault is more likely to lie in what we know of the site than in the link.
    fn may_be_misread(&self, links: &PageLinks, route: &str) -> bool {
        let site = links.site();
        let has_an_unknown_base = route.split_once('/').is_some_and(|(first, rest)| {
            site.page_at(rest).is_some() && site.routes().all(|other| !repo_path::is_within(other, first))
        });
        let own_route = site.routes_by_path(&self.doc.path).into_iter().next().unwrap_or_default();
        let is_below = |folder: &str| matches!(site.serve(&repo_path::child(folder, route)), Served::File(_));
        let has_a_deeper_root = self.reference.path.starts_with('/')
            && site.generates_pages()
            && repo_path::ancestors(&own_route).any(is_below);
        let others = self.references.iter().filter(|link| is_a_route(&link.path) && link.path.starts_with('/'));
        let (mut dead, mut live) = (BTreeSet::new(), BTreeSet::new());
        for link in others.take(LINKS_COMPARED) {
            match links.follow(link) {
                PathMatch::Missing { .. } => dead.insert(&link.path),
                PathMatch::Exact(_) | PathMatch::Approximate { .. } | PathMatch::Unknown(_) => live.insert(&link.path),
            };
        }
        has_an_unknown_base || has_a_deeper_root || (site.generates_pages() && dead.len() > live.len() + 1)
    }

    fn may_be_a_label(&self, site: &Site) -> bool {
        site.has_global_labels() && !self.reference.path.contains('/')
    }

    /// A build often brings files into the site from elsewhere in the repository, or fills a folder of their own.
    fn may_be_copied_in(&self, site: &Site) -> bool {
        let name = repo_path::file_name(self.suffix());
        let spellings = [name.to_owned(), name.to_uppercase().replace(".MD", ".md")];
        let is_outside = |path: &str| site.section_of(path).is_none() && site.route_of_asset(path).is_none();
        let names = self.view.paths.names();
        if spellings.iter().any(|spelling| names.ending_with(spelling).any(is_outside)) {
            return true;
        }
        let is_in_the_site = names.ending_with(name).next().is_some();
        let has_its_folder = |path: &str| self.view.paths.snapshot.is_directory(repo_path::parent(path));
        let is_among_files =
            self.found.tried().iter().any(|reading| has_its_folder(&reading.path) && !is_outside(&reading.path));
        let is_at_the_root = self.reference.path.rfind('/') == Some(0) && !is_markdown(name);
        let may_be_a_feed = matches!(repo_path::extension(name), Some("atom" | "json" | "rss" | "xml"));
        is_at_the_root
            || (site.generates_pages() && may_be_a_feed)
            || (site.generates_pages() && !is_among_files)
            || (!is_among_files && !is_in_the_site && !is_markdown(name))
    }
}

/// Whether the site's pages show that this route would be a page too.
fn is_among_pages(site: &Site, route: &str) -> bool {
    let folder = repo_path::parent(route);
    let beside = site.routes().filter(|other| repo_path::parent(other) == folder).count();
    let is_misplaced = route.contains('/') && site.routes().any(|other| repo_path::ends_with(other, route));
    if folder.is_empty() {
        // The rest of the domain may be another site.
        return !site.generates_pages() && site.routes().any(|other| repo_path::file_name(other) == route);
    }
    let top = route.split('/').next().unwrap_or_default();
    let is_in_a_section = || site.routes().any(|other| repo_path::is_within(other, top));
    is_misplaced
        || beside >= PAGES_OF_A_WRITTEN_FOLDER
        || (!site.generates_pages() && (site.owns_its_root() || is_in_a_section()))
}
