//! Registry entries, from a `meta.yaml` or from a line of `tracks.yaml`.

use std::sync::Arc;

use super::State;
use super::file::{File, Problems};
use crate::finding::Location;
use crate::formats::entries::MapEntry;
use crate::formats::yaml::{Node, Value};
use crate::snapshot::Snapshot;

#[derive(Clone)]
pub struct Record {
    pub id: String,
    pub state: State,
    /// The entry's key, or the start of its `meta.yaml`.
    pub location: Location,
    /// `None` if it did not parse.
    pub fields: Option<Fields>,
    /// Whether it stands between conflict markers.
    pub disputed: bool,
}

#[derive(Clone)]
pub struct Fields {
    pub file: Arc<File>,
    pub map: Arc<Node>,
}

impl Fields {
    pub fn text(&self, name: &str) -> Option<(&Node, &str)> {
        self.map.text_field(name)
    }
}

impl Record {
    fn new(id: &str, location: Location, fields: Option<Fields>) -> Self {
        let status = fields.as_ref().and_then(|fields| State::from_status(fields.text("status")?.1));
        Self { id: id.to_owned(), state: status.unwrap_or(State::Unclear), location, fields, disputed: false }
    }

    /// Where its status is written.
    pub fn status_location(&self) -> Location {
        let written = self.fields.as_ref().and_then(|fields| Some(fields.file.at(&fields.text("status")?.0.span)));
        written.unwrap_or_else(|| self.location.clone())
    }
}

/// A `meta.yaml` that cannot be read still registers its track.
pub fn read_meta(snapshot: &Snapshot, path: String, id: &str) -> Option<(Record, Problems)> {
    snapshot.entry(&path)?;
    let (location, mut problems) = (Location::file(&path), Problems::default());
    let fields = File::read(snapshot, path, &mut problems).and_then(|file| {
        let map = file.map(id, &mut problems)?;
        if map.value == Value::Null {
            problems.flaw(&file, 0..0, id, "it is empty");
            return None;
        }
        Some(Fields { file, map: Arc::new(map) })
    });
    Some((Record::new(id, location, fields), problems))
}

pub struct CentralRegistry {
    pub file: Arc<File>,
    pub entries: Vec<MapEntry>,
    /// In the file's order, repeats included.
    pub records: Vec<Record>,
    /// Whether all of it parses.
    pub is_sound: bool,
    /// Whether its tracks stand under a `tracks:` key.
    pub is_nested: bool,
}

impl CentralRegistry {
    pub fn read(snapshot: &Snapshot, path: String) -> (Option<Self>, Problems) {
        let mut problems = Problems::default();
        let Some(file) = File::read(snapshot, path, &mut problems) else { return (None, problems) };
        let entries = file.entries(&mut problems);
        let (mut records, mut is_nested) = (Vec::new(), false);
        for entry in &entries {
            let mut record = |id: &str, span: &crate::formats::Span, value: Option<&Node>| {
                let map = value.filter(|value| matches!(value.value, Value::Map(_)));
                if value.is_some() && map.is_none() {
                    problems.flaw(&file, span.clone(), id, "expected the track's fields, as a JSON object");
                }
                let fields = map.map(|map| Fields { file: file.clone(), map: Arc::new(map.clone()) });
                records.push(Record { disputed: entry.disputed, ..Record::new(id, file.at(span), fields) });
            };
            match &entry.value {
                Ok(value) if is_wrapper(&entry.key, value) => {
                    is_nested = true;
                    for (key, fields) in value.pairs() {
                        record(key.as_str().unwrap_or_default(), &key.span, Some(fields));
                    }
                }
                value => record(&entry.key, &entry.key_span, value.as_ref().ok()),
            }
        }
        (Some(Self { file, entries, records, is_sound: problems.is_empty(), is_nested }), problems)
    }
}

/// A hand-written `tracks:` that holds the tracks, as opposed to a track of that name.
fn is_wrapper(key: &str, value: &Node) -> bool {
    key == "tracks" && (value.is_blank() || (!value.pairs().is_empty() && value.text_field("status").is_none()))
}
