//! The fix that registers a track from its `track.yaml`.

use jiff::civil::Date;
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::audits::tracks::model::file::YamlMap;
use crate::audits::tracks::model::registry::CentralRegistry;
use crate::audits::tracks::model::{META_FILE, RegistryLayout, TrackState, TracksModel};
use crate::finding::{Edit, Fix, Safety};
use crate::formats::date;
use crate::formats::yaml_edit::scalar;

/// Makes that fix for any number of tracks.
pub struct Registrar<'a> {
    model: &'a TracksModel<'a>,
    today: Date,
    /// What a leftover `tracks.yaml` says, which is fresher than a `track.yaml`.
    leftover_records: FxHashMap<&'a str, &'a YamlMap>,
    /// What `deps.yaml` lists for each unregistered track.
    prerequisites: FxHashMap<&'a str, Vec<&'a str>>,
}

/// The fields of a new registry entry.
struct NewTrack<'a> {
    title: &'a str,
    status: &'static str,
    track_type: &'a str,
    created: String,
    updated: String,
}

impl<'a> Registrar<'a> {
    pub fn new(model: &'a TracksModel, today: Date) -> Self {
        let listed = model.central.iter().flat_map(|central| &central.records);
        let leftover_records =
            listed.filter_map(|record| Some((record.id.as_str(), record.fields.as_ref()?))).collect();
        let mut prerequisites = FxHashMap::<_, Vec<_>>::default();
        for link in model.links.dependencies.iter().filter(|link| model.state(&link.from) == TrackState::Unregistered) {
            // A prerequisite that can never be met would block the new track for good.
            let state = model.state(&link.to);
            if link.from != link.to
                && !matches!(state, TrackState::Archived | TrackState::Compacted | TrackState::Unknown)
            {
                prerequisites.entry(link.from.as_str()).or_default().push(link.to.as_str());
            }
        }
        Self { model, today, leftover_records, prerequisites }
    }

    pub fn fix(&self, id: &str, track: &YamlMap) -> Option<Fix> {
        if track.map.pairs().is_empty() {
            return None;
        }
        let new_track = self.new_track(id, track);
        match self.model.layout {
            RegistryLayout::PerTrack => Some(self.new_meta(id, &new_track, track.file.newline)),
            RegistryLayout::Central => new_line(self.model.central.as_ref()?, id, &new_track),
        }
    }

    fn new_track<'b>(&'b self, id: &'b str, track: &'b YamlMap) -> NewTrack<'b> {
        let sources = || self.leftover_records.get(id).copied().into_iter().chain([track]);
        let text = |name: &str| sources().find_map(|fields| fields.text(name)).map(|(_, text)| text.trim());
        let in_id = || date::read(id.rsplit_once('_')?.1);
        let created = text("created").and_then(date::read).or_else(in_id).unwrap_or(self.today);
        NewTrack {
            title: text("title").unwrap_or(id),
            status: text("status").and_then(TrackState::from_loose_status).unwrap_or(TrackState::Pending).name(),
            track_type: text("type").unwrap_or("feature"),
            created: created.to_string(),
            updated: text("updated").and_then(date::read).unwrap_or(created).to_string(),
        }
    }

    fn new_meta(&self, id: &str, new_track: &NewTrack, newline: &str) -> Fix {
        let mut lines = vec![
            format!("title: {}", scalar(new_track.title)),
            format!("status: {}", new_track.status),
            format!("type: {}", scalar(new_track.track_type)),
            "approved: false".to_owned(),
            format!("created: {}", scalar(&new_track.created)),
            format!("updated: {}", scalar(&new_track.updated)),
        ];
        if let Some(prerequisites) = self.prerequisites.get(id) {
            lines.push("deps:".to_owned());
            lines.extend(prerequisites.iter().map(|id| format!("- {}", scalar(id))));
        }
        let creation = Edit::Create { path: self.model.file_of(id, META_FILE), text: lines.join(newline) + newline };
        Fix::edits(Safety::Safe, format!("register it as {} and not yet approved", new_track.status), vec![creation])
    }
}

fn new_line(central: &CentralRegistry, id: &str, new_track: &NewTrack) -> Option<Fix> {
    // Kiloforge splits a line at its first colon, with no quoting.
    if central.is_nested || id.contains([':', '\n']) || id.starts_with(['#', ' ']) {
        return None;
    }
    let NewTrack { title, status, track_type, created, updated } = new_track;
    let fields = json!({
        "title": title, "status": status, "type": track_type, "approved": false, "created": created, "updated": updated
    });
    let (entries, newline) = (&central.entries, central.file.newline);
    let (at, text) = match entries.get(entries.partition_point(|entry| entry.key.as_str() < id)) {
        Some(next) => (next.lines.start, format!("{id}: {fields}{newline}")),
        None => (entries.last()?.lines.end, format!("{newline}{id}: {fields}")),
    };
    central.file.fix(
        Safety::Unsafe,
        format!("add it to `tracks.yaml` as {status} and not yet approved"),
        [(at..at, text)],
    )
}
