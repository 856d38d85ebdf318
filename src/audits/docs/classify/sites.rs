//! The signs of any documentation site, whether or not its generator is known: which docs it may render, and lists.

use super::places;
use crate::audits::docs::sites::files_named;
use crate::audits::docs::vocabulary;
use crate::base::repo_path;
use crate::snapshot::Snapshot;

/// How the path of a generator's config ends, up to its extension.
#[rustfmt::skip]
const CONFIGS: [&str; 27] = [
    ".gitbook.", ".readthedocs.", ".vitepress/config.", ".vuepress/config.", "_config.y", "_quarto.", "_sidebar.",
    "astro.config.", "book.toml", "conf.py", "docfx.", "docs.json", "docs.yml", "docusaurus.config.", "hugo.",
    "mint.json", "mix.exs", "mkdocs.", "nuxt.config.", "rspress.config.", "source.config.", "SUMMARY.md",
    "theme.config.", "zensical.", "_toctree.", "_toc.yml", "myst.yml",
];
/// The same, for the files that list a site's pages.
#[rustfmt::skip]
const NAVIGATIONS: [&str; 18] = [
    ".vitepress/config.", ".vuepress/config.", "_quarto.", "_sidebar.", "_toc.", "astro.config.", "docs.json",
    "docs.yml", "mint.json", "mkdocs.", "sidebars.", "SUMMARY.md", "toc.yml", "zensical.", "_toctree.", "myst.yml",
    "_meta.", ".nav.yml",
];

pub struct SiteSigns {
    /// The directory of each config.
    roots: Vec<String>,
    /// The text of every navigation file.
    navigation: String,
}

impl SiteSigns {
    pub fn of(snapshot: &Snapshot) -> Self {
        let roots = CONFIGS.iter().flat_map(|name| files_named(snapshot, name)).map(|file| file.root.to_owned());
        let navigations = NAVIGATIONS.iter().flat_map(|name| files_named(snapshot, name));
        let texts = navigations.filter_map(|file| snapshot.text(file.path).ok());
        Self { roots: roots.collect(), navigation: texts.map(|text| text.as_str().to_owned() + "\n").collect() }
    }

    pub fn may_render(&self, doc_path: &str) -> bool {
        let is_among_docs = places::is_in_a_guide(doc_path);
        // A site's pages may lie beside its config's folder, and a config at the root may take any page.
        let reaches_it = |root: &String| match root.as_str() {
            _ if is_among_docs => true,
            "" => !is_a_community_file(doc_path),
            root => repo_path::is_within(doc_path, root),
        };
        self.roots.iter().any(reaches_it)
    }

    /// A navigation file gives a page's path from the site's own root, with or without its extension.
    pub fn navigation_lists(&self, doc_path: &str) -> bool {
        let page = doc_path.rsplit_once('.').map_or(doc_path, |(page, _)| page);
        let page = page.trim_end_matches("/index").trim_end_matches("/README");
        let (folder, name) = (repo_path::file_name(repo_path::parent(page)), repo_path::file_name(page));
        let is_at_the_top = folder == "src" || places::is_one_of(folder, &vocabulary::DOCS_DIRECTORIES);
        let ending = if is_at_the_top { name.to_owned() } else { repo_path::child(folder, name) };
        let is_in_a_name = |character: char| character.is_alphanumeric() || matches!(character, '-' | '_');
        self.navigation.match_indices(&ending).any(|(at, _)| {
            !self.navigation[..at].ends_with(is_in_a_name)
                && !self.navigation[at + ending.len()..].starts_with(is_in_a_name)
        })
    }
}

/// A file that the forge itself shows to visitors.
fn is_a_community_file(path: &str) -> bool {
    let name = repo_path::file_name(path).to_lowercase();
    vocabulary::CONTRIBUTOR_DOC_STEMS.iter().any(|stem| name.starts_with(stem)) || path.starts_with(".github/")
}
