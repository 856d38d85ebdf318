//! What one commit touched, found without starting git.

use anyhow::Result;

use super::store::{TouchKind, TouchedPaths, WalkedCommit};
use super::{FileChange, Repo};

/// A merge touches only the paths that differ from every parent.
pub(super) fn touched_paths(repo: &Repo, commit: &WalkedCommit) -> Result<TouchedPaths> {
    let mut parent_trees =
        commit.parents.iter().map(|parent| repo.tree_of(*parent).map(Some)).collect::<Result<Vec<_>>>()?;
    if parent_trees.is_empty() {
        parent_trees.push(None);
    }
    let mut changes = Vec::new();
    for parent_tree in &parent_trees {
        repo.compare_trees("", [*parent_tree, Some(repo.tree_of(commit.id)?)], &mut changes)?;
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    let mut paths = Vec::new();
    for of_one_path in changes.chunk_by(|a, b| a.path == b.path) {
        if of_one_path.len() < parent_trees.len() {
            continue;
        }
        let kind = if of_one_path[0].is_removal() {
            TouchKind::Removed
        } else if of_one_path.iter().all(FileChange::is_addition) {
            TouchKind::Added
        } else {
            TouchKind::Modified
        };
        paths.push((of_one_path[0].path.as_str().into(), kind));
    }
    Ok(TouchedPaths { id: commit.id, paths })
}
