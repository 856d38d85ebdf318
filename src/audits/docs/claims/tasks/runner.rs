//! What a runner's file must supply: a [`Runner`], and a [`TaskKind`] for each sort of thing that it can be asked for.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::history::{TaskHistory, TaskRemoval};
use super::manifest_set::ManifestSet;
use crate::audits::docs::claims::Resolution;
use crate::finding::Reason;
use crate::formats::manifests::{Manifest, ManifestFormat};
use crate::formats::shell::Word;

pub(super) struct Runner {
    /// The names that it is run by.
    pub programs: &'static [&'static str],
    pub format: &'static ManifestFormat,
    /// Whether a file other than a manifest defines a task just by being there, under a name that is not the file's.
    pub is_task_file: fn(path: &str) -> bool,
    /// The commands in a sentence that cannot be mistaken for English.
    pub commands_in_prose: fn(text: &str) -> Vec<&str>,
    /// `scope` comes with the directory of any earlier `cd`, and the runner's flags may change it.
    pub read_arguments: fn(program: &str, arguments: &[Word], scope: &mut TaskScope) -> Vec<NamedTask>,
}

/// A task that a command line asks for.
pub(super) struct NamedTask {
    pub kind: &'static dyn TaskKind,
    pub name: Word,
}

/// A sort of thing that a runner can be asked for, such as a make target or a Cargo binary.
///
/// The provided methods suit one that is listed in [`Manifest::tasks`].
pub(super) trait TaskKind: Sync {
    /// As in "there is no target `lint`".
    fn noun(&self) -> &'static str;

    fn format(&self) -> &'static ManifestFormat;

    /// What the request refers to in the snapshot of `manifests`, which may be an earlier one.
    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution;

    /// The names of this kind that a manifest defines.
    fn names_in<'m>(&self, manifest: &'m Manifest) -> Vec<&'m str> {
        manifest.tasks.keys().map(String::as_str).collect()
    }

    /// What the edit that removed `name` renamed it to, if it did.
    fn new_name<'m>(&self, name: &str, removal: &'m TaskRemoval) -> Option<&'m str> {
        renamed_key(name, &removal.before.tasks, &removal.after.tasks)
    }

    /// The commit that removed `name`. `searched` are the files in which it was not found.
    fn find_removal(&self, name: &str, searched: &[String], history: &TaskHistory) -> Option<TaskRemoval> {
        history.removal_from(self.format(), searched, name, |manifest| self.names_in(manifest).contains(&name))
    }

    /// Whether history has a workspace of this name. Asked only after [`TaskProblem::NoSuchWorkspace`].
    fn had_workspace(&self, _name: &str, _history: &TaskHistory) -> bool {
        false
    }
}

/// The one new key that has the value which `name` had.
pub(super) fn renamed_key<'m>(
    name: &str,
    before: &BTreeMap<String, String>,
    after: &'m BTreeMap<String, String>,
) -> Option<&'m str> {
    let value = before.get(name)?;
    if value.is_empty() {
        return None;
    }
    let mut twins = after.iter().filter(|(key, other)| *other == value && !before.contains_key(*key));
    match (twins.next(), twins.next()) {
        (Some((key, _)), None) => Some(key),
        _ => None,
    }
}

/// What a command asks for, and where.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct TaskRequest {
    pub name: String,
    pub scope: TaskScope,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct TaskScope {
    pub directory: TaskDirectory,
    pub workspaces: Option<WorkspaceChoice>,
}

/// Where a command runs, as it is written.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum TaskDirectory {
    Unstated,
    /// From a `cd` on an earlier line, which may no longer apply.
    Likely(String),
    /// From a flag, or a `cd` on the same line.
    Certain(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum WorkspaceChoice {
    All,
    /// A package's name or directory, or a glob of either.
    Filter(String),
}

pub(super) type TaskResolution = Resolution<TaskDefinition, TaskProblem>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskDefinition {
    /// The manifest, or the file that it includes.
    pub(super) file: String,
}

impl fmt::Display for TaskDefinition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "its definition in `{}`", self.file)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum TaskProblem {
    /// It is not where the command would look, but the doc may leave it to the prose to say where to run it.
    DefinedElsewhere(TaskDefinition),
    Undefined {
        /// The files that the command would read.
        searched: Vec<String>,
        /// Why it is reported only if it can be shown to have been removed.
        doubt: Option<&'static Reason>,
    },
    /// With the filter that selects nothing.
    NoSuchWorkspace(String),
}
