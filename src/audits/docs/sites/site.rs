//! One site in one snapshot: what it serves at a route, and the routes of a page.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::config_file::{ConfigFile, as_route};
use super::generator::{Generator, Layout, NavigationEntry, PageFolder, UrlStyle};
use super::redirects;
use super::routes::{SourcePage, is_a_page, route_declarations, without_extension};
use crate::base::repo_path;
use crate::formats::glob::Glob;
use crate::formats::markdown::is_markdown;
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml;
use crate::snapshot::{Located, Snapshot};

/// Most pages of a site may be a generated reference, with no links.
const PAGES_SAMPLED: usize = 160;
/// Fewer than this may well be dead.
const DEAD_LINKS_OF_A_MISREADING: usize = 6;
const PARTIAL_FOLDERS: [&str; 4] = ["snippets", "partials", "includes", "parts"];

pub enum Served {
    /// A page, or an asset.
    File(String),
    /// The config gives this very route, mostly as a redirect.
    Listed,
    /// A pattern of redirects, or of pages that the generator makes, covers it.
    WithoutAFile,
    Nothing,
}

pub struct Site<'a> {
    snapshot: &'a Snapshot,
    generator: &'static Generator,
    /// `None` for an unknown generator.
    config: Option<ConfigFile<'a>>,
    layout: Layout,
    excluded: Vec<Glob>,
    /// The routes that paths alone would give. It is made without reading a page.
    by_path: OnceLock<FxHashMap<String, Vec<&'a str>>>,
    /// The real routes, once front matter is read too.
    by_front_matter: OnceLock<FxHashMap<String, &'a str>>,
    redirects: OnceLock<Vec<String>>,
    is_understood: OnceLock<bool>,
}

impl<'a> Site<'a> {
    pub(super) fn new(generator: &'static Generator, config: ConfigFile<'a>, layout: Layout) -> Self {
        let excluded = layout.excluded.iter().filter_map(|pattern| Glob::new(pattern)).collect();
        let site = Self::of_the_whole_repository(generator, config.snapshot);
        Self { config: Some(config), layout, excluded, ..site }
    }

    pub(super) fn of_the_whole_repository(generator: &'static Generator, snapshot: &'a Snapshot) -> Self {
        let layout = Layout { generates_pages: true, slugs: SlugStyle::GitHub, ..Layout::of_folder(String::new()) };
        let (excluded, by_path, by_front_matter, redirects, is_understood) = Default::default();
        Self { snapshot, generator, config: None, layout, excluded, by_path, by_front_matter, redirects, is_understood }
    }

    pub fn name(&self) -> &'static str {
        self.generator.name
    }

    pub fn is_known(&self) -> bool {
        self.config.is_some()
    }

    pub fn urls(&self) -> UrlStyle {
        self.layout.urls
    }

    pub fn slugs(&self) -> SlugStyle {
        self.layout.slugs
    }

    pub fn keeps_links_to_files(&self) -> bool {
        self.layout.keeps_links_to_files
    }

    pub fn generates_pages(&self) -> bool {
        self.layout.generates_pages
    }

    pub fn has_global_labels(&self) -> bool {
        self.layout.has_global_labels
    }

    pub fn owns_its_root(&self) -> bool {
        self.layout.owns_its_root
    }

    /// The folder besides its own from which a page's link to a source file is read.
    pub fn second_start_for(&self, page: &str) -> Option<&str> {
        if self.layout.finds_files_from_its_folder { Some(&self.section_of(page)?.folder) } else { None }
    }

    /// The page that a link to a source file leads to by its last name alone.
    pub fn page_named(&self, written: &str) -> Option<&'a str> {
        if !self.layout.finds_pages_by_name || !is_markdown(written) {
            return None;
        }
        self.page_at(without_extension(repo_path::file_name(written)))
    }

    pub fn falls_back_on_its_main_language(&self) -> bool {
        self.layout.has_fallback_pages
            || self.config.as_ref().is_some_and(|config| config.mentions(&["i18n", "defaultLocale"]))
    }

    /// Whether a file is only included in pages, from where its links are then read.
    pub fn is_a_partial(&self, path: &str) -> bool {
        let below = self.section_of(path).and_then(|section| repo_path::strip_directory(path, &section.folder));
        let is_for_parts =
            |name: &str| (name.starts_with('_') && !name.starts_with("_index.")) || PARTIAL_FOLDERS.contains(&name);
        below.is_some_and(|below| below.split('/').any(is_for_parts))
    }

    pub fn bases(&self) -> impl Iterator<Item = &str> {
        self.layout.bases.iter().map(String::as_str).filter(|base| !base.is_empty())
    }

    pub fn navigation(&self) -> Vec<NavigationEntry> {
        self.config.as_ref().map(|config| (self.generator.navigation)(config, &self.layout)).unwrap_or_default()
    }

    /// `None` for a file that this site does not render.
    pub fn section_of(&self, path: &str) -> Option<&PageFolder> {
        let sections = self.layout.sections.iter().filter(|section| repo_path::is_within(path, &section.folder));
        let section = sections.max_by_key(|section| section.folder.len())?;
        let below = repo_path::strip_directory(path, &section.folder)?;
        let is_hidden = self.is_known() && below.split('/').any(|name| name.starts_with('.'));
        let is_excluded = self.excluded.iter().any(|glob| glob.first_covered(std::iter::once(below)).is_some());
        if is_hidden || is_excluded { None } else { Some(section) }
    }

    /// The routes of a page, the one that a fix should write first.
    pub fn routes_of(&self, page: &str) -> Vec<String> {
        if !self.generator.reads_front_matter || !is_markdown(page) || self.snapshot.entry(page).is_none() {
            return self.routes_by_path(page);
        }
        let Ok(text) = self.snapshot.text(page) else { return self.routes_by_path(page) };
        // Only these lines are parsed, since generators take front matter that is no valid YAML.
        let declared = yaml::parse(&route_declarations(text.as_str()).join("\n")).ok();
        self.routes_given(page, declared.as_ref())
    }

    /// The same for a page that need not exist.
    pub fn routes_by_path(&self, page: &str) -> Vec<String> {
        self.routes_given(page, None)
    }

    fn routes_given(&self, path: &str, front_matter: Option<&yaml::Node>) -> Vec<String> {
        let Some(section) = self.section_of(path) else { return Vec::new() };
        let stem = without_extension(repo_path::strip_directory(path, &section.folder).unwrap_or(path));
        let routes = (self.generator.routes)(&SourcePage { stem, front_matter });
        routes.iter().filter_map(|route| repo_path::join(&section.route, route)).collect()
    }

    /// The route at which a file is served as it is.
    pub fn route_of_asset(&self, path: &str) -> Option<String> {
        self.layout.assets.iter().find_map(|folder| repo_path::strip_directory(path, folder)).map(str::to_owned)
    }

    /// A page's path from the site's root, extension and all, as some generators take it in a link.
    pub fn source_path_of(&self, page: &str) -> Option<String> {
        let section = self.section_of(page)?;
        repo_path::join(&section.route, repo_path::strip_directory(page, &section.folder)?)
    }

    pub fn serve(&self, route: &str) -> Served {
        let is_there = |path: &String| matches!(self.snapshot.locate(path), Located::File(_) | Located::Elsewhere);
        if let Some(file) = self.page_at(route).map(str::to_owned).or_else(|| self.files_at(route).find(is_there)) {
            return Served::File(file);
        }
        let any_other = |fits: fn(&str, &str) -> bool| {
            self.layout.other_routes.iter().chain(self.redirects()).any(|pattern| {
                fits(pattern, route) || self.bases().any(|base| fits(pattern, &repo_path::child(base, route)))
            })
        };
        // A rule for all of a folder that has no page left does more than pass requests on.
        let has_emptied_it = |pattern: &String| {
            let folder = redirects::folder_of(pattern);
            redirects::covers(pattern, route)
                && !self.routes().any(|other| repo_path::is_within(other, folder))
                && self.bases().all(|base| base != folder)
        };
        if any_other(redirects::names) || self.redirects().iter().any(has_emptied_it) {
            Served::Listed
        } else if any_other(redirects::covers) {
            Served::WithoutAFile
        } else {
            Served::Nothing
        }
    }

    /// Whether a visitor may be sent on from this route to the first page below it.
    pub fn may_redirect_folder(&self, route: &str) -> bool {
        self.layout.redirects_folders && self.routes().any(|other| repo_path::is_within(other, route))
    }

    pub fn page_at(&self, route: &str) -> Option<&'a str> {
        let route = Self::without_page_ending(route);
        let mut candidates = self.by_path().get(route).into_iter().flatten().copied();
        if !self.generator.reads_front_matter {
            return candidates.next();
        }
        candidates.find(|page| self.routes_of(page).iter().any(|real| real == route)).or_else(|| {
            let with_routes = |page: &'a str| self.routes_of(page).into_iter().map(move |route| (route, page));
            self.by_front_matter.get_or_init(|| self.pages().flat_map(with_routes).collect()).get(route).copied()
        })
    }

    /// `a.html`, `a/index.html` and `a/index` are the route `a`.
    pub fn without_page_ending(route: &str) -> &str {
        let route = route.strip_suffix(".html").unwrap_or(route);
        if repo_path::file_name(route) == "index" { repo_path::parent(route) } else { route }
    }

    /// The files that would be served at this route as they are, if they existed.
    pub fn files_at(&self, route: &str) -> impl Iterator<Item = String> {
        let assets = self.layout.assets.iter().map(move |folder| repo_path::child(folder, route));
        let assets = assets.flat_map(|path| [path.clone(), repo_path::child(&path, "index.html"), path + ".html"]);
        self.in_sections(route).filter(move |_| is_markdown(route) && self.is_known()).chain(assets)
    }

    /// The path that this route would have in each section's folder.
    pub fn in_sections(&self, route: &str) -> impl Iterator<Item = String> {
        self.layout.sections.iter().filter_map(move |section| {
            repo_path::join(&section.folder, repo_path::strip_directory(route, &section.route)?)
        })
    }

    /// Whether most links from the root lead somewhere, in a sample of its pages. If they do not, the config
    /// does something that we cannot read, as by computing a setting or importing it.
    pub fn is_understood(&self) -> bool {
        *self.is_understood.get_or_init(|| {
            let pages: Vec<_> =
                self.pages().filter(|page| is_markdown(page) && self.section_of(page).is_some()).collect();
            let sample = pages.iter().step_by(pages.len() / PAGES_SAMPLED + 1);
            let mut routes = BTreeSet::new();
            for text in sample.filter_map(|page| self.snapshot.text(page).ok()) {
                let links = text.as_str().split("](/").skip(1);
                routes.extend(links.filter_map(|rest| rest.split([')', ' ']).next()).map(as_route));
            }
            let is_served = |route: &str| !matches!(self.serve(route), Served::Nothing);
            let is_live = |route: &&String| {
                let without_base = self.bases().filter_map(|base| repo_path::strip_directory(route, base));
                without_base.chain([route.as_str()]).any(is_served) || self.snapshot.entry(route).is_some()
            };
            let live = routes.iter().filter(is_live).count();
            routes.len() - live < DEAD_LINKS_OF_A_MISREADING || live > routes.len() / 2
        })
    }

    /// Every route that a page's path gives.
    pub fn routes(&self) -> impl Iterator<Item = &str> {
        self.by_path().keys().map(String::as_str)
    }

    fn by_path(&self) -> &FxHashMap<String, Vec<&'a str>> {
        self.by_path.get_or_init(|| {
            let mut pages = FxHashMap::<_, Vec<_>>::default();
            for page in self.pages() {
                for route in self.routes_by_path(page) {
                    pages.entry(route).or_default().push(page);
                }
            }
            pages
        })
    }

    fn pages(&self) -> impl Iterator<Item = &'a str> {
        let snapshot = self.snapshot;
        let files = self.layout.sections.iter().flat_map(move |section| snapshot.files_below(&section.folder));
        files.map(|(path, _)| path).filter(move |path| is_markdown(path) || (self.is_known() && is_a_page(path)))
    }

    fn redirects(&self) -> &[String] {
        self.redirects.get_or_init(|| {
            let Some(config) = &self.config else { return Vec::new() };
            let folders = repo_path::with_ancestors(config.root).chain(self.layout.assets.iter().map(String::as_str));
            redirects::in_folders(self.snapshot, folders)
        })
    }
}
