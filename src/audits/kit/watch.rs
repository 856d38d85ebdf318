//! The questions that the parts ask of a change.

use crate::audits::kit::Context;
use crate::snapshot::{Change, EntryKind, FileChange, Located};

pub struct Watch<'a> {
    pub change: &'a Change,
    pub cx: Context<'a>,
    /// Whether a symbolic link or a submodule changed, after which any path may lead elsewhere.
    pub changes_links: bool,
    /// Whether a `.gitignore` changed.
    pub changes_ignores: bool,
    /// Whether what exists, is executable or is ignored may have changed, and not only content.
    pub reshapes: bool,
}

impl<'a> Watch<'a> {
    pub fn new(change: &'a Change, cx: Context<'a>) -> Self {
        let kinds = |file: &FileChange| [file.old, file.new].map(|entry| entry.map(|entry| entry.kind));
        let changes_links = change.files().iter().flat_map(kinds).flatten().any(|kind| !kind.is_file());
        let changes_ignores = change.files().iter().any(|file| file.path.ends_with(".gitignore"));
        let changes_kinds = change.files().iter().map(kinds).any(|[old, new]| old != new);
        Self { change, cx, changes_links, changes_ignores, reshapes: changes_links || changes_ignores || changes_kinds }
    }

    /// Whether what this path leads to changed.
    pub fn touches(&self, path: &str) -> bool {
        self.change.touches(path)
            || match self.cx.snapshot.locate(path) {
                Located::File(real) | Located::Directory(real) => self.change.touches(&real),
                Located::Missing => self.reshapes && self.cx.snapshot.has_links_in(path),
                Located::Elsewhere => false,
            }
    }

    /// [`Self::touches`], also for whatever the links in a small directory lead to.
    pub fn touches_tree(&self, directory: &str) -> bool {
        let Located::Directory(real) = self.cx.snapshot.locate(directory) else { return self.touches(directory) };
        let mut links = self.cx.snapshot.files_below(&real).filter(|(_, entry)| entry.kind == EntryKind::Symlink);
        self.change.touches(&real) || links.any(|(link, _)| self.touches(link))
    }
}
