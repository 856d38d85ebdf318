//! The `.gitignore` files of a snapshot, each parsed when first needed.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{PathKind, Snapshot, Unreadable};
use crate::base::repo_path;
use crate::git::ignore::{IgnoreMatch, IgnorePatterns};

pub(super) type ParsedIgnoreFiles = Mutex<FxHashMap<String, Result<Arc<IgnorePatterns>, Unreadable>>>;

impl Snapshot {
    /// Whether this snapshot's own `.gitignore` files cover a path, which need not exist. A user's
    /// private excludes do not count, so that every clone gives the same answer.
    pub fn is_ignored(&self, path: &str, kind: PathKind) -> bool {
        let mut nearest_first = Vec::new();
        for directory in repo_path::ancestors(path) {
            let file = repo_path::child(directory, ".gitignore");
            match self.ignore_patterns_in(&file) {
                Ok(patterns) => nearest_first.push((directory, patterns)),
                Err(Unreadable::Absent) => {}
                // It may cover the path, and a false alarm is worse than a skip.
                Err(cause) => {
                    self.note_unread(&file, &cause);
                    return true;
                }
            }
        }
        let is_matched = |path: &str, kind| {
            let nearest_match = nearest_first.iter().find_map(|(directory, patterns)| {
                let relative = repo_path::strip_directory(path, directory)?;
                if relative.is_empty() { None } else { patterns.find_match(relative, kind) }
            });
            nearest_match == Some(IgnoreMatch::Ignored)
        };
        is_matched(path, kind) || repo_path::ancestors(path).any(|directory| is_matched(directory, PathKind::Directory))
    }

    fn ignore_patterns_in(&self, file: &str) -> Result<Arc<IgnorePatterns>, Unreadable> {
        self.entry(file).ok_or(Unreadable::Absent)?;
        let parse = || Ok(Arc::new(IgnorePatterns::parse(&self.raw_bytes(file)?)));
        let mut parsed = self.0.ignore_files.lock().unwrap_or_else(PoisonError::into_inner);
        parsed.entry(file.to_owned()).or_insert_with(parse).clone()
    }
}
