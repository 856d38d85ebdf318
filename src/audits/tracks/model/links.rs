//! Dependencies and conflict pairs, from the `meta.yaml` files and the two side files.

use std::sync::Arc;

use super::file::{StateFile, YamlMap};
use super::registry::TrackRecord;
use crate::audits::tracks::problems::Problems;
use crate::finding::{Fix, Location, Safety};
use crate::formats::entries::MapEntry;
use crate::formats::yaml::{Node, Value};
use crate::formats::{Span, yaml_edit};
use crate::snapshot::Snapshot;

/// `deps.yaml` or `conflicts.yaml`.
pub struct SideFile {
    pub file: Arc<StateFile>,
    pub entries: Vec<MapEntry>,
}

impl SideFile {
    pub fn read(snapshot: &Snapshot, path: String, problems: &mut Problems) -> Option<Arc<Self>> {
        let file = StateFile::read(snapshot, path, problems)?;
        let mut entries = file.entries(problems);
        // A hand-written `deps: {}` means that there are none.
        let is_heading = |key: &str| ["tracks", "deps", "dependencies", "conflicts", "pairs"].contains(&key);
        entries.retain(|entry| !(is_heading(&entry.key) && entry.value.as_ref().is_ok_and(Node::is_blank)));
        Some(Arc::new(Self { file, entries }))
    }
}

/// Where a link is written.
pub enum LinkSource {
    /// An item of the list under this key of a `meta.yaml`.
    Meta { fields: YamlMap, key: &'static str, item: usize },
    /// An entry of a side file, or an item of its list.
    Side { side: Arc<SideFile>, entry: usize, item: Option<usize> },
}

impl LinkSource {
    pub fn file(&self) -> &StateFile {
        match self {
            Self::Meta { fields, .. } => &fields.file,
            Self::Side { side, .. } => &side.file,
        }
    }

    pub fn is_side_file(&self) -> bool {
        matches!(self, Self::Side { .. })
    }

    /// Whether it stands between conflict markers.
    pub fn is_in_conflict(&self) -> bool {
        matches!(self, Self::Side { side, entry, .. } if side.entries[*entry].disputed)
    }

    /// The item, or the entry's value.
    pub fn node(&self) -> Option<&Node> {
        match self {
            Self::Meta { fields, key, item } => fields.map.get(key)?.items().get(*item),
            Self::Side { side, entry, item } => {
                let value = side.entries[*entry].value.as_ref().ok()?;
                item.map_or(Some(value), |item| value.items().get(item))
            }
        }
    }

    pub fn removal(&self, safety: Safety, summary: impl Into<String>) -> Option<Fix> {
        let text = self.file().source();
        let splices = match self {
            Self::Meta { fields, key, item } => {
                let (key, list) = fields.map.pair(key)?;
                yaml_edit::remove_item(text, &key.span, list, *item)?
            }
            Self::Side { side, entry, item } => {
                let entry = &side.entries[*entry];
                match item {
                    Some(item) => yaml_edit::remove_item(text, &entry.key_span, entry.value.as_ref().ok()?, *item)?,
                    None => vec![yaml_edit::remove_entry(text, entry)],
                }
            }
        };
        self.file().fix(safety, summary, splices)
    }
}

/// From a track to its prerequisite, or to a track that it conflicts with.
pub struct TrackLink {
    pub from: String,
    pub to: String,
    pub source: LinkSource,
    pub span: Span,
}

impl TrackLink {
    pub fn location(&self) -> Location {
        self.source.file().at(&self.span)
    }

    /// The two ids, the lower first.
    pub fn ends(&self) -> [&str; 2] {
        if self.from <= self.to { [&self.from, &self.to] } else { [&self.to, &self.from] }
    }
}

/// A well-formed entry of `deps.yaml`.
pub struct DepsEntry {
    pub id: String,
    pub location: Location,
    pub source: LinkSource,
}

#[derive(Default)]
pub struct TrackLinks {
    /// Those of the `meta.yaml` files come first.
    pub dependencies: Vec<TrackLink>,
    pub conflicts: Vec<TrackLink>,
    pub deps_entries: Vec<DepsEntry>,
    pub deps_file: Option<Arc<SideFile>>,
}

impl TrackLinks {
    pub fn read_meta(&mut self, record: &TrackRecord) -> Problems {
        let mut problems = Problems::default();
        self.dependencies.extend(links_in_meta(record, MetaList::Deps, &mut problems));
        self.conflicts.extend(links_in_meta(record, MetaList::Conflicts, &mut problems));
        problems
    }

    pub fn read_deps(&mut self, side: Arc<SideFile>, problems: &mut Problems) {
        for (index, entry) in side.entries.iter().enumerate() {
            let Ok(list) = &entry.value else { continue };
            let Some(ids) = track_ids(list) else {
                problems.add(side.file.at(&entry.key_span), &entry.key, "expected a list of track ids");
                continue;
            };
            let source = |item| LinkSource::Side { side: side.clone(), entry: index, item };
            self.deps_entries.push(DepsEntry {
                id: entry.key.clone(),
                location: side.file.at(&entry.key_span),
                source: source(None),
            });
            self.dependencies.extend(ids.iter().zip(list.items()).enumerate().map(|(item, (id, node))| TrackLink {
                from: entry.key.clone(),
                to: (*id).to_owned(),
                source: source(Some(item)),
                span: node.span.clone(),
            }));
        }
        self.deps_file = Some(side);
    }

    pub fn read_conflicts(&mut self, side: Arc<SideFile>, problems: &mut Problems) {
        for (index, entry) in side.entries.iter().enumerate() {
            let Ok(value) = &entry.value else { continue };
            let ids: Vec<_> = entry.key.split('/').map(str::trim).collect();
            match (&ids[..], &value.value) {
                ([from, to], Value::Map(_) | Value::Null) if !from.is_empty() && !to.is_empty() => {
                    self.conflicts.push(TrackLink {
                        from: (*from).to_owned(),
                        to: (*to).to_owned(),
                        source: LinkSource::Side { side: side.clone(), entry: index, item: None },
                        span: entry.key_span.clone(),
                    });
                }
                _ => problems.add(side.file.at(&entry.key_span), &entry.key, "expected `<id>/<id>: {fields}`"),
            }
        }
    }
}

/// The two lists of a `meta.yaml`.
#[derive(Clone, Copy)]
enum MetaList {
    Deps,
    Conflicts,
}

fn links_in_meta(record: &TrackRecord, list: MetaList, problems: &mut Problems) -> Vec<TrackLink> {
    let (key, expected) = match list {
        MetaList::Deps => ("deps", "expected a track id"),
        MetaList::Conflicts => ("conflicts", "expected a map with a `peer`"),
    };
    let mut links = Vec::new();
    let Some(fields) = &record.fields else { return links };
    let Some((written_key, value)) = fields.map.pair(key) else { return links };
    if value.items().is_empty() && !value.is_blank() {
        problems.add(fields.file.at(&written_key.span), key, &format!("`{key}` must be a list"));
    }
    for (item, node) in value.items().iter().enumerate() {
        let target = match list {
            MetaList::Deps => node.as_str().map(|id| (node, id)),
            MetaList::Conflicts => node.text_field("peer"),
        };
        match target {
            Some((written, id)) => links.push(TrackLink {
                from: record.id.clone(),
                to: id.to_owned(),
                source: LinkSource::Meta { fields: fields.clone(), key, item },
                span: written.span.clone(),
            }),
            None => problems.add(fields.file.at(&node.span), key, expected),
        }
    }
    links
}

/// `None` unless the value is blank or a list of scalars.
fn track_ids(value: &Node) -> Option<Vec<&str>> {
    if value.items().is_empty() && !value.is_blank() {
        return None;
    }
    value.items().iter().map(Node::as_str).collect()
}
