//! Which files are source, and what part each plays.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use crate::audits::docs::classify;
use crate::audits::docs::vocabulary::{self, WordList};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::formats::languages;
use crate::formats::languages::command_line::may_read_a_command_line;
use crate::formats::languages::outline::is_minified;
use crate::formats::languages::place::{WordPlace, comment_marker_of_file};
use crate::formats::languages::words::is_capitalised;
use crate::formats::markdown::is_markdown;
use crate::git::ObjectId;
use crate::snapshot::{Entry, Past, Snapshot};

/// Prose, records of a run, and what is no text.
#[rustfmt::skip]
const OTHER_EXTENSIONS: [&str; 48] = [
    "a", "adoc", "avif", "bin", "cast", "csv", "db", "diff", "dll", "dylib", "exe", "gif", "golden", "gz", "icns", "ico",
    "jar", "jpeg", "jpg", "jsonl", "lock", "lockb", "log", "map", "mov", "mp3", "mp4", "otf", "patch", "pdf", "png",
    "po", "resolved", "rst", "snap", "so", "sqlite", "sum", "svg", "tsv", "ttf", "txt", "wasm", "wav", "webp", "woff",
    "woff2", "zip",
];
/// Git looks this far for the zero byte that marks a binary file.
const BINARY_TEST_BYTES: usize = 8000;

pub fn is_source(path: &str) -> bool {
    let name = repo_path::file_name(path);
    if name.starts_with("requirements") || name == "CMakeLists.txt" {
        return !is_markdown(path);
    }
    let is_other = repo_path::extension(path).is_some_and(|extension| OTHER_EXTENSIONS.contains(&extension));
    let is_a_lock_file = name.contains("-lock.") || name.contains(".lock.");
    !is_other && !is_a_lock_file && !is_markdown(path) && !name.starts_with("CHANGE")
}

pub fn is_binary(text: &str) -> bool {
    memchr::memchr(0, &text.as_bytes()[..text.len().min(BINARY_TEST_BYTES)]).is_some()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FileRole {
    Product,
    Test,
    /// An example, a bundle or someone else's code.
    Sample,
}

impl FileRole {
    pub fn of(path: &str) -> Self {
        // Java keeps real code below `com/example`.
        let directory = repo_path::parent(path);
        let outside_package = directory.split("/com/example").next().unwrap_or(directory);
        let is_in = |list| outside_package.split('/').any(|name| ends_with_one_of(name, list));
        let stem = repo_path::file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
        let is_a_bundle = path.ends_with("js") && (is_in(&vocabulary::BUNDLE_WORDS) || stem.ends_with(".min"));
        if is_in(&vocabulary::TEST_WORDS)
            || ends_with_one_of(stem, &vocabulary::TEST_WORDS)
            || stem.starts_with("test_")
        {
            Self::Test
        } else if is_a_bundle || classify::is_foreign(path) || is_in(&vocabulary::SAMPLE_WORDS) {
            Self::Sample
        } else {
            Self::Product
        }
    }
}

/// As `a_test`, `aTest` and `__test__` end with "test", and `latest` does not.
fn ends_with_one_of(name: &str, words: &WordList) -> bool {
    let name = name.trim_end_matches('_');
    words.iter().any(|word| {
        let Some((start, end)) = name.len().checked_sub(word.len()).and_then(|at| name.split_at_checked(at)) else {
            return false;
        };
        end.eq_ignore_ascii_case(word) && (!start.ends_with(char::is_alphabetic) || is_capitalised(end))
    })
}

/// One version of a source file.
pub struct SourceVersion {
    pub path: String,
    pub role: FileRole,
    is_a_bundle: bool,
    text: Text,
    comment_marker: Option<&'static str>,
    may_read_a_command_line: OnceLock<bool>,
}

impl SourceVersion {
    pub fn new(path: &str, bytes: Vec<u8>) -> Self {
        Self::of_text(path, Text::decode(bytes))
    }

    /// A binary file is taken to be empty.
    pub fn of_text(path: &str, mut text: Text) -> Self {
        if is_binary(text.as_str()) {
            text = Text::from("");
        }
        let is_a_bundle = path.ends_with("js") && is_minified(text.as_str());
        Self {
            path: path.to_owned(),
            is_a_bundle,
            role: if is_a_bundle { FileRole::Sample } else { FileRole::of(path) },
            text,
            comment_marker: comment_marker_of_file(path),
            may_read_a_command_line: OnceLock::new(),
        }
    }

    /// Empty if the commit has no such file.
    pub fn in_commit(past: &Past, commit: ObjectId, path: &str) -> Self {
        Self::new(path, past.read_at(commit, path).unwrap_or_default())
    }

    pub fn may_read_a_command_line(&self) -> bool {
        // A bundle has the command line of its source again, among those of its libraries.
        let is_a_program = || !self.is_a_bundle && (languages::is_code(&self.path) || self.source().starts_with("#!"));
        *self.may_read_a_command_line.get_or_init(|| {
            self.role != FileRole::Test && is_a_program() && may_read_a_command_line(&self.path, self.source())
        })
    }

    pub fn source(&self) -> &str {
        self.text.as_str()
    }

    /// Where it has this text outside comments.
    pub fn places_of<'s>(&'s self, text: &str) -> impl Iterator<Item = WordPlace<'s>> {
        WordPlace::find_all(self.source(), text).filter(|place| !self.is_a_comment(place))
    }

    pub fn has(&self, text: &str) -> bool {
        self.places_of(text).next().is_some()
    }

    pub fn is_a_comment(&self, place: &WordPlace) -> bool {
        place.is_in_a_comment(self.comment_marker)
    }
}

/// Changes whenever one of these files does.
pub fn digest_of_files<'p>(snapshot: &Snapshot, files: impl Iterator<Item = (&'p str, Entry)>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (path, entry) in files {
        match entry.id {
            Some(blob) => (path, blob).hash(&mut hasher),
            None => (path, snapshot.read_unlogged(path).ok()).hash(&mut hasher),
        }
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_the_part_that_a_file_plays() {
        let cases = [
            (
                FileRole::Test,
                &["a/Tests/B.swift", "src/androidTest/A.kt", "A.UnitTests/B.cs", "a.spec.ts", "a_test.go"][..],
            ),
            (FileRole::Sample, &["examples/a.py", "vendor/a.go", "static/a.js"]),
            (FileRole::Product, &["src/latest/a.rs", "TestRunner.cs", "src/com/example/A.java"]),
        ];
        for (role, paths) in cases {
            paths.iter().for_each(|path| assert_eq!(FileRole::of(path), role, "{path}"));
        }
    }

    #[test]
    fn a_bundle_is_known_by_its_long_lines_wherever_it_lies() {
        let (long, short) = ("var a=1;".repeat(10_000), "var a = 1;\n".repeat(5_000));
        let role = |source: String| SourceVersion::new("plugin/worker.cjs", source.into_bytes()).role;
        assert_eq!(role(format!("{long}\n{short}")), FileRole::Sample);
        assert_eq!(role(format!("{long}\n{short}{short}")), FileRole::Product);
    }
}
