//! Whether a glob matches any file.

use super::{Closeness, PathMatch, Reading, Resolver, suffix_of};
use crate::audits::docs::references::{PathForm, Reference, shape};
use crate::base::repo_path;
use crate::formats::glob::Glob;
use crate::snapshot::Located;

impl Resolver<'_> {
    /// A glob that matches is said to lead to the directory that it starts with.
    pub(super) fn match_glob(&self, reference: &Reference, tried: Vec<Reading>) -> PathMatch {
        for reading in &tried {
            if let Some(directory) = self.directory_if_matched(&reading.path) {
                return PathMatch::Exact(reading.leading_to(directory));
            }
        }
        if let Some(path) = self.match_glob_deeper(reference, &tried) {
            let reading = Reading { base: String::new(), path };
            return PathMatch::Approximate {
                reading,
                closeness: Closeness::OneOfSeveral,
                tried: Vec::new(),
                outside_of: None,
            };
        }
        let starts_in_a_real_directory = |reading: &Reading| {
            Glob::new(&reading.path)
                .is_some_and(|glob| glob.prefix().contains('/') && self.snapshot.is_directory(glob.prefix()))
        };
        let is_specific = reference.form == PathForm::CodeSpan
            && shape::has_known_extension(suffix_of(&reference.path))
            && tried.iter().any(starts_in_a_real_directory);
        self.not_found(tried, reference.form == PathForm::Scope || is_specific)
    }

    fn match_glob_deeper(&self, reference: &Reference, tried: &[Reading]) -> Option<String> {
        let pattern = suffix_of(&reference.path);
        // Claude Code reads a rule's `*.md` as the root only; Cursor and Copilot look at any depth.
        let is_for_claude = tried.iter().any(|reading| reading.base.ends_with(".claude/rules"));
        if reference.form == PathForm::Scope && (pattern.contains('/') || is_for_claude) {
            return None;
        }
        let first = pattern.split('/').next().unwrap_or_default();
        if first.contains(['*', '?', '{', '[']) {
            return self.directory_if_matched(&format!("**/{pattern}"));
        }
        let mut starts = self.names().ending_with(first).take(64);
        starts.find_map(|start| self.directory_if_matched(&repo_path::child(repo_path::parent(start), pattern)))
    }

    fn directory_if_matched(&self, pattern: &str) -> Option<String> {
        // A pattern that does not parse cannot be shown to match nothing.
        let Some(glob) = Glob::new(pattern) else { return Some(String::new()) };
        let directory = glob.prefix();
        let is_matched = if self.snapshot.locate(directory) == Located::Directory(directory.to_owned()) {
            glob.first_covered(self.snapshot.files_below(directory).map(|(path, _)| path)).is_some()
        } else {
            // A plain file, or a link that is not followed here.
            self.exists(directory)
        };
        if is_matched { Some(directory.to_owned()) } else { None }
    }
}
