//! The generators that trueup knows, a file for each.

mod docusaurus;
mod exdoc;
mod fumadocs;
mod hugo;
mod mdbook;
mod mintlify;
mod mkdocs;
mod myst;
mod nextra;
mod starlight;
mod vitepress;

use super::generator::{Generator, no_navigation};
use super::routes::{INDEX_NAMES, SourcePage, without_groups, without_number_prefixes};

pub static GENERATORS: [&Generator; 11] = [
    &docusaurus::GENERATOR,
    &exdoc::GENERATOR,
    &fumadocs::GENERATOR,
    &hugo::GENERATOR,
    &mdbook::GENERATOR,
    &mintlify::GENERATOR,
    &mkdocs::GENERATOR,
    &myst::GENERATOR,
    &nextra::GENERATOR,
    &starlight::GENERATOR,
    &vitepress::GENERATOR,
];

/// It gives a page each route that one of the usual generators would.
pub static UNKNOWN: Generator = Generator {
    name: "site",
    configs: &[],
    other_files: &[],
    layout: |_| None,
    routes: usual_routes,
    reads_front_matter: false,
    navigation: no_navigation,
};

fn usual_routes(page: &SourcePage) -> Vec<String> {
    let plain = page.without_index(&INDEX_NAMES);
    let unnumbered = SourcePage { stem: &without_number_prefixes(page.stem), front_matter: None };
    vec![plain.to_owned(), without_groups(unnumbered.without_index(&INDEX_NAMES)), page.stem.to_owned()]
}
