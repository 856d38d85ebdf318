//! MyST, in Sphinx, Jupyter Book or its own engine.

use crate::audits::docs::sites::config_file::ConfigFile;
use crate::audits::docs::sites::generator::{Generator, Layout, NavigationEntry, UrlStyle};
use crate::formats::slugs::SlugStyle;

pub static GENERATOR: Generator = Generator {
    name: "MyST",
    configs: &["conf.py", "myst.yml", "_toc.yml"],
    other_files: &[],
    layout,
    routes: |page| vec![page.without_index(&["index"]).to_owned()],
    reads_front_matter: false,
    navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    if !config.is_a_map() && !config.mentions(&["myst"]) {
        return None;
    }
    Some(Layout {
        assets: vec![config.root.to_owned()],
        urls: UrlStyle::File,
        // A heading has docutils' id, and GitHub's too if `myst_heading_anchors` reaches its level.
        slugs: SlugStyle::Unknown,
        generates_pages: true,
        has_global_labels: true,
        ..Layout::of_folder(config.root.to_owned())
    })
}

fn navigation(config: &ConfigFile, layout: &Layout) -> Vec<NavigationEntry> {
    NavigationEntry::all(config.path, layout.folder(), config.tree.find_all("file").chain(config.tree.get("root")))
}
