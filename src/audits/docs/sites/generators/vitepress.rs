//! VitePress.

use crate::audits::docs::sites::config_file::{ConfigFile, as_route};
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry, PageFolder, UrlStyle};
use crate::base::repo_path;
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "VitePress",
    configs: &[".vitepress/config.", ".vitepress/config/index."],
    other_files: &PARTS,
    layout,
    routes: |page| vec![page.without_index(&["index"]).to_owned()],
    reads_front_matter: false,
    navigation,
};

/// Where the parts of a config lie that is split into several files.
const PARTS: [&str; 2] = [".vitepress/", ".vitepress/config/"];

fn parts<'a>(config: &ConfigFile<'a>) -> Vec<ConfigFile<'a>> {
    let files = PARTS.into_iter().flat_map(|folder| config.others_below(config.root, folder));
    files.filter(|file| file.root == config.root).collect()
}

fn layout(config: &ConfigFile) -> Option<Layout> {
    let parts = parts(config);
    let part_with = |key: &str| parts.iter().find(|part| part.tree.find_all(key).next().is_some());
    let any_mentions = |word: &str| parts.iter().any(|part| part.mentions(&[word]));
    let folder = part_with("srcDir").map_or_else(|| config.path_to("."), |part| part.folder("srcDir", "."));
    let sections = match part_with("rewrites") {
        Some(part) => sections(part, &folder)?,
        None if config.mentions(&["rewrites"]) => return None,
        None => vec![PageFolder { folder: folder.clone(), route: String::new() }],
    };
    let settings = parts.iter().flat_map(|part| part.tree.descendants()).filter(|node| node.get("items").is_none());
    let has_dynamic_routes = config.snapshot.files_below(&folder).any(|(path, _)| path.contains("].paths."));
    Some(Layout {
        sections,
        // Vite also finds an image from the folder of the pages.
        assets: vec![repo_path::child(&folder, "public"), folder.clone()],
        bases: settings.filter_map(|node| node.get("base")).flat_map(Node::texts).map(as_route).collect(),
        excluded: parts.iter().flat_map(|part| part.values("srcExclude")).map(str::to_owned).collect(),
        urls: UrlStyle::File,
        slugs: if any_mentions("slugify") { SlugStyle::Unknown } else { SlugStyle::VitePress },
        generates_pages: has_dynamic_routes || any_mentions("typedoc"),
        owns_its_root: true,
        ..Layout::of_folder(folder)
    })
}

/// A rewrite may move a whole folder, as `'en/:rest*': ':rest*'` does. `None` if one does anything else.
fn sections(config: &ConfigFile, folder: &str) -> Option<Vec<PageFolder>> {
    let mut sections = vec![PageFolder { folder: folder.to_owned(), route: String::new() }];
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

fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    parts(config).iter().flat_map(|part| links_in(part, layout)).collect()
}

/// A group of the sidebar may give a `base` for the links in it.
fn links_in(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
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
