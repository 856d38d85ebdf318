//! The part of a history from some commit to the tips. All of it has been read.

use std::cmp::Reverse;

use super::table::{self, FileTouches, TouchTable};
use super::{History, PastCommit, Touch};
use crate::git::TouchKind;

pub struct Period<'h> {
    history: &'h History,
    tables: Vec<&'h TouchTable>,
    /// `None` for the whole history.
    oldest: Option<PastCommit>,
}

impl<'h> Period<'h> {
    pub(super) fn new(history: &'h History, tables: Vec<&'h TouchTable>, oldest: Option<PastCommit>) -> Self {
        Self { history, tables, oldest }
    }

    /// The changes to one file, newest first.
    pub fn touches(&self, path: &str) -> impl Iterator<Item = Touch<'h>> + use<'h> {
        self.touches_of(self.tables.iter().map(|table| table.file(path)), |_| true)
    }

    /// The changes to everything below a directory, by path and then newest first.
    pub fn touches_below(&self, directory: &str) -> impl Iterator<Item = Touch<'h>> + use<'h> {
        self.touches_of(table::files_below(&self.tables, directory), |_| true)
    }

    /// The removals of one file, newest first.
    pub fn removals(&self, path: &str) -> impl Iterator<Item = Touch<'h>> + use<'h> {
        self.touches_of(self.tables.iter().map(|table| table.file(path)), is_removal)
    }

    /// By path and then newest first.
    pub fn removals_below(&self, directory: &str) -> impl Iterator<Item = Touch<'h>> + use<'h> {
        self.touches_of(table::files_below(&self.tables, directory), is_removal)
    }

    /// The newest commit that removed this file, or anything in this directory.
    pub fn last_removal(&self, path: &str) -> Option<PastCommit> {
        self.removals(path).chain(self.removals_below(path)).map(|touch| *touch.commit).max()
    }

    /// The entries of one file must be next to each other.
    fn touches_of(
        &self,
        files: impl IntoIterator<Item = FileTouches<'h>>,
        is_wanted: fn(TouchKind) -> bool,
    ) -> std::vec::IntoIter<Touch<'h>> {
        let is_in_period = |touch: &Touch| self.oldest.is_none_or(|oldest| *touch.commit >= oldest);
        let mut touches: Vec<Touch> = Vec::new();
        // Where the touches of the last file start.
        let mut start = 0;
        for file in files.into_iter().filter(|file| !file.touches.is_empty()) {
            let is_the_same_file = touches.get(start).is_some_and(|first| first.path == file.path);
            if !is_the_same_file {
                start = touches.len();
            }
            let wanted = self.history.reached_touches(file).filter(|touch| is_wanted(touch.kind));
            touches.extend(wanted.take_while(is_in_period));
            if is_the_same_file {
                touches[start..].sort_by_key(|touch| Reverse(touch.commit));
            }
        }
        touches.into_iter()
    }
}

fn is_removal(kind: TouchKind) -> bool {
    kind == TouchKind::Removed
}
