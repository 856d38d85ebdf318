//! Reading stored trees, and comparing them with each other or with a listing.

use std::cmp::Ordering;

use anyhow::{Context, Result, ensure};
use gix::index::extension::Tree;
use gix::objs::tree::EntryRef;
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
        let object = self.tree_object(directory, Some(tree))?;
        let child = |entry: &EntryRef| (path_of(directory, entry), TreeChild::new(entry.mode, entry.oid.to_owned()));
        Ok(entries_of(directory, Some(tree), &object)?.iter().map(child).collect())
    }

    /// `None` is an empty tree.
    fn tree_object(&self, directory: &str, tree: Option<ObjectId>) -> Result<Vec<u8>> {
        ensure!(
            directory.matches('/').count() < limits::NESTING,
            "`{directory}` is past the limit of {} directory levels",
            limits::NESTING
        );
        let Some(tree) = tree else { return Ok(Vec::new()) };
        self.0.store.object(tree, Kind::Tree).with_context(|| unreadable_tree(directory, tree))
    }

    /// Adds every file below a tree to the listing, and gives the tree in the form of [`KnownTrees`].
    /// A directory that `known` has as the same tree is copied from there.
    pub(super) fn list_tree(
        &self,
        directory: &str,
        tree: ObjectId,
        known: &Listing,
        listing: &mut Listing,
    ) -> Result<Tree> {
        if let Some(node) = known.trees.node_at(directory).filter(|node| node.id == tree) {
            let rows = known.below(directory);
            if node.num_entries == rows.len().try_into().ok() {
                listing.copy_from(known, rows);
                return Ok(node.clone());
            }
        }
        let (files_before, mut subtrees) = (listing.len(), Vec::new());
        for (path, node) in self.children(directory, tree)? {
            match node {
                TreeChild::Directory(subtree) => subtrees.push(self.list_tree(&path, subtree, known, listing)?),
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
        let objects = [self.tree_object(directory, trees[0])?, self.tree_object(directory, trees[1])?];
        let mut olds = entries_of(directory, trees[0], &objects[0])?.into_iter().peekable();
        let mut news = entries_of(directory, trees[1], &objects[1])?.into_iter().peekable();
        // Both are in git's order, in which a file and a directory of one name are two entries.
        loop {
            let order = match (olds.peek(), news.peek()) {
                (None, None) => return Ok(()),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (Some(old), Some(new)) => old.cmp(new),
            };
            let sides = [olds.next_if(|_| order.is_le()), news.next_if(|_| order.is_ge())];
            let nodes = sides.map(|side| side.map(|entry| TreeChild::new(entry.mode, entry.oid.to_owned())));
            let Some(entry) = sides[0].or(sides[1]).filter(|_| nodes[0] != nodes[1]) else { continue };
            let path = path_of(directory, &entry);
            if entry.mode.is_tree() {
                self.compare_trees(&path, sides.map(|side| side.map(|entry| entry.oid.to_owned())), changes)?;
            } else {
                let [old, new] = nodes.map(|node| if let Some(TreeChild::Leaf(it)) = node { Some(it) } else { None });
                changes.push(FileChange { path, old, new });
            }
        }
    }
}

fn entries_of<'o>(directory: &str, tree: Option<ObjectId>, object: &'o [u8]) -> Result<Vec<EntryRef<'o>>> {
    let Some(tree) = tree else { return Ok(Vec::new()) };
    Ok(TreeRef::from_bytes(object, tree.kind()).with_context(|| unreadable_tree(directory, tree))?.entries)
}

fn path_of(directory: &str, entry: &EntryRef) -> String {
    repo_path::child(directory, &repo_path::from_bytes(entry.filename))
}

fn unreadable_tree(directory: &str, tree: ObjectId) -> String {
    format!("cannot read the tree of `{directory}/` ({tree}); is this clone complete?")
}
