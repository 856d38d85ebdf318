//! Nextra, on either of Next.js's routers.

use crate::audits::docs::sites::config_file::ConfigFile;
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry, PageFolder};
use crate::audits::docs::sites::routes::without_groups;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "Nextra",
    configs: &["next.config."],
    other_files: &["_meta."],
    layout,
    routes: |page| vec![without_groups(page.without_index(&["index", "page"]))],
    reads_front_matter: false,
    navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    if !config.mentions(&["nextra"]) {
        return None;
    }
    let content_route = config.routes("contentDirBasePath").into_iter().next().unwrap_or_default();
    let places = [
        (["content", "src/content"], content_route),
        (["pages", "src/pages"], String::new()),
        (["app", "src/app"], String::new()),
    ];
    let sections = places
        .into_iter()
        .filter_map(|(names, route)| Some(PageFolder { folder: config.first_folder(&names)?, route }));
    Some(Layout {
        sections: sections.collect(),
        assets: vec![config.path_to("public")],
        bases: config.routes("basePath"),
        // The rest of the application may serve any route.
        generates_pages: true,
        ..Layout::of_folder(String::new())
    })
}

/// Each key of a folder's `_meta` file names a page in it.
fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    let mut entries = Vec::new();
    for meta in layout.sections.iter().flat_map(|section| config.others_below(&section.folder, "_meta.")) {
        let pages = meta.tree.descendants().map(Node::pairs).find(|pairs| !pairs.is_empty()).unwrap_or_default();
        let in_this_site = pages.iter().filter(|(_, value)| value.get("href").is_none()).map(|(key, _)| key);
        entries.extend(NavigationEntry::all(meta.path, meta.root, in_this_site));
    }
    entries
}
