//! The earlier versions of manifests, to find the commit that removed a task.

use std::sync::Arc;

use crate::audits::docs::memo::Memo;
use crate::base::text::Text;
use crate::base::{limits, repo_path};
use crate::formats::manifests::{Manifest, ManifestFormat};
use crate::git::{ObjectId, Touch};
use crate::snapshot::Past;

/// How many manifests have their history read, for one task.
pub(super) const MOST_MANIFESTS_TRACED: usize = 8;

/// The edit after which a task was no longer defined.
pub(super) struct TaskRemoval {
    pub file: String,
    pub removed_by: RemovedBy,
    pub before: Arc<Manifest>,
    pub after: Arc<Manifest>,
}

pub(super) enum RemovedBy {
    ThisChange,
    Commit(ObjectId),
}

pub(super) struct EarlierManifest {
    /// The commit that made it.
    pub commit: ObjectId,
    /// Empty if that commit removed the file.
    pub text: Text,
}

pub(super) struct TaskHistory<'a> {
    past: &'a Past,
    versions: Memo<String, Vec<EarlierManifest>>,
}

impl<'a> TaskHistory<'a> {
    pub fn new(past: &'a Past) -> Self {
        Self { past, versions: Memo::default() }
    }

    /// Newest first.
    pub fn versions(&self, file: &str) -> Arc<Vec<EarlierManifest>> {
        self.versions.get(file.to_owned(), || {
            let Some(history) = self.past.history() else { return Vec::new() };
            let version_of = |touch: Touch| {
                let commit = touch.commit.id;
                EarlierManifest { commit, text: Text::decode(self.past.read_at(commit, file).unwrap_or_default()) }
            };
            history.touches(file).take(limits::VERSIONS_SEARCHED).map(version_of).collect()
        })
    }

    /// The last commit that removed `name` from the first of `files` that ever had it.
    pub fn removal_from(
        &self,
        format: &ManifestFormat,
        files: &[String],
        name: &str,
        defines_it: impl Fn(&Manifest) -> bool,
    ) -> Option<TaskRemoval> {
        for file in files.iter().take(MOST_MANIFESTS_TRACED) {
            let parse = |version: &EarlierManifest| Arc::new(format.parse_or_unknown(file, version.text.as_str()));
            let versions = self.versions(file);
            for (newer, older) in versions.iter().zip(versions.iter().skip(1)) {
                // Searching the text first spares most of the parsing.
                if !older.text.as_str().contains(name) {
                    continue;
                }
                let before = parse(older);
                if defines_it(&before) {
                    let removed_by = RemovedBy::Commit(newer.commit);
                    return Some(TaskRemoval { file: file.clone(), removed_by, before, after: parse(newer) });
                }
            }
        }
        None
    }

    /// Each time that a commit removed a file.
    pub fn removed_files(&self) -> impl Iterator<Item = Touch<'a>> {
        self.past.history().into_iter().flat_map(|history| history.removals_below(""))
    }

    /// The removed manifests that may have been this package's.
    pub fn removed_manifests_of(&self, format: &ManifestFormat, package: &str) -> impl Iterator<Item = &'a str> {
        let paths = self.removed_files().map(|touch| touch.path);
        paths.filter(move |path| format.is_manifest(path) && is_named_after(path, package))
    }
}

/// Whether a manifest's directory is named after the package, as `crates/cli` is after `acme-cli`.
pub(super) fn is_named_after(manifest: &str, package: &str) -> bool {
    let directory_name = repo_path::file_name(repo_path::parent(manifest));
    package.replace('_', "-").ends_with(&directory_name.replace('_', "-"))
}
