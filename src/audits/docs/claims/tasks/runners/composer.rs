//! Composer: `composer run-script NAME`, and `composer NAME` for a script that no command hides.

use crate::audits::docs::claims::tasks::arguments::Flags;
use crate::audits::docs::claims::tasks::listed::{ListedTask, TaskLookup};
use crate::audits::docs::claims::tasks::runner::{NamedTask, Runner, TaskEvidence, TaskScope};
use crate::formats::manifests::composer_json;
use crate::formats::shell::Word;

pub(super) static RUNNER: Runner = Runner {
    programs: &["composer"],
    format: &composer_json::FORMAT,
    is_task_file: |_| false,
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, scope| Vec::from_iter(read(arguments, scope)),
};

static SCRIPT: ListedTask = ListedTask {
    noun: "script",
    format: &composer_json::FORMAT,
    evidence: TaskEvidence::ListIsComplete,
    lookup: TaskLookup::WorkingDirectory,
    has_another_source: |_, _| false,
};
/// Without `run-script`, the word may be a plugin's command, or short for any.
static SCRIPT_OR_COMMAND: ListedTask = ListedTask { evidence: TaskEvidence::OnlyProof, ..SCRIPT };

static FLAGS: Flags = Flags {
    directory: &["-d", "--working-dir"],
    with_a_value: &["--timeout"],
    switches: &["-n", "-q", "-v", "--ansi", "--dev", "--no-ansi", "--no-dev", "--no-interaction", "--quiet"],
    ..Flags::NONE
};

#[rustfmt::skip]
const BUILT_INS: &[&str] = &[
    "about", "archive", "audit", "browse", "bump", "cc", "check-platform-reqs", "clear-cache", "clearcache", "config",
    "create-project", "depends", "diagnose", "dump-autoload", "dumpautoload", "exec", "fund", "global", "help", "home",
    "i", "info", "init", "install", "licenses", "list", "outdated", "prohibits", "r", "reinstall", "remove", "require",
    "rm", "run", "run-script", "search", "self-update", "selfupdate", "show", "status", "suggests", "u", "uninstall",
    "update", "upgrade", "validate", "why", "why-not",
];

fn read(arguments: &[Word], scope: &mut TaskScope) -> Option<NamedTask> {
    match FLAGS.operands(arguments, scope)?[..] {
        [run, name, ..] if matches!(run.as_str(), "run" | "run-script") => Some(NamedTask::new(&SCRIPT, name.clone())),
        [name, ..] if !BUILT_INS.contains(&name.as_str()) => Some(NamedTask {
            needs_run: |name| BUILT_INS.contains(&name),
            ..NamedTask::new(&SCRIPT_OR_COMMAND, name.clone())
        }),
        _ => None,
    }
}
