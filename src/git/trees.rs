//! Reading stored trees, and comparing them with each other or with a listing.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use gix::index::extension::Tree;
use gix::objs::{Kind, TreeRef, TreeRefIter};

use super::known_trees::KnownTrees;
use super::{Entry, EntryKind, FileChange, Listing, ObjectId, Repo, Unreadable};
use crate::base::{limits, repo_path};

#[derive(Clone, Copy, PartialEq)]
enum TreeChild {
    Directory(ObjectId),
    Leaf(Entry),
}

impl TreeChild {
    fn new(mode: gix::object::tree::EntryMode, id: ObjectId) -> Self {
        if mode.is_tree() {
            return Self::Directory(id);
        }
        Self::Leaf(Entry { kind: EntryKind::from_mode(mode.value().into()), id: Some(id) })
    }
}

impl Repo {
    /// A tree's children, in git's order, with their full paths.
    fn children(&self, directory: &str, tree: ObjectId) -> Result<Vec<(String, TreeChild)>> {
        ensure!(
            directory.matches('/').count() < limits::NESTING,
            "`{directory}` is past the limit of {} directory levels",
            limits::NESTING
        );
        let read = || -> Result<_> {
            let object = self.0.store.object(tree, Kind::Tree)?;
            let mut children = Vec::new();
            for child in TreeRef::from_bytes(&object, tree.kind())?.entries {
                let node = TreeChild::new(child.mode, child.oid.to_owned());
                children.push((repo_path::child(directory, &repo_path::from_bytes(child.filename)), node));
            }
            Ok(children)
        };
        read().with_context(|| format!("cannot read the tree of `{directory}/` ({tree}); is this clone complete?"))
    }

    /// Adds every file below a tree to the listing, and gives the tree in the form of [`KnownTrees`].
    pub(super) fn list_tree(&self, directory: &str, tree: ObjectId, listing: &mut Listing) -> Result<Tree> {
        let (files_before, mut subtrees) = (listing.len(), Vec::new());
        for (path, node) in self.children(directory, tree)? {
            match node {
                TreeChild::Directory(subtree) => subtrees.push(self.list_tree(&path, subtree, listing)?),
                TreeChild::Leaf(entry) => listing.push(&path, entry),
            }
        }
        Ok(KnownTrees::node(repo_path::file_name(directory), tree, listing.len() - files_before, subtrees))
    }

    /// The tree of a directory in a commit.
    pub fn subtree(&self, commit: ObjectId, directory: &str) -> Result<Option<ObjectId>> {
        let mut tree = self.tree_of(commit)?;
        for name in directory.split('/').filter(|name| !name.is_empty()) {
            match self.children("", tree)?.into_iter().find(|(child, _)| child == name) {
                Some((_, TreeChild::Directory(subtree))) => tree = subtree,
                _ => return Ok(None),
            }
        }
        Ok(Some(tree))
    }

    /// The file at `path` in a commit, found without listing the rest.
    pub fn entry_at(&self, commit: ObjectId, path: &str) -> Result<Entry, Unreadable> {
        let failed = |error: anyhow::Error| Unreadable::Failed(format!("{error:#}"));
        let mut node = TreeChild::Directory(self.tree_of(commit).map_err(failed)?);
        for name in repo_path::to_bytes(path).split(|byte| *byte == b'/') {
            let TreeChild::Directory(tree) = node else { return Err(Unreadable::Absent) };
            let object = self.0.store.object(tree, Kind::Tree).map_err(|_| Unreadable::NotFetched(tree))?;
            let mut children = TreeRefIter::from_bytes(&object, tree.kind()).flatten();
            let child = children.find(|child| child.filename == name).ok_or(Unreadable::Absent)?;
            node = TreeChild::new(child.mode, child.oid.to_owned());
        }
        match node {
            TreeChild::Leaf(entry) => Ok(entry),
            TreeChild::Directory(_) => Err(Unreadable::Absent),
        }
    }

    /// Adds the differences between a stored tree and the same directory of a listing.
    pub fn compare_with_listing(
        &self,
        directory: &str,
        tree: Option<ObjectId>,
        listing: &Listing,
        changes: &mut Vec<FileChange>,
    ) -> Result<()> {
        if tree.is_some() && listing.trees.get(directory) == tree {
            return Ok(());
        }
        let below = listing.below(directory);
        let added = |(path, entry): (&str, Entry)| FileChange { path: path.to_owned(), old: None, new: Some(entry) };
        let Some(tree) = tree else {
            changes.extend(listing.rows(below).map(added));
            return Ok(());
        };
        // The rows that the tree accounts for. All others are new.
        let mut matched = Vec::new();
        for (path, node) in self.children(directory, tree)? {
            match node {
                TreeChild::Directory(subtree) => {
                    matched.push(listing.below(&path));
                    self.compare_with_listing(&path, Some(subtree), listing, changes)?;
                }
                TreeChild::Leaf(old) => {
                    let index = listing.index_of(&path);
                    matched.extend(index.map(|index| index..index + 1));
                    let new = index.map(|index| listing.row(index).1);
                    if new != Some(old) {
                        changes.push(FileChange { path, old: Some(old), new });
                    }
                }
            }
        }
        matched.sort_by_key(|rows| (rows.start, rows.end));
        let mut next = below.start;
        for rows in matched.into_iter().chain(std::iter::once(below.end..below.end)) {
            changes.extend(listing.rows(next..rows.start).map(added));
            next = next.max(rows.end);
        }
        Ok(())
    }

    /// Adds the differences between two stored trees, the old one first. `None` is an empty tree.
    pub fn compare_trees(
        &self,
        directory: &str,
        trees: [Option<ObjectId>; 2],
        changes: &mut Vec<FileChange>,
    ) -> Result<()> {
        let mut sides = BTreeMap::<String, [Option<TreeChild>; 2]>::new();
        for (side, tree) in trees.into_iter().enumerate() {
            for (path, node) in tree.map_or(Ok(Vec::new()), |tree| self.children(directory, tree))? {
                sides.entry(path).or_default()[side] = Some(node);
            }
        }
        for (path, nodes) in sides.into_iter().filter(|(_, [old, new])| old != new) {
            let subtrees =
                nodes.map(|node| if let Some(TreeChild::Directory(tree)) = node { Some(tree) } else { None });
            let [old, new] = nodes.map(|node| if let Some(TreeChild::Leaf(entry)) = node { Some(entry) } else { None });
            if subtrees != [None, None] {
                self.compare_trees(&path, subtrees, changes)?;
            }
            if old != new {
                changes.push(FileChange { path, old, new });
            }
        }
        Ok(())
    }
}
