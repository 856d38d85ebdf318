//! Which folder a run of names lists, and which of that folder's entries belong in it.

use std::collections::BTreeSet;

use super::listing::{FEWEST_ENTRIES, FolderListing, ListLayout};
use crate::audits::docs::claims::declarations::Declarations;
use crate::audits::docs::references::shape;
use crate::audits::docs::resolver::{Reading, Resolver, suffix_of};
use crate::audits::docs::{Doc, classify, vocabulary};
use crate::base::repo_path;
use crate::snapshot::Snapshot;

/// How many paths with the same ending are tried as the place of a list.
const MOST_NAMESAKES: usize = 16;
/// A workspace keeps its members in a few folders, such as `apps` and `packages`.
const MOST_FOLDERS: usize = 4;
/// One of these makes its directory a member of a workspace or of a collection.
#[rustfmt::skip]
const MEMBER_FILES: [&str; 10] = [
    "Cargo.toml", "Package.swift", "SKILL.md", "build.gradle", "build.gradle.kts", "composer.json", "go.mod",
    "package.json", "pom.xml", "pyproject.toml",
];

/// A list, held against the folder that it lists.
pub(super) struct FolderComparison {
    pub folders: Vec<String>,
    /// The paths that its names lead to.
    pub listed: Vec<String>,
    /// The paths of the same sort that it lacks.
    pub unlisted: Vec<String>,
}

pub(super) struct FolderSearch<'s, 'a> {
    pub paths: &'s Resolver<'a>,
    pub declarations: &'s Declarations<'a>,
    pub doc: &'s Doc,
    pub doc_path: &'s str,
    pub listing: &'s FolderListing,
}

impl FolderSearch<'_, '_> {
    /// `None` if the names are not those of a folder's entries.
    pub fn compare(&self) -> Option<FolderComparison> {
        let snapshot = self.paths.snapshot;
        let listed = self.as_paths().or_else(|| self.as_packages())?;
        let folders = Vec::from_iter(BTreeSet::from_iter(listed.iter().map(|path| repo_path::parent(path).to_owned())));
        let are_members = listed.iter().all(|path| is_a_member(snapshot, path));
        if folders.len() > if are_members { MOST_FOLDERS } else { 1 }
            || listed.iter().any(|it| classify::is_foreign(it))
        {
            return None;
        }
        let usual = listed.iter().filter(|path| !is_seldom_listed(path));
        let mut sorts: BTreeSet<_> = usual.map(|path| sort_of(snapshot, path)).collect();
        // Every tool puts a file of settings in the root.
        sorts.retain(|sort| *sort == EntrySort::Directory || folders != [""]);
        if sorts.is_empty() {
            return None;
        }
        let belongs = |path: &String| {
            !listed.contains(path)
                && path != self.doc_path
                && sorts.contains(&sort_of(snapshot, path))
                && !is_seldom_listed(path)
                && (!are_members || is_a_member(snapshot, path))
        };
        let unlisted = folders.iter().flat_map(|folder| entries_of(snapshot, folder)).filter(belongs).collect();
        Some(FolderComparison { folders, listed, unlisted })
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.listing.entries.iter().map(|entry| self.doc.at(entry))
    }

    fn are_enough(&self, found: &[String]) -> bool {
        found.len() >= FEWEST_ENTRIES && 3 * found.len() >= 2 * self.listing.entries.len()
    }

    /// From the directory in which the most of them exist.
    fn as_paths(&self) -> Option<Vec<String>> {
        let read_from = |base: &String| {
            let found: BTreeSet<_> = self.names().filter_map(|name| self.locate(base, name)).collect();
            (repo_path::is_within(self.doc_path, base), Vec::from_iter(found))
        };
        let mut readings: Vec<_> = self.bases().iter().map(read_from).collect();
        let most = readings.iter().map(|(_, found)| found.len()).max()?;
        readings.retain(|(_, found)| found.len() == most && self.are_enough(found));
        // Names that several folders have describe a convention, unless the doc is in one of them.
        let is_the_only_one = readings.len() == 1;
        let (_, found) = readings.into_iter().rfind(|(is_above_the_doc, _)| *is_above_the_doc || is_the_only_one)?;
        Some(found)
    }

    /// Sorted, so that a directory comes after those above it.
    fn bases(&self) -> BTreeSet<String> {
        if self.listing.layout == ListLayout::Links {
            return BTreeSet::from([repo_path::parent(self.doc_path).to_owned()]);
        }
        let mut bases = BTreeSet::new();
        for name in self.names().take(2).map(suffix_of) {
            let extensions = if name.contains('.') { &[][..] } else { vocabulary::IMPLIED_EXTENSIONS.0 };
            for ending in extensions.iter().map(|extension| format!("{name}.{extension}")).chain([name.to_owned()]) {
                let namesakes = self.paths.names().ending_with(&ending).take(MOST_NAMESAKES);
                bases.extend(namesakes.map(|path| Reading::of_suffix(path, &ending).base));
            }
        }
        // The top line of a tree may be a title, and not a folder.
        if let Some(parent) = &self.listing.parent {
            bases.retain(|base| repo_path::ends_with(base, suffix_of(self.doc.at(parent))));
        }
        bases.extend(repo_path::ancestors(self.doc_path).map(str::to_owned));
        bases
    }

    fn locate(&self, base: &str, name: &str) -> Option<String> {
        let (snapshot, path) = (self.paths.snapshot, repo_path::join(base, name)?);
        if snapshot.contains(&path) {
            // A link to a folder's front page stands for the folder.
            let is_a_front_page = name.trim_start_matches("./").contains('/')
                && (classify::is_readme(&path) || path.ends_with("/SKILL.md"));
            return Some(if is_a_front_page { repo_path::parent(&path).to_owned() } else { path });
        }
        if name.ends_with('/') || !snapshot.has_path_starting(&format!("{path}.")) {
            return None;
        }
        vocabulary::EXTENSIONS
            .iter()
            .map(|extension| format!("{path}.{extension}"))
            .find(|file| snapshot.contains(file))
    }

    /// The directories of the workspace's members that have these names.
    fn as_packages(&self) -> Option<Vec<String>> {
        let could_be_packages =
            self.names().all(|name| !shape::has_known_extension(name) && !name.contains(char::is_uppercase))
                && self.names().any(|name| name.contains(['@', '-', '_']));
        if !could_be_packages {
            return None;
        }
        let names: BTreeSet<_> = self.names().collect();
        let members = self.declarations.manifests().iter().filter(|(path, manifest)| {
            path.contains('/') && manifest.package.as_deref().is_some_and(|package| names.contains(package))
        });
        let found: Vec<_> = members.map(|(path, _)| repo_path::parent(path).to_owned()).collect();
        if self.are_enough(&found) { Some(found) } else { None }
    }
}

pub(super) fn entries_of(snapshot: &Snapshot, folder: &str) -> Vec<String> {
    snapshot.children(folder).into_iter().map(|(name, _)| repo_path::child(folder, name)).collect()
}

/// A list of directories is not expected to hold files, nor one of `.ts` files a `.json`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum EntrySort<'p> {
    Directory,
    File { extension: Option<&'p str> },
}

pub(super) fn sort_of<'p>(snapshot: &Snapshot, path: &'p str) -> EntrySort<'p> {
    if snapshot.is_directory(path) {
        EntrySort::Directory
    } else {
        EntrySort::File { extension: repo_path::extension(path) }
    }
}

pub(super) fn is_a_member(snapshot: &Snapshot, directory: &str) -> bool {
    MEMBER_FILES.iter().any(|file| snapshot.entry(&repo_path::child(directory, file)).is_some())
}

pub(super) fn makes_a_member(path: &str) -> bool {
    MEMBER_FILES.contains(&repo_path::file_name(path))
}

/// Hidden files, tests, a folder's own front page and the code that its entries share.
pub(super) fn is_seldom_listed(path: &str) -> bool {
    let name = repo_path::file_name(path);
    let stem = name.split('.').next().unwrap_or(name);
    let is_a_notice = name.ends_with(".md") && !stem.contains(char::is_lowercase);
    let is_a_test = name.split(['.', '_', '-']).any(|word| vocabulary::TEST_WORDS.contains(word))
        || stem.ends_with("Test")
        || stem.ends_with("Tests");
    name.starts_with(['.', '_'])
        || is_a_notice
        || is_a_test
        || vocabulary::SUPPORTING_STEMS.contains(stem)
        || vocabulary::FOREIGN_DIRECTORIES.contains(name)
}
