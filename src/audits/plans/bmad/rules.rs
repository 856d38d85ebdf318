//! The rules for BMAD.

use crate::finding::{Rule, Severity};

pub static ALL: [&Rule; 7] = [
    &UNPARSABLE,
    &TRACKER_BEHIND,
    &STORY_BEHIND,
    &UNKNOWN_STATUS,
    &DUPLICATE_NUMBER,
    &EPIC_CLOSED_EARLY,
    &MISSING_STORY,
];

pub static UNPARSABLE: Rule = Rule {
    id: "plans/bmad-unparsable",
    summary: "`sprint-status.yaml` is not YAML, or has a key twice.",
    explanation: "BMAD's status command fails on it. A key is usually doubled by a merge that kept both sides. The \
        entries that can still be read are checked.",
    example: "3-2-print-labels: review\n3-2-print-labels: done",
    ..Rule::DEFAULTS
};

pub static TRACKER_BEHIND: Rule = Rule {
    id: "plans/bmad-tracker-behind",
    summary: "The tracker has a story as not begun, while the story's file says review or done.",
    explanation: "BMAD picks the next story from the tracker, so it offers work that is already built. There is no \
        fix, since the story may have been reopened on purpose.",
    example: "sprint-status.yaml:    3-2-print-labels: ready-for-dev\n3-2-print-labels.md:   Status: done",
    ..Rule::DEFAULTS
};

pub static STORY_BEHIND: Rule = Rule {
    id: "plans/bmad-story-behind",
    severity: Severity::Medium,
    summary: "The tracker has a story as done, while the story's file has an earlier status.",
    explanation: "An agent that reads the story takes it for unfinished. If the file says review, only the last step \
        was missed, and the fix writes done there.",
    example: "sprint-status.yaml:    3-2-print-labels: done\n3-2-print-labels.md:   Status: review",
    ..Rule::DEFAULTS
};

pub static UNKNOWN_STATUS: Rule = Rule {
    id: "plans/bmad-unknown-status",
    summary: "An entry of the tracker has a status that BMAD does not know.",
    explanation: "BMAD leaves the entry out of its counts, and resets it when it regenerates the tracker. Another \
        spelling of a real status is high, and the fix respells it. Any other word is medium.",
    example: "3-2-print-labels: in_progress",
    ..Rule::DEFAULTS
};

pub static DUPLICATE_NUMBER: Rule = Rule {
    id: "plans/bmad-duplicate-number",
    summary: "Two stories in the tracker have the same number.",
    explanation: "A build finds its story by the number, and cannot tell which entry to update. An old clash between \
        stories that are both done is low.",
    example: "3-2-print-labels: review\n3-2-weigh-parcels: backlog",
    ..Rule::DEFAULTS
};

pub static EPIC_CLOSED_EARLY: Rule = Rule {
    id: "plans/bmad-epic-closed-early",
    severity: Severity::Medium,
    summary: "An epic is done, and one of its stories is still open.",
    explanation: "Whoever goes by the epics overlooks the story. Reopen the epic, or finish or move the story.",
    example: "epic-3: done\n3-2-print-labels: backlog",
    ..Rule::DEFAULTS
};

pub static MISSING_STORY: Rule = Rule {
    id: "plans/bmad-missing-story",
    severity: Severity::Medium,
    summary: "A story is ready-for-dev, in-progress or in review, and no file has its number.",
    explanation: "An agent that is sent to the story has nothing to read. Commit the file, or put the story back in \
        the backlog. Story files that git ignores are not expected.",
    example: "3-2-print-labels: ready-for-dev    (there is no 3-2-….md)",
    ..Rule::DEFAULTS
};
