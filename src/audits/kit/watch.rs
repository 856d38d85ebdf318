//! Whether a change reaches the files that an audit watches, directly or through symbolic links.

use crate::audits::kit::Context;
use crate::snapshot::{Change, EntryKind, Located};

pub struct Watch<'a> {
    pub change: &'a Change,
    pub cx: Context<'a>,
    /// Whether a symbolic link or a submodule changed, after which any path may lead elsewhere.
    pub changes_links: bool,
    /// Whether a `.gitignore` changed.
    pub changes_ignores: bool,
    /// Whether what exists, is executable or is ignored may have changed, and not only content.
    pub changes_paths: bool,
}

impl<'a> Watch<'a> {
    pub fn new(change: &'a Change, cx: Context<'a>) -> Self {
        let (mut changes_links, mut changes_ignores, mut changes_kinds) = (false, false, false);
        for file in change.files() {
            let [old, new] = [file.old, file.new].map(|entry| entry.map(|entry| entry.kind));
            changes_links |= old.into_iter().chain(new).any(|kind| !kind.is_file());
            changes_ignores |= file.path.ends_with(".gitignore");
            changes_kinds |= old != new;
        }
        let changes_paths = changes_links || changes_ignores || changes_kinds;
        Self { change, cx, changes_links, changes_ignores, changes_paths }
    }

    /// Whether what this path leads to changed.
    pub fn touches(&self, path: &str) -> bool {
        if self.change.touches(path) {
            return true;
        }
        match self.cx.snapshot.locate(path) {
            Located::File(real) | Located::Directory(real) => self.change.touches(&real),
            // The change may have removed the target of a link.
            Located::Missing => self.changes_paths && self.cx.snapshot.has_links_in(path),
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
