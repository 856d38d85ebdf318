//! The rules for OpenSpec.

use crate::finding::{Rule, Severity};

pub static ALL: [&Rule; 7] = [
    &MALFORMED_SPEC,
    &UNKNOWN_REQUIREMENT,
    &DROPPED_SCENARIO,
    &ALREADY_ADDED,
    &DUPLICATE_REQUIREMENT,
    &ALREADY_ARCHIVED,
    &FINISHED_CHANGE,
];

pub static MALFORMED_SPEC: Rule = Rule {
    id: "plans/openspec-malformed-spec",
    summary: "A main spec has a section of a delta, or a requirement outside `## Requirements`.",
    explanation: "OpenSpec does not see those requirements, and refuses to archive any change to the spec. It \
        happens when a delta is copied into `openspec/specs/` by hand. If `## ADDED Requirements` is the only section, \
        the fix renames it to `## Requirements`. Changes are not compared with the spec until it is mended.",
    example: "openspec/specs/labels/spec.md:  ## ADDED Requirements",
    ..Rule::DEFAULTS
};

pub static UNKNOWN_REQUIREMENT: Rule = Rule {
    id: "plans/openspec-unknown-requirement",
    summary: "A change modifies or renames a requirement that the main spec does not have.",
    explanation: "`openspec archive` will abort, perhaps weeks from now. A name that another open change adds is \
        accepted, and so is the removal of one that is gone already. If one requirement differs only in letter case \
        or spacing, the fix takes its spelling.",
    example: "## MODIFIED Requirements\n### Requirement: Parcel Labels    (the spec has `Parcel labels`)",
    ..Rule::DEFAULTS
};

pub static DROPPED_SCENARIO: Rule = Rule {
    id: "plans/openspec-dropped-scenario",
    summary: "A modified requirement lacks a scenario that it has in the main spec.",
    explanation: "A modified requirement replaces the old one whole, so `openspec archive` aborts rather than lose the \
        scenario. Usually another change added it after this one was written. Copy it into the change.",
    example: "spec:    #### Scenario: Print    #### Scenario: Reprint\nchange:  #### Scenario: Print",
    ..Rule::DEFAULTS
};

pub static ALREADY_ADDED: Rule = Rule {
    id: "plans/openspec-already-added",
    summary: "A change adds a requirement that the main spec already has, with other text.",
    explanation: "`openspec archive` will abort. Move the requirement to `## MODIFIED Requirements`, or give it a \
        name of its own. A name that differs only in letter case or spacing counts as taken.",
    example: "## ADDED Requirements\n### Requirement: Parcel labels    (the spec has it too)",
    ..Rule::DEFAULTS
};

pub static DUPLICATE_REQUIREMENT: Rule = Rule {
    id: "plans/openspec-duplicate-requirement",
    summary: "Two requirements of a main spec, or of one kind of section in a change, have the same name.",
    explanation: "The name is all that identifies a requirement, so `openspec archive` refuses the file. Merge the \
        two, or rename one.",
    example: "### Requirement: Parcel labels\n### Requirement: Parcel labels",
    ..Rule::DEFAULTS
};

pub static ALREADY_ARCHIVED: Rule = Rule {
    id: "plans/openspec-already-archived",
    severity: Severity::Medium,
    summary: "An open change has the name of an archived one.",
    explanation: "Most likely it was copied to the archive instead of moved, or a merge brought it back, and an agent \
        will take it for work to do. Delete it, or rename it if it is new work.",
    example: "openspec/changes/add-labels/\nopenspec/changes/archive/2031-05-04-add-labels/",
    ..Rule::DEFAULTS
};

pub static FINISHED_CHANGE: Rule = Rule {
    id: "plans/openspec-finished-change",
    severity: Severity::Note,
    summary: "Every task of an open change is ticked.",
    explanation: "The main specs do not tell of the change until it is archived. Many teams archive in batches, so \
        this is only a note.",
    example: "- [x] 1.1 Print the label\n- [x] 1.2 Test it",
    ..Rule::DEFAULTS
};
