//! The globs of GitHub's labeler action.

use super::{ConfigSource, read_yaml};
use crate::audits::config_paths::DEAD_PATTERN;
use crate::audits::config_paths::dialect::PathDialect;
use crate::audits::config_paths::entry::{ConfigEntry, EntryForm};
use crate::finding::Outcome;
use crate::formats::yaml::Node;
use crate::snapshot::Snapshot;

pub const SOURCE: ConfigSource = ConfigSource { reads: |path| PLACES.contains(&path), entries };

const PLACES: [&str; 2] = [".github/labeler.yml", ".github/labeler.yaml"];
/// Before its fifth release, globs stood directly under a label, `any` or `all`.
const KEYS: [&str; 6] =
    ["any-glob-to-any-file", "any-glob-to-all-files", "all-globs-to-any-file", "all-globs-to-all-files", "any", "all"];
const GLOBS: EntryForm = EntryForm { rule: &DEAD_PATTERN, dialect: PathDialect::Shell };

fn entries(snapshot: &Snapshot, outcome: &mut Outcome) -> Vec<ConfigEntry> {
    let mut entries = Vec::new();
    for path in PLACES {
        for (label, rules) in read_yaml(snapshot, path, &[&DEAD_PATTERN], outcome).iter().flat_map(Node::pairs) {
            let lists = KEYS.iter().flat_map(|key| rules.find_all(key)).chain([rules]);
            let list = label.as_str().unwrap_or_default();
            let globs = lists.flat_map(|value| GLOBS.entries(path, value));
            entries.extend(globs.map(|entry| ConfigEntry { list: list.to_owned(), ..entry }));
        }
    }
    entries
}
