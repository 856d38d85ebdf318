//! The `.gitignore` files of a snapshot, each parsed when first needed.

use std::sync::{Arc, Mutex, PoisonError};

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::ignore::Search;
use rustc_hash::FxHashMap;

use crate::base::repo_path;
use crate::snapshot::{Snapshot, Unreadable};

#[derive(Default)]
pub struct IgnoreRules {
    by_file: Mutex<FxHashMap<String, Result<Arc<Search>, Unreadable>>>,
}

impl IgnoreRules {
    pub fn cover(&self, snapshot: &Snapshot, path: &str, is_directory: bool) -> bool {
        let mut nearest_first = Vec::new();
        for directory in repo_path::ancestors(path) {
            let file = repo_path::child(directory, ".gitignore");
            match self.rules_in(snapshot, &file) {
                Ok(rules) => nearest_first.push((directory, rules)),
                Err(Unreadable::Absent) => {}
                // It may cover the path, and a false alarm is worse than a skip.
                Err(cause) => {
                    snapshot.note_unread(&file, &cause);
                    return true;
                }
            }
        }
        let excluded = |path: &str, is_directory| {
            let verdict = nearest_first.iter().find_map(|(directory, rules)| {
                let relative = repo_path::strip_directory(path, directory).filter(|relative| !relative.is_empty())?;
                let found = rules.pattern_matching_relative_path(
                    repo_path::to_bytes(relative).as_bstr(),
                    Some(is_directory),
                    Case::Sensitive,
                )?;
                Some(!found.pattern.is_negative())
            });
            verdict.unwrap_or(false)
        };
        excluded(path, is_directory) || repo_path::ancestors(path).any(|directory| excluded(directory, true))
    }

    fn rules_in(&self, snapshot: &Snapshot, file: &str) -> Result<Arc<Search>, Unreadable> {
        snapshot.entry(file).ok_or(Unreadable::Absent)?;
        let parse = || {
            let mut rules = Search::default();
            // Like git, pass over what is malformed.
            let _ = rules.add_patterns_buffer(&snapshot.raw_bytes(file)?, ".gitignore", None, Default::default());
            Ok(Arc::new(rules))
        };
        let mut by_file = self.by_file.lock().unwrap_or_else(PoisonError::into_inner);
        by_file.entry(file.to_owned()).or_insert_with(parse).clone()
    }
}
