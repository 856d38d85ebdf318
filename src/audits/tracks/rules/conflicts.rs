//! Dimension 4: pairs of tracks that should not be built at the same time.

use std::collections::BTreeMap;

use super::{is_unused, note_if, unknown_id_help};
use crate::audits::kit::duplicates::{Repeat, repeats};
use crate::audits::tracks::model::links::TrackLink;
use crate::audits::tracks::model::{TrackState, TracksModel};
use crate::finding::{Finding, Outcome, Rule, Safety, Severity};
use crate::formats::yaml::Node;

const RISKS: [&str; 3] = ["low", "medium", "high"];
const DEFAULT_RISK: &str = "medium";

pub static UNKNOWN_CONFLICT: Rule = Rule {
    id: "tracks/unknown-conflict",
    number: Some("4.1"),
    summary: "A conflict pair names an id that is not a track.",
    explanation: "The pair warns nobody. The fix removes it. Archived and compacted tracks and unregistered \
        directories all count as known.",
    example: "conflicts:\n- peer: serach_20310501090000Z",
    ..Rule::DEFAULTS
};

pub static MISORDERED_CONFLICT: Rule = Rule {
    id: "tracks/misordered-conflict",
    number: Some("4.2"),
    severity: Severity::Medium,
    summary: "A key of `conflicts.yaml` has the higher id first, or a track is paired with itself.",
    explanation: "Kiloforge looks a pair up under `lower/higher`, and misses any other key. The fix swaps the ids, or \
        removes a track's pair with itself.",
    example: "search_20310501090000Z/export_20310502090000Z: {\"risk\":\"low\"}",
    ..Rule::DEFAULTS
};

pub static FINISHED_CONFLICT: Rule = Rule {
    id: "tracks/finished-conflict",
    number: Some("4.3"),
    severity: Severity::Medium,
    summary: "A conflict pair names a finished track.",
    explanation: "Finished work can no longer collide, and the fix removes the pair. Finishing a track leaves its entry \
        in the peer's `meta.yaml` by design, so that is a note.",
    example: "export_20310502090000Z/search_20310501090000Z: {\"risk\":\"low\"}    (search is completed)",
    ..Rule::DEFAULTS
};

pub static INVALID_RISK: Rule = Rule {
    id: "tracks/invalid-risk",
    number: Some("4.4"),
    severity: Severity::Low,
    summary: "A pair's risk is not `low`, `medium` or `high`.",
    explanation: "Choose one of the three, or leave it out, which means `medium`.",
    example: "- peer: search_20310501090000Z\n  risk: severe",
    ..Rule::DEFAULTS
};

pub static DUPLICATE_CONFLICT: Rule = Rule {
    id: "tracks/duplicate-conflict",
    number: Some("4.5"),
    severity: Severity::Medium,
    summary: "One file lists the same pair twice, in either order.",
    explanation: "The fix removes an exact repeat. If the two differ, it removes the earlier one and is unsafe. The \
        copy of a pair in the peer's `meta.yaml` is no repeat.",
    example: "conflicts:\n- peer: search_20310501090000Z\n- peer: search_20310501090000Z",
    ..Rule::DEFAULTS
};

pub fn check(model: &TracksModel, outcome: &mut Outcome) {
    let mut report = |pair: &TrackLink, finding: Option<Finding>| {
        outcome.findings.extend(finding.map(|finding| note_if(is_unused(model, &pair.source), finding)));
    };
    for pair in &model.links.conflicts {
        report(pair, obsolete(model, pair));
        report(pair, misordered(pair));
        report(pair, invalid_risk(pair));
    }
    for Repeat { earlier, later } in repeats(&model.links.conflicts, |pair| (&pair.source.file().path, pair.ends())) {
        report(later, repeated(earlier, later));
    }
}

fn finding(rule: &'static Rule, pair: &TrackLink, message: String) -> Finding {
    // Whichever way round a key is written, it is the same pair.
    let subject = if pair.source.is_side_file() { pair.ends().join("/") } else { pair.to.clone() };
    Finding::new(rule, pair.location(), subject, message)
}

/// A pair that names an unknown or a finished track.
fn obsolete(model: &TracksModel, pair: &TrackLink) -> Option<Finding> {
    let ends = [(&pair.to, &pair.from), (&pair.from, &pair.to)];
    let find = |wanted: fn(TrackState) -> bool| ends.into_iter().find(|(id, _)| wanted(model.state(id)));
    let (id, found) = if let Some((id, other)) = find(|state| state == TrackState::Unknown) {
        let message = format!("`{other}` is paired with `{id}`, which is not a track");
        (id, finding(&UNKNOWN_CONFLICT, pair, message).with_help(unknown_id_help(model, id)))
    } else {
        let (id, other) = find(TrackState::is_finished)?;
        let message = format!("`{other}` is paired with `{id}`, which is {}", model.state(id).name());
        let is_peers_leftover = !pair.source.is_side_file() && *id == pair.to;
        (id, note_if(is_peers_leftover, finding(&FINISHED_CONFLICT, pair, message)))
    };
    Some(found.caused_by(model.registry_path(id)).with_fix(pair.source.removal(Safety::Safe, "remove the pair")))
}

fn misordered(pair: &TrackLink) -> Option<Finding> {
    let TrackLink { from, to, source, span } = pair;
    let (message, fix) = if from == to {
        (format!("`{from}` is paired with itself"), source.removal(Safety::Safe, "remove the pair"))
    } else if from > to && source.is_side_file() {
        let swap = source.file().fix_scalar(Safety::Safe, "swap the ids", span, &pair.ends().join("/"));
        (format!("the pair `{from}/{to}` must have its lower id first"), swap)
    } else {
        return None;
    };
    Some(finding(&MISORDERED_CONFLICT, pair, message).with_fix(fix))
}

fn invalid_risk(pair: &TrackLink) -> Option<Finding> {
    let (node, risk) = pair.source.node()?.text_field("risk")?;
    if RISKS.contains(&risk) {
        return None;
    }
    let message = format!("the pair of `{}` and `{}` has the unknown risk `{risk}`", pair.from, pair.to);
    let found = Finding { location: pair.source.file().at(&node.span), ..finding(&INVALID_RISK, pair, message) };
    Some(found.with_help(format!("use one of `{}`", RISKS.join("`, `"))))
}

fn repeated(earlier: &TrackLink, pair: &TrackLink) -> Option<Finding> {
    // The two sides of a merge conflict are reported as that, not as a repeat.
    if earlier.source.is_in_conflict() && pair.source.is_in_conflict() {
        return None;
    }
    let fix = match (details(earlier), details(pair)) {
        (Some(before), Some(after)) if before == after => pair.source.removal(Safety::Safe, "remove the repeat"),
        _ => earlier.source.removal(Safety::Unsafe, "remove the earlier one, which differs"),
    };
    let line = earlier.location().start.line;
    let message = format!("`{}` and `{}` are already paired on line {line}", pair.from, pair.to);
    Some(finding(&DUPLICATE_CONFLICT, pair, message).with_fix(fix))
}

/// A pair's fields, with the default risk filled in. `None` if one is a list or a map.
fn details(pair: &TrackLink) -> Option<BTreeMap<&str, &str>> {
    let fields = pair.source.node().into_iter().flat_map(Node::pairs);
    let written = fields.map(|(name, value)| Some((name.as_str()?, value.as_str()?)));
    std::iter::once(Some(("risk", DEFAULT_RISK))).chain(written).collect()
}
