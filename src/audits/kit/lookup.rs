//! Questions about a snapshot or its past that several audits ask.

use crate::snapshot::{Past, Snapshot};

/// The names of the directories in a directory. A link to one is not among them.
pub fn subdirectories<'a>(snapshot: &'a Snapshot, directory: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    snapshot.children(directory).into_iter().filter(|(_, entry)| entry.is_none()).map(|(name, _)| name)
}

/// Reads history, so ask only about a path that is missing.
pub fn once_existed(past: &Past, path: &str) -> bool {
    past.bases().iter().any(|base| base.change.touches(path))
        || past
            .history()
            .is_some_and(|history| history.touches(path).chain(history.touches_below(path)).next().is_some())
}
