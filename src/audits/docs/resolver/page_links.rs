//! Where the links of one page lead on the site that renders it.

use std::cell::OnceCell;

use super::{IGNORED, PathMatch, Reading, Resolver};
use crate::audits::docs::references::{PathForm, Reference, References, shape};
use crate::audits::docs::sites::{Served, Site, UrlStyle, is_a_language_code, is_an_index, without_number_prefixes};
use crate::audits::docs::{Doc, classify};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::markdown::is_markdown;
use crate::snapshot::Located;

pub static REDIRECTED: Reason = Reason::new("redirected", "the site's settings redirect this very route");
static SERVED: Reason = Reason::new("served", "the site may redirect this route, or make a page for it");
static UNTRANSLATED: Reason =
    Reason::new("untranslated", "the site has this page in its main language, which stands in for a translation");

const ASSET_FOLDERS: [&str; 2] = ["public", "static"];

pub struct PageLinks<'r, 'a> {
    resolver: &'r Resolver<'a>,
    doc: &'r Doc,
    doc_path: &'r str,
    site: OnceCell<&'r Site<'a>>,
    learnt_root: OnceCell<Option<LearntRoot>>,
}

/// Where the links from the root of a page with no known config start.
struct LearntRoot {
    folder: String,
    /// A first segment that they have, and the folder lacks.
    base: String,
}

/// One way to read a link on a site.
pub struct RouteReading {
    /// For a link from the root, the root's folder. For a relative one, the page's folder, or the page itself
    /// if its address is read the other way: as a directory, or for a folder's page as a file.
    pub start: String,
    pub route: String,
}

impl<'r, 'a> PageLinks<'r, 'a> {
    pub fn new(resolver: &'r Resolver<'a>, doc: &'r Doc, doc_path: &'r str) -> Self {
        Self { resolver, doc, doc_path, site: OnceCell::new(), learnt_root: OnceCell::new() }
    }

    /// An agent's own files are no site's pages, wherever they lie. A page that one of them imports stays one.
    pub fn site(&self) -> &'r Site<'a> {
        self.site.get_or_init(|| {
            let sites = self.resolver.sites();
            let known = if self.doc.is_for_agents() && classify::is_agent_doc(self.doc_path) {
                None
            } else {
                sites.rendering(self.doc_path)
            };
            known.unwrap_or(sites.unknown())
        })
    }

    pub fn are_only_paths(&self) -> bool {
        self.doc.is_for_agents() && !self.site().is_known()
    }

    pub fn has_learnt_root(&self) -> bool {
        self.learnt_root().is_some()
    }

    pub fn follow(&self, link: &Reference) -> PathMatch {
        let as_a_path = self.resolver.match_link_as_a_path(self.doc, self.doc_path, link);
        let is_from_the_root = link.path.starts_with('/');
        let is_a_file = matches!(&as_a_path, PathMatch::Exact(reading) if !self.is_a_directory(&reading.path));
        if self.are_only_paths() || link.variable.is_some() || link.path.is_empty() || (is_a_file && !is_from_the_root)
        {
            return as_a_path;
        }
        let site = self.site();
        // Every site has a root, wherever that is.
        if !site.is_known() && link.path == "/" {
            return PathMatch::Unknown(&SERVED);
        }
        if !site.is_known() && !is_from_the_root && matches!(as_a_path, PathMatch::Exact(_)) {
            return as_a_path;
        }
        if is_markdown(&link.path)
            && !link.path.starts_with('.')
            && let Some(reading) =
                site.second_start_for(self.doc_path).and_then(|start| Reading::new(start, &link.path))
            && self.resolver.exists(&reading.path)
        {
            return PathMatch::Exact(reading);
        }
        if let Some(page) = site.page_named(&link.path) {
            return PathMatch::Exact(Reading {
                base: repo_path::parent(self.doc_path).to_owned(),
                path: page.to_owned(),
            });
        }
        let readings = self.readings(link);
        let (mut is_served, mut is_redirected) = (false, false);
        for RouteReading { start, route } in &readings {
            match self.serve(route) {
                Served::File(path) => return PathMatch::Exact(Reading { base: start.clone(), path }),
                Served::Listed => is_redirected = true,
                Served::WithoutAFile => is_served = true,
                Served::Nothing => {}
            }
        }
        match as_a_path {
            // It works where the repository is browsed, for which the page may be written too.
            PathMatch::Exact(_) if is_a_file || !is_from_the_root || readings.is_empty() => as_a_path,
            _ if is_redirected || self.is_redirected_by_an_unknown_site(link) => PathMatch::Unknown(&REDIRECTED),
            _ if is_served => PathMatch::Unknown(&SERVED),
            _ if !site.is_known()
                && is_from_the_root
                && let Some(asset) = self.asset_nearby(link) =>
            {
                PathMatch::Exact(asset)
            }
            _ if self.is_untranslated(link, &readings) => PathMatch::Unknown(&UNTRANSLATED),
            _ if readings.is_empty() => as_a_path,
            _ => self.not_served(link, &readings, as_a_path),
        }
    }

    /// The likeliest first. None for a link that can only be a path.
    pub fn readings(&self, link: &Reference) -> Vec<RouteReading> {
        let site = self.site();
        let Some(from_the_root) = link.path.strip_prefix('/') else {
            // A generator turns a link to a source file into that page's address.
            let is_for_the_browser = is_a_route(&link.path) || (site.is_known() && !is_markdown(&link.path));
            let starts = if is_for_the_browser { self.relative_starts() } else { Vec::new() };
            let read = |start: RouteReading| {
                // It may climb above the site's root, and come back in through the base path.
                let through = |base: &str| {
                    let address = repo_path::join(&repo_path::join(base, &start.route)?, &link.path)?;
                    repo_path::strip_directory(&address, base).map(str::to_owned)
                };
                let route = repo_path::join(&start.route, &link.path).or_else(|| site.bases().find_map(through))?;
                Some(RouteReading { route, ..start })
            };
            return starts.into_iter().filter_map(read).collect();
        };
        let Some(route) = repo_path::join("", from_the_root) else { return Vec::new() };
        if let Some(section) = site.section_of(self.doc_path).filter(|_| site.is_known()) {
            let without_base = site.bases().filter_map(|base| repo_path::strip_directory(&route, base));
            let routes = without_base.chain([route.as_str()]);
            return routes
                .map(|route| RouteReading { start: section.folder.clone(), route: route.to_owned() })
                .collect();
        }
        let Some(root) = self.learnt_root() else { return Vec::new() };
        root.routes_for(&route).map(|route| RouteReading { start: root.folder.clone(), route }).collect()
    }

    /// The directories that a browser may read a relative link from.
    pub fn relative_starts(&self) -> Vec<RouteReading> {
        let site = self.site();
        let is_index = is_an_index(self.doc_path);
        let mut routes = site.routes_of(self.doc_path);
        routes.truncate(if site.is_known() { 1 } else { 2 });
        routes.dedup();
        let (mut beside, mut other) = (Vec::new(), Vec::new());
        for route in routes {
            let (as_directory, as_file) = (route.clone(), repo_path::parent(&route).to_owned());
            let (usual, unusual) = if is_index { (as_directory, as_file) } else { (as_file, as_directory) };
            if is_index || site.urls() != UrlStyle::Directory {
                beside.push(RouteReading { start: repo_path::parent(self.doc_path).to_owned(), route: usual });
            }
            if site.urls() == UrlStyle::Either || (site.urls() == UrlStyle::Directory && !is_index) {
                other.push(RouteReading { start: self.doc_path.to_owned(), route: unusual });
            }
        }
        beside.append(&mut other);
        beside
    }

    fn serve(&self, route: &str) -> Served {
        let site = self.site();
        match site.serve(route) {
            Served::Nothing if !site.is_known() && self.resolver.snapshot.file_at(route).is_some() => {
                Served::File(route.to_owned())
            }
            served => served,
        }
    }

    fn is_redirected_by_an_unknown_site(&self, link: &Reference) -> bool {
        !self.site().is_known()
            && link.path.starts_with('/')
            && self.resolver.sites().is_redirected_above(self.doc_path, link.path.trim_matches('/'))
    }

    fn is_a_directory(&self, path: &str) -> bool {
        matches!(self.resolver.snapshot.locate(path), Located::Directory(_))
    }

    /// In a `public` or `static` folder beside the page or above it. A page with front matter is some site's, whose
    /// root may be any folder above it.
    fn asset_nearby(&self, link: &Reference) -> Option<Reading> {
        let folders =
            repo_path::ancestors(self.doc_path).flat_map(|it| ASSET_FOLDERS.map(|name| repo_path::child(it, name)));
        let roots = repo_path::ancestors(self.doc_path).filter(|_| self.doc.markdown.front_matter.is_some());
        let mut readings =
            folders.chain(roots.map(str::to_owned)).filter_map(|folder| Reading::new(&folder, &link.path));
        readings.find(|reading| self.resolver.snapshot.file_at(&reading.path).is_some())
    }

    /// `de/setup` is missing, and `setup` or `en/setup` is there.
    fn is_untranslated(&self, link: &Reference, readings: &[RouteReading]) -> bool {
        let site = self.site();
        if !site.falls_back_on_its_main_language() {
            return false;
        }
        let as_a_file =
            repo_path::join(repo_path::parent(self.doc_path), &link.path).and_then(|it| site.source_path_of(&it));
        let mut routes = readings.iter().map(|reading| reading.route.as_str()).chain(as_a_file.as_deref());
        routes.any(|route| {
            let (language, rest) = route.split_once('/').unwrap_or((route, ""));
            let originals = [rest.to_owned(), repo_path::child("en", rest)];
            is_a_language_code(language)
                && originals.iter().any(|original| matches!(site.serve(original), Served::File(_)))
        })
    }

    /// Adds the files that would give the route to the places where the link was looked for.
    fn not_served(&self, link: &Reference, readings: &[RouteReading], as_a_path: PathMatch) -> PathMatch {
        let site = self.site();
        let is_from_the_root = link.path.starts_with('/');
        // With no sign of a site, `[text](url)` is no more of a claim for being a possible route.
        let is_claim =
            site.is_known() || self.has_learnt_root() || matches!(as_a_path, PathMatch::Missing { is_claim: true, .. });
        let (mut tried, other_case) = match as_a_path {
            PathMatch::Missing { tried, other_case, .. } if !is_from_the_root => (tried, other_case),
            PathMatch::Unknown(_) | PathMatch::Approximate { .. } if !site.is_known() => return as_a_path,
            PathMatch::Unknown(reason) if *reason == IGNORED && !is_from_the_root => return as_a_path,
            _ => (Vec::new(), None),
        };
        for RouteReading { start, route } in readings {
            let paths: Vec<_> = if is_a_route(route) {
                let pages = site.in_sections(Site::without_page_ending(route));
                pages.flat_map(|page| [".md", ".mdx", "/index.md"].map(|ending| page.clone() + ending)).collect()
            } else {
                site.files_at(route).chain(site.in_sections(route)).collect()
            };
            tried.extend(paths.into_iter().map(|path| Reading { base: start.clone(), path }));
        }
        let is_ignored = |path: &str| self.resolver.is_ignored(path);
        let is_a_built_folder =
            |reading: &RouteReading| site.files_at(&reading.route).take(1).any(|it| is_ignored(&it));
        if tried.iter().any(|reading| is_ignored(&reading.path)) || readings.iter().any(is_a_built_folder) {
            return PathMatch::Unknown(&IGNORED);
        }
        if is_from_the_root && !is_a_route(&link.path) {
            tried.extend(Reading::new("", &link.path));
        }
        if tried.is_empty() {
            return PathMatch::Unknown(&SERVED);
        }
        PathMatch::Missing { tried, other_case, is_claim }
    }

    /// The folder above the page under which most of its links from the root lead to a page.
    fn learnt_root(&self) -> Option<&LearntRoot> {
        let learn = || {
            let site = self.site();
            if site.is_known() || self.doc.is_for_agents() {
                return None;
            }
            let references = self.doc.derived(References::of);
            let links = references.paths.iter().filter(|it| it.form == PathForm::Link && it.path.starts_with('/'));
            let routes: Vec<_> =
                links.filter_map(|link| repo_path::join("", &link.path)).filter(|it| !it.is_empty()).collect();
            let as_paths = routes.iter().filter(|route| self.resolver.exists(route)).count();
            let first_segment = routes.iter().find_map(|route| Some(route.split_once('/')?.0));
            let (mut best, mut most) = (None, as_paths);
            for base in [""].into_iter().chain(first_segment) {
                for folder in repo_path::ancestors(self.doc_path) {
                    let root = LearntRoot { folder: folder.to_owned(), base: base.to_owned() };
                    let leads_to_a_page = |route: &String| {
                        site.page_at(route).is_some() || (is_markdown(route) && self.resolver.exists(route))
                    };
                    let count =
                        routes.iter().filter(|route| root.routes_for(route).any(|it| leads_to_a_page(&it))).count();
                    // Any `/x/setup` would fit a folder that has a `setup.md`, so a base needs more than one.
                    if count > most && (base.is_empty() || count > 1) {
                        (best, most) = (Some(root), count);
                    }
                }
            }
            best
        };
        self.learnt_root.get_or_init(learn).as_ref()
    }
}

impl LearntRoot {
    /// With the folder as it is named, and as a route has it.
    fn routes_for(&self, written: &str) -> impl Iterator<Item = String> + use<> {
        let below = repo_path::strip_directory(written, &self.base);
        let mut folders = vec![self.folder.clone(), without_number_prefixes(&self.folder)];
        folders.dedup();
        let routes: Vec<_> = folders.iter().filter_map(|folder| repo_path::join(folder, below?)).collect();
        routes.into_iter()
    }
}

/// Whether a link names a page by its address, and not a file by its name.
pub fn is_a_route(link: &str) -> bool {
    let is_an_ending = |ending: &str| ending.len() <= 5 && ending.starts_with(char::is_alphabetic);
    let names_a_file = shape::has_known_extension(link) || repo_path::extension(link).is_some_and(is_an_ending);
    link.ends_with(".html") || !names_a_file
}
