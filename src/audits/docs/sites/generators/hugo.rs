//! Hugo.

use crate::audits::docs::sites::config_file::{ConfigFile, as_route, files_named};
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry};
use crate::audits::docs::sites::routes::SourcePage;
use crate::base::repo_path;
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "Hugo",
    configs: &["hugo.", "config/_default/hugo.", "config/_default/config.", "config.toml"],
    other_files: &[],
    layout,
    routes,
    reads_front_matter: true,
    navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    let folder = mounted_content(config).unwrap_or_else(|| config.folder("contentDir", "content"));
    let has_its_settings = config.path.contains("hugo.") || config.mentions(&["baseURL", "baseurl"]);
    if !config.is_a_map() || !has_its_settings || !config.snapshot.is_directory(&folder) {
        return None;
    }
    let has_own_slugs = config.mentions(&["autoHeadingIDType", "autoIDType"]);
    Some(Layout {
        assets: vec![config.folder("staticDir", "static"), config.path_to("assets"), folder.clone()],
        bases: config.routes("baseURL"),
        other_routes: top_sections(config, &folder),
        slugs: if has_own_slugs { SlugStyle::Unknown } else { SlugStyle::GitHubOnASite },
        // Taxonomies, mounts, permalinks and themes all do.
        generates_pages: true,
        // A link hook may give any word a meaning, such as a term of a glossary.
        has_global_labels: files_named(config.snapshot, "render-link.")
            .any(|hook| repo_path::is_within(hook.path, config.root)),
        ..Layout::of_folder(folder)
    })
}

/// The first folder of the repository that a module mount makes the content.
fn mounted_content(config: &ConfigFile) -> Option<String> {
    let mounts = config.tree.find_all("mounts").flat_map(Node::items);
    let of_content = mounts.filter(|mount| mount.get("target").and_then(Node::as_str) == Some("content"));
    let mut folders = of_content.filter_map(|mount| Some(config.path_to(mount.get("source")?.as_str()?)));
    folders.find(|folder| config.snapshot.is_directory(folder))
}

/// The root and each folder at the top have a list page, even without an `_index.md`.
fn top_sections(config: &ConfigFile, folder: &str) -> Vec<String> {
    let folders = config.snapshot.children(folder).into_iter().filter(|(_, entry)| entry.is_none());
    folders.map(|(name, _)| name.to_lowercase()).chain([String::new()]).collect()
}

fn routes(page: &SourcePage) -> Vec<String> {
    let path = page.without_index(&["index", "_index"]);
    // A section keeps the name of its folder.
    let slug = page.field("slug").filter(|_| repo_path::file_name(page.stem) != "_index");
    let with_slug = slug.map_or(path.to_owned(), |slug| repo_path::child(repo_path::parent(path), slug));
    let route = page.field("url").map_or_else(|| with_slug.to_lowercase().replace(' ', "-"), as_route);
    let aliases = page.front_matter.and_then(|fields| fields.get("aliases")).into_iter().flat_map(Node::texts);
    let from = |alias: &str| if alias.starts_with('/') { "" } else { repo_path::parent(path) };
    let aliases = aliases.filter_map(|alias| repo_path::join(from(alias), alias));
    [route].into_iter().chain(aliases).collect()
}

fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    NavigationEntry::all(config.path, layout.folder(), config.tree.find_all("pageRef"))
}
