//! Documentation sites: which pages each one renders, and at which routes.
//!
//! A route is written like a path of the repository: with no slash at either end, and `""` for the site's root.

mod config_file;
mod generator;
mod generators;
mod redirects;
mod routes;
mod site;

use self::config_file::ConfigFile;
pub use self::config_file::files_named;
pub use self::generator::{NavigationEntry, UrlStyle};
use self::generators::{GENERATORS, UNKNOWN};
pub use self::routes::{
    is_a_language_code, is_a_page, is_an_index, page_name, route_declarations, without_extension,
    without_number_prefixes,
};
pub use self::site::{Served, Site};
use crate::audits::docs::memo::Memo;
use crate::base::repo_path;
use crate::snapshot::Snapshot;

pub struct Sites<'a> {
    known: Vec<Site<'a>>,
    /// The whole repository, for the pages of a generator that is unknown or is configured elsewhere.
    unknown: Site<'a>,
    snapshot: &'a Snapshot,
    redirects_by_folder: Memo<String, Vec<String>>,
}

impl<'a> Sites<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let mut known = Vec::new();
        for generator in GENERATORS {
            for file in generator.configs.iter().flat_map(|name| files_named(snapshot, name)) {
                let Some(config) = ConfigFile::read(snapshot, file.path, file.root) else { continue };
                known.extend((generator.layout)(&config).map(|layout| Site::new(generator, config, layout)));
            }
        }
        Self {
            known,
            unknown: Site::of_the_whole_repository(&UNKNOWN, snapshot),
            snapshot,
            redirects_by_folder: Memo::default(),
        }
    }

    pub fn known(&self) -> &[Site<'a>] {
        &self.known
    }

    /// Where sites are nested, the innermost.
    pub fn rendering(&self, page: &str) -> Option<&Site<'a>> {
        let with_depth = self.known.iter().rev().filter_map(|site| Some((site, site.section_of(page)?.folder.len())));
        with_depth.max_by_key(|(_, depth)| *depth).map(|(site, _)| site)
    }

    pub fn unknown(&self) -> &Site<'a> {
        &self.unknown
    }

    /// For a page of no known site: whether a host or a framework that is set up above it redirects this route.
    pub fn is_redirected_above(&self, page: &str, route: &str) -> bool {
        repo_path::ancestors(page).any(|folder| {
            let read =
                || redirects::in_folders(self.snapshot, [folder, &repo_path::child(folder, "public")].into_iter());
            self.redirects_by_folder.get(folder.to_owned(), read).iter().any(|pattern| redirects::names(pattern, route))
        })
    }
}

/// It goes by the name alone.
pub fn any_config(snapshot: &Snapshot) -> Option<&str> {
    let mut names = GENERATORS.iter().flat_map(|generator| generator.configs);
    names.find_map(|name| Some(files_named(snapshot, name).next()?.path))
}

/// Whether a change to this file could change any route or heading id of a site. It goes by the name alone.
pub fn may_configure_a_site(path: &str) -> bool {
    let name = repo_path::file_name(path);
    let is_named = |start: &&str| config_file::root_of(path, start).is_some();
    GENERATORS.iter().flat_map(|generator| generator.configs.iter().chain(generator.other_files)).any(is_named)
        || redirects::FILES.iter().any(|start| name.starts_with(start))
}
