//! The questions that the parts ask of a change.

use crate::audits::Context;
use crate::git::{Change, FileChange, Kind, Located};

pub struct Watch<'a> {
    pub change: &'a Change,
    pub cx: Context<'a>,
    /// Whether a symbolic link or a submodule changed, after which any path may lead elsewhere.
    pub changes_links: bool,
    /// Whether what exists, is executable or is ignored may have changed, and not only content.
    pub reshapes: bool,
}

impl<'a> Watch<'a> {
    pub fn new(change: &'a Change, cx: Context<'a>) -> Self {
        let kinds = |file: &FileChange| [file.old, file.new].map(|entry| entry.map(|entry| entry.kind));
        let changes_links = change.files().iter().flat_map(kinds).flatten().any(|kind| !kind.is_file());
        let changes_shape = |file: &FileChange| kinds(file)[0] != kinds(file)[1] || file.path.ends_with(".gitignore");
        Self { change, cx, changes_links, reshapes: changes_links || change.files().iter().any(changes_shape) }
    }

    /// Whether what this path leads to changed.
    pub fn touches(&self, path: &str) -> bool {
        self.change.touches(path)
            || match self.cx.snapshot.locate(path) {
                Located::File(real) | Located::Directory(real) => self.change.touches(&real),
                Located::Missing => self.reshapes && self.is_behind_link(path),
                Located::Elsewhere => false,
            }
    }

    /// [`Self::touches`], also for whatever the links in a small directory lead to.
    pub fn touches_tree(&self, directory: &str) -> bool {
        let Located::Directory(real) = self.cx.snapshot.locate(directory) else { return self.touches(directory) };
        let mut links = self.cx.snapshot.files_below(&real).filter(|(_, entry)| entry.kind == Kind::Symlink);
        self.change.touches(&real) || links.any(|(link, _)| self.touches(link))
    }

    fn is_behind_link(&self, path: &str) -> bool {
        crate::repo_path::with_ancestors(path)
            .any(|prefix| self.cx.snapshot.entry(prefix).is_some_and(|entry| entry.kind == Kind::Symlink))
    }
}
