//! What a runner's file must supply: a [`Runner`], and a [`TaskKind`] for each sort of thing that it can be asked for.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::manifest_set::ManifestSet;
use crate::audits::docs::claims::Resolution;
use crate::finding::Reason;
use crate::formats::manifests::{Manifest, ManifestFormat};
use crate::formats::shell::Word;

pub(super) static MAY_BE_A_PROGRAM: Reason =
    Reason::new("may-be-a-program", "without a script of this name, the command may run an installed program");

pub(super) struct Runner {
    /// The names that it is run by.
    pub programs: &'static [&'static str],
    pub format: &'static ManifestFormat,
    /// Whether a file other than a manifest decides a result just by being there, though no command names it.
    pub is_task_file: fn(path: &str) -> bool,
    /// The commands in a sentence that cannot be mistaken for English.
    pub commands_in_prose: fn(text: &str) -> Vec<&str>,
    /// `scope` comes with the directory of any earlier `cd`, and the runner's flags may change it.
    pub read_arguments: fn(program: &str, arguments: &[Word], scope: &mut TaskScope) -> Vec<NamedTask>,
}

/// A task that a command line asks for.
pub(super) struct NamedTask {
    pub kind: &'static dyn TaskKind,
    /// Its span may hold a shorthand, as `t` is for `test`.
    pub name: Word,
    /// As in [`TaskRequest`].
    pub words_before: Vec<String>,
    /// Whether another name could take this one's place only with `run` before it.
    pub needs_run: fn(name: &str) -> bool,
}

impl NamedTask {
    pub fn new(kind: &'static dyn TaskKind, name: Word) -> Self {
        Self { kind, name, words_before: Vec::new(), needs_run: |_| false }
    }
}

/// A sort of thing that a runner can be asked for, such as a make target or a Cargo binary.
///
/// The provided methods suit one that is listed in [`Manifest::tasks`].
pub(super) trait TaskKind: Sync {
    /// As in "there is no target `lint`".
    fn noun(&self) -> &'static str;

    fn format(&self) -> &'static ManifestFormat;

    fn evidence(&self) -> TaskEvidence {
        TaskEvidence::ListIsComplete
    }

    /// What the request refers to in the snapshot of `manifests`, which may be an earlier one.
    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution;

    /// The names of this kind that a manifest defines.
    fn names_in<'m>(&self, manifest: &'m Manifest) -> Vec<&'m str> {
        manifest.tasks.keys().map(String::as_str).collect()
    }

    /// What the edit that removed `name` renamed it to, if it did.
    fn new_name<'m>(&self, name: &str, before: &Manifest, after: &'m Manifest) -> Option<&'m str> {
        renamed_key(name, &before.tasks, &after.tasks)
    }

    /// The files, from a manifest's directory, that may make a task of this name without its being declared.
    fn implied_sources(&self, _name: &str) -> Vec<String> {
        Vec::new()
    }

    /// Whether the command may still run without the task, going by the manifest that had it.
    fn may_run_without(&self, _name: &str, _then: &Manifest) -> bool {
        false
    }
}

/// What it takes to report a task that no manifest lists.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TaskEvidence {
    /// The runner has no others, so it can be inferred to be missing.
    ListIsComplete,
    /// Code, plugins or the reader's own settings can define any task. Only one that was there and went is reported.
    OnlyProof,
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
    /// The earlier tasks and arguments on its line, where they decide whether this word is a task at all.
    pub words_before: Vec<String>,
    pub scope: TaskScope,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct TaskScope {
    pub directory: TaskDirectory,
    pub workspaces: Option<WorkspaceChoice>,
    /// The manifest that a flag such as `-f` gives, as it is written.
    pub file: Option<String>,
}

/// Where a command runs, as it is written.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum TaskDirectory {
    Unstated,
    /// From a `cd` on an earlier line, which may no longer apply.
    Likely(String),
    /// From a flag, or a `cd` on the same line.
    Certain(String),
    WorkspaceRoot,
}

impl TaskDirectory {
    /// Follows a flag such as `-C`.
    pub fn enter(&mut self, directory: &str) {
        *self = Self::Certain(match self {
            Self::Certain(current) => format!("{current}/{directory}"),
            Self::Unstated | Self::Likely(_) | Self::WorkspaceRoot => directory.to_owned(),
        });
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum WorkspaceChoice {
    All,
    /// Each is a package's name or directory, or a glob of either.
    Filters(Vec<String>),
}

impl WorkspaceChoice {
    pub fn filters(&self) -> &[String] {
        match self {
            Self::All => &[],
            Self::Filters(filters) => filters,
        }
    }
}

pub(super) type TaskResolution = Resolution<TaskDefinition, TaskProblem>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskDefinition {
    pub(super) name: String,
    /// The manifest, a file that it includes, or a source that stands for the task.
    pub(super) file: String,
    /// The file that the runner starts from.
    pub(super) manifest: String,
    pub(super) closeness: TaskCloseness,
}

/// How surely a command means a definition, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum TaskCloseness {
    /// In the first manifest that the command reads.
    Nearest,
    /// In a manifest above that one.
    FartherUp,
    /// In a directory that the text around the command names.
    NamedNearby,
    OnlyOneElsewhere,
    OneOfSeveral,
    /// The command runs an installed program, in this workspace.
    OnlyItsPackage,
}

impl TaskDefinition {
    pub(super) fn new(name: &str, file: &str, manifest: &str) -> Self {
        let closeness = TaskCloseness::Nearest;
        Self { name: name.to_owned(), file: file.to_owned(), manifest: manifest.to_owned(), closeness }
    }

    /// The one that a command most likely means.
    pub(super) fn of(resolution: &TaskResolution) -> Option<&Self> {
        match resolution {
            Resolution::Fails(TaskProblem::DefinedElsewhere(namesakes)) => namesakes.first(),
            other => other.referent(),
        }
    }
}

impl fmt::Display for TaskDefinition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, file, closeness, .. } = self;
        if *closeness == TaskCloseness::OnlyItsPackage {
            return write!(formatter, "the program `{name}`, in the package of `{file}`");
        }
        write!(formatter, "the definition of `{name}` in `{file}`")
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum TaskProblem {
    /// It is not where the command would look first, but the doc may leave it to the reader where to run it. There
    /// is at least one definition, and the likeliest comes first.
    DefinedElsewhere(Vec<TaskDefinition>),
    Undefined {
        /// The files that the command would read.
        searched: Vec<String>,
        /// Why it is reported only if it can be shown to have been removed.
        doubt: Option<&'static Reason>,
        /// Whether one of those files has another task that starts with the same word, and not a stock one.
        has_relatives: bool,
    },
    /// With the filters, which select nothing.
    NoSuchWorkspace(String),
}

impl TaskProblem {
    pub(super) fn undefined(searched: Vec<String>, doubt: Option<&'static Reason>) -> Self {
        Self::Undefined { searched, doubt, has_relatives: false }
    }
}
