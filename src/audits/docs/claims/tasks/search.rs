//! Looking for a task as most runners do: in the manifest of the directory that the command runs in, or one above.

use std::cmp::Reverse;

use super::arguments::is_stock;
use super::manifest_set::ManifestSet;
use super::runner::{TaskCloseness, TaskDefinition, TaskDirectory, TaskProblem, TaskRequest, TaskResolution};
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
pub(super) static INSTALLED_PROGRAM: Reason =
    Reason::new("installed-program", "a dependency provides a program of this name");
static UNKNOWN_FILE: Reason =
    Reason::new("task-in-unknown-file", "the command is given a manifest that the repository does not have");
static UNKNOWN_DIRECTORY: Reason =
    Reason::new("task-in-unknown-directory", "the command runs in a directory that the repository does not have");

/// The manifests that a command reads.
pub(super) enum ManifestsRead<'a> {
    Exactly(Vec<&'a str>),
    /// The likeliest first. The doc does not say where it runs, so it may mean any other.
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
        if let Some(written) = &self.request.scope.file {
            return Ok(ManifestsRead::Exactly(vec![self.given_file(written).ok_or(&UNKNOWN_FILE)?]));
        }
        let in_directory = |directory: &str| self.manifests.in_directory(self.format, directory);
        let above_the_doc = || repo_path::ancestors(self.doc_path).flat_map(in_directory).collect::<Vec<_>>();
        let find = |written| find_directory(self.manifests.snapshot, self.doc_path, written);
        Ok(match &self.request.scope.directory {
            TaskDirectory::Unstated => ManifestsRead::Probably(above_the_doc()),
            TaskDirectory::WorkspaceRoot => ManifestsRead::Probably(above_the_doc().into_iter().rev().collect()),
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

    fn given_file(&self, written: &str) -> Option<&'a str> {
        let snapshot = self.manifests.snapshot;
        let mut directories = self.directories();
        directories.sort_by_key(|directory| Reverse(directory.len()));
        let path = directories.iter().find_map(|directory| snapshot.file_at(&repo_path::join(directory, written)?))?;
        snapshot.files_below(repo_path::parent(&path)).map(|(file, _)| file).find(|file| *file == path)
    }

    /// The directories in which the command may run, and those above them.
    pub fn directories(&self) -> Vec<String> {
        let mut directories: Vec<_> = repo_path::ancestors(self.doc_path).map(str::to_owned).collect();
        if let TaskDirectory::Likely(written) | TaskDirectory::Certain(written) = &self.request.scope.directory
            && let Ok(directory) = find_directory(self.manifests.snapshot, self.doc_path, written)
        {
            if matches!(self.request.scope.directory, TaskDirectory::Certain(_)) {
                directories.clear();
            }
            directories.extend(repo_path::with_ancestors(&directory).map(str::to_owned));
        }
        directories
    }

    pub fn among(&self, read: &ManifestsRead) -> TaskResolution {
        let is_exact = matches!(read, ManifestsRead::Exactly(_));
        let nearest_directory = read.paths().first().map(|path| repo_path::parent(path));
        let mut namesakes = Vec::new();
        for definition in read.paths().iter().filter_map(|manifest| self.definition_from(manifest)) {
            if is_exact || Some(repo_path::parent(&definition.manifest)) == nearest_directory {
                return Resolution::Holds(definition);
            }
            namesakes.push(TaskDefinition { closeness: TaskCloseness::FartherUp, ..definition });
        }
        let searched = self.manifests.with_includes(self.format, read.paths());
        if searched.iter().any(|file| self.manifests.parsed(self.format, file).has_pattern_for(&self.request.name)) {
            return namesakes.into_iter().next().map_or(Resolution::Unknown(&MAY_BE_DEFINED), Resolution::Holds);
        }
        let all = self.manifests.paths(self.format);
        if !is_exact {
            let unread = all.iter().filter(|manifest| !read.paths().contains(manifest));
            let others: Vec<_> = unread.filter_map(|manifest| self.definition_from(manifest)).collect();
            let closeness =
                if others.len() == 1 { TaskCloseness::OnlyOneElsewhere } else { TaskCloseness::OneOfSeveral };
            namesakes.extend(others.into_iter().map(|definition| TaskDefinition { closeness, ..definition }));
        }
        if !namesakes.is_empty() {
            return Resolution::Fails(TaskProblem::DefinedElsewhere(namesakes));
        }
        let doubt = if all.is_empty() && searched.is_empty() { Some(&NO_MANIFEST) } else { None };
        let has_relatives = searched.iter().any(|file| self.has_relatives_in(file));
        Resolution::Fails(TaskProblem::Undefined { searched, doubt, has_relatives })
    }

    /// As `snapshots-fix` is of `snapshots-update`.
    fn has_relatives_in(&self, file: &str) -> bool {
        let Some(family) = self.request.name.split_inclusive(['-', ':', '_']).next() else { return false };
        let manifest = self.manifests.parsed(self.format, file);
        family != self.request.name && !is_stock(family) && manifest.tasks.keys().any(|task| task.starts_with(family))
    }

    /// In a manifest, or a file that it includes.
    fn definition_from(&self, manifest: &str) -> Option<TaskDefinition> {
        let name = &self.request.name;
        let files = self.manifests.with_includes(self.format, &[manifest]);
        let file = files.iter().find(|file| self.manifests.parsed(self.format, file).tasks.contains_key(name))?;
        Some(TaskDefinition::new(name, file, manifest))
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
