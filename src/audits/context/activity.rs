//! What has changed lately, by committer dates.

use std::collections::BTreeSet;

use crate::audits::kit::Context;
use crate::config::Globs;
use crate::git::{History, Touch};
use crate::snapshot::Past;

pub const RECENT_DAYS: u32 = 30;
const SECONDS_IN_A_DAY: i64 = 24 * 60 * 60;

pub struct Activity<'a> {
    past: &'a Past,
    history: &'a History,
    now: i64,
    /// The files with a recent commit, sorted.
    recent: Vec<&'a str>,
}

impl<'a> Activity<'a> {
    /// Fails with the reason where history is incomplete, since every file would then look new.
    pub fn read(cx: &Context<'a>) -> Result<Self, String> {
        if let Some(gap) = cx.past.history_gap() {
            return Err(gap);
        }
        let history = cx.past.history().ok_or_else(|| cx.past.history_gap().unwrap_or_default())?;
        let mut activity = Self { past: cx.past, history, now: cx.environment.now().as_second(), recent: Vec::new() };
        let recent = history.touches_below("").filter(|touch| activity.days_since(touch) <= RECENT_DAYS);
        activity.recent = recent.map(|touch| touch.path).collect();
        activity.recent.dedup();
        Ok(activity)
    }

    /// Whole days since a file's last commit; none have passed if it has uncommitted edits.
    pub fn age(&self, path: &str) -> u32 {
        if self.is_uncommitted(path) {
            return 0;
        }
        self.history.touches(path).next().map_or(0, |touch| self.days_since(&touch))
    }

    /// Whether this file, or anything below this directory, changed lately.
    pub fn is_recent(&self, path: &str) -> bool {
        self.is_uncommitted(path) || self.recent_within(path).next().is_some()
    }

    /// The files with a recent commit that a directory or a glob covers.
    pub fn changed_in(&self, patterns: &[String]) -> BTreeSet<&'a str> {
        let mut changed = BTreeSet::new();
        for pattern in patterns {
            // As written, it may be a directory such as `app/[id]`.
            changed.extend(self.recent_within(pattern));
            let Some(wildcard) = pattern.find(['*', '?', '{', '[']) else { continue };
            let Ok(globs) = Globs::try_from(vec![pattern.clone()]) else { continue };
            let directory = crate::base::repo_path::parent(&pattern[..wildcard]);
            changed.extend(self.recent_within(directory).filter(|path| globs.matches(path)));
        }
        changed
    }

    pub fn recent_within<'b>(&'b self, directory: &'b str) -> impl Iterator<Item = &'a str> + use<'a, 'b> {
        let from_here = &self.recent[self.recent.partition_point(|path| *path < directory)..];
        let alike = from_here.iter().copied().take_while(move |path| path.starts_with(directory));
        alike.filter(move |path| crate::base::repo_path::is_within(path, directory))
    }

    fn is_uncommitted(&self, path: &str) -> bool {
        let parents = self.past.bases();
        !parents.is_empty() && parents.iter().all(|parent| parent.change.touches(path))
    }

    fn days_since(&self, touch: &Touch) -> u32 {
        u32::try_from(self.now.saturating_sub(touch.commit.time).max(0) / SECONDS_IN_A_DAY).unwrap_or(u32::MAX)
    }
}
