//! Tables of what commits did to manifests. They choose the moments at which a command is worth resolving.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::runner::TaskKind;
use crate::audits::docs::life::DocHistories;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::view::View;
use crate::base::text::Text;
use crate::formats::manifests::{Manifest, ManifestFormat};
use crate::git::{ObjectId, PastCommit, Touch, TouchKind};
use crate::snapshot::Past;

/// What commits took from one file. Each list of commits is newest first.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct ManifestLosses {
    /// Every name that it ever defined, with the commits that removed it.
    pub names: BTreeMap<String, Vec<PastCommit>>,
    /// The commits that removed the file, or gave its package another name.
    pub package: Vec<PastCommit>,
}

impl ManifestLosses {
    pub fn removals_of(&self, name: &str) -> &[PastCommit] {
        self.names.get(name).map_or(&[], Vec::as_slice)
    }
}

/// All that the table needs of one version.
#[derive(Default)]
struct VersionNames {
    names: BTreeSet<String>,
    package: Option<String>,
}

pub(super) struct TaskHistory<'a> {
    past: &'a Past,
    docs: Arc<DocHistories<'a>>,
    /// By the id of the format, the noun of the kind of task, and the file.
    losses: Memo<(&'static str, &'static str, String), ManifestLosses>,
    /// By the id of the format.
    files: Memo<&'static str, Vec<&'a str>>,
    removals: OnceLock<Vec<Touch<'a>>>,
}

impl<'a> TaskHistory<'a> {
    pub fn new(view: &View<'a>) -> Self {
        Self {
            past: view.cx.past,
            docs: view.histories.clone(),
            losses: Memo::default(),
            files: Memo::default(),
            removals: OnceLock::new(),
        }
    }

    /// Newest first.
    pub fn touches(&self, file: &str) -> Vec<Touch<'a>> {
        self.past.history().map(|history| history.touches(file).collect()).unwrap_or_default()
    }

    /// Each time that a commit removed a file.
    pub fn removed_files(&self) -> &[Touch<'a>] {
        self.removals.get_or_init(|| self.past.history().into_iter().flat_map(|it| it.removals_below("")).collect())
    }

    /// Every manifest in this format that was ever committed, and every part for one to include.
    pub fn files_ever(&self, format: &ManifestFormat) -> Arc<Vec<&'a str>> {
        self.files.get(format.id, || {
            let touches = self.past.history().into_iter().flat_map(|history| history.touches_below(""));
            let mut paths: Vec<_> = touches.map(|touch| touch.path).collect();
            paths.dedup();
            paths.retain(|path| format.can_read(path));
            paths
        })
    }

    /// Empty if the commit has no such file. It reads no history.
    pub fn manifest_at(&self, format: &ManifestFormat, commit: ObjectId, file: &str) -> Manifest {
        match self.past.blob_at(commit, file) {
            Ok(Some(blob)) => self.parse_blob(format, file, blob).unwrap_or_else(Manifest::unknown),
            Ok(None) => Manifest::default(),
            Err(_) => Manifest::unknown(),
        }
    }

    pub fn losses(&self, kind: &dyn TaskKind, file: &str) -> Arc<ManifestLosses> {
        self.losses.get((kind.format().id, kind.noun(), file.to_owned()), || {
            let touches = self.touches(file);
            let commits: Vec<_> = touches.iter().map(|touch| touch.commit.id).collect();
            let question =
                ("manifest losses", kind.format().id, kind.noun(), file, commits, self.past.history_gap().is_some());
            self.docs.cache().get_or_insert(question, || self.read_losses(kind, file, &touches))
        })
    }

    fn read_losses(&self, kind: &dyn TaskKind, file: &str, touches: &[Touch]) -> ManifestLosses {
        let mut versions = FxHashMap::default();
        let mut names_at = |commit| match self.past.blob_at(commit, file).ok()? {
            Some(blob) => versions.entry(blob).or_insert_with(|| self.names_in_blob(kind, file, blob)).clone(),
            None => Some(Arc::default()),
        };
        let mut losses = ManifestLosses::default();
        for touch in touches {
            let Some(after) = names_at(touch.commit.id) else { continue };
            for name in &after.names {
                losses.names.entry(name.clone()).or_default();
            }
            // A merge has removed only what all of its parents had.
            let parents: Vec<_> = self.past.parents(touch.commit.id).into_iter().filter_map(&mut names_at).collect();
            let Some(first) = parents.first() else { continue };
            for name in first.names.difference(&after.names) {
                if parents.iter().all(|parent| parent.names.contains(name)) {
                    losses.names.entry(name.clone()).or_default().push(*touch.commit);
                }
            }
            let is_renamed = parents.iter().all(|parent| parent.package.is_some() && parent.package != after.package);
            if is_renamed || touch.kind == TouchKind::Removed {
                losses.package.push(*touch.commit);
            }
        }
        losses
    }

    fn names_in_blob(&self, kind: &dyn TaskKind, file: &str, blob: ObjectId) -> Option<Arc<VersionNames>> {
        let manifest = self.parse_blob(kind.format(), file, blob)?;
        let names = kind.names_in(&manifest).into_iter().map(str::to_owned).collect();
        Some(Arc::new(VersionNames { names, package: manifest.package }))
    }

    fn parse_blob(&self, format: &ManifestFormat, file: &str, blob: ObjectId) -> Option<Manifest> {
        let text = Text::decode(self.past.read_blob(file, blob).ok()?);
        format.parse(file, text.as_str()).ok()
    }
}
