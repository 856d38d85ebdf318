//! Dimension 3: the dependency graph.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{is_unused, note_if, unknown_id_help, unsorted};
use crate::audits::kit::dependencies::{ItemDependency, on_itself, on_unknown_item, report_cycles};
use crate::audits::kit::duplicates::{Repeat, group_by_key, repeats};
use crate::audits::tracks::model::links::{DepsEntry, TrackLink};
use crate::audits::tracks::model::{RegistryLayout, TrackState, TracksModel};
use crate::finding::{Finding, Outcome, Rule, Safety, Severity};
use crate::formats::yaml::Node;
use crate::formats::yaml_edit;

pub static UNKNOWN_DEPENDENCY: Rule = Rule {
    id: "tracks/unknown-dependency",
    number: Some("3.1"),
    summary: "An active track depends on an id that names no track, or `deps.yaml` has an entry for one.",
    explanation: "The track can never start. The id may be a typo or a track on another branch, so removing the \
        dependency is unsafe. Removing an entry of `deps.yaml` whose own key is unknown is safe. Archived and compacted \
        tracks and unregistered directories all count as known.",
    example: "deps:\n- serach_20310501090000Z",
    ..Rule::DEFAULTS
};

pub static FINISHED_DEPENDENCY: Rule = Rule {
    id: "tracks/finished-dependency",
    number: Some("3.2"),
    severity: Severity::Medium,
    summary: "An active track waits on an archived or compacted one, or `deps.yaml` has an entry for a finished one.",
    explanation: "Only the status `completed` meets a dependency, so the track is blocked for good. Removing the \
        dependency is safe when a compaction's records show that the prerequisite was completed, and otherwise unsafe, \
        since it may have been abandoned. A dependency on a completed track is simply met.",
    example: "deps:\n- search_20310501090000Z    (status: archived)",
    ..Rule::DEFAULTS
};

pub static SELF_DEPENDENCY: Rule = Rule {
    id: "tracks/self-dependency",
    number: Some("3.3"),
    summary: "A track depends on itself.",
    explanation: "It can never start. The fix removes the dependency. For a finished track this is a note.",
    example: "search_20310501090000Z:\n  - search_20310501090000Z",
    ..Rule::DEFAULTS
};

pub static DEPENDENCY_CYCLE: Rule = Rule {
    id: "tracks/dependency-cycle",
    number: Some("3.4"),
    severity: Severity::Critical,
    summary: "Active tracks depend on each other in a circle.",
    explanation: "None of them can ever start. Each group of such tracks is reported once, at its lowest id, with a \
        shortest cycle and the place of every step. Drop one dependency, or have `/kf-architect` split the work anew.",
    example: "export_20310502090000Z -> search_20310501090000Z -> export_20310502090000Z",
    ..Rule::DEFAULTS
};

pub static UNSORTED_DEPENDENCIES: Rule = Rule {
    id: "tracks/unsorted-dependencies",
    number: Some("3.5"),
    severity: Severity::Low,
    summary: "The keys of `deps.yaml` are out of order.",
    explanation: "A sorted file keeps branches that each add a track from conflicting. The fix sorts the entries with \
        their comments, and leaves each list as it is.",
    example: "search_20310501090000Z: []\n\nexport_20310502090000Z: []",
    ..Rule::DEFAULTS
};

pub static IGNORED_DEPENDENCY: Rule = Rule {
    id: "tracks/ignored-dependency",
    number: Some("X.3"),
    severity: Severity::Medium,
    summary: "A dependency between active tracks is in `deps.yaml` but not in `meta.yaml`.",
    explanation: "In the per-track layout the scheduler reads only `meta.yaml`, so the track can start too early. The \
        fix copies the dependency there, and is unsafe because it may have been dropped on purpose.",
    example: "deps.yaml:  export_20310502090000Z: [search_20310501090000Z]\nmeta.yaml:  deps: []",
    ..Rule::DEFAULTS
};

pub static DUPLICATE_DEPENDENCY_KEY: Rule = Rule {
    id: "tracks/duplicate-dependency-key",
    number: Some("X.4"),
    severity: Severity::Medium,
    summary: "A track has two entries in `deps.yaml`.",
    explanation: "Only the last one is read. The fix removes the earlier entry, and is unsafe if that lists a \
        prerequisite which the later one lacks.",
    example: "export_20310502090000Z:\n  - search_20310501090000Z\n\nexport_20310502090000Z: []",
    ..Rule::DEFAULTS
};

pub fn check(model: &TracksModel, outcome: &mut Outcome) {
    outcome.findings.extend(model.links.dependencies.iter().filter_map(|link| unmeetable(model, link)));
    let between_active = |link: &&TrackLink| {
        link.from != link.to && model.state(&link.from).is_active() && model.state(&link.to).is_active()
    };
    let open: Vec<_> = model.links.dependencies.iter().filter(between_active).collect();
    let wait =
        |link: &&TrackLink| ItemDependency { from: link.from.clone(), to: link.to.clone(), location: link.location() };
    let waits: Vec<_> = open.iter().map(wait).collect();
    let help = "remove one of these dependencies, or have `/kf-architect` restructure the tracks";
    outcome.findings.extend(report_cycles(&DEPENDENCY_CYCLE, &waits, "track", help));
    if model.layout == RegistryLayout::PerTrack {
        report_ignored(model, &open, outcome);
    }
    for finding in check_deps_file(model) {
        // In the per-track layout no tool reads the file.
        outcome.report(note_if(model.layout == RegistryLayout::PerTrack, finding));
    }
}

fn check_deps_file(model: &TracksModel) -> Vec<Finding> {
    let Some(side) = &model.links.deps_file else { return Vec::new() };
    let entries = &model.links.deps_entries;
    let mut findings: Vec<_> = entries.iter().filter_map(|entry| obsolete_entry(model, entry)).collect();
    findings.extend(repeats(entries, |entry| &entry.id).into_iter().filter_map(repeated_entry));
    let parses_fully = side.entries.len() == entries.len();
    findings.extend(unsorted(&UNSORTED_DEPENDENCIES, &side.file, &side.entries, parses_fully));
    findings
}

fn finding(rule: &'static Rule, link: &TrackLink, message: String) -> Finding {
    // A `meta.yaml` already says whose dependency it is.
    let subject = if link.source.is_side_file() { format!("{} -> {}", link.from, link.to) } else { link.to.clone() };
    Finding::new(rule, link.location(), subject, message)
}

/// A dependency that can never be met.
fn unmeetable(model: &TracksModel, link: &TrackLink) -> Option<Finding> {
    let TrackLink { from, to, source, .. } = link;
    let removal = |safety| source.removal(safety, "remove the dependency");
    if from == to {
        let found = finding(&SELF_DEPENDENCY, link, on_itself(from));
        return Some(note_if(model.state(from).is_finished(), found.with_fix(removal(Safety::Safe))));
    }
    if !model.state(from).is_active() {
        return None;
    }
    let found = match model.state(to) {
        TrackState::Unknown => finding(&UNKNOWN_DEPENDENCY, link, on_unknown_item(from, to, "track"))
            .with_help(unknown_id_help(model, to))
            .with_fix(removal(Safety::Unsafe)),
        TrackState::Compacted if model.compactions.proves_completed(to, model.snapshot) => {
            let message = format!("`{from}` is blocked by `{to}`, which was completed and then compacted");
            finding(&FINISHED_DEPENDENCY, link, message).with_fix(removal(Safety::Safe))
        }
        state @ (TrackState::Archived | TrackState::Compacted) => {
            finding(&FINISHED_DEPENDENCY, link, format!("`{from}` is blocked by `{to}`, which is {}", state.name()))
                .with_help("if that work was abandoned, depend on the track that replaced it")
                .with_fix(removal(Safety::Unsafe))
        }
        TrackState::Pending
        | TrackState::InProgress
        | TrackState::Completed
        | TrackState::InvalidStatus
        | TrackState::Unregistered => return None,
    };
    Some(note_if(is_unused(model, source), found.caused_by(model.registry_path(to))))
}

/// An entry of `deps.yaml` for an unknown or a finished track.
fn obsolete_entry(model: &TracksModel, entry: &DepsEntry) -> Option<Finding> {
    let DepsEntry { id, location, source } = entry;
    let state = model.state(id);
    let (rule, description) = if state == TrackState::Unknown {
        (&UNKNOWN_DEPENDENCY, "not a track")
    } else if state.is_finished() {
        (&FINISHED_DEPENDENCY, state.name())
    } else {
        return None;
    };
    let message = format!("`deps.yaml` has an entry for `{id}`, which is {description}");
    let finding = Finding::new(rule, location.clone(), id, message).caused_by(model.registry_path(id));
    Some(finding.with_fix(source.removal(Safety::Safe, "remove the entry")))
}

fn repeated_entry(Repeat { earlier, later }: Repeat<DepsEntry>) -> Option<Finding> {
    // The two sides of a merge conflict are reported as that, not as a repeat.
    if earlier.source.is_in_conflict() && later.source.is_in_conflict() {
        return None;
    }
    let loses_nothing = prerequisites(earlier).is_subset(&prerequisites(later));
    let safety = if loses_nothing { Safety::Safe } else { Safety::Unsafe };
    let line = earlier.location.start.line;
    let message = format!("`{}` already has an entry, on line {line}, which this one overrides", later.id);
    let finding = Finding::new(&DUPLICATE_DEPENDENCY_KEY, later.location.clone(), &later.id, message);
    Some(finding.with_fix(earlier.source.removal(safety, "remove the earlier entry")))
}

fn prerequisites(entry: &DepsEntry) -> BTreeSet<&str> {
    entry.source.node().into_iter().flat_map(Node::items).filter_map(Node::as_str).collect()
}

/// The dependencies that are in `deps.yaml` and not in the track's `meta.yaml`.
fn report_ignored(model: &TracksModel, links: &[&TrackLink], outcome: &mut Outcome) {
    let (in_deps_file, in_meta): (Vec<&TrackLink>, Vec<&TrackLink>) =
        links.iter().partition(|link| link.source.is_side_file());
    let mut seen: FxHashSet<_> = in_meta.iter().map(|link| (&link.from, &link.to)).collect();
    let ignored = in_deps_file.into_iter().filter(|link| seen.insert((&link.from, &link.to)));
    for (id, links) in group_by_key(ignored, |&link| link.from.as_str()) {
        // One edit adds them all, so that the key `deps` is written once.
        let missing: Vec<_> = links.iter().map(|link| link.to.as_str()).collect();
        let fix = model.records.get(id).and_then(|record| record.fields.as_ref()).and_then(|meta| {
            let splice = yaml_edit::append_items(meta.file.source(), &meta.map, "deps", &missing, meta.file.newline);
            meta.file.fix(Safety::Unsafe, "copy the track's missing dependencies to its `meta.yaml`", splice)
        });
        for link in links {
            let message = format!("`{id}` depends on `{}` only in `deps.yaml`, which the scheduler ignores", link.to);
            let found = finding(&IGNORED_DEPENDENCY, link, message).caused_by(model.registry_path(id));
            outcome.report(found.with_fix(fix.clone()));
        }
    }
}
