//! What the resolvers of all languages share.

use std::sync::Arc;

use crate::audits::docs::memo::Memo;
use crate::audits::docs::source::files::SourceVersion;
use crate::snapshot::Snapshot;

/// Through how many re-exports a name is followed.
pub const MOST_FILES_FOLLOWED: usize = 200;

/// Where a module, or a name in one, leads.
#[derive(Clone, PartialEq)]
pub enum ImportTarget {
    /// To this file or folder.
    Found(String),
    /// Nowhere. The path is that of the module or package that lacks it.
    Missing(String),
    /// It may be generated, computed or taken from another package.
    Unlisted,
    NotOurs,
}

/// What one file says of a name.
pub enum ModuleAnswer {
    Has,
    /// These files may have it.
    PassesOn(Vec<String>),
    Unlisted,
}

/// The files of a snapshot, each read once.
pub struct ModuleFiles<'a> {
    pub snapshot: &'a Snapshot,
    files: Memo<String, Option<SourceVersion>>,
}

impl<'a> ModuleFiles<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, files: Memo::default() }
    }

    /// `None` if it could not be read, which is logged.
    pub fn read(&self, path: &str) -> Arc<Option<SourceVersion>> {
        self.files.get(path.to_owned(), || Some(SourceVersion::new(path, self.snapshot.read(path).ok()?)))
    }

    pub fn first_file(&self, mut paths: impl Iterator<Item = String>) -> Option<String> {
        paths.find(|path| self.snapshot.entry(path).is_some_and(|entry| entry.kind.is_file()))
    }

    /// Asks a module for a name, and then each file that it re-exports.
    pub fn follow(&self, module: &str, export_of: impl Fn(&SourceVersion) -> ModuleAnswer) -> ImportTarget {
        let (mut paths, mut next, mut is_unlisted) = (vec![module.to_owned()], 0, false);
        while let Some(path) = paths.get(next).cloned() {
            next += 1;
            match (*self.read(&path)).as_ref().map(&export_of) {
                Some(ModuleAnswer::Has) => return ImportTarget::Found(path),
                Some(ModuleAnswer::PassesOn(others)) if paths.len() < MOST_FILES_FOLLOWED => {
                    let unseen: Vec<_> = others.into_iter().filter(|other| !paths.contains(other)).collect();
                    paths.extend(unseen);
                }
                Some(ModuleAnswer::PassesOn(_) | ModuleAnswer::Unlisted) | None => is_unlisted = true,
            }
        }
        if is_unlisted { ImportTarget::Unlisted } else { ImportTarget::Missing(module.to_owned()) }
    }
}

impl ModuleAnswer {
    /// `None` stands for a file that is not in the repository.
    pub fn passed_on(files: impl Iterator<Item = Option<String>>) -> Self {
        files.collect::<Option<_>>().map_or(Self::Unlisted, Self::PassesOn)
    }
}
