//! Mintlify.

use crate::audits::docs::sites::config_file::ConfigFile;
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry};
use crate::audits::docs::sites::redirects;
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "Mintlify",
    configs: &["docs.json", "mint.json"],
    other_files: &[".mintignore"],
    layout,
    routes: |page| vec![page.without_index(&["index"]).to_owned()],
    reads_front_matter: false,
    navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    config.tree.get("navigation")?;
    let mut other_routes = config.tree.get("redirects").map(redirects::sources_in).unwrap_or_default();
    // The root leads to the first page.
    other_routes.extend(["", "mcp", "llms.txt", "llms-full.txt"].map(str::to_owned));
    if config.mentions(&["\"openapi\"", "\"asyncapi\"", "\"$ref\""]) {
        let folders = config.routes("directory").into_iter().chain(["api-reference".to_owned()]);
        other_routes.extend(folders.map(|folder| folder + "/*"));
    }
    let mut excluded = Vec::from(["README.md", "CONTRIBUTING.md", "LICENSE.md"].map(str::to_owned));
    if let Some(ignored) = config.snapshot.file_at(&config.path_to(".mintignore"))
        && let Ok(text) = config.snapshot.text(&ignored)
    {
        let patterns = text.as_str().lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        excluded.extend(patterns.map(|pattern| format!("**/{}", pattern.trim_matches('/'))));
    }
    Some(Layout {
        assets: vec![config.root.to_owned()],
        other_routes,
        excluded,
        // Its slugs have changed from one release to the next, and a site is always on the latest.
        slugs: SlugStyle::Unknown,
        generates_pages: config.mentions(&["\"$ref\""]),
        owns_its_root: true,
        redirects_folders: true,
        ..Layout::of_folder(config.root.to_owned())
    })
}

fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    NavigationEntry::all(config.path, layout.folder(), config.tree.find_all("pages").flat_map(Node::items))
}
