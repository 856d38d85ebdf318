//! The proof that an entry has become false: a file that it matched while the config held it.

use rustc_hash::FxHashMap;

use super::entry::{ConfigEntry, is_ignored};
use super::sources::ConfigSource;
use crate::audits::kit::Context;
use crate::audits::kit::made_files::MadeFiles;
use crate::base::limits;
use crate::finding::Outcome;
use crate::git::{ObjectId, PastCommit, Touch, TouchKind};
use crate::snapshot::Base;

pub struct Loss<'a> {
    /// The last matches, in path order.
    pub files: Vec<String>,
    pub when: LossTime<'a>,
}

pub enum LossTime<'a> {
    Since(&'a Base),
    In(PastCommit),
}

/// Looks for the losses of one kind of file, and reads each earlier version of those files once.
pub struct LossFinder<'f, 'a> {
    cx: &'f Context<'a>,
    source: &'f ConfigSource,
    earlier: FxHashMap<ObjectId, Vec<ConfigEntry>>,
    made_files: MadeFiles<'a>,
}

impl<'f, 'a> LossFinder<'f, 'a> {
    pub fn new(cx: &'f Context<'a>, source: &'f ConfigSource) -> Self {
        Self { cx, source, earlier: FxHashMap::default(), made_files: MadeFiles::new(cx.past.checked()) }
    }

    pub fn loss_of(&mut self, entry: &ConfigEntry) -> Option<Loss<'a>> {
        let loss = self.in_a_change(entry).or_else(|| self.in_history(entry))?;
        let may_come_back = |file: &String| {
            is_ignored(self.cx.snapshot, file) || self.made_files.contains(file) || comes_and_goes(self.cx, file)
        };
        if loss.files.iter().all(may_come_back) { None } else { Some(loss) }
    }

    fn in_a_change(&mut self, entry: &ConfigEntry) -> Option<Loss<'a>> {
        let cx = *self.cx;
        for base in cx.past.bases_other_than(cx.snapshot.origin()) {
            let lost = base.change.files().iter().filter(|file| file.is_removal() && entry.pattern.matches(&file.path));
            let files: Vec<_> = lost.map(|file| file.path.clone()).collect();
            if !files.is_empty() && (!base.change.touches(&entry.file) || self.was_in(base.commit, entry)) {
                return Some(Loss { files, when: LossTime::Since(base) });
            }
        }
        None
    }

    fn in_history(&mut self, entry: &ConfigEntry) -> Option<Loss<'a>> {
        let (past, folder) = (self.cx.past, entry.pattern.folder());
        let history = past.history()?;
        let is_a_lost_match = |touch: &Touch| touch.kind == TouchKind::Removed && entry.pattern.matches(touch.path);
        let removals: Vec<_> =
            history.touches(folder).chain(history.removals_below(folder)).filter(is_a_lost_match).collect();
        let last = removals.iter().map(|touch| *touch.commit).max()?;
        if !self.was_in(past.first_parent(last.id)?, entry) {
            return None;
        }
        let files = removals.iter().filter(|touch| *touch.commit == last).map(|touch| touch.path.to_owned()).collect();
        Some(Loss { files, when: LossTime::In(last) })
    }

    /// Whether a commit had the entry, in this file or in one that has since been renamed.
    fn was_in(&mut self, commit: ObjectId, entry: &ConfigEntry) -> bool {
        let (past, source) = (self.cx.past, self.source);
        let read = || past.snapshot_at(commit).map(|then| (source.entries)(&then, &mut Outcome::default()));
        let earlier = self.earlier.entry(commit).or_insert_with(|| read().unwrap_or_default());
        earlier.iter().any(|old| {
            let is_in_its_file = || old.file == entry.file || !self.cx.snapshot.contains(&old.file);
            old.written == entry.written && old.pattern.base() == entry.pattern.base() && is_in_its_file()
        })
    }
}

/// As a release tool's state does: it has been removed and added again more than once.
fn comes_and_goes(cx: &Context, file: &str) -> bool {
    let Some(history) = cx.past.history() else { return false };
    let touches = history.back_to(history.commits().get(limits::COMMITS_BEFORE_A_CLAIM).copied()).touches(file);
    touches.filter(|touch| touch.kind == TouchKind::Added).count() > 2
}
