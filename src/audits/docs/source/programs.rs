//! The programs that a repository builds, and the names of its packages.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::edits::{EditKind, SourceEdit};
use super::files::FileRole;
use crate::base::repo_path;
use crate::cache::Cache;
use crate::formats::manifests;
use crate::snapshot::Snapshot;

const MANIFESTS: [&str; 6] =
    ["Cargo.toml", "Package.swift", "composer.json", "go.mod", "package.json", "pyproject.toml"];
/// Beside its manifest, each makes a program of the package.
const MAIN_FILES: [&str; 2] = ["main.go", "src/main.rs"];
/// Each file or folder in one of these is a program.
const PROGRAM_FOLDERS: [&str; 3] = ["cmd/", "exe/", "src/bin/"];

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct OwnNames {
    pub programs: BTreeSet<String>,
    /// Without a scope or a host.
    pub packages: BTreeSet<String>,
}

impl OwnNames {
    pub fn of(snapshot: &Snapshot, cache: &Cache) -> Self {
        let mut own = Self::default();
        let paths = MANIFESTS.iter().flat_map(|name| snapshot.paths_containing(name));
        for path in paths.filter(|path| is_a_manifest(path)) {
            let read = || snapshot.text(path).map(|text| Self::in_manifest(path, text.as_str())).unwrap_or_default();
            let declared: Self = match snapshot.entry(path).and_then(|entry| entry.id) {
                Some(blob) => cache.get_or_insert(("own names", path, blob), read),
                None => read(),
            };
            let has = |main: &&str| snapshot.entry(&repo_path::child(repo_path::parent(path), main)).is_some();
            if MAIN_FILES.iter().any(has) {
                own.programs.extend(declared.packages.iter().cloned());
            }
            own.programs.extend(declared.programs);
            own.packages.extend(declared.packages);
        }
        let paths = PROGRAM_FOLDERS.iter().flat_map(|folder| snapshot.paths_containing(folder));
        own.programs.extend(paths.filter_map(program_at).map(str::to_owned));
        own
    }

    fn in_manifest(path: &str, source: &str) -> Self {
        let Some(format) = manifests::format_with_versions(path) else { return Self::default() };
        let manifest = format.parse_or_unknown(path, source);
        let is_a_version = |segment: &&str| segment.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok());
        let package = manifest.package.as_deref().and_then(|name| name.rsplit('/').find(|it| !is_a_version(it)));
        Self {
            packages: package.map(str::to_owned).into_iter().collect(),
            programs: manifest.programs.into_keys().collect(),
        }
    }

    pub fn may_change_with(edit: &SourceEdit) -> bool {
        let path = edit.new.path.as_str();
        if is_a_manifest(path) {
            return Self::in_manifest(path, edit.old.source()) != Self::in_manifest(path, edit.new.source());
        }
        let is_a_main_file = MAIN_FILES.iter().any(|main| repo_path::ends_with(path, main));
        edit.kind != EditKind::Edited && (is_a_main_file || program_at(path).is_some())
    }
}

fn is_a_manifest(path: &str) -> bool {
    MANIFESTS.contains(&repo_path::file_name(path)) && FileRole::of(path) == FileRole::Product
}

/// The `kiln` of `cmd/kiln/main.go`, `src/bin/kiln.rs` and `exe/kiln`.
fn program_at(path: &str) -> Option<&str> {
    let (directory, name) = (repo_path::parent(path), repo_path::file_name(path));
    let is_below = |folder: &str| repo_path::ends_with(repo_path::parent(directory), folder);
    let program = match name {
        "main.go" if is_below("cmd") => repo_path::file_name(directory),
        "main.rs" if is_below("src/bin") => repo_path::file_name(directory),
        _ if repo_path::ends_with(directory, "src/bin") => name.strip_suffix(".rs")?,
        _ if directory == "exe" => name,
        _ => return None,
    };
    if FileRole::of(path) == FileRole::Product { Some(program) } else { None }
}
