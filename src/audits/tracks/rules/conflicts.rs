//! Dimension 4: pairs of tracks that should not be built at the same time.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{about_unknown, is_unused, note_if};
use crate::audits::tracks::model::links::Link;
use crate::audits::tracks::model::{Model, State};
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

pub fn check(model: &Model, outcome: &mut Outcome) {
    let mut seen = FxHashMap::default();
    for pair in &model.links.conflicts {
        let earlier = seen.insert((&pair.origin.file().path, pair.ends()), pair);
        let repeat = earlier.and_then(|earlier| repeated(earlier, pair));
        let findings = [obsolete(model, pair), misordered(pair), invalid_risk(pair), repeat].into_iter().flatten();
        outcome.findings.extend(findings.map(|finding| note_if(is_unused(model, &pair.origin), finding)));
    }
}

fn finding(rule: &'static Rule, pair: &Link, message: String) -> Finding {
    // Whichever way round a key is written, it is the same pair.
    let subject = if pair.origin.is_side_file() { pair.ends().join("/") } else { pair.to.clone() };
    Finding::new(rule, pair.location(), subject, message)
}

fn obsolete(model: &Model, pair: &Link) -> Option<Finding> {
    let ends = [(&pair.to, &pair.from), (&pair.from, &pair.to)];
    let find = |wanted: fn(State) -> bool| ends.into_iter().find(|(id, _)| wanted(model.state(id)));
    let (id, found) = if let Some((id, other)) = find(|state| state == State::Unknown) {
        let message = format!("`{other}` is paired with `{id}`, which is not a track");
        (id, finding(&UNKNOWN_CONFLICT, pair, message).with_help(about_unknown(model, id)))
    } else {
        let (id, other) = find(State::is_finished)?;
        let message = format!("`{other}` is paired with `{id}`, which is {}", model.state(id).name());
        let is_peers_leftover = !pair.origin.is_side_file() && *id == pair.to;
        (id, note_if(is_peers_leftover, finding(&FINISHED_CONFLICT, pair, message)))
    };
    Some(found.caused_by(model.registry_path(id)).with_fix(pair.origin.removal(Safety::Safe, "remove the pair")))
}

fn misordered(pair: &Link) -> Option<Finding> {
    let Link { from, to, origin, span } = pair;
    let (message, fix) = if from == to {
        (format!("`{from}` is paired with itself"), origin.removal(Safety::Safe, "remove the pair"))
    } else if from > to && origin.is_side_file() {
        let swap = origin.file().fix_scalar(Safety::Safe, "swap the ids", span, &pair.ends().join("/"));
        (format!("the pair `{from}/{to}` must have its lower id first"), swap)
    } else {
        return None;
    };
    Some(finding(&MISORDERED_CONFLICT, pair, message).with_fix(fix))
}

fn invalid_risk(pair: &Link) -> Option<Finding> {
    let (node, risk) = pair.origin.node()?.text_field("risk").filter(|(_, risk)| !RISKS.contains(risk))?;
    let message = format!("the pair of `{}` and `{}` has the unknown risk `{risk}`", pair.from, pair.to);
    let found = Finding { location: pair.origin.file().at(&node.span), ..finding(&INVALID_RISK, pair, message) };
    Some(found.with_help(format!("use one of `{}`", RISKS.join("`, `"))))
}

fn repeated(earlier: &Link, pair: &Link) -> Option<Finding> {
    if earlier.origin.is_disputed() && pair.origin.is_disputed() {
        return None;
    }
    let fix = match (details(earlier), details(pair)) {
        (Some(before), Some(after)) if before == after => pair.origin.removal(Safety::Safe, "remove the repeat"),
        _ => earlier.origin.removal(Safety::Unsafe, "remove the earlier one, which differs"),
    };
    let line = earlier.location().start.line;
    let message = format!("`{}` and `{}` are already paired on line {line}", pair.from, pair.to);
    Some(finding(&DUPLICATE_CONFLICT, pair, message).with_fix(fix))
}

/// A pair's fields, unless one holds more than text.
fn details(pair: &Link) -> Option<BTreeMap<&str, &str>> {
    let fields = pair.origin.node().into_iter().flat_map(Node::pairs);
    let written = fields.map(|(name, value)| Some((name.as_str()?, value.as_str()?)));
    std::iter::once(Some(("risk", DEFAULT_RISK))).chain(written).collect()
}
