//! The kind of task that most runners have: a name that a manifest lists.

use super::manifest_set::{self, ManifestSet};
use super::runner::{TaskCloseness, TaskDefinition, TaskEvidence, TaskKind, TaskProblem, TaskRequest, TaskResolution};
use super::search::{MAY_BE_DEFINED, TaskSearch};
use crate::audits::docs::claims::Resolution;
use crate::base::repo_path;
use crate::formats::manifests::ManifestFormat;

pub(super) struct ListedTask {
    pub noun: &'static str,
    pub format: &'static ManifestFormat,
    pub evidence: TaskEvidence,
    pub lookup: TaskLookup,
    /// Whether the runner may get a task of this name from something other than these manifests.
    pub has_another_source: fn(name: &str, manifests: &ManifestSet) -> bool,
}

#[derive(Clone, Copy)]
pub(super) enum TaskLookup {
    WorkingDirectory,
    /// The runner gathers its tasks from files in several folders.
    AnyManifest,
}

impl TaskKind for ListedTask {
    fn noun(&self) -> &'static str {
        self.noun
    }

    fn format(&self) -> &'static ManifestFormat {
        self.format
    }

    fn evidence(&self) -> TaskEvidence {
        self.evidence
    }

    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let resolution = match self.lookup {
            TaskLookup::WorkingDirectory => {
                TaskSearch { format: self.format, manifests, request, doc_path }.in_working_directory()
            }
            TaskLookup::AnyManifest => in_any_manifest(self, &request.name, doc_path, manifests),
        };
        if resolution.fails() && (self.has_another_source)(&request.name, manifests) {
            return Resolution::Unknown(&MAY_BE_DEFINED);
        }
        resolution
    }
}

/// For a runner that does not care in which file a task is.
pub(super) fn in_any_manifest(
    kind: &dyn TaskKind,
    name: &str,
    doc_path: &str,
    manifests: &ManifestSet,
) -> TaskResolution {
    let mut paths = manifests.paths(kind.format()).to_vec();
    paths.retain(|path| manifest_set::is_in_use(path));
    let parsed = |path: &str| manifests.parsed(kind.format(), path);
    if let Some(path) = paths.iter().find(|path| kind.names_in(&parsed(path)).contains(&name)) {
        let is_in_a_sample =
            !repo_path::is_within(doc_path, repo_path::parent(path)) && manifest_set::is_a_sample(path);
        let closeness = if is_in_a_sample { TaskCloseness::OnlyOneElsewhere } else { TaskCloseness::Nearest };
        return Resolution::Holds(TaskDefinition { closeness, ..TaskDefinition::new(name, path, path) });
    }
    if paths.iter().any(|path| parsed(path).has_pattern_for(name)) {
        return Resolution::Unknown(&MAY_BE_DEFINED);
    }
    Resolution::Fails(TaskProblem::undefined(paths.into_iter().map(str::to_owned).collect(), None))
}
