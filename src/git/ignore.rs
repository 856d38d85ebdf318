//! The `.gitignore` files of a snapshot, each parsed when first needed.

use std::sync::{Arc, Mutex, PoisonError};

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::ignore::Search;
use rustc_hash::FxHashMap;

use super::Snapshot;
use crate::repo_path;

#[derive(Default)]
pub(super) struct IgnoreRules {
    by_file: Mutex<FxHashMap<String, Arc<Search>>>,
}

impl IgnoreRules {
    pub fn cover(&self, snapshot: &Snapshot, path: &str, is_directory: bool) -> bool {
        let nearest_first: Vec<_> = repo_path::ancestors(path)
            .filter_map(|directory| Some((directory, self.rules_in(snapshot, directory)?)))
            .collect();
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

    fn rules_in(&self, snapshot: &Snapshot, directory: &str) -> Option<Arc<Search>> {
        let file = repo_path::child(directory, ".gitignore");
        snapshot.entry(&file)?;
        let mut by_file = self.by_file.lock().unwrap_or_else(PoisonError::into_inner);
        let rules = by_file.entry(file).or_insert_with_key(|file| {
            let mut rules = Search::default();
            // Like git, take a file that cannot be read to ignore nothing.
            let _ = rules.add_patterns_buffer(
                &snapshot.read(file).unwrap_or_default(),
                ".gitignore",
                None,
                Default::default(),
            );
            Arc::new(rules)
        });
        Some(rules.clone())
    }
}
