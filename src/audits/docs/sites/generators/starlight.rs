//! Starlight, on Astro.

use crate::audits::docs::sites::config_file::{ConfigFile, as_route};
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry, PageFolder};
use crate::audits::docs::sites::redirects;
use crate::audits::docs::sites::routes::{SourcePage, map_segments};
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "Starlight",
    configs: &["astro.config."],
    other_files: &[],
    layout,
    routes,
    reads_front_matter: true,
    navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    if !config.mentions(&["starlight"]) {
        return None;
    }
    let section = |folder| PageFolder { folder: config.path_to(folder), route: String::new() };
    let has_dynamic_routes = config.snapshot.files_below(&config.path_to("src/pages")).any(|(it, _)| it.contains('['));
    Some(Layout {
        sections: vec![section("src/content/docs"), section("src/pages")],
        assets: vec![config.folder("publicDir", "public")],
        bases: config.routes("base"),
        other_routes: redirects::sources_in(&config.tree),
        generates_pages: has_dynamic_routes || config.tree.find_all("plugins").next().is_some(),
        keeps_links_to_files: true,
        has_fallback_pages: config.mentions(&["locales"]),
        ..Layout::of_folder(String::new())
    })
}

fn routes(page: &SourcePage) -> Vec<String> {
    let from_path = || map_segments(page.without_index(&["index"]), |name| SlugStyle::GitHub.slug(name));
    vec![page.field("slug").map_or_else(from_path, as_route)]
}

fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    let nodes = config.tree.find_all("sidebar").flat_map(Node::descendants);
    let pages = nodes
        .flat_map(|node| ["slug", "link", "directory"].into_iter().filter_map(|key| node.get(key)).chain(node.items()));
    NavigationEntry::all(config.path, layout.folder(), pages)
}
