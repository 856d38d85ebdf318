//! The programs that a Python package installs: `uv run NAME`, or a name such as `kiln-admin` on its own.

use std::collections::BTreeSet;

use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::listed::in_any_manifest;
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{
    NamedTask, TaskEvidence, TaskKind, TaskRequest, TaskResolution, renamed_key,
};
use crate::audits::docs::claims::tasks::search::{INSTALLED_PROGRAM, NO_MANIFEST};
use crate::audits::docs::edits;
use crate::formats::manifests::{Manifest, ManifestFormat, cargo_toml, package_json, pyproject_toml};
use crate::formats::shell::Word;
use crate::snapshot::Change;

/// Their `run` starts a program of the project's own environment.
const LAUNCHERS: [&str; 5] = ["pdm", "pipenv", "poetry", "rye", "uv"];

/// A program that leaves one of these may go on in another, as when it is rewritten in another language.
static WITH_PROGRAMS: [&ManifestFormat; 3] = [&pyproject_toml::FORMAT, &package_json::FORMAT, &cargo_toml::FORMAT];

/// `first` is the command's first word, and `program` what it comes to run.
pub(in super::super) fn read(first: &Word, program: &Word) -> Option<NamedTask> {
    let is_launched = first != program && LAUNCHERS.contains(&first.as_str());
    let is_distinctive = first == program && program.text.contains(['-', '_']) && !program.text.contains(':');
    if program.text.starts_with("python") || !(is_launched || is_distinctive) {
        return None;
    }
    Some(NamedTask::new(&EntryPoint, program.clone()))
}

/// The names of the programs that a change takes away.
pub fn lost_by(change: &Change) -> BTreeSet<String> {
    let mut lost = BTreeSet::new();
    for format in WITH_PROGRAMS {
        for file in change.files().iter().filter(|file| format.is_manifest(&file.path)) {
            let [old, new] = edits::manifests(change, file, format);
            let kept: BTreeSet<_> = new.installed_names().collect();
            lost.extend(old.installed_names().filter(|name| !kept.contains(name)).map(str::to_owned));
        }
    }
    lost
}

struct EntryPoint;

impl TaskKind for EntryPoint {
    fn noun(&self) -> &'static str {
        "entry point"
    }

    fn format(&self) -> &'static ManifestFormat {
        &pyproject_toml::FORMAT
    }

    fn evidence(&self) -> TaskEvidence {
        TaskEvidence::OnlyProof
    }

    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let paths = manifests.paths(self.format());
        if paths.is_empty() {
            return Resolution::Unknown(&NO_MANIFEST);
        }
        let resolution = in_any_manifest(self, &request.name, doc_path, manifests);
        let installs_it = |format: &&ManifestFormat| {
            let has_it = |path: &&str| manifests.parsed(format, path).installed_names().any(|it| it == request.name);
            manifests.paths(format).iter().any(has_it)
        };
        if resolution.fails() && WITH_PROGRAMS.iter().any(installs_it) {
            return Resolution::Unknown(&INSTALLED_PROGRAM);
        }
        resolution
    }

    fn names_in<'m>(&self, manifest: &'m Manifest) -> Vec<&'m str> {
        manifest.programs.keys().map(String::as_str).collect()
    }

    fn new_name<'m>(&self, name: &str, before: &Manifest, after: &'m Manifest) -> Option<&'m str> {
        renamed_key(name, &before.programs, &after.programs)
    }
}
