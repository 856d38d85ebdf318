//! The fix that registers a track from its `track.yaml`.

use jiff::civil::Date;
use rustc_hash::FxHashMap;
use serde_json::json;

use crate::audits::tracks::model::registry::{CentralRegistry, Fields};
use crate::audits::tracks::model::{Layout, META_FILE, Model, State};
use crate::finding::{Edit, Fix, Safety};
use crate::formats::date;
use crate::formats::yaml_edit::scalar;

pub struct Registrar<'a> {
    model: &'a Model<'a>,
    today: Date,
    /// What a leftover `tracks.yaml` says, which is fresher than a `track.yaml`.
    former: FxHashMap<&'a str, &'a Fields>,
    /// What `deps.yaml` lists for each unregistered track.
    prerequisites: FxHashMap<&'a str, Vec<&'a str>>,
}

struct Facts<'a> {
    title: &'a str,
    status: &'static str,
    kind: &'a str,
    created: String,
    updated: String,
}

impl<'a> Registrar<'a> {
    pub fn new(model: &'a Model, today: Date) -> Self {
        let listed = model.central.iter().flat_map(|central| &central.records);
        let former = listed.filter_map(|record| Some((record.id.as_str(), record.fields.as_ref()?))).collect();
        let mut prerequisites = FxHashMap::<_, Vec<_>>::default();
        for link in model.links.dependencies.iter().filter(|link| model.state(&link.from) == State::Unregistered) {
            // A prerequisite that can never be met would block the new track for good.
            let state = model.state(&link.to);
            if link.from != link.to && !matches!(state, State::Archived | State::Compacted | State::Unknown) {
                prerequisites.entry(link.from.as_str()).or_default().push(link.to.as_str());
            }
        }
        Self { model, today, former, prerequisites }
    }

    pub fn fix(&self, id: &str, track: &Fields) -> Option<Fix> {
        if track.map.pairs().is_empty() {
            return None;
        }
        let facts = self.facts(id, track);
        match self.model.layout {
            Layout::PerTrack => Some(self.new_meta(id, &facts, track.file.newline)),
            Layout::Central => new_line(self.model.central.as_ref()?, id, &facts),
        }
    }

    fn facts<'b>(&'b self, id: &'b str, track: &'b Fields) -> Facts<'b> {
        let sources = || self.former.get(id).copied().into_iter().chain([track]);
        let text = |name: &str| sources().find_map(|fields| fields.text(name)).map(|(_, text)| text.trim());
        let in_id = || date::read(id.rsplit_once('_')?.1);
        let created = text("created").and_then(date::read).or_else(in_id).unwrap_or(self.today);
        Facts {
            title: text("title").unwrap_or(id),
            status: text("status").and_then(State::from_loose_status).unwrap_or(State::Pending).name(),
            kind: text("type").unwrap_or("feature"),
            created: created.to_string(),
            updated: text("updated").and_then(date::read).unwrap_or(created).to_string(),
        }
    }

    fn new_meta(&self, id: &str, facts: &Facts, newline: &str) -> Fix {
        let mut lines = vec![
            format!("title: {}", scalar(facts.title)),
            format!("status: {}", facts.status),
            format!("type: {}", scalar(facts.kind)),
            "approved: false".to_owned(),
            format!("created: {}", scalar(&facts.created)),
            format!("updated: {}", scalar(&facts.updated)),
        ];
        if let Some(prerequisites) = self.prerequisites.get(id) {
            lines.push("deps:".to_owned());
            lines.extend(prerequisites.iter().map(|id| format!("- {}", scalar(id))));
        }
        let creation = Edit::Create { path: self.model.file_of(id, META_FILE), text: lines.join(newline) + newline };
        Fix::edits(Safety::Safe, format!("register it as {} and not yet approved", facts.status), vec![creation])
    }
}

fn new_line(central: &CentralRegistry, id: &str, facts: &Facts) -> Option<Fix> {
    // The reader splits a line at its first colon, with no quoting.
    if central.is_nested || id.contains([':', '\n']) || id.starts_with(['#', ' ']) {
        return None;
    }
    let Facts { title, status, kind, created, updated } = facts;
    let fields = json!({
        "title": title, "status": status, "type": kind, "approved": false, "created": created, "updated": updated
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
