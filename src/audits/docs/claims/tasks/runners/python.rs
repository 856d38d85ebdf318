//! Python's runners: `poe TASK`, `tox -e ENVIRONMENT,…` and `nox -s SESSION…`.

use crate::audits::docs::claims::tasks::arguments::{Flags, flag_value, own_arguments, parts_of, without_value};
use crate::audits::docs::claims::tasks::listed::{ListedTask, TaskLookup};
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{NamedTask, Runner, TaskEvidence};
use crate::formats::manifests::{noxfile, pyproject_toml, tox_ini};
use crate::formats::shell::Word;

pub(super) static POE: Runner = Runner {
    programs: &["poe"],
    format: &pyproject_toml::FORMAT,
    is_task_file: |path| path.contains(POE_TASKS_FILE),
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, scope| {
        let operands = POE_FLAGS.operands(arguments, scope).unwrap_or_default();
        Vec::from_iter(operands.first().map(|name| NamedTask::new(&POE_TASK, Word::clone(name))))
    },
};

/// In TOML, YAML or JSON.
const POE_TASKS_FILE: &str = "poe_tasks.";

static POE_FLAGS: Flags =
    Flags { directory: &["-C", "--directory"], switches: &["-d", "-q", "-v", "--dry-run"], ..Flags::NONE };

static POE_TASK: ListedTask = ListedTask {
    noun: "task",
    format: &pyproject_toml::FORMAT,
    evidence: TaskEvidence::ListIsComplete,
    lookup: TaskLookup::WorkingDirectory,
    has_another_source: |_, manifests| !manifests.paths_containing(POE_TASKS_FILE).is_empty(),
};

pub(super) static TOX: Runner = Runner {
    programs: &["tox"],
    format: &tox_ini::FORMAT,
    is_task_file: |_| false,
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, _| read_environments(arguments),
};

static TOX_ENVIRONMENT: ListedTask = ListedTask {
    noun: "environment",
    format: &tox_ini::FORMAT,
    evidence: TaskEvidence::OnlyProof,
    lookup: TaskLookup::WorkingDirectory,
    has_another_source: may_be_made_by_tox,
};

fn read_environments(arguments: &[Word]) -> Vec<NamedTask> {
    let mut words = own_arguments(arguments);
    let list = words.find(|word| without_value(word) == "-e").and_then(|flag| flag_value(flag, &mut words));
    list.iter().flat_map(parts_of).map(|name| NamedTask::new(&TOX_ENVIRONMENT, name)).collect()
}

/// tox runs any combination of the factors that it knows, and without `tox.ini` it reads other files.
fn may_be_made_by_tox(name: &str, manifests: &ManifestSet) -> bool {
    let parsed: Vec<_> = manifests.paths(TOX.format).iter().map(|path| manifests.parsed(TOX.format, path)).collect();
    let is_an_interpreter =
        |factor: &str| matches!(factor.trim_end_matches(|last: char| last.is_ascii_digit()), "py" | "pypy");
    let is_known = |factor: &str| {
        parsed.iter().flat_map(|it| it.tasks.keys()).any(|environment| environment.split('-').any(|it| it == factor))
    };
    parsed.is_empty() || name.split('-').all(|factor| is_an_interpreter(factor) || is_known(factor))
}

pub(super) static NOX: Runner = Runner {
    programs: &["nox"],
    format: &noxfile::FORMAT,
    is_task_file: |_| false,
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, _| read_sessions(arguments),
};

static NOX_SESSION: ListedTask = ListedTask {
    noun: "session",
    format: &noxfile::FORMAT,
    evidence: TaskEvidence::OnlyProof,
    lookup: TaskLookup::WorkingDirectory,
    has_another_source: |_, _| false,
};

fn read_sessions(arguments: &[Word]) -> Vec<NamedTask> {
    if arguments.iter().any(|word| matches!(without_value(word), "-f" | "--noxfile")) {
        return Vec::new();
    }
    let is_the_flag = |word: &&Word| matches!(word.as_str(), "-s" | "-e" | "-rs" | "-Rs" | "--session" | "--sessions");
    let names = own_arguments(arguments).skip_while(|word| !is_the_flag(word)).skip(1);
    names
        .take_while(|word| !word.text.starts_with('-'))
        .map(|name| NamedTask::new(&NOX_SESSION, name.clone()))
        .collect()
}
