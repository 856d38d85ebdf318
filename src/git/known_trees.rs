//! The directories of a listing that are known to equal a stored tree, which a comparison can skip whole.

use std::sync::Arc;

use gix::index::extension::Tree;
use rustc_hash::FxHashSet;

use super::ObjectId;
use crate::base::repo_path;

/// In the form of the index's cache tree, so that a hook need not convert that.
#[derive(Clone, Default)]
pub(super) struct KnownTrees {
    root: Option<Arc<Tree>>,
    changed: FxHashSet<String>,
}

impl KnownTrees {
    pub fn new(root: Option<Tree>) -> Self {
        Self { root: root.map(Arc::new), changed: FxHashSet::default() }
    }

    pub fn node(name: &str, id: ObjectId, files: usize, mut children: Vec<Tree>) -> Tree {
        children.sort_by(|a, b| a.name.cmp(&b.name));
        Tree { name: repo_path::to_bytes(name)[..].into(), id, num_entries: files.try_into().ok(), children }
    }

    pub fn get(&self, directory: &str) -> Option<ObjectId> {
        self.node_at(directory).map(|tree| tree.id)
    }

    pub fn node_at(&self, directory: &str) -> Option<&Tree> {
        if self.changed.contains(directory) {
            return None;
        }
        let mut tree = self.root.as_deref()?;
        for name in repo_path::to_bytes(directory).split(|byte| *byte == b'/').filter(|name| !name.is_empty()) {
            tree = &tree.children[tree.children.binary_search_by(|child| child.name[..].cmp(name)).ok()?];
        }
        // Git marks a directory that has changed by dropping its count.
        tree.num_entries.map(|_| tree)
    }

    pub fn after_changes_to<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Self {
        let mut trees = self.clone();
        for path in paths {
            for directory in repo_path::ancestors(path) {
                // Those above it were added with it.
                if trees.changed.contains(directory) {
                    break;
                }
                trees.changed.insert(directory.to_owned());
            }
        }
        trees
    }
}
