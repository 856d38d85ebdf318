//! The entries of directory trees.

use super::{PathForm, ReferenceCollector, shape};
use crate::audits::docs::vocabulary;
use crate::base::{limits, repo_path};
use crate::formats::diagram::DiagramEntry;
use crate::formats::markdown::Block;
use crate::formats::{diagram, span_of};

#[derive(Clone)]
struct PlaceInTree {
    /// The position of the reference that its branch hangs from.
    root: usize,
    /// Below that root.
    path: String,
    /// It is a label, or hangs from one.
    is_no_path: bool,
}

impl<'a> ReferenceCollector<'a> {
    /// A tree whose fence is missing or broken.
    pub(super) fn unfenced_tree(&mut self, block: &Block) {
        let source = self.doc.source();
        self.tree(&diagram::parse(source, self.doc.at(&block.span).lines().map(|line| span_of(line, source))));
    }

    pub(super) fn tree(&mut self, entries: &[DiagramEntry]) {
        let mut places: Vec<PlaceInTree> = Vec::new();
        let mut unnamed_root = None;
        for (index, entry) in entries.iter().enumerate() {
            let name = self.doc.at(&entry.span);
            let above = match entry.parent {
                Some(parent) => places[parent].clone(),
                None if entry.has_branch => unnamed_root.get_or_insert_with(|| self.tree_root(&name[..0])).clone(),
                None => {
                    places.push(self.tree_root(name));
                    continue;
                }
            };
            let first_child = match entries.get(index + 1) {
                Some(next) if next.parent == Some(index) => Some(self.doc.at(&next.span)),
                Some(_) | None => None,
            };
            let path = path_of_entry(&above.path, name, first_child);
            // Git keeps no empty directory, and one drawn with only a placeholder in it may be empty.
            let may_be_empty = first_child.is_some_and(|child| child.starts_with(['[', '<', '{']));
            let is_no_path = above.is_no_path || is_a_label(name, &self.doc.source()[entry.span.end..]);
            if !may_be_empty && !is_no_path && is_one_whole_path(&path) {
                self.push(PathForm::TreeEntry { root: above.root }, name, name, path.clone());
            }
            if self.is_full() {
                return;
            }
            places.push(PlaceInTree {
                root: above.root,
                path: path.chars().take(limits::REFERENCE_BYTES).collect(),
                is_no_path,
            });
        }
    }

    fn tree_root(&mut self, name: &'a str) -> PlaceInTree {
        let root = self.found.paths.len();
        self.push(PathForm::TreeEntry { root }, name, name, name.to_owned());
        PlaceInTree { root, path: String::new(), is_no_path: false }
    }
}

/// A directory's path ends in a slash, whether or not it is drawn with one.
fn path_of_entry(directory: &str, name: &str, first_child: Option<&str>) -> String {
    let path = repo_path::child(directory.trim_end_matches('/'), name.trim_start_matches("./").trim_start_matches('/'));
    let is_a_directory = first_child.is_some() || (name.starts_with('/') && !name.contains('.'));
    if is_a_directory && !path.ends_with('/') && !shape::has_known_extension(&path) { path + "/" } else { path }
}

/// Parts of a system are drawn as trees too. `Main` in "Main Process" is the first word of a label.
fn is_a_label(name: &str, after: &str) -> bool {
    let is_a_word = name.starts_with(char::is_uppercase)
        && name.chars().all(char::is_alphabetic)
        && !vocabulary::NAMES_WITHOUT_EXTENSION.contains(name);
    is_a_word && after.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

fn is_one_whole_path(path: &str) -> bool {
    let relative = format!("./{path}");
    shape::path_in(&relative) == Some(&relative) && !path.contains(['*', '{'])
}
