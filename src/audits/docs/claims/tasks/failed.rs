//! A command whose task is not where it would look, with all that a decision on it may use.

use super::history::TaskHistory;
use super::invocation::Invocation;
use super::manifest_set::ManifestSet;
use super::runner::{TaskDefinition, TaskKind, TaskProblem};
use crate::audits::docs::Doc;
use crate::audits::docs::claims::Evidence;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::view::View;
use crate::formats::manifests::Manifest;
use crate::git::ObjectId;

pub(super) struct FailedTask<'c, 'a> {
    pub view: &'c View<'a>,
    pub manifests: &'c ManifestSet<'a>,
    pub history: &'c TaskHistory<'a>,
    pub doc: &'c Doc,
    pub invocation: &'c Invocation,
    /// All those in the doc.
    pub invocations: &'c [Invocation],
    pub problem: &'c TaskProblem,
    pub mention: Mention,
    pub evidence: &'c Evidence<'c, TaskDefinition>,
}

impl FailedTask<'_, '_> {
    pub fn name(&self) -> &str {
        &self.invocation.request.name
    }

    pub fn kind(&self) -> &'static dyn TaskKind {
        self.invocation.kind
    }

    /// The files in which it was looked for.
    pub fn searched(&self) -> &[String] {
        match self.problem {
            TaskProblem::Undefined { searched, .. } => searched,
            TaskProblem::DefinedElsewhere(_) | TaskProblem::NoSuchWorkspace(_) => &[],
        }
    }

    /// The tasks of this name in other manifests, the likeliest first.
    pub fn namesakes(&self) -> &[TaskDefinition] {
        match self.problem {
            TaskProblem::DefinedElsewhere(namesakes) => namesakes,
            TaskProblem::Undefined { .. } | TaskProblem::NoSuchWorkspace(_) => &[],
        }
    }

    pub fn manifest_at(&self, commit: ObjectId, file: &str) -> Manifest {
        self.history.manifest_at(self.kind().format(), commit, file)
    }

    pub fn was_defined_in(&self, file: &str, commit: ObjectId) -> bool {
        self.kind().names_in(&self.manifest_at(commit, file)).contains(&self.name())
    }
}
