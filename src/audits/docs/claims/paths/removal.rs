//! What became of the file or directory that a reference meant.

use crate::audits::docs::classify;
use crate::audits::docs::references::shape;
use crate::audits::docs::sites::{is_an_index, without_extension};
use crate::audits::docs::view::View;
use crate::base::repo_path;
use crate::formats::languages::is_code;
use crate::formats::markdown::is_markdown;
use crate::git::{ObjectId, PastCommit, TouchKind};
use crate::snapshot::{Base, Change};

/// Renames followed from one path before giving up.
const LONGEST_CHAIN: usize = 32;

/// A file that this many commits have removed, within a short time, is made and removed as a matter of routine.
const REMOVALS_OF_A_ROUTINE: usize = 3;
const COMMITS_OF_A_SHORT_TIME: usize = 200;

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
    /// False for a file that changed much, and for a directory whose files went several ways or joined others.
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
    let spans_commits = may_have_changed_in_steps(view, base, path);
    if view.paths.exists(path) {
        let removal = if spans_commits { removal_of_file_since(view, base, path) } else { None };
        return removal.and_then(|removal| renamed_away(view, path, removal)).unwrap_or(Fate::Unmoved);
    }
    let removal = match base.change.get(path) {
        _ if !spans_commits => None,
        Some(_) => removal_of_file_since(view, base, path),
        None => last_removal(view, path),
    };
    match (moved(view, base.commit, &base.change, path), removal) {
        (Some(to), _) if view.paths.exists(&to.path) => Fate::Renamed { to, by: removal.map(|commit| commit.id) },
        // Over several commits, a file may have changed too much to be paired from end to end.
        (_, Some(removal)) => follow_renames(view, path, removal),
        (_, None) => in_uncommitted_change(view, path),
    }
}

/// Whether more than one commit since a base may have touched a path. The uncommitted edits count as one.
fn may_have_changed_in_steps(view: &View, base: &Base, path: &str) -> bool {
    let past = view.cx.past;
    if past.tips().contains(&base.commit) {
        return false;
    }
    let is_being_changed = past.last_commits().any(|last| last.change.touches(path));
    is_being_changed || !past.is_parent_of_a_tip(base.commit)
}

/// `since` is a commit before which the path was there. Without one, its last removal counts.
pub fn in_history(view: &View, path: &str, since: Option<PastCommit>) -> Fate {
    let first_since = since.and_then(|since| removals_since(view, path, since).pop());
    if let Some(renamed) = first_since.and_then(|removal| renamed_away(view, path, removal)) {
        return renamed;
    }
    if view.paths.exists(path) {
        return Fate::Unmoved;
    }
    match first_since.or_else(|| last_removal(view, path)) {
        Some(removal) if !is_in_the_last_commit(view, path) => follow_renames(view, path, removal),
        Some(_) | None => in_uncommitted_change(view, path),
    }
}

/// If a file was renamed, whatever has had its name since is another file. If it was deleted, that restored it.
fn renamed_away(view: &View, path: &str, removal: PastCommit) -> Option<Fate> {
    let fate = follow_renames(view, path, removal);
    if fate.successor()? == path { None } else { Some(fate) }
}

/// The commit that first removed the file which a base has at this path.
fn removal_of_file_since(view: &View, base: &Base, path: &str) -> Option<PastCommit> {
    let (past, blob) = (view.cx.past, base.change.get(path)?.old?.id?);
    let has_the_file = |commit| past.blob_at(commit, path).is_ok_and(|held| held == Some(blob));
    let mut first_removal = None;
    for touch in past.history()?.touches(path) {
        if has_the_file(touch.commit.id) {
            break;
        }
        if touch.kind == TouchKind::Removed {
            first_removal = Some(*touch.commit);
        }
        // Stopping here spares the search for the commit that wrote the file, which may be ancient.
        if first_removal.is_some() && past.first_parent(touch.commit.id).is_some_and(has_the_file) {
            break;
        }
    }
    first_removal
}

fn is_in_the_last_commit(view: &View, path: &str) -> bool {
    view.cx.past.last_commits().any(|base| base.snapshot().contains(path))
}

fn in_uncommitted_change(view: &View, path: &str) -> Fate {
    match view.cx.past.last_commits().find_map(|base| moved(view, base.commit, &base.change, path)) {
        Some(to) => Fate::Renamed { to, by: None },
        None => Fate::Deleted { by: None },
    }
}

/// From the commit that removed `path`, to the end of its chain of renames.
fn follow_renames(view: &View, path: &str, first: PastCommit) -> Fate {
    let past = view.cx.past;
    let (mut path, mut removal, mut is_certain) = (path.to_owned(), first, true);
    for _ in 0..LONGEST_CHAIN {
        let (Some(change), Some(before)) = (past.change_of(removal.id), past.first_parent(removal.id)) else { break };
        let Some(next) = moved(view, before, &change, &path) else { break };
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

/// `before` is the commit that the change starts from.
fn moved(view: &View, before: ObjectId, change: &Change, path: &str) -> Option<Successor> {
    if let Some(to) = change.renamed_to(path) {
        return Some(Successor {
            path: to.to_owned(),
            is_certain: is_the_same_file(path, to, change.similarity(path)),
        });
    }
    if path.is_empty() {
        return None;
    }
    let moved = change.directory_moved_to(path)?;
    if moved.target.is_empty() {
        return None;
    }
    let inside = |directory| repo_path::child(directory, "_");
    let was_merged_into_another = view.cx.past.had_path(before, moved.target);
    Some(Successor {
        path: moved.target.to_owned(),
        is_certain: moved.is_unanimous
            && !was_merged_into_another
            && !is_set_aside(&inside(path), &inside(moved.target)),
    })
}

/// As `a.db` is by becoming `a.db.bak`, `archive/a.db` or `examples/a.db`, and a page by ceasing to be one.
/// What the doc says of it does not go with it.
fn is_set_aside(old: &str, new: &str) -> bool {
    let gains_an_ending =
        repo_path::file_name(new).strip_prefix(repo_path::file_name(old)).is_some_and(|rest| rest.starts_with('.'));
    (gains_an_ending && repo_path::extension(old).is_some())
        || (classify::is_archived(new) && !classify::is_archived(old))
        || (is_markdown(old) && !is_markdown(new))
        || (classify::is_among_samples(new) && !classify::is_among_samples(old))
}

/// As `checks.ts` does by becoming `checks/client.ts`. What a doc says of it may now be true of the whole folder.
fn became_a_folder(old: &str, new: &str) -> bool {
    let stem = |path| without_extension(repo_path::file_name(path));
    let is_its_entry = stem(new) == stem(old) || is_an_index(new) || ["__init__", "mod"].contains(&stem(new));
    repo_path::parent(new) == without_extension(old) && !is_its_entry
}

/// Two files that are half alike may be a file and a part split off from it, or two made from one template.
/// The less of its path a file keeps, the more of its content it must keep.
fn is_the_same_file(old: &str, new: &str, similarity: usize) -> bool {
    if is_set_aside(old, new) || became_a_folder(old, new) {
        return false;
    }
    let stem = |path| repo_path::file_name(path).rsplit_once('.').map_or(repo_path::file_name(path), |(stem, _)| stem);
    let (keeps_name, keeps_directory) = (stem(old) == stem(new), repo_path::parent(old) == repo_path::parent(new));
    let needed = match (keeps_name, keeps_directory) {
        (true, true) => 0,
        (true, false) if !shape::is_common(old) => 0,
        (true, false) | (false, true) => 70,
        (false, false) => 85,
    };
    similarity >= needed
}

/// The first removal of a file after a commit; or the last of anything in a directory, if that emptied it.
fn vacated_after(view: &View, path: &str, commit: PastCommit) -> Option<PastCommit> {
    if view.paths.snapshot.is_directory(path) {
        return None;
    }
    if let Some(removal) = removals_since(view, path, commit).into_iter().rfind(|removal| removal.is_after(&commit)) {
        return Some(removal);
    }
    let period = view.cx.past.history()?.back_to(Some(commit));
    let emptied = period.removals_below(path).map(|touch| *touch.commit).max()?;
    if emptied.is_after(&commit) && !is_in_the_last_commit(view, path) { Some(emptied) } else { None }
}

/// Whether its removal was one of many, as for the notes that each release takes in. `by` is as in a [`Fate`].
pub fn is_routine(view: &View, path: &str, by: Option<ObjectId>) -> bool {
    // Source files are not, and most removals are of those, so most changes need no history for this.
    if is_code(path) {
        return false;
    }
    let Some(history) = view.cx.past.history() else { return false };
    let commits = history.commits();
    let newest = by.and_then(|by| commits.iter().position(|commit| commit.id == by)).unwrap_or_default();
    let committed = history.back_to(commits.get(newest + COMMITS_OF_A_SHORT_TIME).copied()).removals(path).count();
    let is_uncommitted = by.is_none() && is_in_the_last_commit(view, path);
    committed + usize::from(is_uncommitted) >= REMOVALS_OF_A_ROUTINE
}

fn last_removal(view: &View, path: &str) -> Option<PastCommit> {
    view.cx.past.history()?.last_removal(path)
}

/// The commits from `since` on that removed a file, newest first.
fn removals_since(view: &View, path: &str, since: PastCommit) -> Vec<PastCommit> {
    let Some(history) = view.cx.past.history() else { return Vec::new() };
    history.back_to(Some(since)).removals(path).map(|touch| *touch.commit).collect()
}
