//! What trueup must know of a site generator.

use super::config_file::ConfigFile;
use super::routes::SourcePage;
use crate::formats::Span;
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub struct Generator {
    pub name: &'static str,
    /// How the path of its config ends, up to the extension.
    pub configs: &'static [&'static str],
    /// The same, for the other files that its layout or its navigation is read from.
    pub other_files: &'static [&'static str],
    /// `None` if the file turns out to be some other tool's.
    pub layout: fn(&ConfigFile) -> Option<Layout>,
    /// The routes of a page below its section's. The first is the one that a fix writes.
    pub routes: fn(&SourcePage) -> Vec<String>,
    /// Whether `routes` looks at a page's front matter.
    pub reads_front_matter: bool,
    pub navigation: fn(&ConfigFile, &Layout) -> Vec<NavigationEntry>,
}

pub struct Layout {
    pub sections: Vec<PageFolder>,
    /// Folders whose files are served from the root as they are.
    pub assets: Vec<String>,
    /// What may stand before a route in a link from the root.
    pub bases: Vec<String>,
    /// Routes that are served without a page of their own. One may end in a wildcard.
    pub other_routes: Vec<String>,
    /// Patterns for the files below a section's folder that are no pages.
    pub excluded: Vec<String>,
    pub urls: UrlStyle,
    pub slugs: SlugStyle,
    /// Whether a plugin or some code may add pages, or move them.
    pub generates_pages: bool,
    /// Whether it leaves a link such as `./setup.md` as it is, which then works only where the repository is browsed.
    pub keeps_links_to_files: bool,
    /// Whether it serves a page of the main language where a translation lacks one, with no setting for that.
    pub has_fallback_pages: bool,
    /// Whether a link may name a label in any page, as `[a](label)` or `[a](#label)`.
    pub has_global_labels: bool,
    /// Whether every link from the root is one of its own routes, and never another site's on the same domain.
    pub owns_its_root: bool,
    /// Whether `guide/setup.md` is also looked for from the folder of the pages.
    pub finds_files_from_its_folder: bool,
    /// Whether `a/setup.md` leads to the page `setup.md`, in whichever folder that is.
    pub finds_pages_by_name: bool,
    /// Whether the route of a folder with no page of its own leads to the first page in it.
    pub redirects_folders: bool,
}

impl Layout {
    /// The pages of one folder, served from the root.
    pub fn of_folder(folder: String) -> Self {
        Self {
            sections: vec![PageFolder { folder, route: String::new() }],
            assets: Vec::new(),
            bases: Vec::new(),
            other_routes: Vec::new(),
            excluded: Vec::new(),
            urls: UrlStyle::Either,
            slugs: SlugStyle::GitHubOnASite,
            generates_pages: false,
            keeps_links_to_files: false,
            has_fallback_pages: false,
            has_global_labels: false,
            owns_its_root: false,
            finds_files_from_its_folder: false,
            finds_pages_by_name: false,
            redirects_folders: false,
        }
    }

    /// That of the first section.
    pub fn folder(&self) -> &str {
        self.sections.first().map_or("", |section| &section.folder)
    }
}

/// A folder of pages, and the route that they are served below.
pub struct PageFolder {
    pub folder: String,
    pub route: String,
}

/// How a page's address ends, which decides where a browser takes its relative links.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UrlStyle {
    /// `/guide/setup/`
    Directory,
    /// `/guide/setup` or `/guide/setup.html`
    File,
    /// It depends on the server.
    Either,
}

/// A page, or a folder of pages, that a site's navigation lists.
pub struct NavigationEntry {
    /// The file that lists it.
    pub file: String,
    /// With any quotes.
    pub span: Span,
    pub written: String,
    /// The folder that it is read from.
    pub folder: String,
}

impl NavigationEntry {
    /// One for each text in these nodes.
    pub fn all<'n>(file: &str, folder: &str, nodes: impl Iterator<Item = &'n Node>) -> Vec<Self> {
        let entry = |node: &Node| {
            let written = node.as_str()?.to_owned();
            Some(Self { file: file.to_owned(), span: node.span.clone(), written, folder: folder.to_owned() })
        };
        nodes.filter_map(entry).collect()
    }
}

pub fn no_navigation(_: &ConfigFile, _: &Layout) -> Vec<NavigationEntry> {
    Vec::new()
}
