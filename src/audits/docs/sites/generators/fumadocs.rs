//! Fumadocs.

use crate::audits::docs::sites::config_file::ConfigFile;
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry, PageFolder};
use crate::audits::docs::sites::routes::without_groups;
use crate::base::repo_path;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "Fumadocs",
    configs: &["source.config."],
    other_files: &["meta.json", "lib/source.", "app/source."],
    layout,
    routes: |page| vec![without_groups(page.without_index(&["index"]))],
    reads_front_matter: false,
    navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    if !config.mentions(&["fumadocs"]) {
        return None;
    }
    // The application's loader says where the pages are served.
    let loaders = ["lib/source.", "app/source."].into_iter().flat_map(|name| config.others_below(config.root, name));
    let routes: Vec<_> = loaders.flat_map(|loader| loader.routes("baseUrl")).collect();
    let mut folders: Vec<_> = config.values("dir").map(|folder| config.path_to(folder)).collect();
    if folders.is_empty() {
        folders.push(config.path_to("content/docs"));
    }
    let section = |folder: String| {
        let route = match &routes[..] {
            [only] if config.values("dir").count() <= 1 => only.clone(),
            _ => repo_path::file_name(&folder).to_owned(),
        };
        PageFolder { folder, route }
    };
    Some(Layout {
        sections: folders.into_iter().map(section).collect(),
        assets: vec![config.path_to("public")],
        // The rest of the application may serve any route.
        generates_pages: true,
        ..Layout::of_folder(String::new())
    })
}

fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    let files = layout.sections.iter().flat_map(|section| config.others_below(&section.folder, "meta.json"));
    let entries_of = |meta: ConfigFile| {
        NavigationEntry::all(meta.path, meta.root, meta.tree.get("pages").into_iter().flat_map(Node::items))
    };
    files.flat_map(entries_of).collect()
}
