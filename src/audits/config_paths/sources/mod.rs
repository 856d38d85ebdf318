//! The files that are read, a module for each tool.

mod codeowners;
mod dependabot;
mod gitlab;
mod labeler;
mod navigation;
mod workflows;

use super::entry::ConfigEntry;
use crate::audits::kit::read::read_or_skip;
use crate::finding::{Outcome, Rule};
use crate::formats::yaml::{self, Node};
use crate::snapshot::Snapshot;

pub struct ConfigSource {
    /// Whether it may read a file, going by the path alone.
    pub reads: fn(&str) -> bool,
    /// What cannot be read becomes a skip.
    pub entries: fn(&Snapshot, &mut Outcome) -> Vec<ConfigEntry>,
}

pub static SOURCES: [ConfigSource; 6] =
    [codeowners::SOURCE, dependabot::SOURCE, gitlab::SOURCE, labeler::SOURCE, navigation::SOURCE, workflows::SOURCE];

/// The documents of a YAML file. None if it is not there.
fn read_yaml(snapshot: &Snapshot, path: &str, rules: &[&'static Rule], outcome: &mut Outcome) -> Vec<Node> {
    let Ok(file) = read_or_skip(snapshot, path, rules, outcome) else { return Vec::new() };
    let text = file.text.as_str();
    yaml::parse_documents(text, 0..text.len()).unwrap_or_else(|error| {
        outcome.skip_all(rules, &format!("`{path}` does not parse: {error}"));
        Vec::new()
    })
}

fn is_yaml(path: &str) -> bool {
    path.ends_with(".yml") || path.ends_with(".yaml")
}
