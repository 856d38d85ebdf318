//! Task: `task NAME…`.

use crate::audits::docs::claims::tasks::arguments::{Flags, LaterWords, MakeLikeSyntax};
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{Runner, TaskKind, TaskRequest, TaskResolution};
use crate::audits::docs::claims::tasks::search::TaskSearch;
use crate::formats::manifests::{ManifestFormat, taskfile};

pub(super) static RUNNER: Runner = Runner {
    programs: &["task"],
    format: &taskfile::FORMAT,
    is_task_file: |_| false,
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, scope| SYNTAX.read(arguments, scope),
};

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    directory: &["-d", "--dir"],
    file: &["-t", "--taskfile"],
    unreadable: &["-g", "--global", "-i", "--init"],
    with_a_value: &["-C", "--concurrency", "-I", "--interval", "-o", "--output", "--sort", "--timeout"],
    switches: &[
        "-f", "-n", "-p", "-s", "-v", "-w", "-x", "-y", "--dry", "--force", "--silent", "--summary", "--verbose",
        "--watch", "--yes", "--parallel", "--status",
    ],
};

static SYNTAX: MakeLikeSyntax =
    MakeLikeSyntax { kind: &TaskfileTask, flags: FLAGS, after_first_task: LaterWords::AreTasks };

struct TaskfileTask;

impl TaskKind for TaskfileTask {
    fn noun(&self) -> &'static str {
        "task"
    }

    fn format(&self) -> &'static ManifestFormat {
        RUNNER.format
    }

    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        TaskSearch { format: self.format(), manifests, request, doc_path }.in_working_directory()
    }
}
