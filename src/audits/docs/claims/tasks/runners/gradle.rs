//! Gradle: the module of each `:module:task`. Its tasks come from plugins, and are not checked.

use crate::audits::docs::claims::tasks::arguments::part_of;
use crate::audits::docs::claims::tasks::listed::{ListedTask, TaskLookup};
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{NamedTask, Runner, TaskEvidence, TaskScope};
use crate::base::repo_path;
use crate::formats::manifests::gradle_settings;
use crate::formats::shell::Word;

pub(super) static RUNNER: Runner = Runner {
    programs: &["gradle", "gradlew", "./gradlew", "../gradlew", "gradlew.bat", "./gradlew.bat"],
    format: &gradle_settings::FORMAT,
    is_task_file: |path| repo_path::file_name(path).starts_with(BUILD_SCRIPT),
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, scope| read(arguments, scope),
};

/// With or without `.kts`.
const BUILD_SCRIPT: &str = "build.gradle";

static MODULE: ListedTask = ListedTask {
    noun: "module",
    format: &gradle_settings::FORMAT,
    evidence: TaskEvidence::OnlyProof,
    lookup: TaskLookup::WorkingDirectory,
    has_another_source: has_a_build_script,
};

/// The settings may include it by code that is not read.
fn has_a_build_script(module: &str, manifests: &ManifestSet) -> bool {
    let directory = module.replace(':', "/");
    let scripts = manifests.paths_containing(BUILD_SCRIPT);
    let is_beside = |script: &str, settings: &str| {
        repo_path::parent(script) == repo_path::child(repo_path::parent(settings), &directory)
    };
    manifests.paths(RUNNER.format).iter().any(|settings| scripts.iter().any(|script| is_beside(script, settings)))
}

fn read(arguments: &[Word], scope: &mut TaskScope) -> Vec<NamedTask> {
    let mut modules = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if matches!(word.as_str(), "-p" | "--project-dir") {
            let Some(directory) = words.next() else { break };
            scope.directory.enter(&directory.text);
        } else if let Some((module, _task)) = word.text.strip_prefix(':').and_then(|path| path.rsplit_once(':')) {
            modules.push(NamedTask::new(&MODULE, part_of(word, module)));
        }
    }
    modules
}
