//! Rake: `rake NAME…`, and `rails NAME` for a task in a namespace.

use crate::audits::docs::claims::tasks::arguments::{Flags, part_of};
use crate::audits::docs::claims::tasks::listed::{ListedTask, TaskLookup};
use crate::audits::docs::claims::tasks::runner::{NamedTask, Runner, TaskEvidence, TaskScope};
use crate::formats::manifests::rakefile;
use crate::formats::shell::Word;

pub(super) static RUNNER: Runner = Runner {
    programs: &["rake", "bin/rake", "./bin/rake", "rails", "bin/rails", "./bin/rails"],
    format: &rakefile::FORMAT,
    is_task_file: |_| false,
    commands_in_prose: |_| Vec::new(),
    read_arguments: read,
};

static TASK: ListedTask = ListedTask {
    noun: "task",
    format: &rakefile::FORMAT,
    evidence: TaskEvidence::OnlyProof,
    lookup: TaskLookup::AnyManifest,
    has_another_source: |name, _| name.split(':').next().is_some_and(|first| FROM_LIBRARIES.contains(&first)),
};

/// The tasks and namespaces that Rails, Bundler and the usual test and lint libraries define.
#[rustfmt::skip]
const FROM_LIBRARIES: &[&str] = &[
    "assets", "build", "clean", "clobber", "compile", "db", "install", "log", "rdoc", "release", "rubocop", "spec",
    "standard", "test", "tmp", "yard",
];

static FLAGS: Flags = Flags {
    unreadable: &["-f", "-g", "-D", "-T", "--rakefile", "--describe", "--tasks"],
    switches: &["-n", "-q", "-s", "-t", "-v", "--dry-run", "--quiet", "--silent", "--trace", "--verbose"],
    ..Flags::NONE
};

fn read(program: &str, arguments: &[Word], scope: &mut TaskScope) -> Vec<NamedTask> {
    let operands = FLAGS.operands(arguments, scope).unwrap_or_default();
    // A task's arguments follow it in brackets.
    let names = operands.into_iter().filter_map(|word| Some(part_of(word, word.text.split('[').next()?)));
    let is_a_task = |name: &Word| program.ends_with("rake") || name.text.contains(':');
    names.take_while(is_a_task).map(|name| NamedTask::new(&TASK, name)).collect()
}
