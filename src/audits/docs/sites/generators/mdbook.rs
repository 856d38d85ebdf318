//! mdBook. Its navigation is `SUMMARY.md`, whose links are checked as any page's are.

use crate::audits::docs::sites::config_file::{ConfigFile, as_route};
use crate::audits::docs::sites::generator::{Generator, Layout, UrlStyle, no_navigation};
use crate::formats::slugs::SlugStyle;
use crate::formats::yaml::Node;

pub static GENERATOR: Generator = Generator {
    name: "mdBook",
    configs: &["book.toml"],
    other_files: &[],
    layout,
    routes: |page| vec![page.without_index(&["index", "readme"]).to_owned()],
    reads_front_matter: false,
    navigation: no_navigation,
};

fn layout(config: &ConfigFile) -> Option<Layout> {
    let folder = config.folder("src", "src");
    let redirected = config.tree.find_all("redirect").flat_map(Node::pairs).filter_map(|(old, _)| old.as_str());
    Some(Layout {
        assets: vec![folder.clone()],
        bases: config.routes("site-url"),
        // The first chapter is the front page too.
        other_routes: redirected.map(as_route).chain(["", "index", "print"].map(str::to_owned)).collect(),
        urls: UrlStyle::File,
        slugs: SlugStyle::MdBook,
        generates_pages: config.tree.get("preprocessor").is_some(),
        ..Layout::of_folder(folder)
    })
}
