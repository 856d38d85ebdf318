//! The patterns of one `.gitignore` file.

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::ignore::Search;

use crate::base::repo_path;

pub struct IgnorePatterns(Search);

/// What a path is taken to be. A pattern that ends in `/` matches only a directory.
#[derive(Clone, Copy, PartialEq)]
pub enum PathKind {
    File,
    Directory,
}

#[derive(Clone, Copy, PartialEq)]
pub enum IgnoreMatch {
    Ignored,
    /// By a pattern that starts with `!`.
    Included,
}

impl IgnorePatterns {
    pub fn parse(content: &[u8]) -> Self {
        let mut search = Search::default();
        // Like git, pass over what is malformed.
        let _ = search.add_patterns_buffer(content, ".gitignore", None, Default::default());
        Self(search)
    }

    /// What the last matching pattern says of a path, which is relative to the file's directory.
    pub fn find_match(&self, path: &str, kind: PathKind) -> Option<IgnoreMatch> {
        let path = repo_path::to_bytes(path);
        let found = self.0.pattern_matching_relative_path(
            path.as_bstr(),
            Some(kind == PathKind::Directory),
            Case::Sensitive,
        )?;
        Some(if found.pattern.is_negative() { IgnoreMatch::Included } else { IgnoreMatch::Ignored })
    }
}
