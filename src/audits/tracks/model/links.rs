//! Dependencies and conflict pairs, from the `meta.yaml` files and the two side files.

use std::sync::Arc;

use super::file::{File, Problems};
use super::registry::{Fields, Record};
use crate::finding::{Fix, Location, Safety};
use crate::formats::entries::MapEntry;
use crate::formats::yaml::{Node, Value};
use crate::formats::{Span, yaml_edit};
use crate::snapshot::Snapshot;

/// `deps.yaml` or `conflicts.yaml`.
pub struct SideFile {
    pub file: Arc<File>,
    pub entries: Vec<MapEntry>,
}

impl SideFile {
    pub fn read(snapshot: &Snapshot, path: String, problems: &mut Problems) -> Option<Arc<Self>> {
        let file = File::read(snapshot, path, problems)?;
        let mut entries = file.entries(problems);
        // A hand-written `deps: {}` means that there are none.
        let is_heading = |key: &str| ["tracks", "deps", "dependencies", "conflicts", "pairs"].contains(&key);
        entries.retain(|entry| !(is_heading(&entry.key) && entry.value.as_ref().is_ok_and(Node::is_blank)));
        Some(Arc::new(Self { file, entries }))
    }
}

/// Where a link is written.
pub enum Origin {
    /// An item of the list under this key of a `meta.yaml`.
    Meta { fields: Fields, key: &'static str, item: usize },
    /// An entry of a side file, or an item of its list.
    Side { side: Arc<SideFile>, entry: usize, item: Option<usize> },
}

impl Origin {
    pub fn file(&self) -> &File {
        match self {
            Self::Meta { fields, .. } => &fields.file,
            Self::Side { side, .. } => &side.file,
        }
    }

    pub fn is_side_file(&self) -> bool {
        matches!(self, Self::Side { .. })
    }

    pub fn is_disputed(&self) -> bool {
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
        let source = self.file().source();
        let splices = match self {
            Self::Meta { fields, key, item } => {
                let (key, list) = fields.map.pair(key)?;
                yaml_edit::remove_item(source, &key.span, list, *item)?
            }
            Self::Side { side, entry, item } => {
                let entry = &side.entries[*entry];
                match item {
                    Some(item) => yaml_edit::remove_item(source, &entry.key_span, entry.value.as_ref().ok()?, *item)?,
                    None => vec![yaml_edit::remove_entry(source, entry)],
                }
            }
        };
        self.file().fix(safety, summary, splices)
    }
}

/// From a track to its prerequisite, or to a track that it conflicts with.
pub struct Link {
    pub from: String,
    pub to: String,
    pub origin: Origin,
    pub span: Span,
}

impl Link {
    pub fn location(&self) -> Location {
        self.origin.file().at(&self.span)
    }

    /// The two ids, the lower first.
    pub fn ends(&self) -> [&str; 2] {
        if self.from <= self.to { [&self.from, &self.to] } else { [&self.to, &self.from] }
    }
}

/// A well-formed entry of `deps.yaml`.
pub struct Key {
    pub id: String,
    pub location: Location,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Links {
    /// Those of the `meta.yaml` files come first.
    pub dependencies: Vec<Link>,
    pub conflicts: Vec<Link>,
    pub keys: Vec<Key>,
    pub deps_file: Option<Arc<SideFile>>,
}

impl Links {
    pub fn read_meta(&mut self, record: &Record) -> Problems {
        let mut problems = Problems::default();
        let Some(fields) = &record.fields else { return problems };
        for (key, links) in [("deps", &mut self.dependencies), ("conflicts", &mut self.conflicts)] {
            let Some((name, list)) = fields.map.pair(key).filter(|(_, list)| !list.is_blank()) else { continue };
            if list.items().is_empty() {
                problems.flaw(&fields.file, name.span.clone(), key, format!("`{key}` must be a list"));
            }
            for (item, node) in list.items().iter().enumerate() {
                let (target, expected) = match key {
                    "deps" => (node.as_str().map(|id| (node, id)), "expected a track id"),
                    _ => (node.text_field("peer"), "expected a map with a `peer`"),
                };
                match target {
                    Some((written, id)) => links.push(Link {
                        from: record.id.clone(),
                        to: id.to_owned(),
                        origin: Origin::Meta { fields: fields.clone(), key, item },
                        span: written.span.clone(),
                    }),
                    None => problems.flaw(&fields.file, node.span.clone(), key, expected),
                }
            }
        }
        problems
    }

    pub fn read_deps(&mut self, side: Arc<SideFile>, problems: &mut Problems) {
        for (index, entry) in side.entries.iter().enumerate() {
            let Ok(list) = &entry.value else { continue };
            let ids: Option<Vec<_>> = list.items().iter().map(Node::as_str).collect();
            let Some(ids) = ids.filter(|ids| !ids.is_empty() || list.is_blank()) else {
                problems.flaw(&side.file, entry.key_span.clone(), &entry.key, "expected a list of track ids");
                continue;
            };
            let origin = |item| Origin::Side { side: side.clone(), entry: index, item };
            self.keys.push(Key {
                id: entry.key.clone(),
                location: side.file.at(&entry.key_span),
                origin: origin(None),
            });
            self.dependencies.extend(ids.iter().zip(list.items()).enumerate().map(|(item, (id, node))| Link {
                from: entry.key.clone(),
                to: (*id).to_owned(),
                origin: origin(Some(item)),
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
                    self.conflicts.push(Link {
                        from: (*from).to_owned(),
                        to: (*to).to_owned(),
                        origin: Origin::Side { side: side.clone(), entry: index, item: None },
                        span: entry.key_span.clone(),
                    });
                }
                _ => problems.flaw(&side.file, entry.key_span.clone(), &entry.key, "expected `<id>/<id>: {fields}`"),
            }
        }
    }
}
