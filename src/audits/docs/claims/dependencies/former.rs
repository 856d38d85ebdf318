//! The dependencies that manifests had earlier. Most words in a doc never were one, and this table says so quickly.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::audits::docs::claims::tasks::manifest_set::is_in_use;
use crate::audits::docs::life::Life;
use crate::audits::docs::memo::Memo;
use crate::audits::docs::view::View;
use crate::base::text::Text;
use crate::formats::manifests::package_names::package_key;
use crate::formats::manifests::{self, Manifest};
use crate::git::{ObjectId, PastCommit, TouchKind};
use crate::snapshot::Past;

/// Of a manifest with more versions, this many are read, evenly spread. A short-lived dependency may be missed.
const VERSIONS_READ: usize = 16;

/// By the key of a dependency, the manifests that had it.
type ManifestsByKey<'a> = FxHashMap<String, Vec<&'a str>>;

pub(super) struct FormerDependencies<'a> {
    view: View<'a>,
    /// By the commit from which history was read for them.
    tables: Memo<Option<PastCommit>, ManifestsByKey<'a>>,
    /// By blob.
    parsed: Memo<ObjectId, Manifest>,
}

impl<'a> FormerDependencies<'a> {
    pub fn new(view: View<'a>) -> Self {
        Self { view, tables: Memo::default(), parsed: Memo::default() }
    }

    /// It reads history.
    pub fn manifests_that_had(&self, key: &str, life: Life) -> Vec<&'a str> {
        let start = life.history_start();
        self.tables.get(start, || self.table(start)).get(key).cloned().unwrap_or_default()
    }

    /// `None` if the commit has no such file.
    pub fn manifest_at(&self, commit: ObjectId, file: &str) -> Option<Arc<Manifest>> {
        let past = self.view.cx.past;
        let blob = past.blob_at(commit, file).ok()??;
        Some(self.parsed.get(blob, || parse(past, file, blob).unwrap_or_default()))
    }

    fn table(&self, start: Option<PastCommit>) -> ManifestsByKey<'a> {
        let mut table = ManifestsByKey::default();
        let Some(history) = self.view.cx.past.history() else { return table };
        let edits: Vec<_> = history.back_to(start).touches_below("").filter(|it| it.kind != TouchKind::Added).collect();
        for edits in edits.chunk_by(|one, other| one.path == other.path) {
            let file = edits[0].path;
            if manifests::format_with_versions(file).is_none() || !is_in_use(file) {
                continue;
            }
            let sample = edits.iter().step_by(edits.len().div_ceil(VERSIONS_READ)).chain(edits.last());
            for key in self.keys_before(file, sample.map(|edit| edit.commit.id).collect()) {
                table.entry(key).or_default().push(file);
            }
        }
        table
    }

    fn keys_before(&self, file: &str, commits: Vec<ObjectId>) -> BTreeSet<String> {
        let past = self.view.cx.past;
        self.view.histories.cache().get_or_insert(("former dependencies", file, &commits), || {
            let before = |commit: &ObjectId| parse(past, file, past.blob_at(past.first_parent(*commit)?, file).ok()??);
            commits.iter().filter_map(before).flat_map(|it| it.dependencies).map(|name| package_key(&name)).collect()
        })
    }
}

fn parse(past: &Past, file: &str, blob: ObjectId) -> Option<Manifest> {
    let text = Text::decode(past.read_blob(file, blob).ok()?);
    manifests::format_with_versions(file)?.parse(file, text.as_str()).ok()
}
