//! The checks that only restate others. They are off unless asked for, so that a fault is reported
//! once; the health table takes their result from the checks that they restate.

use super::{branches, conflicts, dependencies, directories, lock, note_if};
use crate::audits::kit::Context;
use crate::finding::{Finding, Outcome, Rule, RuleInput, Skip};

pub static BLOCKED_MERGE: Rule = Rule {
    id: "tracks/blocked-merge",
    number: Some("5.3"),
    input: RuleInput::Clone,
    opt_in: true,
    summary: "A stale lock blocks merges.",
    explanation: "This restates `tracks/stale-lock`, fix included.",
    example: lock::STALE_LOCK.example,
    ..Rule::DEFAULTS
};

pub static INVALID_PRIMARY_BRANCH: Rule = Rule {
    id: "tracks/invalid-primary-branch",
    number: Some("6.2"),
    input: RuleInput::Clone,
    opt_in: true,
    summary: "`primary_branch` names no branch.",
    explanation: "This restates `tracks/missing-primary-branch`.",
    example: branches::MISSING_PRIMARY_BRANCH.example,
    ..Rule::DEFAULTS
};

pub static INACTIVE_DEPENDENCY: Rule = Rule {
    id: "tracks/inactive-dependency",
    number: Some("8.1"),
    opt_in: true,
    summary: "The dependencies name a track that is unknown or finished.",
    explanation: "This restates `tracks/unknown-dependency` and `tracks/finished-dependency`, fixes included.",
    example: dependencies::FINISHED_DEPENDENCY.example,
    ..Rule::DEFAULTS
};

pub static INACTIVE_CONFLICT: Rule = Rule {
    id: "tracks/inactive-conflict",
    number: Some("8.2"),
    opt_in: true,
    summary: "A conflict pair names a track that is unknown or finished.",
    explanation: "This restates `tracks/unknown-conflict` and `tracks/finished-conflict`, fixes included.",
    example: conflicts::FINISHED_CONFLICT.example,
    ..Rule::DEFAULTS
};

pub static DIRECTORY_MISMATCH: Rule = Rule {
    id: "tracks/directory-mismatch",
    number: Some("8.3"),
    opt_in: true,
    summary: "The track directories and the registry do not match.",
    explanation: "This restates `tracks/missing-track-file` and `tracks/unregistered-directory`, fixes included. A \
        finished track may keep its directory.",
    example: directories::UNREGISTERED_DIRECTORY.example,
    ..Rule::DEFAULTS
};

static SOURCES: [(&Rule, &[&Rule]); 5] = [
    (&BLOCKED_MERGE, &[&lock::STALE_LOCK]),
    (&INVALID_PRIMARY_BRANCH, &[&branches::MISSING_PRIMARY_BRANCH]),
    (&INACTIVE_DEPENDENCY, &[&dependencies::UNKNOWN_DEPENDENCY, &dependencies::FINISHED_DEPENDENCY]),
    (&INACTIVE_CONFLICT, &[&conflicts::UNKNOWN_CONFLICT, &conflicts::FINISHED_CONFLICT]),
    (&DIRECTORY_MISMATCH, &[&directories::MISSING_TRACK_FILE, &directories::UNREGISTERED_DIRECTORY]),
];

/// The rules that this one restates, if any.
pub fn sources(rule: &Rule) -> &'static [&'static Rule] {
    SOURCES.iter().find(|(roll_up, _)| *roll_up == rule).map_or(&[], |(_, sources)| sources)
}

/// Gives each wanted roll-up a copy of the findings and skips of the rules that it restates.
pub fn copy_from_sources(cx: &Context, outcome: &mut Outcome) {
    for (rule, sources) in SOURCES.into_iter().filter(|(rule, _)| cx.wants(rule)) {
        let findings = outcome
            .findings
            .iter()
            .filter(|finding| sources.contains(&finding.rule))
            .map(|source| note_if(source.is_note(), Finding { rule, severity: rule.severity, ..source.clone() }));
        let skips = outcome.skips.iter().filter(|skip| sources.contains(&skip.rule));
        let skips = skips.map(|skip| Skip { rule, reason: skip.reason.clone() });
        outcome.absorb(Outcome { findings: findings.collect(), skips: skips.collect(), ..Outcome::default() });
    }
}
