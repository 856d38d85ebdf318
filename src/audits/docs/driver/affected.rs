//! Which docs a change could give a new finding, decided from the text that each is remembered to cite.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::audits::docs::claims::{Affected, is_written_as_is};
use crate::audits::docs::classify::{self, imports};
use crate::audits::docs::edits;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::config::Config;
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

    /// Whether a doc that it does not list could be affected, so that all must be looked up.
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
    /// They became a skill or a plugin, or ceased to be one, which changes what their docs mean.
    folders: Vec<&'a str>,
}

impl<'a> MovedFiles<'a> {
    pub fn of(change: &'a Change, snapshot: &Snapshot) -> Self {
        let mut names = Affected {
            every_doc: change.files().iter().any(|file| may_ignore_less(change, file)),
            ..Affected::default()
        };
        let (mut removed, mut folders) = (Vec::new(), Vec::new());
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
            // A link can lead through to any file.
            names.every_doc |= is_or_was_a_symlink(file);
            if name == "SKILL.md" {
                folders.push(repo_path::parent(&file.path));
            }
            folders.extend(file.path.split_once(".claude-plugin/").map(|(plugin, _)| plugin.trim_end_matches('/')));
            if file.is_removal() {
                removed.push(file.path.as_str());
            }
            previous = &file.path;
        }
        Self { names: DocFilter::new(names), removed, folders }
    }

    pub fn reaches_any_doc(&self) -> bool {
        self.names.reaches_any_doc()
    }

    pub fn reach(&self, doc_path: &str, cited: &str) -> bool {
        self.names.matches(cited)
            || self.folders.iter().any(|folder| repo_path::is_within(doc_path, folder))
            || (!self.removed.is_empty() && self.has_affected_glob(cited))
    }

    fn has_affected_glob(&self, cited: &str) -> bool {
        let words = cited.split(|character: char| character.is_whitespace() || matches!(character, '`' | '"' | '\''));
        let mut globs = words.filter(|word| word.contains(['*', '?', '{']) && word.contains('/'));
        globs.any(|glob| glob.contains(char::is_alphanumeric) && self.might_match_a_removed_file(glob))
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

/// A path that git ignores is never reported, so more patterns can only take findings away.
fn may_ignore_less(change: &Change, file: &FileChange) -> bool {
    let only_adds_patterns = |old: &Text, new: &Text| {
        let (mut old_lines, mut added) = (old.as_str().lines().peekable(), Vec::new());
        added.extend(new.as_str().lines().filter(|line| old_lines.next_if_eq(line).is_none()));
        // A pattern for every name in a folder says nothing about one name, and so can outweigh a narrower one.
        old_lines.next().is_none() && !added.iter().any(|line| line.starts_with('!') || line.trim_end().ends_with('*'))
    };
    repo_path::file_name(&file.path) == ".gitignore"
        && edits::Versions::of(change, file).may_differ(|old, new| !only_adds_patterns(old, new))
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
