//! ExDoc, which puts every extra page of an Elixir project into one folder.

use std::collections::BTreeSet;

use crate::audits::docs::sites::config_file::ConfigFile;
use crate::audits::docs::sites::generator::{Generator, Layout, PageFolder, UrlStyle, no_navigation};
use crate::base::repo_path;
use crate::formats::markdown::is_markdown;
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "ExDoc",
    configs: &["mix.exs"],
    other_files: &[],
    layout,
    routes: |page| vec![repo_path::file_name(page.stem).to_owned()],
    reads_front_matter: false,
    navigation: no_navigation,
};

/// The pages at the project's top and in `.github` are mostly read on the forge. So they are left to it.
fn layout(config: &ConfigFile) -> Option<Layout> {
    if !config.mentions(&["extras"]) {
        return None;
    }
    let pages = config.tree.descendants().filter_map(Node::as_str).filter(|text| is_markdown(text));
    let tops = pages
        .filter(|page| !page.starts_with(".github/"))
        .filter_map(|page| Some(config.path_to(page.split_once('/')?.0)));
    let is_a_folder = |top: &String| top != config.root && config.snapshot.is_directory(top);
    let folders: BTreeSet<_> = tops.filter(is_a_folder).collect();
    Some(Layout {
        sections: folders.iter().map(|folder| PageFolder { folder: folder.clone(), route: String::new() }).collect(),
        assets: folders.iter().cloned().chain([config.root.to_owned()]).collect(),
        urls: UrlStyle::File,
        slugs: SlugStyle::Unknown,
        // Each module has a page.
        generates_pages: true,
        finds_pages_by_name: true,
        ..Layout::of_folder(folders.first()?.clone())
    })
}
