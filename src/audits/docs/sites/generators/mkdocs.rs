//! MkDocs.

use crate::audits::docs::sites::config_file::ConfigFile;
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry, UrlStyle};
use crate::audits::docs::sites::routes::{SourcePage, without_extension};
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "MkDocs",
    configs: &["mkdocs.yml", "mkdocs.yaml"],
    other_files: &[],
    layout,
    routes: |page| vec![route(page)],
    reads_front_matter: false,
    navigation,
};

/// Plugins that leave the set of pages as it is.
#[rustfmt::skip]
const PLAIN_PLUGINS: [&str; 12] = [
    "search", "social", "glightbox", "minify", "redirects", "mkdocstrings", "autorefs", "macros", "include-markdown",
    "git-revision-date-localized", "git-committers", "llmstxt",
];

fn layout(config: &ConfigFile) -> Option<Layout> {
    if !config.is_a_map() {
        return None;
    }
    let folder = config.folder("docs_dir", "docs");
    let has_flat_urls = config.values("use_directory_urls").any(|value| value.eq_ignore_ascii_case("false"));
    let redirected = config.tree.find_all("redirect_maps").flat_map(Node::pairs).filter_map(|(old, _)| old.as_str());
    let is_inherited = config.tree.get("INHERIT").is_some();
    let excluded = config.values("exclude_docs").flat_map(str::lines);
    Some(Layout {
        assets: vec![folder.clone()],
        bases: config.routes("site_url"),
        other_routes: redirected
            .map(|old| route(&SourcePage { stem: without_extension(old), front_matter: None }))
            .collect(),
        excluded: excluded.map(|pattern| pattern.trim().trim_matches('/').to_owned()).collect(),
        urls: if has_flat_urls { UrlStyle::File } else { UrlStyle::Directory },
        slugs: if is_inherited || has_own_slugs(config) { SlugStyle::Unknown } else { SlugStyle::PythonMarkdown },
        generates_pages: is_inherited
            || config.tree.get("hooks").is_some()
            || plugins(config).any(|name| !PLAIN_PLUGINS.contains(&name)),
        ..Layout::of_folder(folder)
    })
}

fn has_own_slugs(config: &ConfigFile) -> bool {
    config.tree.find_all("toc").any(|toc| toc.get("slugify").is_some() || toc.get("separator").is_some())
}

/// They are a list of names and of maps with one key, or else one map.
fn plugins<'c>(config: &'c ConfigFile) -> impl Iterator<Item = &'c str> {
    let entries = config.tree.get("plugins").into_iter().flat_map(|list| list.items().iter().chain([list]));
    entries.flat_map(|entry| entry.pairs().iter().map(|(name, _)| name).chain([entry])).filter_map(Node::as_str)
}

fn route(page: &SourcePage) -> String {
    page.without_index(&["index", "readme"]).to_owned()
}

fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    NavigationEntry::all(config.path, layout.folder(), config.tree.get("nav").into_iter().flat_map(Node::descendants))
}
