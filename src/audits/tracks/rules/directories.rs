//! Dimension 2: track directories against the registry.

use jiff::civil::Date;
use rayon::prelude::*;

use super::note_if;
use super::registration::Registrar;
use crate::audits::kit::status;
use crate::audits::tracks::model::file::{StateFile, YamlMap};
use crate::audits::tracks::model::registry::{CentralRegistry, TrackRecord};
use crate::audits::tracks::model::{CENTRAL_FILE, RegistryLayout, TRACK_FILE, TrackState, TracksModel};
use crate::audits::tracks::problems::Problems;
use crate::base::wording::counted;
use crate::finding::{Edit, Finding, Fix, Location, Outcome, Rule, Safety, Severity};
use crate::formats::yaml::Node;

pub static MISSING_TRACK_FILE: Rule = Rule {
    id: "tracks/missing-track-file",
    number: Some("2.1"),
    summary: "An active track has no `track.yaml`.",
    explanation: "Whoever claims the track has no specification or plan to work from. Restore the file, have \
        `/kf-architect` write it again, or archive the track.",
    example: "tracks/search_20310501090000Z/meta.yaml    (status: pending, and nothing beside it)",
    ..Rule::DEFAULTS
};

pub static UNREGISTERED_DIRECTORY: Rule = Rule {
    id: "tracks/unregistered-directory",
    number: Some("2.2"),
    summary: "A track directory has no registry entry.",
    explanation: "The work was planned but never registered, so nobody is offered it. If its `track.yaml` parses, the \
        fix registers it as not yet approved. In the central layout that fix is unsafe and adds a line to \
        `tracks.yaml`: a single `meta.yaml` there would hide every other track.",
    example: "tracks/search_20310501090000Z/track.yaml    (no meta.yaml beside it)",
    ..Rule::DEFAULTS
};

pub static STATUS_MISMATCH: Rule = Rule {
    id: "tracks/status-mismatch",
    number: Some("2.3"),
    summary: "The status in `track.yaml` contradicts the registry.",
    explanation: "The fix copies the registry's status into `track.yaml`. If `track.yaml` is the one further along, \
        the fix is unsafe and updates the registry. Kiloforge never updates the `pending` that it first writes \
        there, so that is no contradiction, and neither is `completed` against `archived`.",
    example: "meta.yaml:   status: completed\ntrack.yaml:  status: in-progress",
    ..Rule::DEFAULTS
};

pub static MISSING_SECTION: Rule = Rule {
    id: "tracks/missing-section",
    number: Some("2.4"),
    severity: Severity::Medium,
    summary: "An active track's `track.yaml` has no `spec` or no `plan`.",
    explanation: "The track cannot be built without both, and an empty one counts as missing. Have `/kf-architect` \
        write it.",
    example: "spec:\n  summary: Retry failed invoices\nplan: []",
    ..Rule::DEFAULTS
};

pub static LEGACY_REGISTRY: Rule = Rule {
    id: "tracks/legacy-registry",
    number: Some("2.5"),
    severity: Severity::Medium,
    summary: "The old central registry, `tracks.yaml`, is still there.",
    explanation: "Once any `meta.yaml` exists, Kiloforge no longer reads this file. The fix deletes it when every id in \
        it has a `meta.yaml`. In the central layout it is the registry itself: that is a note, and it is never deleted.",
    example: ".agent/kf/tracks.yaml\n.agent/kf/tracks/search_20310501090000Z/meta.yaml",
    ..Rule::DEFAULTS
};

pub static ID_MISMATCH: Rule = Rule {
    id: "tracks/id-mismatch",
    number: Some("X.2"),
    severity: Severity::Medium,
    summary: "The `id` in `track.yaml` is not the name of its directory.",
    explanation: "The directory's name is the track's id. The fix writes it into the file, and is unsafe because the \
        whole file may be a copy of another track's. For a finished track this is a note.",
    example: "tracks/search_20310501090000Z/track.yaml:  id: export_20310502090000Z",
    ..Rule::DEFAULTS
};

pub fn check(model: &TracksModel, ids_to_read: &[&str], today: Date, outcome: &mut Outcome) {
    for record in model.records.values().filter(|record| record.state.is_active()) {
        let path = model.file_of(&record.id, TRACK_FILE);
        if !model.snapshot.contains(&path) {
            let message = format!("`{}` is {} but has no `{TRACK_FILE}`", record.id, record.state.name());
            let finding = Finding::new(&MISSING_TRACK_FILE, record.location.clone(), &record.id, message);
            let help = "restore the file, have `/kf-architect` write the spec and plan again, or archive the track";
            outcome.report(finding.with_help(help).caused_by(path));
        }
    }
    let registrar = Registrar::new(model, today);
    let outcomes: Vec<_> = ids_to_read.par_iter().map(|id| check_directory(model, id, &registrar)).collect();
    outcome.absorb(outcomes.into_iter().collect());
    outcome.findings.extend(model.central.as_ref().map(|central| legacy_registry(model, central)));
}

fn check_directory(model: &TracksModel, id: &str, registrar: &Registrar) -> Outcome {
    let (mut outcome, mut problems) = (Outcome::default(), Problems::default());
    let file = StateFile::read(model.snapshot, model.file_of(id, TRACK_FILE), &mut problems);
    let track = file.and_then(|file| file.map(id, &mut problems));
    let is_finished = model.state(id).is_finished();
    if is_finished {
        problems.lower_to_notes();
    }
    problems.report(&mut outcome);
    match (model.records.get(id), &track) {
        (None, track) => outcome.report(unregistered(model, id, track.as_ref(), registrar)),
        (Some(record), Some(track)) => {
            let findings = status_mismatch(record, track).into_iter().chain(missing_section(record, track));
            outcome.findings.extend(findings.map(|finding| finding.caused_by(&record.location.path)));
        }
        (Some(_), None) => {}
    }
    outcome.findings.extend(track.and_then(|track| id_mismatch(id, &track)).map(|found| note_if(is_finished, found)));
    outcome
}

fn unregistered(model: &TracksModel, id: &str, track: Option<&YamlMap>, registrar: &Registrar) -> Finding {
    let message = match model.layout {
        RegistryLayout::PerTrack => format!("`{id}` has a directory but no `meta.yaml`, so it is not registered"),
        RegistryLayout::Central => format!("`{id}` has a directory but no entry in `{CENTRAL_FILE}`"),
    };
    let location = model.location_for_directory(&model.directory_of(id), TRACK_FILE);
    let finding = Finding::new(&UNREGISTERED_DIRECTORY, location, id, message).caused_by(model.registry_path(id));
    match track.and_then(|track| registrar.fix(id, track)) {
        Some(fix) => finding.with_fix(fix),
        None => finding.with_help("register it with `kf-track add`, or delete the directory"),
    }
}

fn status_mismatch(record: &TrackRecord, track: &YamlMap) -> Option<Finding> {
    let (node, written) = track.text("status")?;
    let (claimed, registered) = (TrackState::from_loose_status(written), record.state);
    if !contradicts(claimed, registered) {
        return None;
    }
    let fix = match (claimed, &record.fields) {
        (Some(claimed), Some(fields)) if registered.is_active() => {
            let summary = format!("set the registry's status to `{}`", claimed.name());
            fields.file.fix_scalar(Safety::Unsafe, summary, &fields.text("status")?.0.span, claimed.name())
        }
        _ => {
            // A word such as `done` may well be the truth about a track that the registry calls active.
            let safety = if registered.is_finished() { Safety::Safe } else { Safety::Unsafe };
            track.file.fix_scalar(safety, format!("write `{}` here", registered.name()), &node.span, registered.name())
        }
    };
    let message = status::two_statuses(&record.id, written, registered.name(), "the registry");
    Some(Finding::new(&STATUS_MISMATCH, track.file.at(&node.span), &record.id, message).with_fix(fix))
}

/// `claimed` is the status in `track.yaml`, or `None` for a word that is no status.
fn contradicts(claimed: Option<TrackState>, registered: TrackState) -> bool {
    if registered == TrackState::InvalidStatus {
        return false;
    }
    let Some(claimed) = claimed else { return true };
    // Kiloforge writes `pending` into a new `track.yaml`, and never updates it.
    let is_initial = claimed == TrackState::Pending;
    let are_both_finished = claimed.is_finished() && registered.is_finished();
    claimed != registered && !is_initial && !are_both_finished
}

fn missing_section(record: &TrackRecord, track: &YamlMap) -> Option<Finding> {
    if !record.state.is_active() {
        return None;
    }
    let missing: Vec<_> =
        ["spec", "plan"].into_iter().filter(|name| track.map.get(name).is_none_or(Node::is_blank)).collect();
    let location = track.key_location(missing.first()?).unwrap_or_else(|| Location::file(&track.file.path));
    let message = format!("`{}` is {} but has no `{}`", record.id, record.state.name(), missing.join("` or `"));
    Some(Finding::new(&MISSING_SECTION, location, &record.id, message).with_help("have `/kf-architect` write it"))
}

fn id_mismatch(id: &str, track: &YamlMap) -> Option<Finding> {
    let (node, written) = track.text("id")?;
    if written == id {
        return None;
    }
    let message = format!("the `{TRACK_FILE}` of `{id}` calls itself `{written}`");
    let fix = track.file.fix_scalar(Safety::Unsafe, format!("write `{id}` here"), &node.span, id);
    Some(Finding::new(&ID_MISMATCH, track.file.at(&node.span), id, message).with_fix(fix))
}

fn legacy_registry(model: &TracksModel, central: &CentralRegistry) -> Finding {
    let finding =
        |message: &str| Finding::new(&LEGACY_REGISTRY, Location::file(&central.file.path), CENTRAL_FILE, message);
    if model.layout == RegistryLayout::Central {
        let help = "`kf-track migrate-meta` moves all tracks at once; never add one `meta.yaml` by hand";
        return finding("the registry is in the legacy central layout").with_help(help).with_severity(Severity::Note);
    }
    let is_registered = |id: &str| model.records.get(id).is_some_and(|record| record.fields.is_some());
    let only_here: Vec<_> = central.records.iter().filter(|record| !is_registered(&record.id)).collect();
    let leftover = "`tracks.yaml` is a leftover that Kiloforge no longer reads";
    if !central.parses_fully {
        return finding(leftover).with_help("part of it does not parse, so check it and delete it by hand");
    }
    match only_here.first() {
        None => {
            let deletion = vec![Edit::Delete { path: central.file.path.clone() }];
            finding(leftover).with_fix(Fix::edits(Safety::Safe, "delete it", deletion))
        }
        Some(first) => {
            let hidden = counted(only_here.len(), "track");
            finding(&format!("{leftover}, yet it alone registers {hidden}, such as `{}`", first.id))
                .with_help("run `kf-track migrate-meta` to give every track its `meta.yaml`")
        }
    }
}
