//! VitePress.

use crate::audits::docs::sites::config_file::{ConfigFile, as_route};
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry, PageFolder, UrlStyle};
use crate::base::repo_path;
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "VitePress",
    configs: &[".vitepress/config.", ".vitepress/config/index."],
    other_files: &[],
    layout,
    routes: |page| vec![page.without_index(&["index"]).to_owned()],
    reads_front_matter: false,
    navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    let folder = config.folder("srcDir", ".");
    let has_dynamic_routes = config.snapshot.files_below(&folder).any(|(path, _)| path.contains("].paths."));
    let is_split = config.path.contains("/config/");
    Some(Layout {
        sections: sections(config, &folder)?,
        owns_its_root: true,
        // Vite also finds an image from the folder of the pages.
        assets: vec![repo_path::child(&folder, "public"), folder.clone()],
        bases: config.routes("base").into_iter().take(1).collect(),
        excluded: config.values("srcExclude").map(str::to_owned).collect(),
        urls: UrlStyle::File,
        slugs: if is_split || config.mentions(&["slugify"]) { SlugStyle::Unknown } else { SlugStyle::VitePress },
        generates_pages: has_dynamic_routes || is_split || config.mentions(&["typedoc"]),
        ..Layout::of_folder(folder)
    })
}

/// A rewrite may move a whole folder, as `'en/:rest*': ':rest*'` does. `None` if one does anything else.
fn sections(config: &ConfigFile, folder: &str) -> Option<Vec<PageFolder>> {
    let mut sections = vec![PageFolder { folder: folder.to_owned(), route: String::new() }];
    if !config.mentions(&["rewrites"]) {
        return Some(sections);
    }
    let rewrites = config.tree.find_all("rewrites").map(Node::pairs).find(|pairs| !pairs.is_empty())?;
    for (from, to) in rewrites {
        let ((source, rest), (route, same_rest)) = (from.as_str()?.split_once(':')?, to.as_str()?.split_once(':')?);
        if rest.contains('/') || same_rest.contains('/') {
            return None;
        }
        sections.push(PageFolder { folder: repo_path::join(folder, source)?, route: as_route(route) });
    }
    Some(sections)
}

/// A group of the sidebar may give a `base` for the links in it.
fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    let mut entries = Vec::new();
    let mut pending = vec![(&config.tree, layout.folder().to_owned())];
    while let Some((node, mut folder)) = pending.pop() {
        if let (Some(base), Some(_)) = (node.get("base").and_then(Node::as_str), node.get("items")) {
            folder = repo_path::join(layout.folder(), base).unwrap_or(folder);
        }
        entries.extend(NavigationEntry::all(config.path, &folder, node.get("link").into_iter()));
        let inner = node.items().iter().chain(node.pairs().iter().map(|(_, value)| value));
        pending.extend(inner.map(|value| (value, folder.clone())));
    }
    entries
}
