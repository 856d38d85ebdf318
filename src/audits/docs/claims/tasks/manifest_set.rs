//! The manifests of one snapshot, each listed and parsed when it is first asked for.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use crate::audits::docs::memo::Memo;
use crate::audits::docs::{classify, vocabulary};
use crate::base::repo_path;
use crate::formats::glob::Glob;
use crate::formats::manifests::{IncludeBase, Manifest, ManifestFormat};
use crate::snapshot::Snapshot;

/// How many files are followed for their includes, from one manifest.
const MOST_INCLUDES: usize = 64;

pub struct ManifestSet<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// By the id of the format.
    listed: Memo<&'static str, Vec<&'a str>>,
    /// By a text in their paths.
    found: Memo<&'static str, Vec<&'a str>>,
    parsed: Memo<(&'static str, String), Manifest>,
    unread: Mutex<BTreeSet<String>>,
}

impl<'a> ManifestSet<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            listed: Memo::default(),
            found: Memo::default(),
            parsed: Memo::default(),
            unread: Mutex::default(),
        }
    }

    /// Every manifest in this format, without the files that they include.
    pub(super) fn paths(&self, format: &ManifestFormat) -> Arc<Vec<&'a str>> {
        self.listed.get(format.id, || {
            self.snapshot.files_below("").map(|(path, _)| path).filter(|path| format.is_manifest(path)).collect()
        })
    }

    /// The files whose path holds this text.
    pub(super) fn paths_containing(&self, text: &'static str) -> Arc<Vec<&'a str>> {
        self.found.get(text, || self.snapshot.paths_containing(text).collect())
    }

    pub(super) fn in_directory(&self, format: &ManifestFormat, directory: &str) -> Vec<&'a str> {
        self.paths(format).iter().copied().filter(|path| repo_path::parent(path) == directory).collect()
    }

    /// A file that cannot be read, or is not there, gives [`Manifest::unknown`]: the build may make an included file.
    pub(super) fn parsed(&self, format: &ManifestFormat, path: &str) -> Arc<Manifest> {
        self.parsed.get((format.id, path.to_owned()), || {
            if !format.can_be_given(path) || !self.snapshot.contains(path) {
                return Manifest::unknown();
            }
            self.read(format, path).unwrap_or_else(|cause| {
                if is_in_use(path) {
                    let mut unread = self.unread.lock().unwrap_or_else(PoisonError::into_inner);
                    unread.insert(format!("`{path}` was not read: {cause}"));
                }
                Manifest::unknown()
            })
        })
    }

    fn read(&self, format: &ManifestFormat, path: &str) -> Result<Manifest, String> {
        let text = self.snapshot.text(path).map_err(|cause| cause.to_string())?;
        format.parse(path, text.as_str()).map_err(|error| error.message)
    }

    /// A sentence for each manifest that was asked for and could not be read.
    pub fn unread(&self) -> BTreeSet<String> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Each manifest, followed by the files that it includes, directly or not.
    pub(super) fn with_includes(&self, format: &ManifestFormat, manifests: &[&str]) -> Vec<String> {
        manifests.iter().flat_map(|manifest| self.files_read_for(format, manifest)).collect()
    }

    fn files_read_for(&self, format: &ManifestFormat, manifest: &str) -> Vec<String> {
        let mut files = vec![manifest.to_owned()];
        for index in 0..MOST_INCLUDES {
            let Some(file) = files.get(index).cloned() else { break };
            let parsed = self.parsed(format, &file);
            let Some(rules) = &format.includes else { break };
            let base = match rules.base {
                IncludeBase::FirstManifest => repo_path::parent(manifest),
                IncludeBase::IncludingFile => repo_path::parent(&file),
            };
            for path in parsed.includes.iter().flat_map(|include| self.included_paths(base, include)) {
                if !files.contains(&path) {
                    files.push(path);
                }
            }
        }
        files
    }

    /// The matches of a glob, or else the one path, whether or not it exists.
    fn included_paths(&self, base: &str, include: &str) -> Vec<String> {
        let path = repo_path::join(base, include).unwrap_or_default();
        if path.contains('*')
            && let Some(glob) = Glob::new(&path)
        {
            let candidates = self.snapshot.files_below(glob.prefix()).map(|(path, _)| path);
            return candidates.filter(|path| glob.matches(path)).map(str::to_owned).collect();
        }
        vec![path]
    }
}

/// Fixtures, vendored code and templates hold manifests that no command reads, and that need not parse.
pub fn is_in_use(manifest: &str) -> bool {
    !classify::is_foreign(manifest) && !manifest.contains("template")
}

/// Whether it belongs to an example or a test, and not to the project itself.
pub fn is_a_sample(manifest: &str) -> bool {
    let mut folders = repo_path::parent(manifest).split('/');
    folders.any(|name| vocabulary::SAMPLE_WORDS.contains(name) || vocabulary::TEST_WORDS.contains(name))
}
