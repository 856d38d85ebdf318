//! Docusaurus.

use std::collections::BTreeSet;

use crate::audits::docs::sites::config_file::{ConfigFile, as_route};
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry, PageFolder, UrlStyle};
use crate::audits::docs::sites::redirects;
use crate::audits::docs::sites::routes::{SourcePage, without_number_prefix, without_number_prefixes};
use crate::base::repo_path;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "Docusaurus",
    configs: &["docusaurus.config."],
    other_files: &["sidebars.", "_category_.", "versions.json"],
    layout,
    routes,
    reads_front_matter: true,
    navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    let mut sections = docs_sections(config);
    let mut other_routes = redirects::sources_in(&config.tree);
    other_routes.extend(["blog/*", "search"].map(str::to_owned));
    for section in &sections {
        // A route then leads to the latest release's copy of a page.
        if config.snapshot.contains(&config.path_to("versions.json")) {
            other_routes.push(repo_path::child(&section.route, "*"));
        }
        let categories = config.others_below(&section.folder, "_category_.");
        let files = categories.into_iter().chain(config.others_below(config.root, "sidebars."));
        let slugs = files.flat_map(|file| file.routes("slug")).chain(["category/*", "tags/*"].map(str::to_owned));
        other_routes.extend(slugs.map(|slug| repo_path::child(&section.route, &slug)));
    }
    sections.push(PageFolder { folder: config.path_to("src/pages"), route: String::new() });
    let folders = config.values("staticDirectories").chain(["static"]);
    Some(Layout {
        sections,
        assets: folders.map(|folder| config.path_to(folder)).collect(),
        bases: config.routes("baseUrl"),
        other_routes,
        urls: if config.values("trailingSlash").any(|it| it == "true") {
            UrlStyle::Directory
        } else {
            UrlStyle::Either
        },
        owns_its_root: true,
        finds_files_from_its_folder: true,
        generates_pages: config.tree.find_all("plugins").next().is_some(),
        ..Layout::of_folder(String::new())
    })
}

/// The preset's docs, and those of each further instance of the docs plugin.
fn docs_sections(config: &ConfigFile) -> Vec<PageFolder> {
    let section = |options: &Node| {
        let value = |key| options.get(key).and_then(|value| value.texts().next()).unwrap_or("docs");
        PageFolder { folder: config.path_to(value("path")), route: as_route(value("routeBasePath")) }
    };
    let has_a_sidebar = |options: &&Node| options.get("sidebarPath").is_some();
    let is_of_the_plugin = |entry: &&Node| entry.texts().any(|name| name.ends_with("content-docs"));
    let instances = config.tree.descendants().filter(is_of_the_plugin).filter_map(|entry| entry.items().get(1));
    let options = config.tree.descendants().filter(has_a_sidebar).chain(config.tree.find_all("docs")).chain(instances);
    let gives_a_place =
        |options: &&Node| has_a_sidebar(options) || options.get("path").or(options.get("routeBasePath")).is_some();
    let mut sections: Vec<_> = options.filter(gives_a_place).map(section).collect();
    if sections.iter().all(|section| section.folder != config.path_to("docs")) {
        sections.push(PageFolder { folder: config.path_to("docs"), route: "docs".to_owned() });
    }
    let mut seen = BTreeSet::new();
    sections.retain(|section| seen.insert(section.folder.clone()));
    sections
}

fn routes(page: &SourcePage) -> Vec<String> {
    let (written_folder, name) = (repo_path::parent(page.stem), repo_path::file_name(page.stem));
    let keeps_numbers = page.field("parse_number_prefixes") == Some("false");
    let folder = if keeps_numbers { written_folder.to_owned() } else { without_number_prefixes(written_folder) };
    let is_the_folders_page =
        ["index", "readme", repo_path::file_name(written_folder)].iter().any(|index| name.eq_ignore_ascii_case(index));
    let route = match (page.field("slug"), page.field("id")) {
        (Some(slug), _) if slug.starts_with('/') => Some(as_route(slug)),
        (Some(slug), _) => repo_path::join(&folder, slug),
        (None, _) if is_the_folders_page => Some(folder),
        (None, Some(id)) => repo_path::join(&folder, id),
        (None, None) => Some(repo_path::child(&folder, if keeps_numbers { name } else { without_number_prefix(name) })),
    };
    Vec::from_iter(route)
}

fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    let mut entries = Vec::new();
    for sidebars in config.others_below(config.root, "sidebars.").iter().filter(|file| file.root == config.root) {
        let in_lists = sidebars.tree.descendants().flat_map(Node::items);
        let ids = in_lists.chain(sidebars.tree.find_all("id")).chain(sidebars.tree.find_all("dirName"));
        entries.extend(NavigationEntry::all(sidebars.path, layout.folder(), ids));
    }
    entries
}
