//! Deciding which directory a tree diagram depicts, if any, and reading its entries from there.

use super::resolve::{Place, Resolver, Standing, ending};
use super::setting::Setting;
use crate::audits::docs::Doc;
use crate::audits::docs::references::{Form, Reference, shape};
use crate::base::repo_path;

/// A directory that a tree might depict.
struct Depicted {
    directory: String,
    /// Whether the tree's first line names it. Otherwise that line is the project's own name.
    is_named: bool,
    entries_found: usize,
    /// Whether most of the entries are there.
    is_faithful: bool,
}

impl Resolver<'_> {
    /// `tree` is a root and the entries below it.
    pub(super) fn tree_standings(
        &self,
        doc: &Doc,
        doc_path: &str,
        tree: &[Reference],
        setting: &Setting,
    ) -> Vec<Standing> {
        let [root, entries @ ..] = tree else { return Vec::new() };
        let is_elsewhere = root.path.starts_with(['~', '$', '%'])
            || root.path.contains(':')
            || (shape::is_made_up(&root.path) && !self.snapshot.is_directory(ending(&root.path)));
        if is_elsewhere {
            return vec![Standing::Unknowable; tree.len()];
        }
        let as_plain_path = |path: String| {
            let is_a_path = shape::path_in(&path).is_some_and(|whole| whole == path);
            let reference = Reference { form: Form::Argument, path, ..root.clone() };
            if is_a_path { self.standing(doc, doc_path, &reference, setting) } else { Standing::Unknowable }
        };
        let Some(depicted) = self.depicted(doc, doc_path, root, entries, setting) else {
            let joined = entries.iter().map(|entry| repo_path::child(root.path.trim_end_matches('/'), &entry.path));
            let unclaimed = |standing| match standing {
                Standing::Missing { places, other_case, .. } => {
                    Standing::Missing { places, other_case, is_claim: false }
                }
                _ if root.path.is_empty() => Standing::Unknowable,
                standing => standing,
            };
            return std::iter::once(as_plain_path(root.path.clone()))
                .chain(joined.map(as_plain_path).map(unclaimed))
                .collect();
        };
        let root_standing = if depicted.is_named {
            Standing::Exact(Place::implied(&depicted.directory, ending(&root.path)))
        } else {
            Standing::Unknowable
        };
        std::iter::once(root_standing)
            .chain(entries.iter().map(|entry| self.entry_standing(&depicted, entry)))
            .collect()
    }

    fn depicted(
        &self,
        doc: &Doc,
        doc_path: &str,
        root: &Reference,
        entries: &[Reference],
        setting: &Setting,
    ) -> Option<Depicted> {
        let bases = self.bases(doc_path, root, setting);
        let consider = |directory: String, is_named| {
            let entries_found = entries
                .iter()
                .filter(|entry| repo_path::join(&directory, &entry.path).is_some_and(|path| self.exists(&path)))
                .count();
            Depicted { directory, is_named, entries_found, is_faithful: 3 * entries_found >= 2 * entries.len() }
        };
        // Outside agent docs a tree is often the reader's project, which shares a few names with any.
        let needed = entries.len().div_ceil(if doc.is_for_agents() { 3 } else { 2 }).max(1);
        let name = ending(&root.path);
        let exact = bases
            .iter()
            .filter_map(|base| repo_path::join(base, &root.path))
            .filter(|path| !matches!(name, "" | ".") && self.snapshot.is_directory(path));
        let mut candidates: Vec<_> = exact
            .map(|directory| consider(directory, true))
            .filter(|exact| doc.is_for_agents() || exact.entries_found >= needed)
            .collect();
        if candidates.iter().all(|exact| exact.entries_found < entries.len()) {
            let deeper = self.names().ending_with(name).take(16).map(|directory| consider(directory.to_owned(), true));
            let unnamed = bases
                .iter()
                .map(|base| consider(base.clone(), false))
                .filter(|unnamed| unnamed.entries_found >= 2 || matches!(name, "" | "."));
            candidates.extend(deeper.chain(unnamed).filter(|candidate| candidate.entries_found >= needed));
        }
        candidates.into_iter().rev().max_by_key(|candidate| candidate.entries_found)
    }

    fn entry_standing(&self, depicted: &Depicted, entry: &Reference) -> Standing {
        let Some(place) = Place::new(&depicted.directory, &entry.path) else { return Standing::Unknowable };
        if self.exists(&place.path) {
            return Standing::Exact(place);
        }
        // A drawing may leave out the levels above it, so the same ending elsewhere is no claim.
        let name = if depicted.is_named { repo_path::file_name(&depicted.directory) } else { "" };
        let lies_elsewhere = self.names().ending_with(&repo_path::child(name, ending(&entry.path))).next().is_some();
        let is_a_name = |path: &str| {
            depicted.is_faithful
                && path.chars().all(|character| character.is_ascii_lowercase() || "-_/".contains(character))
        };
        let is_claim = (shape::is_unmistakable(&entry.path) || is_a_name(&entry.path))
            && !shape::is_made_up(&entry.path)
            && !lies_elsewhere;
        self.missing(vec![place], is_claim)
    }
}
