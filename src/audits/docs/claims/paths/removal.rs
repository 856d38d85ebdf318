//! What became of the file or directory that a reference meant.

use crate::audits::docs::view::View;
use crate::git::{ObjectId, PastCommit, Touch, TouchKind};
use crate::snapshot::{Base, Change};

/// Renames followed from one path before giving up.
const LONGEST_CHAIN: usize = 32;

/// Where `by` is `None`, it is the change being checked that does it.
#[derive(Debug, PartialEq)]
pub enum Fate {
    Unmoved,
    /// `by` is the first commit of the chain.
    Renamed {
        to: Successor,
        by: Option<ObjectId>,
    },
    Deleted {
        by: Option<ObjectId>,
    },
}

#[derive(Debug, PartialEq)]
pub struct Successor {
    pub path: String,
    /// False for a directory whose files went several ways.
    pub is_certain: bool,
}

impl Fate {
    pub fn successor(&self) -> Option<&str> {
        match self {
            Self::Renamed { to, .. } => Some(&to.path),
            Self::Unmoved | Self::Deleted { .. } => None,
        }
    }
}

pub fn in_change(view: &View, base: &Base, path: &str) -> Fate {
    let past = view.cx.past;
    if view.paths.exists(path) {
        return Fate::Unmoved;
    }
    let spans_commits = !past.tips().contains(&base.commit) && !past.is_parent_of_a_tip(base.commit);
    let removal = if spans_commits { last_removal(view, path) } else { None };
    match (moved(&base.change, path), removal) {
        (Some(to), _) if view.paths.exists(&to.path) => Fate::Renamed { to, by: removal.map(|commit| commit.id) },
        // Over several commits, a file may have changed too much to be paired from end to end.
        (_, Some(removal)) => follow_renames(view, path, removal),
        (_, None) => Fate::Deleted { by: None },
    }
}

/// `since` is a commit before which the path was there. Without one, its last removal counts.
pub fn in_history(view: &View, path: &str, since: Option<PastCommit>) -> Fate {
    let first_since = since.and_then(|since| removals_of_file(view, path).filter(|commit| *commit >= since).last());
    if !view.paths.exists(path) {
        return match first_since.or_else(|| last_removal(view, path)) {
            Some(removal) if !is_in_the_last_commit(view, path) => follow_renames(view, path, removal),
            Some(_) | None => in_uncommitted_change(view, path),
        };
    }
    // If it was renamed, what has its name now is another file. If it was deleted, it has been restored.
    match first_since.map(|removal| follow_renames(view, path, removal)) {
        Some(renamed @ Fate::Renamed { .. }) if renamed.successor() != Some(path) => renamed,
        Some(_) | None => Fate::Unmoved,
    }
}

fn is_in_the_last_commit(view: &View, path: &str) -> bool {
    let past = view.cx.past;
    past.bases().iter().any(|base| past.tips().contains(&base.commit) && base.snapshot().contains(path))
}

fn in_uncommitted_change(view: &View, path: &str) -> Fate {
    match view.cx.past.bases().iter().find_map(|base| moved(&base.change, path)) {
        Some(to) => Fate::Renamed { to, by: None },
        None => Fate::Deleted { by: None },
    }
}

/// From the commit that removed `path`, to the end of its chain of renames.
fn follow_renames(view: &View, path: &str, first: PastCommit) -> Fate {
    let (mut path, mut removal, mut is_certain) = (path.to_owned(), first, true);
    for _ in 0..LONGEST_CHAIN {
        let Some(next) = view.cx.past.change_of(removal.id).and_then(|change| moved(&change, &path)) else { break };
        is_certain &= next.is_certain;
        path = next.path;
        if let Some(vacated) = vacated_after(view, &path, removal) {
            removal = vacated;
            continue;
        }
        if !view.paths.exists(&path) {
            let Fate::Renamed { to, .. } = in_uncommitted_change(view, &path) else {
                return Fate::Deleted { by: None };
            };
            (path, is_certain) = (to.path, is_certain && to.is_certain);
        }
        return Fate::Renamed { to: Successor { path, is_certain }, by: Some(first.id) };
    }
    Fate::Deleted { by: Some(removal.id) }
}

fn moved(change: &Change, path: &str) -> Option<Successor> {
    if let Some(to) = change.renamed_to(path) {
        return Some(Successor { path: to.to_owned(), is_certain: true });
    }
    if path.is_empty() {
        return None;
    }
    let moved = change.directory_moved_to(path)?;
    if moved.target.is_empty() {
        return None;
    }
    Some(Successor { path: moved.target.to_owned(), is_certain: moved.is_unanimous })
}

/// The first removal of a file after a commit; or the last of anything in a directory, if that emptied it.
fn vacated_after(view: &View, path: &str, commit: PastCommit) -> Option<PastCommit> {
    if view.paths.snapshot.is_directory(path) {
        return None;
    }
    if let Some(removal) = removals_of_file(view, path).filter(|removal| removal.is_after(&commit)).last() {
        return Some(removal);
    }
    let emptied = last_removal_below(view, path)?;
    if emptied.is_after(&commit) && !is_in_the_last_commit(view, path) { Some(emptied) } else { None }
}

fn last_removal(view: &View, path: &str) -> Option<PastCommit> {
    removals_of_file(view, path).next().or_else(|| last_removal_below(view, path))
}

/// Newest first.
fn removals_of_file<'v>(view: &'v View, path: &str) -> impl Iterator<Item = PastCommit> + use<'v> {
    let is_a_removal = |touch: &Touch| touch.kind == TouchKind::Removed;
    view.cx
        .past
        .history()
        .map(|history| history.touches(path))
        .into_iter()
        .flatten()
        .filter(is_a_removal)
        .map(|touch| *touch.commit)
}

fn last_removal_below(view: &View, directory: &str) -> Option<PastCommit> {
    view.cx.past.history()?.removals_below(directory).map(|touch| *touch.commit).max()
}
