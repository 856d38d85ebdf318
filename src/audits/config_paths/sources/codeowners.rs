//! CODEOWNERS, for GitHub and for GitLab.

use super::ConfigSource;
use crate::audits::config_paths::DEAD_PATTERN;
use crate::audits::config_paths::dialect::PathDialect;
use crate::audits::config_paths::entry::{ConfigEntry, EntryForm};
use crate::audits::kit::read::read_or_skip;
use crate::finding::Outcome;
use crate::formats::{single_spaced, span_of};
use crate::snapshot::Snapshot;

pub const SOURCE: ConfigSource = ConfigSource { reads: |path| PLACES.contains(&path), entries };

/// A forge reads only the first that is there.
const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

fn entries(snapshot: &Snapshot, outcome: &mut Outcome) -> Vec<ConfigEntry> {
    let Some(path) = PLACES.into_iter().find(|path| snapshot.contains(path)) else { return Vec::new() };
    let Ok(file) = read_or_skip(snapshot, path, &[&DEAD_PATTERN], outcome) else { return Vec::new() };
    let is_for_gitlab =
        path.starts_with(".gitlab/") || (snapshot.contains(".gitlab-ci.yml") && !snapshot.contains(".github"));
    let dialect = if is_for_gitlab { PathDialect::GitLabOwners } else { PathDialect::GitHubOwners };
    let text = file.text.as_str();
    let entry = |line: &str| {
        let ends_the_pattern = |(at, _): &(usize, &str)| !line[..*at].ends_with('\\');
        let end = line.match_indices([' ', '\t']).find(ends_the_pattern).map_or(line.len(), |(at, _)| at);
        let owners = single_spaced(line[end..].split('#').next().unwrap_or_default());
        EntryForm { rule: &DEAD_PATTERN, dialect }.entry(&file.path, span_of(&line[..end], text), &line[..end], owners)
    };
    // A line in square brackets opens one of GitLab's sections.
    text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '[', '^'])).filter_map(entry).collect()
}
