//! Deciding which directory a tree diagram depicts, if any, and reading its entries from there.

use super::nearby::NearbyDirectories;
use super::{OUTSIDE, PathMatch, Reading, Resolver, suffix_of};
use crate::audits::docs::Doc;
use crate::audits::docs::references::{PathForm, Reference, shape};
use crate::base::repo_path;
use crate::finding::Reason;

static TREE_OF_ELSEWHERE: Reason =
    Reason::new("tree-of-elsewhere", "its tree does not depict a directory of this repository");
static TREE_TITLE: Reason = Reason::new("tree-title", "the first line of this tree is a title, not a directory");

/// A directory that a tree might depict.
struct DepictedDirectory {
    path: String,
    first_line: FirstLine,
    entries_found: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum FirstLine {
    NamesTheDirectory,
    /// Such as the project's own name.
    IsATitle,
}

impl Resolver<'_> {
    /// `tree` is a root and the entries below it.
    pub(super) fn match_tree(
        &self,
        doc: &Doc,
        doc_path: &str,
        tree: &[Reference],
        nearby: &NearbyDirectories,
    ) -> Vec<PathMatch> {
        let [root, entries @ ..] = tree else { return Vec::new() };
        let is_outside = root.path.starts_with(['~', '$', '%']) || root.path.contains(':');
        let is_made_up = shape::is_made_up(&root.path) && !self.snapshot.is_directory(suffix_of(&root.path));
        if is_outside || is_made_up {
            return vec![PathMatch::Unknown(&TREE_OF_ELSEWHERE); tree.len()];
        }
        let Some(depicted) = self.depicted_directory(doc, root, entries, &self.bases(doc_path, root, nearby)) else {
            return self.match_as_plain_paths(doc, doc_path, root, entries, nearby);
        };
        let mut matches = vec![match depicted.first_line {
            FirstLine::NamesTheDirectory => PathMatch::Exact(Reading::of_suffix(&depicted.path, suffix_of(&root.path))),
            FirstLine::IsATitle => PathMatch::Unknown(&TREE_TITLE),
        }];
        matches.extend(entries.iter().map(|entry| self.match_entry(&depicted, entry, entries.len())));
        matches
    }

    /// For a tree that depicts no directory of today. History may still show that its entries were real.
    fn match_as_plain_paths(
        &self,
        doc: &Doc,
        doc_path: &str,
        root: &Reference,
        entries: &[Reference],
        nearby: &NearbyDirectories,
    ) -> Vec<PathMatch> {
        let match_path = |path: String| {
            if shape::path_in(&path) != Some(&path) {
                return PathMatch::Unknown(&TREE_OF_ELSEWHERE);
            }
            self.match_one(doc, doc_path, &Reference { form: PathForm::Argument, path, ..root.clone() }, nearby)
        };
        let mut matches = vec![match_path(root.path.clone())];
        for entry in entries {
            matches.push(match match_path(repo_path::child(root.path.trim_end_matches('/'), &entry.path)) {
                PathMatch::Missing { tried, other_case, .. } => {
                    PathMatch::Missing { tried, other_case, is_claim: false }
                }
                _ if root.path.is_empty() => PathMatch::Unknown(&TREE_OF_ELSEWHERE),
                found => found,
            });
        }
        matches
    }

    /// The directory that holds the most of the entries, if it holds enough.
    fn depicted_directory(
        &self,
        doc: &Doc,
        root: &Reference,
        entries: &[Reference],
        bases: &[String],
    ) -> Option<DepictedDirectory> {
        let consider = |path: String, first_line| {
            let is_there = |entry: &&Reference| repo_path::join(&path, &entry.path).is_some_and(|it| self.exists(&it));
            DepictedDirectory { entries_found: entries.iter().filter(is_there).count(), path, first_line }
        };
        // Outside agent docs a tree is often the reader's project, which shares a few names with any.
        let needed = entries.len().div_ceil(if doc.is_for_agents() { 3 } else { 2 }).max(1);
        let name = suffix_of(&root.path);
        let is_unnamed = matches!(name, "" | ".");
        let named = bases.iter().filter_map(|base| repo_path::join(base, &root.path));
        let mut candidates: Vec<_> = named
            .filter(|path| !is_unnamed && self.snapshot.is_directory(path))
            .map(|path| consider(path, FirstLine::NamesTheDirectory))
            .filter(|candidate| doc.is_for_agents() || candidate.entries_found >= needed)
            .collect();
        if candidates.iter().all(|candidate| candidate.entries_found < entries.len()) {
            let deeper = self.names().ending_with(name).take(16);
            let deeper = deeper.map(|path| consider(path.to_owned(), FirstLine::NamesTheDirectory));
            let titled = bases.iter().map(|base| consider(base.clone(), FirstLine::IsATitle));
            let titled = titled.filter(|candidate| candidate.entries_found >= 2 || is_unnamed);
            candidates.extend(deeper.chain(titled).filter(|candidate| candidate.entries_found >= needed));
        }
        // Reversed, so that the first of equals wins.
        candidates.into_iter().rev().max_by_key(|candidate| candidate.entries_found)
    }

    fn match_entry(&self, depicted: &DepictedDirectory, entry: &Reference, entry_count: usize) -> PathMatch {
        let Some(reading) = Reading::new(&depicted.path, &entry.path) else { return PathMatch::Unknown(&OUTSIDE) };
        if self.exists(&reading.path) {
            return PathMatch::Exact(reading);
        }
        // A drawing may leave out the levels above it, so the same ending elsewhere is no claim.
        let top = match depicted.first_line {
            FirstLine::NamesTheDirectory => repo_path::file_name(&depicted.path),
            FirstLine::IsATitle => "",
        };
        let lies_elsewhere = self.names().ending_with(&repo_path::child(top, suffix_of(&entry.path))).next().is_some();
        let is_mostly_real = 3 * depicted.entries_found >= 2 * entry_count;
        let is_a_plain_name = entry.path.chars().all(|letter| letter.is_ascii_lowercase() || "-_/".contains(letter));
        let looks_like_a_path = shape::is_unmistakable(&entry.path) || (is_mostly_real && is_a_plain_name);
        self.not_found(vec![reading], looks_like_a_path && !shape::is_made_up(&entry.path) && !lies_elsewhere)
    }
}
