//! The names of files that the product's code spells out, as it must to make or read one when it runs.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use rustc_hash::FxHashSet;

use super::files::{FileRole, SourceVersion};
use crate::formats::languages::is_code;
use crate::formats::languages::place::WordPlace;
use crate::snapshot::Snapshot;

/// A name with a dot in it, where a string or a segment of a path starts, or after the `@` of an import.
static FILE_NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"(?-u)["'`/@][\w@-]*\.[\w.-]*\w"#).ok());

pub struct SpelledFiles<'a> {
    snapshot: &'a Snapshot,
    names: OnceLock<FxHashSet<String>>,
}

impl<'a> SpelledFiles<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, names: OnceLock::new() }
    }

    /// The first call reads all the code, so ask only about a file that would otherwise stop a commit.
    pub fn contains(&self, name: &str) -> bool {
        self.names.get_or_init(|| self.read_code()).contains(name)
    }

    /// On one thread: while it waited for others, it could take up a doc that asks again, and never end.
    fn read_code(&self) -> FxHashSet<String> {
        let is_wanted = |path: &&str| (is_code(path) || is_a_script(path)) && FileRole::of(path) == FileRole::Product;
        let mut names = FxHashSet::default();
        for path in self.snapshot.files_below("").map(|(path, _)| path).filter(is_wanted) {
            let Ok(bytes) = self.snapshot.read_unlogged(path) else { continue };
            names.extend(spelled_by(&SourceVersion::new(path, bytes)));
        }
        names
    }
}

fn is_a_script(path: &str) -> bool {
    path.ends_with(".sh")
}

fn spelled_by(file: &SourceVersion) -> Vec<String> {
    let mut names = Vec::new();
    for found in FILE_NAME.iter().flat_map(|pattern| pattern.find_iter(file.source())) {
        let start = found.start() + usize::from(!found.as_str().starts_with('@'));
        let place = WordPlace::new(file.source(), start..found.end());
        // A shell needs no quotes.
        if (place.is_in_a_string() || is_a_script(&file.path)) && !file.is_a_comment(&place) {
            names.push(place.word.to_owned());
        }
    }
    names
}
