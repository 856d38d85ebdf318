//! The `changes` of GitLab's jobs and rules.

use super::{ConfigSource, is_yaml, read_yaml};
use crate::audits::config_paths::DEAD_PATTERN;
use crate::audits::config_paths::dialect::PathDialect;
use crate::audits::config_paths::entry::{ConfigEntry, EntryForm};
use crate::base::repo_path;
use crate::finding::Outcome;
use crate::snapshot::Snapshot;

pub const SOURCE: ConfigSource = ConfigSource { reads: is_yaml, entries };

const PIPELINE: &str = ".gitlab-ci.yml";
const CHANGES: EntryForm = EntryForm { rule: &DEAD_PATTERN, dialect: PathDialect::Shell };

/// In the pipeline, and in the files of this repository that it includes.
fn entries(snapshot: &Snapshot, outcome: &mut Outcome) -> Vec<ConfigEntry> {
    let (mut files, mut entries) = (vec![PIPELINE.to_owned()], Vec::new());
    let mut next = 0;
    while let Some(path) = files.get(next).cloned() {
        next += 1;
        for root in read_yaml(snapshot, &path, &[&DEAD_PATTERN], outcome) {
            for changes in root.find_all("changes") {
                entries.extend(CHANGES.entries(&path, changes.get("paths").unwrap_or(changes)));
            }
            let includes = root.find_all("include");
            let written =
                includes.flat_map(|include| include.texts().chain(include.find_all("local").flat_map(|it| it.texts())));
            for file in written.flat_map(|written| included_files(snapshot, written)) {
                if !files.contains(&file) {
                    files.push(file);
                }
            }
        }
    }
    entries
}

/// A wildcard is taken to include all the YAML below its folder.
fn included_files(snapshot: &Snapshot, written: &str) -> Vec<String> {
    let Some(path) = repo_path::join("", written) else { return Vec::new() };
    match path.split_once('*') {
        Some((start, _)) => {
            let below = snapshot.files_below(repo_path::parent(start)).map(|(path, _)| path);
            below.filter(|path| is_yaml(path)).map(str::to_owned).collect()
        }
        None => Vec::from_iter(snapshot.file_at(&path)),
    }
}
