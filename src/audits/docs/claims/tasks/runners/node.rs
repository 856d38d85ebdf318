//! npm, pnpm, yarn and bun, which run the scripts in `package.json`.

use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::arguments::{flag_value, own_arguments, without_value};
use crate::audits::docs::claims::tasks::history::{MOST_MANIFESTS_TRACED, TaskHistory};
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{
    NamedTask, Runner, TaskDirectory, TaskKind, TaskProblem, TaskRequest, TaskResolution, TaskScope, WorkspaceChoice,
};
use crate::audits::docs::claims::tasks::search::{ManifestsRead, NO_MANIFEST, TaskSearch};
use crate::audits::docs::references::shape;
use crate::audits::docs::vocabulary;
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::glob::Glob;
use crate::formats::manifests::{ManifestFormat, package_json};
use crate::formats::shell::Word;

pub(super) static RUNNER: Runner = Runner {
    programs: &["npm", "pnpm", "yarn", "bun"],
    format: &package_json::FORMAT,
    is_task_file: |_| false,
    commands_in_prose,
    read_arguments: |tool, arguments, scope| Vec::from_iter(read_arguments(tool, arguments, scope)),
};

static INSTALLED_PROGRAM: Reason = Reason::new("installed-program", "a dependency provides a program of this name");
static MAY_BE_A_PROGRAM: Reason =
    Reason::new("may-be-a-program", "without a script of this name, the command may run a program or a default");
static PLACEHOLDER_WORKSPACE: Reason =
    Reason::new("placeholder-workspace", "the workspace's name looks made up, or is no name at all");

/// The subcommands of pnpm, yarn and bun. Any other word is taken for a script.
#[rustfmt::skip]
const BUILT_INS: &[&str] = &[
    "add", "approve-builds", "audit", "bin", "cache", "ci", "config", "constraints", "create", "dedupe", "deploy", "dlx",
    "doctor", "env", "exec", "explain", "fetch", "global", "help", "i", "import", "info", "init", "install", "licenses",
    "link", "list", "login", "logout", "ls", "node", "npm", "outdated", "pack", "patch", "patch-commit", "plugin", "pm",
    "prune", "publish", "rebuild", "remove", "rm", "root", "self-update", "set", "setup", "store", "uninstall", "unlink",
    "up", "update", "upgrade", "version", "why", "workspaces", "x",
];
/// How many versions of a removed `package.json` are read for its name.
const MOST_VERSIONS_READ: usize = 4;

/// Such as "npm run test:unit". The colon tells a script's name from an English word.
fn commands_in_prose(text: &str) -> Vec<&str> {
    let mut commands = Vec::new();
    for (at, run) in text.match_indices(" run ") {
        let start = text[..at].trim_end_matches(char::is_alphabetic).len();
        let name_start = at + run.len();
        let end = text[name_start..].find(' ').map_or(text.len(), |length| name_start + length);
        if RUNNER.programs.contains(&&text[start..at]) && text[name_start..end].contains(':') {
            commands.push(text[start..end].trim_end_matches(['.', ',', ':', ')']));
        }
    }
    commands
}

/// `None` for a line that says nothing certain about this repository's scripts.
fn read_arguments(tool: &str, arguments: &[Word], scope: &mut TaskScope) -> Option<NamedTask> {
    let operands = read_flags(tool, arguments, scope)?;
    let mut operands = &operands[..];
    if let [first, workspace, rest @ ..] = operands
        && first.text == "workspace"
    {
        scope.workspaces = Some(WorkspaceChoice::Filter(workspace.text.clone()));
        operands = rest;
    }
    if let Some(WorkspaceChoice::Filter(filter)) = &scope.workspaces
        && filter.contains(['<', '$', '[', '!', '…'])
    {
        return None;
    }
    let (kind, name) = match (tool, operands.first()?.as_str()) {
        ("npm" | "pnpm", "run" | "run-script") => (&NodeTask::Script, *operands.get(1)?),
        (_, "run") => (&NodeTask::ScriptOrProgram, *operands.get(1)?),
        ("npm", "test" | "start") => (&NodeTask::ScriptOrProgram, operands[0]),
        ("npm", _) | ("bun", "test" | "build") => return None,
        (_, name) if BUILT_INS.contains(&name) => return None,
        _ => (&NodeTask::ScriptOrProgram, operands[0]),
    };
    // No program has a colon in its name.
    let kind = if name.text.contains(':') { &NodeTask::Script } else { kind };
    Some(NamedTask { kind, name: name.clone() })
}

/// Applies the flags to `scope`, and gives the other words. `None` if a flag lets the script be missing, or has lost
/// its value.
fn read_flags<'w>(tool: &str, arguments: &'w [Word], scope: &mut TaskScope) -> Option<Vec<&'w Word>> {
    let mut operands = Vec::new();
    let mut words = own_arguments(arguments);
    while let Some(word) = words.next() {
        if !word.text.starts_with('-') {
            operands.push(word);
            continue;
        }
        // Only npm reads its own flags after the script's name.
        if tool != "npm" && is_past_the_subcommand(&operands) {
            break;
        }
        match without_value(word) {
            "--if-present" | "-g" | "--global" => return None,
            "--prefix" | "-C" | "--dir" | "--cwd" => {
                scope.directory = TaskDirectory::Certain(flag_value(word, &mut words)?.text);
            }
            // For pnpm it means the workspace's root.
            "-w" if tool == "pnpm" => scope.directory = TaskDirectory::Unstated,
            "--filter" | "-F" | "-w" | "--workspace" => {
                scope.workspaces = Some(WorkspaceChoice::Filter(flag_value(word, &mut words)?.text));
            }
            "-r" | "--recursive" | "--workspaces" | "-ws" => {
                scope.workspaces.get_or_insert(WorkspaceChoice::All);
            }
            _ => {}
        }
    }
    Some(operands)
}

fn is_past_the_subcommand(operands: &[&Word]) -> bool {
    match operands {
        [] => false,
        [only] => !matches!(only.as_str(), "run" | "workspace"),
        [_, _, ..] => true,
    }
}

#[derive(PartialEq)]
enum NodeTask {
    Script,
    /// As in `pnpm vitest`: a script if there is one, else an installed program.
    ScriptOrProgram,
}

impl TaskKind for NodeTask {
    fn noun(&self) -> &'static str {
        "script"
    }

    fn format(&self) -> &'static ManifestFormat {
        RUNNER.format
    }

    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let search = TaskSearch { format: self.format(), manifests, request, doc_path };
        let resolution = match &request.scope.workspaces {
            Some(choice) => resolve_in_workspaces(&search, choice),
            None => search.in_working_directory(),
        };
        match resolution {
            Resolution::Fails(TaskProblem::Undefined { searched, doubt }) if *self == Self::ScriptOrProgram => {
                if is_installed(&request.name, manifests) {
                    return Resolution::Unknown(&INSTALLED_PROGRAM);
                }
                Resolution::Fails(TaskProblem::Undefined { searched, doubt: doubt.or(Some(&MAY_BE_A_PROGRAM)) })
            }
            other => other,
        }
    }

    fn had_workspace(&self, name: &str, history: &TaskHistory) -> bool {
        let was_its_manifest = |path: &str| {
            let versions = history.versions(path);
            let newest = versions.iter().take(MOST_VERSIONS_READ);
            let mut parsed = newest.map(|version| self.format().parse_or_unknown(path, version.text.as_str()));
            parsed.any(|manifest| manifest.package.as_deref() == Some(name))
        };
        let without_scope = repo_path::file_name(name);
        history.removed_manifests_of(self.format(), without_scope).take(MOST_MANIFESTS_TRACED).any(was_its_manifest)
    }
}

fn resolve_in_workspaces(search: &TaskSearch, choice: &WorkspaceChoice) -> TaskResolution {
    let all = search.manifests.paths(RUNNER.format);
    if all.is_empty() {
        return Resolution::Unknown(&NO_MANIFEST);
    }
    let filter = match choice {
        WorkspaceChoice::All => return search.among(&ManifestsRead::Exactly(all.to_vec())),
        WorkspaceChoice::Filter(filter) => filter,
    };
    let Some(glob) = glob_of_filter(filter) else { return Resolution::Unknown(&PLACEHOLDER_WORKSPACE) };
    let selected: Vec<_> = all.iter().copied().filter(|path| is_selected(&glob, path, search.manifests)).collect();
    if selected.is_empty() {
        return Resolution::Fails(TaskProblem::NoSuchWorkspace(filter.clone()));
    }
    search.among(&ManifestsRead::Exactly(selected))
}

/// The names that a filter selects, without pnpm's marks for dependencies (`web...`) and directories (`{./web}`).
fn glob_of_filter(filter: &str) -> Option<Glob> {
    let name = filter.trim_start_matches("...").trim_end_matches("...").trim_matches(['^', '{', '}']);
    let name = name.trim_start_matches("./").trim_end_matches('/');
    if name == "." || shape::is_made_up(name) || vocabulary::PLACEHOLDER_WORKSPACES.contains(name) {
        return None;
    }
    Glob::new(name)
}

/// A package is selected by its name or its directory, whole or after the last slash.
fn is_selected(glob: &Glob, path: &str, manifests: &ManifestSet) -> bool {
    let manifest = manifests.parsed(RUNNER.format, path);
    // One that could not be read may have any name.
    if manifest.might_define_any_task() {
        return true;
    }
    let names = [manifest.package.as_deref().unwrap_or_default(), repo_path::parent(path)];
    names.iter().any(|name| glob.matches(name) || glob.matches(repo_path::file_name(name)))
}

/// A package's programs are not known until it is installed, so they are guessed from its name: `@biomejs/biome` and
/// `turbo-cli` are taken to provide `biome` and `turbo`.
fn is_installed(program: &str, manifests: &ManifestSet) -> bool {
    let provides_it = |package: &str| {
        package.split(['@', '/']).any(|part| part == program || part.strip_suffix("-cli") == Some(program))
    };
    let paths = manifests.paths(RUNNER.format);
    paths.iter().any(|path| manifests.parsed(RUNNER.format, path).installed_names().any(provides_it))
}
