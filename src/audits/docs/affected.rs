//! Which docs a change could give a new finding, decided from their raw text, without parsing it.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::anchors::Targets;
use super::imports;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::formats::markdown::{is_markdown, split_front_matter};
use crate::formats::tasks::Runner;
use crate::snapshot::{Change, FileChange, Snapshot};

/// Past this many edited files, it is quicker to search the docs than to count the files' lines.
const MOST_FILES_COMPARED: usize = 32;

/// What a change did, in the terms in which a doc would have to mention it.
#[derive(Default)]
pub struct Impact {
    /// Docs that changed, or that a changed doc imports.
    pub docs: BTreeSet<String>,
    /// Text that an affected doc must hold as a whole word.
    words: BTreeSet<String>,
    /// Files that went, which may have been a glob's last match.
    removed: Vec<String>,
    /// The last file that came or went.
    previous: String,
    affects_all: bool,
}

impl Impact {
    pub fn of(change: &Change, snapshot: &Snapshot) -> Self {
        let mut impact = Self::default();
        for file in change.files() {
            impact.affects_all |= repo_path::file_name(&file.path) == ".gitignore";
            if is_markdown(&file.path) && !file.is_removal() {
                impact.docs.insert(file.path.clone());
            }
            match (file.old, file.new) {
                (Some(old), Some(new)) if old.kind == new.kind && new.kind.is_file() => impact.note_edit(change, file),
                _ => impact.note_move(change, snapshot, file),
            }
        }
        let imported = imports::reached_from(snapshot, impact.docs.iter().cloned().collect());
        impact.docs.extend(imported);
        impact
    }

    /// Whether docs other than `self.docs` may be affected.
    pub fn reaches_other_docs(&self) -> bool {
        self.affects_all || !self.words.is_empty()
    }

    fn note_edit(&mut self, change: &Change, file: &FileChange) {
        let is_few = change.files().len() <= MOST_FILES_COMPARED;
        let versions = match is_few.then(|| change.contents(file)) {
            Some([Ok(old), Ok(new)]) => Some([old, new].map(Text::decode)),
            _ => None,
        };
        let differs =
            |compare: &dyn Fn(&Text, &Text) -> bool| versions.as_ref().is_none_or(|[old, new]| compare(old, new));
        if let Some(runner) = Runner::of_file(&file.path).filter(|runner| {
            differs(&|old, new| !runner.parse(old.as_str()).offers_the_same_as(&runner.parse(new.as_str())))
        }) {
            self.add_runner(runner);
        }
        let lost_anchors = is_markdown(&file.path)
            && differs(&|old, new| Targets::of(&file.path, new).lacks_some_of(&Targets::of(&file.path, old)));
        let gained_shebang = differs(&|old, new| new.as_str().starts_with("#!") && !old.as_str().starts_with("#!"));
        if lost_anchors || gained_shebang {
            self.add_name(repo_path::file_name(&file.path), "");
        } else if differs(&|old, new| new.as_str().lines().count() < old.as_str().lines().count()) {
            self.add_name(repo_path::file_name(&file.path), "#");
            self.add_name(repo_path::file_name(&file.path), "?");
        }
    }

    fn note_move(&mut self, change: &Change, snapshot: &Snapshot, file: &FileChange) {
        let name = repo_path::file_name(&file.path);
        self.add_name(name, "");
        // A reference may leave off the extension.
        self.add_name(name.rsplit_once('.').map_or(name, |(stem, _)| stem), "");
        let came_or_went = |directory: &&str| {
            let changed = change.files_below(directory);
            let now = snapshot.files_below(directory).len();
            !directory.is_empty()
                && (now == 0
                    || (now <= changed.len()
                        && changed.iter().filter(|file| file.is_addition()).take(now).count() == now))
        };
        // Each directory is judged once, with the first of its files that came or went.
        let is_first = |directory: &&str| !repo_path::is_within(&self.previous, directory);
        let directories: Vec<_> = repo_path::ancestors(&file.path).take_while(is_first).filter(came_or_went).collect();
        directories.into_iter().for_each(|directory| self.add_name(repo_path::file_name(directory), ""));
        if let Some(runner) =
            Runner::of_file(&file.path).or_else(|| file.path.ends_with("src/main.rs").then_some(Runner::Cargo))
        {
            self.add_runner(runner);
        }
        // A link can make a doc of any file, and lead through to any other.
        self.affects_all |=
            [file.old, file.new].into_iter().flatten().any(|entry| entry.kind == crate::snapshot::EntryKind::Symlink)
                || name == "SKILL.md";
        self.removed.extend(file.is_removal().then(|| file.path.clone()));
        self.previous.clone_from(&file.path);
    }

    fn add_runner(&mut self, runner: Runner) {
        let programs: &[&str] = match runner {
            Runner::Node => &["npm", "pnpm", "yarn", "bun"],
            Runner::Make => &["make", "gmake"],
            Runner::Just => &["just"],
            Runner::Task => &["task"],
            Runner::Cargo => &["cargo"],
        };
        self.words.extend(programs.iter().map(|program| (*program).to_owned()));
    }

    /// A doc may escape or encode an unusual character, so only the plain part of a name is sought.
    fn add_name(&mut self, name: &str, then: &str) {
        if name.chars().all(is_plain) {
            self.words.extend((!name.is_empty()).then(|| format!("{name}{then}")));
        } else {
            self.affects_all = true;
        }
    }

    pub fn matcher(&self) -> Matcher<'_> {
        let words = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(&self.words)
            .ok();
        Matcher { impact: self, words }
    }
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '-' | '_')
}

pub struct Matcher<'a> {
    impact: &'a Impact,
    words: Option<AhoCorasick>,
}

impl Matcher<'_> {
    pub fn could_affect(&self, doc: &str, source: &str) -> bool {
        let Some(words) = self.words.as_ref().filter(|_| !self.impact.affects_all && !self.impact.docs.contains(doc))
        else {
            return true;
        };
        let is_inside_a_word = |neighbour: Option<&u8>| neighbour.is_some_and(u8::is_ascii_alphanumeric);
        let bytes = source.as_bytes();
        let is_whole = |found: aho_corasick::Match| {
            let is_open_ended = !is_inside_a_word(bytes.get(found.end() - 1));
            !is_inside_a_word(bytes[..found.start()].last())
                && (is_open_ended || !is_inside_a_word(bytes.get(found.end())))
        };
        words.find_overlapping_iter(source).any(is_whole)
            || (!self.impact.removed.is_empty() && self.has_affected_glob(source))
    }

    fn has_affected_glob(&self, source: &str) -> bool {
        let front_matter_end = split_front_matter(source).map_or(0, |(_, end)| end);
        let mut next = 0;
        memchr::memchr3_iter(b'*', b'{', b'?', source.as_bytes()).any(|at| {
            if at < next {
                return false;
            }
            let is_boundary = |character: char| character.is_whitespace() || matches!(character, '`' | '"' | '\'');
            let start = source[..at].rfind(is_boundary).map_or(0, |before| source.ceil_char_boundary(before + 1));
            next = source[at..].find(is_boundary).map_or(source.len(), |len| at + len);
            let word = &source[start..next];
            let is_a_set = word.contains('{') && word.contains(',') && word.contains(['/', '.']);
            let is_a_glob = word.contains(['*', '?']) && (word.contains('/') || at < front_matter_end);
            (is_a_set || is_a_glob)
                && word.contains(char::is_alphanumeric)
                && self.might_match(word, at < front_matter_end)
        })
    }

    /// A glob can match only a path that holds each of its fixed directory names.
    fn might_match(&self, glob: &str, may_be_a_list: bool) -> bool {
        let fixed = glob.split(['{', '[']).next().filter(|_| !may_be_a_list || !glob.contains(',')).unwrap_or_default();
        let directories = fixed.split_inclusive('/').filter(|segment| segment.ends_with('/'));
        let needed: Vec<_> = directories
            .map(|segment| &segment[segment[..segment.len() - 1].trim_end_matches(is_plain).len()..])
            .filter(|name| name.contains(char::is_alphanumeric))
            .collect();
        self.impact.removed.len() > 1000
            || self.impact.removed.iter().any(|path| needed.iter().all(|name| path.contains(name)))
    }
}
