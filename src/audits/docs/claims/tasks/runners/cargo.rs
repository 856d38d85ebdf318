//! Cargo: `cargo test -p CRATE` and `cargo run --bin BINARY`. Any `Cargo.toml` in the repository may define either.

use std::sync::Arc;

use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::arguments::{flag_value, own_arguments, without_value};
use crate::audits::docs::claims::tasks::history::{self, MOST_MANIFESTS_TRACED, RemovedBy, TaskHistory, TaskRemoval};
use crate::audits::docs::claims::tasks::manifest_set::{self, ManifestSet};
use crate::audits::docs::claims::tasks::runner::{
    NamedTask, Runner, TaskDefinition, TaskKind, TaskProblem, TaskRequest, TaskResolution, renamed_key,
};
use crate::audits::docs::claims::tasks::search::{MAY_BE_DEFINED, NO_MANIFEST};
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::manifests::{Manifest, ManifestFormat, cargo_toml};
use crate::formats::shell::Word;

pub(super) static RUNNER: Runner = Runner {
    programs: &["cargo"],
    format: &cargo_toml::FORMAT,
    is_task_file: |path| path.ends_with(MAIN_SOURCE),
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, _| read_arguments(arguments),
};

static EXTERNAL_CRATE: Reason = Reason::new("external-crate", "it is a dependency from outside the repository");

/// Other subcommands, such as `update` and `install`, take the name of any crate at all.
const SUBCOMMANDS_FOR_OWN_CRATES: [&str; 13] =
    ["build", "b", "run", "r", "test", "t", "check", "c", "clippy", "bench", "fmt", "nextest", "publish"];
/// The source of the binary that is named after its package.
const MAIN_SOURCE: &str = "src/main.rs";

fn read_arguments(arguments: &[Word]) -> Vec<NamedTask> {
    let mut words = own_arguments(arguments).skip_while(|word| word.text.starts_with(['+', '-']));
    if !words.next().is_some_and(|subcommand| SUBCOMMANDS_FOR_OWN_CRATES.contains(&subcommand.as_str())) {
        return Vec::new();
    }
    let mut tasks = Vec::new();
    while let Some(word) = words.next() {
        let kind: &dyn TaskKind = match without_value(word) {
            "-p" | "--package" => &CargoCrate,
            "--bin" => &CargoBinary,
            _ => continue,
        };
        let Some(name) = flag_value(word, &mut words) else { return Vec::new() };
        tasks.push(NamedTask { kind, name });
    }
    tasks
}

struct CargoCrate;

impl TaskKind for CargoCrate {
    fn noun(&self) -> &'static str {
        "crate"
    }

    fn format(&self) -> &'static ManifestFormat {
        RUNNER.format
    }

    fn resolve(&self, request: &TaskRequest, _doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        resolve_in_any_manifest(&request.name, manifests, |_, manifest| {
            manifest.package.as_ref() == Some(&request.name)
        })
    }

    fn names_in<'m>(&self, manifest: &'m Manifest) -> Vec<&'m str> {
        Vec::from_iter(manifest.package.as_deref())
    }

    fn new_name<'m>(&self, _name: &str, removal: &'m TaskRemoval) -> Option<&'m str> {
        removal.after.package.as_deref()
    }

    fn find_removal(&self, name: &str, searched: &[String], history: &TaskHistory) -> Option<TaskRemoval> {
        removal_from_a_manifest(self, name, searched, history)
    }
}

struct CargoBinary;

impl TaskKind for CargoBinary {
    fn noun(&self) -> &'static str {
        "binary"
    }

    fn format(&self) -> &'static ManifestFormat {
        RUNNER.format
    }

    fn resolve(&self, request: &TaskRequest, _doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let name = &request.name;
        resolve_in_any_manifest(name, manifests, |path, manifest| {
            let exists =
                |source: &str| manifests.snapshot.entry(&repo_path::child(repo_path::parent(path), source)).is_some();
            let main_has_another_name = manifest.programs.values().any(|source| source.ends_with(MAIN_SOURCE));
            let is_main = manifest.package.as_ref() == Some(name) && !main_has_another_name && exists(MAIN_SOURCE);
            manifest.programs.contains_key(name) || is_main || implied_sources(name).iter().any(|source| exists(source))
        })
    }

    fn names_in<'m>(&self, manifest: &'m Manifest) -> Vec<&'m str> {
        manifest.programs.keys().chain(&manifest.package).map(String::as_str).collect()
    }

    fn new_name<'m>(&self, name: &str, removal: &'m TaskRemoval) -> Option<&'m str> {
        renamed_key(name, &removal.before.programs, &removal.after.programs)
    }

    fn find_removal(&self, name: &str, searched: &[String], history: &TaskHistory) -> Option<TaskRemoval> {
        removal_of_a_source(name, history).or_else(|| removal_from_a_manifest(self, name, searched, history))
    }
}

/// The files that make a binary of this name without its being declared.
fn implied_sources(name: &str) -> [String; 2] {
    [format!("src/bin/{name}.rs"), format!("src/bin/{name}/main.rs")]
}

fn resolve_in_any_manifest(
    name: &str,
    manifests: &ManifestSet,
    defines_it: impl Fn(&str, &Manifest) -> bool,
) -> TaskResolution {
    let paths = manifests.paths(RUNNER.format);
    let parsed = |path| manifests.parsed(RUNNER.format, path);
    if let Some(path) = paths.iter().find(|path| defines_it(path, &parsed(path))) {
        return Resolution::Holds(TaskDefinition { file: (*path).to_owned() });
    }
    if paths.iter().any(|path| parsed(path).dependencies.contains(name)) {
        return Resolution::Unknown(&EXTERNAL_CRATE);
    }
    if paths.iter().any(|path| parsed(path).might_define_any_task() && manifest_set::is_in_use(path)) {
        return Resolution::Unknown(&MAY_BE_DEFINED);
    }
    let searched = paths.iter().map(|path| (*path).to_owned()).collect();
    let doubt = if paths.is_empty() { Some(&NO_MANIFEST) } else { None };
    Resolution::Fails(TaskProblem::Undefined { searched, doubt })
}

fn removal_of_a_source(name: &str, history: &TaskHistory) -> Option<TaskRemoval> {
    let sources = implied_sources(name);
    let removals = history.removed_files().filter(|touch| sources.iter().any(|source| touch.path.ends_with(source)));
    let last = removals.max_by_key(|touch| touch.commit)?;
    Some(TaskRemoval {
        file: last.path.to_owned(),
        removed_by: RemovedBy::Commit(last.commit.id),
        before: Arc::default(),
        after: Arc::default(),
    })
}

/// Any manifest may have had it, a removed one too. Of many, only those in a directory of that name are tried.
fn removal_from_a_manifest(
    kind: &dyn TaskKind,
    name: &str,
    current: &[String],
    history: &TaskHistory,
) -> Option<TaskRemoval> {
    let mut files = current.to_vec();
    if files.len() > MOST_MANIFESTS_TRACED {
        files.retain(|file| history::is_named_after(file, name));
    }
    files.extend(history.removed_manifests_of(RUNNER.format, name).map(str::to_owned));
    history.removal_from(RUNNER.format, &files, name, |manifest| kind.names_in(manifest).contains(&name))
}
