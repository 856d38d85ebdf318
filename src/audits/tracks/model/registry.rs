//! Registry entries, from a `meta.yaml` or from a line of `tracks.yaml`.

use std::sync::Arc;

use super::TrackState;
use super::file::{StateFile, YamlMap};
use crate::audits::tracks::problems::Problems;
use crate::finding::Location;
use crate::formats::Span;
use crate::formats::entries::MapEntry;
use crate::formats::yaml::{Node, Value};
use crate::snapshot::Snapshot;

/// What the registry says of one track.
#[derive(Clone)]
pub struct TrackRecord {
    pub id: String,
    pub state: TrackState,
    /// The entry's key, or the start of its `meta.yaml`.
    pub location: Location,
    /// `None` if it did not parse.
    pub fields: Option<YamlMap>,
    /// Whether it stands between conflict markers.
    pub is_in_conflict: bool,
}

impl TrackRecord {
    fn new(id: &str, location: Location, fields: Option<YamlMap>) -> Self {
        let status = fields.as_ref().and_then(|fields| TrackState::from_status(fields.text("status")?.1));
        Self {
            id: id.to_owned(),
            state: status.unwrap_or(TrackState::InvalidStatus),
            location,
            fields,
            is_in_conflict: false,
        }
    }

    /// Where its status is written.
    pub fn status_location(&self) -> Location {
        let written = self.fields.as_ref().and_then(|fields| fields.text_location("status"));
        written.unwrap_or_else(|| self.location.clone())
    }
}

/// A `meta.yaml` that cannot be read still registers its track.
pub fn read_meta(snapshot: &Snapshot, path: String, id: &str) -> Option<(TrackRecord, Problems)> {
    snapshot.entry(&path)?;
    let (location, mut problems) = (Location::file(&path), Problems::default());
    let mut fields = StateFile::read(snapshot, path, &mut problems).and_then(|file| file.map(id, &mut problems));
    if let Some(empty) = fields.take_if(|fields| fields.map.value == Value::Null) {
        problems.add(empty.file.at(&(0..0)), id, "it is empty");
    }
    Some((TrackRecord::new(id, location, fields), problems))
}

/// `tracks.yaml`.
pub struct CentralRegistry {
    pub file: Arc<StateFile>,
    pub entries: Vec<MapEntry>,
    /// In the file's order, repeats included.
    pub records: Vec<TrackRecord>,
    pub parses_fully: bool,
    /// Whether its tracks stand under a `tracks:` key.
    pub is_nested: bool,
}

impl CentralRegistry {
    pub fn read(snapshot: &Snapshot, path: String) -> (Option<Self>, Problems) {
        let mut problems = Problems::default();
        let Some(file) = StateFile::read(snapshot, path, &mut problems) else { return (None, problems) };
        let entries = file.entries(&mut problems);
        let (mut records, mut is_nested) = (Vec::new(), false);
        for entry in &entries {
            let mut add_record = |id: &str, span: &Span, value: Option<&Node>| {
                let fields = match value {
                    Some(map @ Node { value: Value::Map(_), .. }) => {
                        Some(YamlMap { file: file.clone(), map: Arc::new(map.clone()) })
                    }
                    Some(_) => {
                        problems.add(file.at(span), id, "expected the track's fields, as a JSON object");
                        None
                    }
                    // Its syntax error is among the problems already.
                    None => None,
                };
                records.push(TrackRecord {
                    is_in_conflict: entry.disputed,
                    ..TrackRecord::new(id, file.at(span), fields)
                });
            };
            match &entry.value {
                Ok(value) if is_wrapper(&entry.key, value) => {
                    is_nested = true;
                    for (key, fields) in value.pairs() {
                        add_record(key.as_str().unwrap_or_default(), &key.span, Some(fields));
                    }
                }
                value => add_record(&entry.key, &entry.key_span, value.as_ref().ok()),
            }
        }
        (Some(Self { file, entries, records, parses_fully: problems.is_empty(), is_nested }), problems)
    }
}

/// A hand-written `tracks:` that holds the tracks, as opposed to a track of that name.
fn is_wrapper(key: &str, value: &Node) -> bool {
    let is_map_of_tracks = !value.pairs().is_empty() && value.text_field("status").is_none();
    key == "tracks" && (value.is_blank() || is_map_of_tracks)
}
