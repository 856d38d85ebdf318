//! What became of a file or directory that is gone.

use crate::audits::docs::resolver::Resolver;
use crate::git::{ObjectId, PastCommit, TouchKind};
use crate::snapshot::{Base, Change, Past};

/// Renames followed from one path before giving up.
const LONGEST_CHAIN: usize = 32;

#[derive(Debug, PartialEq)]
pub enum Removal {
    /// `is_certain` is false for a directory whose files went several ways.
    Renamed { to: String, is_certain: bool },
    /// With no commit, it is the change being checked that removes it.
    Deleted { by: Option<ObjectId> },
}

pub fn in_change(past: &Past, resolver: &Resolver, base: &Base, path: &str) -> Removal {
    if let Some((to, is_certain)) = moved(&base.change, path).filter(|(to, _)| resolver.exists(to)) {
        return Removal::Renamed { to, is_certain };
    }
    // Over several commits, a file may have changed too much to be paired from end to end.
    let spans_commits = !past.tips().contains(&base.commit) && !past.is_parent_of_a_tip(base.commit);
    let removal = spans_commits.then(|| removal_after(past, path, None)).flatten();
    removal.map_or(Removal::Deleted { by: None }, |removal| in_history(past, resolver, path, removal))
}

/// Follows renames from the commit that removed `path`, to the end of their chain.
pub fn in_history(past: &Past, resolver: &Resolver, path: &str, mut removal: PastCommit) -> Removal {
    let (mut path, mut is_certain) = (path.to_owned(), true);
    for _ in 0..LONGEST_CHAIN {
        let Some((to, unanimous)) = past.change_of(removal.id).and_then(|change| moved(&change, &path)) else { break };
        is_certain &= unanimous;
        // If the new name was vacated again, what stands there now is another file.
        let vacated = removal_after(past, &to, Some(removal)).filter(|_| !resolver.snapshot.is_directory(&to));
        if let Some(next) = vacated {
            (path, removal) = (to, next);
        } else if resolver.exists(&to) {
            return Removal::Renamed { to, is_certain };
        } else {
            let pending = past.bases().iter().find_map(|base| moved(&base.change, &to));
            return pending.map_or(Removal::Deleted { by: None }, |(to, unanimous)| Removal::Renamed {
                to,
                is_certain: is_certain && unanimous,
            });
        }
    }
    Removal::Deleted { by: Some(removal.id) }
}

fn moved(change: &Change, path: &str) -> Option<(String, bool)> {
    let as_file = change.renamed_to(path).map(|to| (to, true));
    as_file
        .or_else(|| change.directory_moved_to(path).map(|moved| (moved.target, moved.is_unanimous)))
        .filter(|(to, _)| !to.is_empty() && !path.is_empty())
        .map(|(to, is_certain)| (to.to_owned(), is_certain))
}

/// The first removal of a file after `since`; or the last of anything in a directory, which emptied it.
fn removal_after(past: &Past, path: &str, since: Option<PastCommit>) -> Option<PastCommit> {
    let history = past.history()?;
    let counts = |touch: &crate::git::Touch| {
        touch.kind == TouchKind::Removed && since.is_none_or(|since| touch.commit.is_after(&since))
    };
    let mut of_file = history.touches(path).filter(counts).map(|touch| *touch.commit);
    let of_directory = history.touches_below(path).filter(counts).map(|touch| *touch.commit);
    let of_file = if since.is_some() { of_file.last() } else { of_file.next() };
    of_file.or_else(|| of_directory.max())
}
