//! Looking for a task as most runners do: in the manifest of the directory that the command runs in, or one above.

use super::manifest_set::ManifestSet;
use super::runner::{TaskDefinition, TaskDirectory, TaskProblem, TaskRequest, TaskResolution};
use crate::audits::docs::claims::Resolution;
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::manifests::ManifestFormat;
use crate::snapshot::{Located, Snapshot};

pub(super) static NO_MANIFEST: Reason =
    Reason::new("no-manifest", "the repository has no manifest for this runner, so the command is for another project");
pub(super) static MAY_BE_DEFINED: Reason = Reason::new(
    "task-may-be-defined",
    "a pattern, or a manifest or included file that could not be read, may define it",
);
static UNKNOWN_DIRECTORY: Reason =
    Reason::new("task-in-unknown-directory", "the command runs in a directory that the repository does not have");

/// The manifests that a command reads.
pub(super) enum ManifestsRead<'a> {
    Exactly(Vec<&'a str>),
    /// The doc does not say where it runs, so it may mean any other.
    Probably(Vec<&'a str>),
}

impl<'a> ManifestsRead<'a> {
    pub fn paths(&self) -> &[&'a str] {
        match self {
            Self::Exactly(paths) | Self::Probably(paths) => paths,
        }
    }
}

pub(super) struct TaskSearch<'s, 'a> {
    pub format: &'static ManifestFormat,
    pub manifests: &'s ManifestSet<'a>,
    pub request: &'s TaskRequest,
    pub doc_path: &'s str,
}

impl<'a> TaskSearch<'_, 'a> {
    pub fn in_working_directory(&self) -> TaskResolution {
        match self.manifests_of_working_directory() {
            Ok(read) => self.among(&read),
            Err(reason) => Resolution::Unknown(reason),
        }
    }

    pub fn manifests_of_working_directory(&self) -> Result<ManifestsRead<'a>, &'static Reason> {
        let in_directory = |directory: &str| self.manifests.in_directory(self.format, directory);
        let above_the_doc = || repo_path::ancestors(self.doc_path).flat_map(in_directory).collect::<Vec<_>>();
        let find = |written| find_directory(self.manifests.snapshot, self.doc_path, written);
        Ok(match &self.request.scope.directory {
            TaskDirectory::Unstated => ManifestsRead::Probably(above_the_doc()),
            TaskDirectory::Likely(written) => {
                ManifestsRead::Probably([in_directory(&find(written)?), above_the_doc()].concat())
            }
            TaskDirectory::Certain(written) => {
                let directory = find(written)?;
                let nearest = repo_path::with_ancestors(&directory).map(in_directory).find(|found| !found.is_empty());
                ManifestsRead::Exactly(nearest.unwrap_or_default())
            }
        })
    }

    pub fn among(&self, read: &ManifestsRead) -> TaskResolution {
        let searched = self.manifests.with_includes(self.format, read.paths());
        if let Some(definition) = self.definition_in(&searched) {
            return Resolution::Holds(definition);
        }
        if searched.iter().any(|file| self.manifests.parsed(self.format, file).has_pattern_for(&self.request.name)) {
            return Resolution::Unknown(&MAY_BE_DEFINED);
        }
        let all = self.manifests.paths(self.format);
        let elsewhere = self.definition_in(&self.manifests.with_includes(self.format, &all));
        if let (ManifestsRead::Probably(_), Some(definition)) = (read, elsewhere) {
            return Resolution::Fails(TaskProblem::DefinedElsewhere(definition));
        }
        let doubt = if all.is_empty() { Some(&NO_MANIFEST) } else { None };
        Resolution::Fails(TaskProblem::Undefined { searched, doubt })
    }

    fn definition_in(&self, files: &[String]) -> Option<TaskDefinition> {
        let defines = |file: &&String| self.manifests.parsed(self.format, file).tasks.contains_key(&self.request.name);
        files.iter().find(defines).map(|file| TaskDefinition { file: file.clone() })
    }
}

/// Reads `written` from the doc's directory, then from each one above. One that is nowhere may be a fresh clone, or
/// the reader's own project.
fn find_directory(snapshot: &Snapshot, doc_path: &str, written: &str) -> Result<String, &'static Reason> {
    for base in repo_path::ancestors(doc_path) {
        if let Some(path) = repo_path::join(base, written)
            && let Located::Directory(directory) = snapshot.locate(&path)
        {
            return Ok(directory);
        }
    }
    Err(&UNKNOWN_DIRECTORY)
}
