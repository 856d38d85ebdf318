//! A path with `{entry}` in it, which may be a glob.

use aho_corasick::AhoCorasick;
use anyhow::{Result, anyhow, ensure};
use globset::{GlobBuilder, GlobSet};

use crate::base::repo_path;
use crate::snapshot::Snapshot;

const PLACEHOLDER: &str = "{entry}";
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
/// Replaces `{entry}` in the glob, and an entry's name in a path that is tested, so that one compiled glob
/// serves every entry. No path can hold this character.
const MARK: &str = "\0";

pub struct Pattern {
    text: String,
    /// A final `/` asks for a directory.
    only_directories: bool,
    glob_with_mark: Option<GlobSet>,
}

impl Pattern {
    pub fn new(written: &str) -> Result<Self> {
        let text = written.trim_start_matches("./").trim_matches('/');
        let marked = text.replace(PLACEHOLDER, MARK);
        let is_glob = marked.contains(WILDCARDS);
        let placeholders = text.matches(PLACEHOLDER).count();
        ensure!(placeholders > 0, "the pattern needs `{PLACEHOLDER}`, which stands for each entry");
        ensure!(placeholders == 1 || !is_glob, "a pattern that is a glob can hold `{PLACEHOLDER}` only once");
        let glob_with_mark = if is_glob { Some(glob(&marked)?) } else { None };
        Ok(Self { text: text.to_owned(), only_directories: written.ends_with('/'), glob_with_mark })
    }

    pub fn is_glob(&self) -> bool {
        self.glob_with_mark.is_some()
    }

    /// The path or glob for one entry. `None` if it leaves the repository.
    pub fn path_for(&self, name: &str) -> Option<String> {
        repo_path::join("", &self.text.replace(PLACEHOLDER, name))
    }

    /// The entry whose path this would be.
    pub fn name_in<'a>(&self, path: &'a str) -> Option<&'a str> {
        if self.is_glob() {
            return None;
        }
        let (before, after) = self.text.split_once(PLACEHOLDER)?;
        path.strip_prefix(before)?.strip_suffix(after)
    }

    /// The files and directories that have the pattern's shape, whatever the entry.
    pub fn candidates<'a>(&self, snapshot: &'a Snapshot) -> Result<Vec<&'a str>> {
        let shape = glob(&self.text.replace(PLACEHOLDER, "?*"))?;
        let mut paths = self.paths_below_fixed_directory(snapshot);
        paths.retain(|path| shape.is_match(path));
        Ok(paths)
    }

    /// For a glob, each path that fits it with the index of a name that it fits with.
    pub fn matches<'a>(&self, snapshot: &'a Snapshot, names: &[&str]) -> Result<Vec<(&'a str, usize)>> {
        let Some(glob) = &self.glob_with_mark else { return Ok(Vec::new()) };
        let names = AhoCorasick::new(names)?;
        let mut matches = Vec::new();
        for path in self.paths_below_fixed_directory(snapshot) {
            let fits = |found: &aho_corasick::Match| {
                glob.is_match([&path[..found.start()], MARK, &path[found.end()..]].concat())
            };
            matches
                .extend(names.find_overlapping_iter(path).filter(fits).map(|found| (path, found.pattern().as_usize())));
        }
        Ok(matches)
    }

    fn paths_below_fixed_directory<'a>(&self, snapshot: &'a Snapshot) -> Vec<&'a str> {
        let fixed = fixed_directory(&self.text);
        let mut paths = Vec::new();
        let mut previous = fixed;
        for (file, _) in snapshot.files_below(fixed) {
            // The files are sorted, so a directory is new if the previous file was not in it.
            paths.extend(repo_path::ancestors(file).take_while(|directory| !repo_path::is_within(previous, directory)));
            if !self.only_directories {
                paths.push(file);
            }
            previous = file;
        }
        paths
    }
}

/// The directory that holds all that a glob can match.
pub fn fixed_directory(glob: &str) -> &str {
    repo_path::parent(glob.split(WILDCARDS).next().unwrap_or_default())
}

/// A set of one, since compiling a lone glob panics if it is too large or too deep.
fn glob(pattern: &str) -> Result<GlobSet> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).backslash_escape(true).build();
    glob.and_then(|glob| GlobSet::new([glob]))
        .map_err(|error| anyhow!("the pattern is not a valid glob: {}", error.kind()))
}
