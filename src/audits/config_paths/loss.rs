//! The proof that an entry has become false: a file that it matched while the config held it.

use super::entry::{ConfigEntry, is_ignored};
use super::sources::ConfigSource;
use crate::audits::kit::Context;
use crate::base::limits;
use crate::finding::Outcome;
use crate::git::{PastCommit, Touch, TouchKind};
use crate::snapshot::{Base, Snapshot};

pub struct Loss<'a> {
    /// The last matches, in path order.
    pub files: Vec<String>,
    pub when: LossTime<'a>,
}

pub enum LossTime<'a> {
    Since(&'a Base),
    In(PastCommit),
}

impl<'a> Loss<'a> {
    pub fn of(cx: &Context<'a>, source: &ConfigSource, entry: &ConfigEntry) -> Option<Self> {
        let loss = Self::in_a_change(cx, source, entry).or_else(|| Self::in_history(cx, source, entry))?;
        let may_come_back = |file: &String| is_ignored(cx.snapshot, file) || comes_and_goes(cx, file);
        if loss.files.iter().all(may_come_back) { None } else { Some(loss) }
    }

    fn in_a_change(cx: &Context<'a>, source: &ConfigSource, entry: &ConfigEntry) -> Option<Self> {
        cx.past.bases_other_than(cx.snapshot.origin()).find_map(|base| {
            let removed = base.change.files().iter().filter(|file| file.is_removal());
            let files: Vec<_> = removed.map(|file| file.path.clone()).filter(|it| entry.pattern.matches(it)).collect();
            let was_there = || !base.change.touches(&entry.file) || holds(base.snapshot(), source, entry);
            if !files.is_empty() && was_there() { Some(Self { files, when: LossTime::Since(base) }) } else { None }
        })
    }

    fn in_history(cx: &Context<'a>, source: &ConfigSource, entry: &ConfigEntry) -> Option<Self> {
        let (history, folder) = (cx.past.history()?, entry.pattern.folder());
        let is_a_lost_match = |touch: &Touch| touch.kind == TouchKind::Removed && entry.pattern.matches(touch.path);
        let removals: Vec<_> =
            history.touches(folder).chain(history.removals_below(folder)).filter(is_a_lost_match).collect();
        let last = removals.iter().map(|touch| *touch.commit).max()?;
        let before = cx.past.snapshot_at(cx.past.first_parent(last.id)?)?;
        if !holds(&before, source, entry) {
            return None;
        }
        let files = removals.iter().filter(|touch| *touch.commit == last).map(|touch| touch.path.to_owned()).collect();
        Some(Self { files, when: LossTime::In(last) })
    }
}

/// Whether an earlier snapshot had the entry, in this file or in one that has since been renamed.
fn holds(earlier: &Snapshot, source: &ConfigSource, entry: &ConfigEntry) -> bool {
    let is_renamed = earlier.entry(&entry.file).is_none();
    let is_the_same = |old: &ConfigEntry| {
        (old.file == entry.file || is_renamed)
            && old.written == entry.written
            && old.pattern.base() == entry.pattern.base()
    };
    (source.entries)(earlier, &mut Outcome::default()).iter().any(is_the_same)
}

/// As a release tool's state does: it has been removed and added again more than once.
fn comes_and_goes(cx: &Context, file: &str) -> bool {
    let Some(history) = cx.past.history() else { return false };
    let touches = history.back_to(history.commits().get(limits::COMMITS_BEFORE_A_CLAIM).copied()).touches(file);
    touches.filter(|touch| touch.kind == TouchKind::Added).count() > 2
}
