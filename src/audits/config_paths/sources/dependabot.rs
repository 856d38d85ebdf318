//! Dependabot's directories.

use super::{ConfigSource, read_yaml};
use crate::audits::config_paths::DEAD_LOCATION;
use crate::audits::config_paths::dialect::PathDialect;
use crate::audits::config_paths::entry::{ConfigEntry, EntryForm};
use crate::finding::Outcome;
use crate::formats::yaml::Node;
use crate::snapshot::Snapshot;

pub const SOURCE: ConfigSource = ConfigSource { reads: |path| PLACES.contains(&path), entries };

const PLACES: [&str; 2] = [".github/dependabot.yml", ".github/dependabot.yaml"];
/// Only the second takes globs.
const KEYS: [(&str, PathDialect); 2] =
    [("directory", PathDialect::Plain), ("directories", PathDialect::ShellDirectories)];

fn entries(snapshot: &Snapshot, outcome: &mut Outcome) -> Vec<ConfigEntry> {
    let mut entries = Vec::new();
    for path in PLACES {
        let documents = read_yaml(snapshot, path, &[&DEAD_LOCATION], outcome);
        let updates = documents.iter().filter_map(|root| root.get("updates")).flat_map(Node::items);
        // The directories of another branch cannot be seen from this one.
        let is_for_this_branch = |update: &&Node| {
            update.get("target-branch").and_then(Node::as_str).is_none_or(|branch| matches!(branch, "main" | "master"))
        };
        for update in updates.filter(is_for_this_branch) {
            for (value, dialect) in KEYS.iter().filter_map(|(key, dialect)| Some((update.get(key)?, *dialect))) {
                entries.extend(EntryForm { rule: &DEAD_LOCATION, dialect }.entries(path, value));
            }
        }
    }
    entries
}
