//! The rules for Backlog.md.

use crate::finding::{Rule, Severity};

pub static ALL: [&Rule; 8] = [
    &DUPLICATE_ID,
    &UNREADABLE_TASK,
    &UNREADABLE_CONFIG,
    &UNKNOWN_DEPENDENCY,
    &DEPENDENCY_CYCLE,
    &REUSED_ID,
    &ID_MISMATCH,
    &UNKNOWN_STATUS,
];

pub static DUPLICATE_ID: Rule = Rule {
    id: "plans/backlog-duplicate-id",
    summary: "Two tasks in `tasks/` and `completed/` have the same id.",
    explanation: "Backlog.md can no longer view or edit either by its id, and whatever depends on it stays blocked. \
        Letter case and leading zeros do not count. trueup renumbers nothing, but `backlog doctor --fix` does.",
    example: "backlog/tasks/task-12 - Print-labels.md\nbacklog/tasks/task-012 - Weigh-parcels.md",
    ..Rule::DEFAULTS
};

pub static UNREADABLE_TASK: Rule = Rule {
    id: "plans/backlog-unreadable-task",
    summary: "A task's file has no front matter, no `id`, or front matter that is not YAML.",
    explanation: "Backlog.md cannot open the task by its id. The usual cause is a title with a colon and no quotes. \
        An unquoted `@name` after `assignee:` or `reporter:` is accepted, as Backlog.md accepts it.",
    example: "title: Labels: print them",
    ..Rule::DEFAULTS
};

pub static UNREADABLE_CONFIG: Rule = Rule {
    id: "plans/backlog-unreadable-config",
    summary: "The list of `statuses` in Backlog.md's config is not YAML.",
    explanation: "Backlog.md refuses the config. Until it is mended, no status or dependency is checked, since nothing \
        says which tasks are open.",
    example: "statuses: [\"To Do\", \"Done\"",
    ..Rule::DEFAULTS
};

pub static UNKNOWN_DEPENDENCY: Rule = Rule {
    id: "plans/backlog-unknown-dependency",
    summary: "An open task depends on an id that is in none of `tasks/`, `completed/` and `drafts/`.",
    explanation: "Backlog.md shows the task as blocked for good. If the id has another prefix than the config's, and \
        one task has its number, the fix swaps the prefix. That is safe for `task` and for a prefix that archived tasks \
        have. Any other may name something else, so the fix is then unsafe.",
    example: "dependencies: [task-7]    (the prefix is now `shop`, and there is a shop-7)",
    ..Rule::DEFAULTS
};

pub static DEPENDENCY_CYCLE: Rule = Rule {
    id: "plans/backlog-dependency-cycle",
    summary: "Open tasks wait on each other, or one waits on itself.",
    explanation: "None of them ever becomes ready. Each such group is reported once, with a shortest cycle.",
    example: "task-3 -> task-7 -> task-3",
    ..Rule::DEFAULTS
};

pub static REUSED_ID: Rule = Rule {
    id: "plans/backlog-reused-id",
    severity: Severity::Low,
    summary: "A task has the id of an archived one.",
    explanation: "Older commits and notes that cite the id mean the archived task. Backlog.md hands such ids out \
        itself, so this stays low even for a new task.",
    example: "backlog/tasks/task-12 - Print-labels.md\nbacklog/archive/tasks/task-12 - Fax-orders.md",
    ..Rule::DEFAULTS
};

pub static ID_MISMATCH: Rule = Rule {
    id: "plans/backlog-id-mismatch",
    severity: Severity::Medium,
    summary: "A task's `id` is not the one in its file's name.",
    explanation: "People go by the name and Backlog.md lists the `id`, so they mean different tasks. It happens when \
        a file is copied or renumbered by hand.",
    example: "task-13 - Weigh-parcels.md:  id: task-12",
    ..Rule::DEFAULTS
};

pub static UNKNOWN_STATUS: Rule = Rule {
    id: "plans/backlog-unknown-status",
    severity: Severity::Medium,
    summary: "A task in `tasks/` has a status that the config does not list.",
    explanation: "The task is in none of the board's own columns, and never counts as finished. Use one of the \
        config's `statuses`, or add this one to them.",
    example: "status: Completed    (the config has To Do, In Progress, Done)",
    ..Rule::DEFAULTS
};
