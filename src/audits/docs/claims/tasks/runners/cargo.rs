//! Cargo: `-p CRATE`, `--bin BINARY`, `--example EXAMPLE` and `--features FEATURE,…`. Any `Cargo.toml` may define them.

use std::collections::BTreeMap;

use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::arguments::{flag_value, own_arguments, parts_of, without_value};
use crate::audits::docs::claims::tasks::manifest_set::{self, ManifestSet};
use crate::audits::docs::claims::tasks::runner::{
    NamedTask, Runner, TaskDefinition, TaskEvidence, TaskKind, TaskProblem, TaskRequest, TaskResolution, TaskScope,
    WorkspaceChoice, renamed_key,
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
    read_arguments: |_, arguments, scope| read_arguments(arguments, scope),
};

static EXTERNAL_CRATE: Reason = Reason::new("external-crate", "it is a dependency from outside the repository");

/// Other subcommands, such as `update` and `install`, take the name of any crate at all.
const SUBCOMMANDS_FOR_OWN_CRATES: [&str; 13] =
    ["build", "b", "run", "r", "test", "t", "check", "c", "clippy", "bench", "fmt", "nextest", "publish"];
/// The source of the binary that is named after its package.
const MAIN_SOURCE: &str = "src/main.rs";

/// The flags before the subcommand that take a value.
const VALUE_FLAGS: [&str; 4] = ["-C", "-Z", "--color", "--config"];

fn read_arguments(arguments: &[Word], scope: &mut TaskScope) -> Vec<NamedTask> {
    let mut words = own_arguments(arguments);
    while let Some(word) = words.next() {
        if VALUE_FLAGS.contains(&word.as_str()) {
            words.next();
        } else if SUBCOMMANDS_FOR_OWN_CRATES.contains(&word.as_str()) {
            break;
        } else if !word.text.starts_with(['+', '-']) {
            return Vec::new();
        }
    }
    let (mut tasks, mut crates) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let flag = without_value(word);
        if !matches!(flag, "-p" | "--package" | "--bin" | "--example" | "-F" | "--features") {
            continue;
        }
        let Some(name) = flag_value(word, &mut words) else { return Vec::new() };
        match flag {
            "--bin" => tasks.push(NamedTask::new(&CratePart::Binary, name)),
            "--example" => tasks.push(NamedTask::new(&CratePart::Example, name)),
            "-F" | "--features" => {
                tasks.extend(parts_of(&name).into_iter().map(|it| NamedTask::new(&CratePart::Feature, it)))
            }
            _ => {
                crates.push(name.text.clone());
                tasks.push(NamedTask::new(&CargoCrate, name));
            }
        }
    }
    scope.workspaces = Some(if crates.is_empty() { WorkspaceChoice::All } else { WorkspaceChoice::Filters(crates) });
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
        let name = &request.name;
        let paths = manifests.paths(self.format());
        let is_named_so = |path: &&&str| manifests.parsed(self.format(), path).package.as_ref() == Some(name);
        if let Some(path) = paths.iter().find(is_named_so) {
            return Resolution::Holds(TaskDefinition::new(name, path, path));
        }
        undefined_in(&paths, name, manifests)
    }

    fn names_in<'m>(&self, manifest: &'m Manifest) -> Vec<&'m str> {
        Vec::from_iter(manifest.package.as_deref())
    }

    fn new_name<'m>(&self, name: &str, before: &Manifest, after: &'m Manifest) -> Option<&'m str> {
        if before.package.as_deref() == Some(name) { after.package.as_deref() } else { None }
    }
}

enum CratePart {
    Binary,
    Example,
    Feature,
}

impl TaskKind for CratePart {
    fn noun(&self) -> &'static str {
        match self {
            Self::Binary => "binary",
            Self::Example => "example",
            Self::Feature => "feature",
        }
    }

    /// A doc on how to depend on the crate, or on how to write an example, makes up these names freely.
    fn evidence(&self) -> TaskEvidence {
        match self {
            Self::Binary => TaskEvidence::ListIsComplete,
            Self::Example | Self::Feature => TaskEvidence::OnlyProof,
        }
    }

    fn format(&self) -> &'static ManifestFormat {
        RUNNER.format
    }

    fn resolve(&self, request: &TaskRequest, _doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let crates = request.scope.workspaces.as_ref().map_or(&[][..], WorkspaceChoice::filters);
        let all = manifests.paths(self.format());
        let is_chosen = |path: &&str| {
            manifests.parsed(self.format(), path).package.as_ref().is_some_and(|package| crates.contains(package))
        };
        // One in a crate other than the one that `-p` names is only a namesake.
        let chosen: Vec<_> = all.iter().copied().filter(is_chosen).collect();
        let paths = if chosen.len() < crates.len().max(1) { &all[..] } else { &chosen[..] };
        match paths.iter().find_map(|path| self.definition_in(path, &request.name, manifests)) {
            Some(definition) => Resolution::Holds(definition),
            None => undefined_in(paths, &request.name, manifests),
        }
    }

    fn names_in<'m>(&self, manifest: &'m Manifest) -> Vec<&'m str> {
        let package = manifest.package.iter().filter(|_| matches!(self, Self::Binary));
        self.declared_in(manifest).keys().chain(package).map(String::as_str).collect()
    }

    fn new_name<'m>(&self, name: &str, before: &Manifest, after: &'m Manifest) -> Option<&'m str> {
        // Features that turn on nothing else are all alike.
        if self.declared_in(before).get(name)? == "[]" {
            return None;
        }
        renamed_key(name, self.declared_in(before), self.declared_in(after))
    }

    fn implied_sources(&self, name: &str) -> Vec<String> {
        match self {
            Self::Binary => {
                vec![format!("src/bin/{name}.rs"), format!("src/bin/{name}/main.rs"), MAIN_SOURCE.to_owned()]
            }
            Self::Example => vec![format!("examples/{name}.rs"), format!("examples/{name}/main.rs")],
            Self::Feature => Vec::new(),
        }
    }
}

impl CratePart {
    fn declared_in<'m>(&self, manifest: &'m Manifest) -> &'m BTreeMap<String, String> {
        match self {
            Self::Binary => &manifest.programs,
            Self::Example => &manifest.examples,
            Self::Feature => &manifest.features,
        }
    }

    fn definition_in(&self, path: &str, name: &str, manifests: &ManifestSet) -> Option<TaskDefinition> {
        let manifest = manifests.parsed(self.format(), path);
        if self.declared_in(&manifest).contains_key(name) {
            return Some(TaskDefinition::new(name, path, path));
        }
        let main_has_another_name = manifest.programs.values().any(|source| source.ends_with(MAIN_SOURCE));
        let may_be_main = manifest.package.as_deref() == Some(name) && !main_has_another_name;
        let sources = self.implied_sources(name).into_iter().filter(|source| source != MAIN_SOURCE || may_be_main);
        let mut files = sources.map(|source| repo_path::child(repo_path::parent(path), &source));
        let file = files.find(|file| manifests.snapshot.entry(file).is_some())?;
        Some(TaskDefinition::new(name, &file, path))
    }
}

/// What to make of a name that none of these manifests defines.
fn undefined_in(paths: &[&str], name: &str, manifests: &ManifestSet) -> TaskResolution {
    let parsed = |path| manifests.parsed(RUNNER.format, path);
    if paths.iter().any(|path| parsed(path).dependencies.contains(name)) {
        return Resolution::Unknown(&EXTERNAL_CRATE);
    }
    if paths.iter().any(|path| parsed(path).might_define_any_task() && manifest_set::is_in_use(path)) {
        return Resolution::Unknown(&MAY_BE_DEFINED);
    }
    let searched = paths.iter().map(|path| (*path).to_owned()).collect();
    let doubt = if paths.is_empty() { Some(&NO_MANIFEST) } else { None };
    Resolution::Fails(TaskProblem::undefined(searched, doubt))
}
