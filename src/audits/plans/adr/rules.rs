//! The rules for folders of architecture decision records.

use crate::finding::{Rule, Severity};

pub static ALL: [&Rule; 5] = [&DUPLICATE_NUMBER, &INDEX_STATUS, &TITLE_NUMBER, &UNLISTED_RECORD, &UNKNOWN_SUCCESSOR];

pub static DUPLICATE_NUMBER: Rule = Rule {
    id: "plans/adr-duplicate-number",
    summary: "Two decision records in one folder have the same number.",
    explanation: "\"See ADR 42\" then means either. It is high for the change that adds the second record, and in a \
        folder that `.adr-dir` names, since adr-tools acts on the first match. Otherwise it is medium. There is no \
        fix, because commits and prose cite the number. An index may tell the two apart, as `0042a` and `0042b`.",
    example: "docs/adr/0042-use-queues.md\ndocs/adr/0042-drop-the-cache.md",
    ..Rule::DEFAULTS
};

pub static INDEX_STATUS: Rule = Rule {
    id: "plans/adr-index-status",
    severity: Severity::Medium,
    summary: "The index gives a decision record another status than the record does.",
    explanation: "Only the first word of each is compared, and only if both are proposed, draft, accepted, rejected, \
        deprecated or superseded. If the index says just Proposed or Draft, the fix writes the record's word there.",
    example: "README.md:            | [0042](0042-use-queues.md) | Proposed |\n0042-use-queues.md:   Status: Accepted",
    ..Rule::DEFAULTS
};

pub static TITLE_NUMBER: Rule = Rule {
    id: "plans/adr-title-number",
    severity: Severity::Low,
    summary: "A decision record's heading has another number than its file.",
    explanation: "The record was copied or renumbered, and the heading was forgotten. The fix puts the file's number \
        in the heading.",
    example: "0042-use-queues.md:  # 17. Use queues",
    ..Rule::DEFAULTS
};

pub static UNLISTED_RECORD: Rule = Rule {
    id: "plans/adr-unlisted-record",
    severity: Severity::Medium,
    summary: "The index of a folder of decision records does not link one of them.",
    explanation: "Whoever goes by the index misses the decision. A `README.md` or `index.md` counts as an index if it \
        links at least three of the records, and at least half of them.",
    example: "README.md links 0001 to 0041, and 0042-use-queues.md is beside it",
    ..Rule::DEFAULTS
};

pub static UNKNOWN_SUCCESSOR: Rule = Rule {
    id: "plans/adr-unknown-successor",
    severity: Severity::Medium,
    summary: "A decision record is superseded by a number that no record in its folder has.",
    explanation: "A reader learns that the decision no longer holds, and cannot find the one that does. Correct the \
        number, or add the missing record.",
    example: "Status: Superseded by ADR-0042    (there is no 0042)",
    ..Rule::DEFAULTS
};
