//! Which docs a change could give a new finding, decided from their raw text, without parsing it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::audits::docs::claims::{Affected, is_written_as_is};
use crate::audits::docs::classify::{self, imports};
use crate::audits::docs::edits;
use crate::base::repo_path;
use crate::config::Config;
use crate::formats::markdown::split_front_matter;
use crate::snapshot::{Change, EntryKind, FileChange, Snapshot};

/// Past this many removed files, any glob is taken to be affected.
const MOST_REMOVALS_MATCHED: usize = 1000;

/// An [`Affected`], ready to be tried on docs.
pub struct DocFilter {
    affected: Affected,
    /// `None` if the words are too many to search for.
    search: OnceLock<Option<AhoCorasick>>,
}

impl DocFilter {
    pub fn new(affected: Affected) -> Self {
        Self { affected, search: OnceLock::new() }
    }

    pub fn follows_moved_files(&self) -> bool {
        self.affected.by_moved_files
    }

    pub fn lists_docs(&self) -> bool {
        !self.affected.docs.is_empty()
    }

    pub fn lists(&self, doc_path: &str) -> bool {
        self.affected.docs.contains(doc_path)
    }

    /// Whether a doc that it does not list could be affected, so that all must be read.
    pub fn reaches_any_doc(&self) -> bool {
        self.affected.every_doc || !self.affected.words.is_empty()
    }

    pub fn matches(&self, source: &str) -> bool {
        if self.affected.every_doc {
            return true;
        }
        if self.affected.words.is_empty() {
            return false;
        }
        let search = self.search.get_or_init(|| {
            let mut builder = AhoCorasick::builder();
            builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::ContiguousNFA));
            builder.build(&self.affected.words).ok()
        });
        let Some(search) = search else { return true };
        search.find_overlapping_iter(source).any(|found| is_whole_word(source.as_bytes(), found))
    }
}

fn is_whole_word(source: &[u8], found: aho_corasick::Match) -> bool {
    let is_in_a_word = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_alphanumeric);
    let starts_a_word = !is_in_a_word(source[..found.start()].last());
    let goes_on = is_in_a_word(source.get(found.end() - 1)) && is_in_a_word(source.get(found.end()));
    starts_a_word && !goes_on
}

/// The files and directories that came or went, in the terms in which a doc would have to name them.
pub struct MovedFiles<'a> {
    names: DocFilter,
    /// Any of these may have been a glob's last match.
    removed: Vec<&'a str>,
}

impl<'a> MovedFiles<'a> {
    pub fn of(change: &'a Change, snapshot: &Snapshot) -> Self {
        let changes_ignore_rules = change.files().iter().any(|file| repo_path::file_name(&file.path) == ".gitignore");
        let mut names = Affected { every_doc: changes_ignore_rules, ..Affected::default() };
        let mut removed = Vec::new();
        let mut previous = "";
        for file in change.files().iter().filter(|file| !edits::is_edit(file)) {
            let name = repo_path::file_name(&file.path);
            names.add_file_name(name, "");
            // A reference may leave off the extension.
            if let Some((stem, _)) = name.rsplit_once('.') {
                names.add_file_name(stem, "");
            }
            // Each directory is looked at once, with the first of its files that came or went.
            let unseen = repo_path::ancestors(&file.path).take_while(|above| !repo_path::is_within(previous, above));
            for directory in unseen.filter(|directory| came_or_went(directory, change, snapshot)) {
                names.add_file_name(directory, "");
            }
            // A link can lead through to any file, and a skill or a plugin changes what its folder's docs mean.
            names.every_doc |= is_or_was_a_symlink(file) || name == "SKILL.md" || file.path.contains(".claude-plugin/");
            if file.is_removal() {
                removed.push(file.path.as_str());
            }
            previous = &file.path;
        }
        Self { names: DocFilter::new(names), removed }
    }

    pub fn reaches_any_doc(&self) -> bool {
        self.names.reaches_any_doc()
    }

    pub fn could_be_named_in(&self, source: &str) -> bool {
        self.names.matches(source) || (!self.removed.is_empty() && self.has_affected_glob(source))
    }

    fn has_affected_glob(&self, source: &str) -> bool {
        let front_matter_end = split_front_matter(source).map_or(0, |(_, end)| end);
        let is_boundary = |character: char| character.is_whitespace() || matches!(character, '`' | '"' | '\'');
        let mut word_end = 0;
        for at in memchr::memchr3_iter(b'*', b'{', b'?', source.as_bytes()) {
            if at < word_end {
                continue;
            }
            let word_start = source[..at].rfind(is_boundary).map_or(0, |before| source.ceil_char_boundary(before + 1));
            word_end = source[at..].find(is_boundary).map_or(source.len(), |length| at + length);
            let word = &source[word_start..word_end];
            let is_in_front_matter = at < front_matter_end;
            let is_a_set = word.contains('{') && word.contains(',') && word.contains(['/', '.']);
            let is_a_glob = word.contains(['*', '?']) && (word.contains('/') || is_in_front_matter);
            if !(is_a_set || is_a_glob) || !word.contains(char::is_alphanumeric) {
                continue;
            }
            let may_be_several_globs = is_in_front_matter && word.contains(',');
            if may_be_several_globs || self.might_match_a_removed_file(word) {
                return true;
            }
        }
        false
    }

    /// A glob can match only a path that holds each of its fixed directory names.
    fn might_match_a_removed_file(&self, glob: &str) -> bool {
        let before_choices = glob.split(['{', '[']).next().unwrap_or_default();
        let directories = before_choices.split_inclusive('/').filter(|segment| segment.ends_with('/'));
        let fixed_ends: Vec<_> = directories
            .map(|segment| &segment[segment[..segment.len() - 1].trim_end_matches(is_written_as_is).len()..])
            .filter(|name| name.contains(char::is_alphanumeric))
            .collect();
        self.removed.len() > MOST_REMOVALS_MATCHED
            || self.removed.iter().any(|path| fixed_ends.iter().all(|name| path.contains(name)))
    }
}

fn came_or_went(directory: &str, change: &Change, snapshot: &Snapshot) -> bool {
    if directory.is_empty() {
        return false;
    }
    let files_now = snapshot.files_below(directory).len();
    let changed = change.files_below(directory);
    files_now <= changed.len() && changed.iter().filter(|file| file.is_addition()).take(files_now).count() == files_now
}

fn is_or_was_a_symlink(file: &FileChange) -> bool {
    [file.old, file.new].into_iter().flatten().any(|entry| entry.kind == EntryKind::Symlink)
}

/// The docs that a change adds or edits, with those that they import.
pub fn changed_docs(change: &Change, snapshot: &Snapshot, config: &Config) -> BTreeSet<String> {
    let changed = change.files().iter().filter(|file| classify::is_a_doc(&file.path, config) && !file.is_removal());
    let mut docs: BTreeSet<_> = changed.map(|file| file.path.clone()).collect();
    docs.extend(imports::reached_from(snapshot, docs.iter().cloned().collect()));
    docs
}
