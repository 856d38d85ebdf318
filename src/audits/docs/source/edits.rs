//! The two versions of each source file that a change edits, for a kind of claim's trigger.

use rustc_hash::FxHashSet;

use super::files::{SourceVersion, is_source};
use crate::base::parallel;
use crate::formats::languages::place::WordPlace;
use crate::formats::languages::words::names;
use crate::formats::span_of;
use crate::snapshot::{Change, Entry, FileChange, Unreadable};

/// Past this many changed files, checking every claim is quicker than comparing them.
const MOST_FILES_COMPARED: usize = 500;
/// Starting the thread pool costs more than comparing fewer files than this.
const FILES_WORTH_THREADS: usize = 4;

pub struct SourceEdit {
    /// Empty for a file that was added.
    pub old: SourceVersion,
    /// Empty for one that was removed.
    pub new: SourceVersion,
    pub kind: EditKind,
    /// The names that it had, and no longer has outside comments.
    pub lost: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum EditKind {
    Added,
    Removed,
    Edited,
}

/// `None` if what changed could not be told, or was not worth telling.
pub fn of(change: &Change) -> Option<Vec<SourceEdit>> {
    let is_a_file = |entry: &Entry| entry.kind.is_file();
    let is_wanted = |file: &&FileChange| is_source(&file.path) && file.old.iter().chain(&file.new).any(is_a_file);
    let files: Vec<_> = change.files().iter().filter(is_wanted).collect();
    if files.len() > MOST_FILES_COMPARED {
        return None;
    }
    parallel::map(&files, FILES_WORTH_THREADS, |file| SourceEdit::of(change, file)).into_iter().collect()
}

impl SourceEdit {
    fn of(change: &Change, file: &FileChange) -> Option<Self> {
        let [old, new] = change.contents(file).map(|read| match read {
            Ok(bytes) => Some(SourceVersion::new(&file.path, bytes)),
            Err(Unreadable::Absent | Unreadable::TooLarge | Unreadable::InLfs) => {
                Some(SourceVersion::new(&file.path, Vec::new()))
            }
            Err(_) => None,
        });
        let kind = match (file.old, file.new) {
            (None, _) => EditKind::Added,
            (Some(_), None) => EditKind::Removed,
            (Some(_), Some(_)) => EditKind::Edited,
        };
        let mut edit = Self { old: old?, new: new?, kind, lost: Vec::new() };
        edit.lost = edit.lost_names();
        Some(edit)
    }

    fn lost_names(&self) -> Vec<String> {
        let removed_lines = lines_near_a_difference(&self.old, &self.new, 0);
        let mut lost: FxHashSet<_> = removed_lines.into_iter().flat_map(names).collect();
        let source = self.new.source();
        for name in names(source) {
            if lost.is_empty() {
                break;
            }
            if lost.contains(name) && !self.new.is_a_comment(&WordPlace::new(source, span_of(name, source))) {
                lost.remove(name);
            }
        }
        lost.into_iter().map(str::to_owned).collect()
    }

    /// The lines that either version lacks.
    pub fn changed_lines(&self) -> impl Iterator<Item = &str> {
        let removed = lines_near_a_difference(&self.old, &self.new, 0);
        removed.into_iter().chain(lines_near_a_difference(&self.new, &self.old, 0))
    }
}

/// The lines of `file` that `other` lacks, and those at most `reach` lines from one of them.
pub fn lines_near_a_difference<'f>(file: &'f SourceVersion, other: &SourceVersion, reach: usize) -> Vec<&'f str> {
    let (lines, other_lines): (Vec<_>, Vec<_>) = (file.source().lines().collect(), other.source().lines().collect());
    let same_start = lines.iter().zip(&other_lines).take_while(|(one, other)| one == other).count();
    let ends = lines[same_start..].iter().rev().zip(other_lines[same_start..].iter().rev());
    let same_end = ends.take_while(|(one, other)| one == other).count();
    let kept: FxHashSet<_> = other_lines[same_start..other_lines.len() - same_end].iter().collect();
    let differing = (same_start..lines.len() - same_end).filter(|index| !kept.contains(&lines[*index]));
    // Lines that only the other version has leave a seam here.
    let seam = if reach > 0 { Some(same_start) } else { None };
    let (mut near, mut next) = (Vec::new(), 0);
    for index in seam.into_iter().chain(differing) {
        let end = lines.len().min(index + reach + 1);
        near.extend(&lines[next.max(index.saturating_sub(reach)).min(end)..end]);
        next = end;
    }
    near
}
