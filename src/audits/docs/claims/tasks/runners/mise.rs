//! mise: `mise run NAME`, and `mise NAME` for a task that no command hides. A task is in a config file, or is a script.

use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::arguments::Flags;
use crate::audits::docs::claims::tasks::listed::in_any_manifest;
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{
    NamedTask, Runner, TaskDefinition, TaskEvidence, TaskKind, TaskRequest, TaskResolution, TaskScope,
};
use crate::audits::docs::claims::tasks::search::MAY_BE_DEFINED;
use crate::base::repo_path;
use crate::formats::manifests::{ManifestFormat, mise_toml};
use crate::formats::shell::Word;

pub(super) static RUNNER: Runner = Runner {
    programs: &["mise"],
    format: &mise_toml::FORMAT,
    is_task_file: |path| path.contains("mise"),
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, scope| Vec::from_iter(read(arguments, scope)),
};

const SCRIPT_FOLDERS: [&str; 5] = ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];
const SCRIPT_ENDINGS: [&str; 10] = ["", ".sh", ".bash", ".py", ".js", ".mjs", ".ts", ".rb", ".ps1", "/_default"];
/// Config files that are not known by their name, and so are not read.
const UNREAD_CONFIGS: [&str; 2] = ["mise/config.", "mise/conf.d/"];

static FLAGS: Flags = Flags {
    directory: &["-C", "--cd"],
    with_a_value: &["-E", "-j", "-o", "-t", "--env", "--jobs", "--output", "--tool"],
    switches: &["-f", "-n", "-q", "-r", "-v", "-y", "--dry-run", "--force", "--quiet", "--raw", "--verbose", "--yes"],
    ..Flags::NONE
};

#[rustfmt::skip]
const BUILT_INS: &[&str] = &[
    "activate", "alias", "backends", "bin-paths", "cache", "completion", "config", "deactivate", "doctor", "en", "env",
    "exec", "fmt", "generate", "help", "i", "implode", "install", "latest", "link", "list", "lock", "ls", "ls-remote",
    "mcp", "outdated", "plugins", "prepare", "prune", "r", "registry", "reshim", "run", "search", "self-update", "set",
    "settings", "shell", "sync", "tasks", "tool", "trust", "uninstall", "unset", "unuse", "up", "upgrade", "use",
    "version", "watch", "where", "which", "x",
];

fn read(arguments: &[Word], scope: &mut TaskScope) -> Option<NamedTask> {
    match FLAGS.operands(arguments, scope)?[..] {
        [run, name, ..] if matches!(run.as_str(), "run" | "r") => Some(NamedTask::new(&MiseTask, name.clone())),
        [name, ..] if !BUILT_INS.contains(&name.as_str()) => {
            Some(NamedTask { needs_run: |name| BUILT_INS.contains(&name), ..NamedTask::new(&MiseTask, name.clone()) })
        }
        _ => None,
    }
}

struct MiseTask;

impl TaskKind for MiseTask {
    fn noun(&self) -> &'static str {
        "task"
    }

    fn format(&self) -> &'static ManifestFormat {
        RUNNER.format
    }

    /// The reader's own config may define more.
    fn evidence(&self) -> TaskEvidence {
        TaskEvidence::OnlyProof
    }

    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let resolution = in_any_manifest(self, &request.name, doc_path, manifests);
        if !resolution.fails() {
            return resolution;
        }
        let scripts = self.implied_sources(&request.name);
        let files = manifests.paths_containing("mise");
        if let Some(file) = files.iter().find(|file| scripts.iter().any(|script| repo_path::ends_with(file, script))) {
            return Resolution::Holds(TaskDefinition::new(&request.name, file, file));
        }
        if files.iter().any(|file| UNREAD_CONFIGS.iter().any(|config| file.contains(config))) {
            return Resolution::Unknown(&MAY_BE_DEFINED);
        }
        resolution
    }

    fn implied_sources(&self, name: &str) -> Vec<String> {
        let stem = name.replace(':', "/");
        SCRIPT_FOLDERS.iter().flat_map(|folder| SCRIPT_ENDINGS.map(|end| format!("{folder}/{stem}{end}"))).collect()
    }
}
