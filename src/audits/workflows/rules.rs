//! The rules of the workflows audit.

use crate::finding::{Rule, RuleInput, Severity};

pub const ALL: &[&Rule] = &[
    &MISSING_INDEX,
    &MISSING_STATE_DIRECTORY,
    &MISSING_DIRECTORY,
    &WRONG_STATE,
    &UNKNOWN_STATE,
    &DUPLICATE_ROW,
    &DUPLICATE_DIRECTORY,
    &ORPHAN,
    &MISSING_DOSSIER,
    &DOSSIER_STATE,
    &NO_DOSSIER_STATE,
    &MISSING_FOCUS,
    &DANGLING_FOCUS,
    &MISSING_HANDOFF,
    &STALE_HANDOFF,
    &MISSING_RUN_LOG,
    &EMPTY_RUN_LOG,
    &MERGE_CONFLICT,
];

/// The rules that need the index's rows.
pub const ON_ROWS: &[&Rule] = &[&MISSING_DIRECTORY, &WRONG_STATE, &UNKNOWN_STATE, &DUPLICATE_ROW, &ORPHAN];

pub static MISSING_INDEX: Rule = Rule {
    id: "workflows/missing-index",
    summary: "Workflows exist, but their index does not.",
    explanation: "Every other check starts from `.agents/state/active-workflows.md`, so none runs without it. \
        Restore the file; one with no table is valid.",
    example: ".agents/workflows/active/ft_search/ exists; .agents/state/active-workflows.md was deleted",
    ..Rule::DEFAULTS
};

pub static MISSING_STATE_DIRECTORY: Rule = Rule {
    id: "workflows/missing-state-directory",
    severity: Severity::Note,
    summary: "One of the seven state directories does not exist.",
    explanation: "It is read as empty. Git keeps no empty directory, so put a README.md in it.",
    example: "there is no .agents/workflows/failed/",
    ..Rule::DEFAULTS
};

pub static MISSING_DIRECTORY: Rule = Rule {
    id: "workflows/missing-directory",
    summary: "A row names a workflow that no state directory holds.",
    explanation: "An agent that picks the row up has no dossier to work from. Correct the id, restore the directory \
        or remove the row.",
    example: "| ft_serach | feature | active |    the directory is active/ft_search/",
    ..Rule::DEFAULTS
};

pub static WRONG_STATE: Rule = Rule {
    id: "workflows/wrong-state",
    summary: "A row's state is not the directory that holds the workflow.",
    explanation: "The directory is the truth, so the fix rewrites the State cell. A row under a Completed heading \
        counts as `done`, and must be moved by hand.",
    example: "| ft_search | feature | active |    the directory is suspended/ft_search/",
    ..Rule::DEFAULTS
};

pub static UNKNOWN_STATE: Rule = Rule {
    id: "workflows/unknown-state",
    summary: "A row's state is none of the seven.",
    explanation: "The states are `active`, `blocked`, `suspended`, `done`, `failed`, `draft` and `abandoned`; a \
        remark may follow the word. The fix writes the directory's state, and is unsafe where it would \
        replace several words.",
    example: "| ft_search | feature | paused |",
    ..Rule::DEFAULTS
};

pub static DUPLICATE_ROW: Rule = Rule {
    id: "workflows/duplicate-row",
    summary: "An id has more than one row.",
    explanation: "The rows can disagree, and no fix can tell which to keep. Remove all but one; completing a \
        workflow moves its row.",
    example: "ft_search is in the main table and under Completed",
    ..Rule::DEFAULTS
};

pub static DUPLICATE_DIRECTORY: Rule = Rule {
    id: "workflows/duplicate-directory",
    summary: "An id is in more than one state directory.",
    explanation: "This is usually a move that left files behind. Until one directory remains, the workflow has no \
        state and gets no fix.",
    example: "active/ft_search/ and done/ft_search/",
    ..Rule::DEFAULTS
};

pub static ORPHAN: Rule = Rule {
    id: "workflows/orphan",
    summary: "A workflow's directory has no row in the index.",
    explanation: "Other agents read the index to avoid overlapping work, and cannot see this workflow. Add its row. \
        Under `done/` this is a note, since the Completed table keeps only its newest rows.",
    example: "draft/iv_slow-start/ exists; no row names iv_slow-start",
    ..Rule::DEFAULTS
};

pub static MISSING_DOSSIER: Rule = Rule {
    id: "workflows/missing-dossier",
    summary: "A workflow's directory has no dossier.md.",
    explanation: "The dossier holds the workflow's objective and plan, and is required in every state. Write or \
        restore it.",
    example: "blocked/bf_timeout/ holds only run-log.md",
    ..Rule::DEFAULTS
};

pub static DOSSIER_STATE: Rule = Rule {
    id: "workflows/dossier-state",
    summary: "A dossier's state is not the directory that holds it.",
    explanation: "The state is the first word after `Lifecycle State:`, or else after `State:`. The directory is the \
        truth, so the fix rewrites that word.",
    example: "suspended/ft_search/dossier.md says: - Lifecycle State: active",
    ..Rule::DEFAULTS
};

pub static NO_DOSSIER_STATE: Rule = Rule {
    id: "workflows/no-dossier-state",
    severity: Severity::Medium,
    summary: "A dossier gives no state.",
    explanation: "The fix fills in a `Lifecycle State:` or `State:` line that was left blank. Where there is no such \
        line, add one.",
    example: "- Lifecycle State:",
    ..Rule::DEFAULTS
};

pub static MISSING_FOCUS: Rule = Rule {
    id: "workflows/missing-focus",
    summary: "There is no current-focus.md.",
    explanation: "A new session reads `.agents/state/current-focus.md` first. Write or restore it.",
    example: ".agents/state/ holds only active-workflows.md",
    ..Rule::DEFAULTS
};

pub static DANGLING_FOCUS: Rule = Rule {
    id: "workflows/dangling-focus",
    summary: "current-focus.md names a workflow that does not exist.",
    explanation: "A workflow exists if any state directory holds it, so a finished one may be mentioned. Write the \
        whole id or remove the mention. `id-prefixes` under `[workflows]` sets which words are ids.",
    example: "Next, finish ft_search.    no directory is named ft_search",
    ..Rule::DEFAULTS
};

pub static MISSING_HANDOFF: Rule = Rule {
    id: "workflows/missing-handoff",
    severity: Severity::Medium,
    summary: "An active workflow has no handoff.md.",
    explanation: "The next session resumes from the handoff. Write one.",
    example: "active/ft_search/ has no handoff.md",
    ..Rule::DEFAULTS
};

pub static STALE_HANDOFF: Rule = Rule {
    id: "workflows/stale-handoff",
    severity: Severity::Medium,
    input: RuleInput::Age,
    summary: "An active workflow's handoff is still the template after more than one session.",
    explanation: "A calendar day stands for a session: the run log has entries on two days, or `.agents/` has \
        commits on two days since the workflow became active. Before that it is a note. Write down where \
        the work stands.",
    example: "handoff.md holds only headings and TBD; run-log.md has entries on May 4 and May 6",
    ..Rule::DEFAULTS
};

pub static MISSING_RUN_LOG: Rule = Rule {
    id: "workflows/missing-run-log",
    severity: Severity::Medium,
    summary: "An active workflow has no run-log.md.",
    explanation: "The run log is the only record of progress if a session is cut short. Start one.",
    example: "active/ft_search/ has no run-log.md",
    ..Rule::DEFAULTS
};

pub static EMPTY_RUN_LOG: Rule = Rule {
    id: "workflows/empty-run-log",
    severity: Severity::Medium,
    summary: "An active workflow's run log has no entry.",
    explanation: "An entry is a dated heading, or any text that is not the template's. The template's fenced sample \
        does not count. Log the work done so far.",
    example: "run-log.md says only: No entries yet.",
    ..Rule::DEFAULTS
};

pub static MERGE_CONFLICT: Rule = Rule {
    id: "workflows/merge-conflict",
    summary: "A workflow file holds conflict markers.",
    explanation: "Nothing else in that file is checked or fixed until the merge is finished. Markers quoted in a \
        code fence are fine.",
    example: "<<<<<<< HEAD",
    ..Rule::DEFAULTS
};
