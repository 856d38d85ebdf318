//! Dimension 1: the registry's entries.

use super::{note_if, unsorted};
use crate::audits::kit::duplicates::{Repeat, repeats};
use crate::audits::tracks::config::Tracks;
use crate::audits::tracks::model::file::YamlMap;
use crate::audits::tracks::model::registry::{CentralRegistry, TrackRecord};
use crate::audits::tracks::model::{META_FILE, RegistryLayout, TrackState, TracksModel};
use crate::base::wording::nearest;
use crate::finding::{Finding, Outcome, Rule, Safety, Severity};
use crate::formats::date;
use crate::formats::entries::MapEntry;

const REQUIRED: [&str; 4] = ["title", "status", "type", "created"];
const TYPES: [&str; 5] = ["feature", "bug", "chore", "refactor", "research"];

pub static MISSING_FIELD: Rule = Rule {
    id: "tracks/missing-field",
    number: Some("1.1"),
    summary: "A registry entry lacks its title, status, type or creation date.",
    explanation: "Listings and scheduling rely on these four fields, and an empty one counts as missing. Fill it in. \
        For a finished track this is a note.",
    example: "title: ''\nstatus: pending",
    ..Rule::DEFAULTS
};

pub static INVALID_STATUS: Rule = Rule {
    id: "tracks/invalid-status",
    number: Some("1.2"),
    summary: "A status is not `pending`, `in-progress`, `completed` or `archived`.",
    explanation: "Kiloforge compares statuses exactly, so nobody is offered such a track and whatever depends on it \
        waits for ever. Decide which status is meant.",
    example: "status: done",
    ..Rule::DEFAULTS
};

pub static INVALID_TYPE: Rule = Rule {
    id: "tracks/invalid-type",
    number: Some("1.3"),
    severity: Severity::Medium,
    summary: "A type is not `feature`, `bug`, `chore`, `refactor` or `research`.",
    explanation: "The type names the track's branch and groups it in reports. Choose one of these, or add yours to \
        `extra-types` under `[tracks]`. For a finished track this is a note.",
    example: "type: bugfix",
    ..Rule::DEFAULTS
};

pub static DUPLICATE_ID: Rule = Rule {
    id: "tracks/duplicate-id",
    number: Some("1.4"),
    summary: "An id is on two lines of `tracks.yaml`, or in both `tracks/` and `tracks/_archive/`.",
    explanation: "Kiloforge sees only one of the two, so they drift apart. Compare them and keep the right one.",
    example: "tracks/search_20310501090000Z/\ntracks/_archive/search_20310501090000Z/",
    ..Rule::DEFAULTS
};

pub static UNSORTED_REGISTRY: Rule = Rule {
    id: "tracks/unsorted-registry",
    number: Some("1.5"),
    severity: Severity::Low,
    summary: "The entries of `tracks.yaml` are out of order.",
    explanation: "A sorted registry keeps branches that each add a track from conflicting. Order by id and order by \
        whole line are both accepted. The fix sorts by id, and comments move with their entries. Central layout only.",
    example: "search_20310501090000Z: {…}\nexport_20310502090000Z: {…}",
    ..Rule::DEFAULTS
};

pub static INVALID_DATE: Rule = Rule {
    id: "tracks/invalid-date",
    number: Some("1.6"),
    severity: Severity::Low,
    summary: "`created` or `updated` in the registry is not a real date written `YYYY-MM-DD`.",
    explanation: "Dates are compared as text. The fix rewrites a spelling that can mean only one day, such as a \
        timestamp, and leaves `02/05/2031` to you. For a finished track this is a note.",
    example: "created: '2031-05-02T09:30:00Z'",
    ..Rule::DEFAULTS
};

pub fn check(model: &TracksModel, config: &Tracks, outcome: &mut Outcome) {
    for record in model.records.values() {
        let Some(fields) = &record.fields else { continue };
        let findings = missing_fields(record, fields)
            .into_iter()
            .chain(invalid_status(record, fields))
            .chain(invalid_type(record, fields, config))
            .chain(["created", "updated"].into_iter().filter_map(|name| invalid_date(record, fields, name)));
        outcome.findings.extend(findings.map(|finding| note_if(record.state.is_finished(), finding)));
    }
    for id in model.archive.iter().filter(|id| model.directories.binary_search(id).is_ok()) {
        let archived = model.location_for_directory(&model.path(&format!("tracks/_archive/{id}")), META_FILE);
        let message = format!("`{id}` has a directory in both `tracks/` and `tracks/_archive/`");
        let finding = Finding::new(&DUPLICATE_ID, archived, *id, message).caused_by(model.directory_of(id));
        outcome.report(finding.with_help("compare the two directories and delete the wrong one"));
    }
    if let (RegistryLayout::Central, Some(central)) = (model.layout, &model.central) {
        repeated_lines(central, outcome);
        let line = |entry: &MapEntry| &central.file.source()[entry.key_span.start..entry.lines.end];
        if !central.entries.iter().map(line).is_sorted() {
            outcome.findings.extend(unsorted(
                &UNSORTED_REGISTRY,
                &central.file,
                &central.entries,
                central.parses_fully,
            ));
        }
    }
}

fn missing_fields(record: &TrackRecord, fields: &YamlMap) -> Option<Finding> {
    let missing: Vec<_> = REQUIRED.into_iter().filter(|name| fields.text(name).is_none()).collect();
    let empty_field = fields.key_location(missing.first()?);
    let message = format!("`{}` has no `{}`", record.id, missing.join("`, `"));
    let finding = Finding::new(&MISSING_FIELD, empty_field.unwrap_or(record.location.clone()), &record.id, message);
    Some(finding.with_help(format!("fill in `{}`", missing.join("`, `"))))
}

fn invalid_status(record: &TrackRecord, fields: &YamlMap) -> Option<Finding> {
    not_one_of(&INVALID_STATUS, record, fields, "status", &TrackState::STATUSES.map(TrackState::name))
}

fn invalid_type(record: &TrackRecord, fields: &YamlMap, config: &Tracks) -> Option<Finding> {
    let types: Vec<_> = TYPES.into_iter().chain(config.extra_types.iter().map(String::as_str)).collect();
    not_one_of(&INVALID_TYPE, record, fields, "type", &types)
}

fn not_one_of(
    rule: &'static Rule,
    record: &TrackRecord,
    fields: &YamlMap,
    name: &str,
    valid: &[&str],
) -> Option<Finding> {
    let (node, written) = fields.text(name)?;
    if valid.contains(&written) {
        return None;
    }
    let help = match nearest(written, valid.iter().copied()) {
        Some(likely) => format!("did you mean `{likely}`?"),
        None => format!("use one of `{}`", valid.join("`, `")),
    };
    let message = format!("`{}` has the unknown {name} `{written}`", record.id);
    Some(Finding::new(rule, fields.file.at(&node.span), &record.id, message).with_help(help))
}

fn invalid_date(record: &TrackRecord, fields: &YamlMap, name: &str) -> Option<Finding> {
    let (node, written) = fields.text(name)?;
    if date::is_canonical(written) {
        return None;
    }
    let message = format!("`{name}` of `{}` is `{written}`, not a date written YYYY-MM-DD", record.id);
    let finding = Finding::new(&INVALID_DATE, fields.file.at(&node.span), &record.id, message);
    Some(match date::read(written).map(|date| date.to_string()) {
        Some(date) => {
            finding.with_fix(fields.file.fix_scalar(Safety::Safe, format!("write `{date}`"), &node.span, &date))
        }
        None => finding.with_help("write the day that is meant as YYYY-MM-DD"),
    })
}

fn repeated_lines(central: &CentralRegistry, outcome: &mut Outcome) {
    for Repeat { earlier, later } in repeats(&central.records, |record| &record.id) {
        // The two sides of a merge conflict are reported as that, not as a repeat.
        if earlier.is_in_conflict && later.is_in_conflict {
            continue;
        }
        let message = format!("`{}` is already registered on line {}", later.id, earlier.location.start.line);
        let finding = Finding::new(&DUPLICATE_ID, later.location.clone(), &later.id, message);
        outcome.report(finding.with_help("keep the line that is right; Kiloforge reads only the last"));
    }
}
