//! Resolving a script, and what each tool runs for want of one.

use super::workspaces;
use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{
    MAY_BE_A_PROGRAM, TaskCloseness, TaskDefinition, TaskKind, TaskProblem, TaskRequest, TaskResolution,
};
use crate::audits::docs::claims::tasks::search::{INSTALLED_PROGRAM, ManifestsRead, TaskSearch};
use crate::audits::docs::vocabulary;
use crate::base::repo_path;
use crate::finding::Reason;
use crate::formats::manifests::{Manifest, ManifestFormat, package_json};
use crate::formats::shell::Interpreter;

static RUNS_A_FILE: Reason = Reason::new("runs-a-file", "without a script of this name, bun runs the file that has it");

/// What `start` runs in a package that has no such script.
pub(super) const DEFAULT_SERVER: &str = "server.js";
/// Yarn 1 has no such file.
pub(super) const YARN_2_SETTINGS: &str = ".yarnrc.yml";
const BUN_EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts"];
/// Well-known packages whose programs cannot be guessed from their names.
const PROGRAMS_OF_PACKAGES: [(&str, &[&str]); 12] = [
    ("@angular/cli", &["ng"]),
    ("@arethetypeswrong/cli", &["attw"]),
    ("@changesets/cli", &["changeset"]),
    ("@nestjs/cli", &["nest"]),
    ("@sveltejs/kit", &["svelte-kit"]),
    ("@typescript/native-preview", &["tsgo"]),
    ("aws-cdk", &["cdk"]),
    ("commitizen", &["cz", "git-cz"]),
    ("npm-check-updates", &["ncu"]),
    ("npm-run-all", &["run-p", "run-s"]),
    ("npm-run-all2", &["run-p", "run-s", "npm-run-all"]),
    ("typescript", &["tsc", "tsserver"]),
];

#[derive(PartialEq)]
pub(super) enum NodeTask {
    Script,
    /// `node --run` knows nothing of `server.js`.
    ScriptWithoutDefault,
    /// From version 2, Yarn lets every workspace call a script with a colon in its name.
    ScriptOfAnyWorkspace,
    /// As in `pnpm vitest`: a script if there is one, else an installed program.
    ScriptOrProgram,
    ScriptProgramOrFile,
}

impl TaskKind for NodeTask {
    fn noun(&self) -> &'static str {
        "script"
    }

    fn format(&self) -> &'static ManifestFormat {
        &package_json::FORMAT
    }

    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let search = TaskSearch { format: self.format(), manifests, request, doc_path };
        let read = match &request.scope.workspaces {
            Some(choice) => workspaces::selected(choice, manifests).map(ManifestsRead::Exactly),
            None => search.manifests_of_working_directory(),
        };
        let read = match read {
            Ok(read) => read,
            Err(reason) => return Resolution::Unknown(reason),
        };
        if let Some(choice) = &request.scope.workspaces
            && read.paths().is_empty()
        {
            return Resolution::Fails(TaskProblem::NoSuchWorkspace(choice.filters().join("`, `")));
        }
        let problem = match search.among(&read) {
            Resolution::Fails(problem) => problem,
            other => return other,
        };
        match (self.fallback(&search, &read), problem) {
            (Some(_), TaskProblem::DefinedElsewhere(mut namesakes)) => Resolution::Holds(namesakes.remove(0)),
            (Some(fallback), _) => fallback,
            (None, TaskProblem::Undefined { searched, doubt: None, .. }) if self.may_be_a_program() => {
                Resolution::Fails(TaskProblem::undefined(searched, Some(&MAY_BE_A_PROGRAM)))
            }
            (None, problem) => Resolution::Fails(problem),
        }
    }

    fn implied_sources(&self, name: &str) -> Vec<String> {
        let has_a_default = name == "start" && matches!(self, Self::Script | Self::ScriptOrProgram);
        if has_a_default { vec![DEFAULT_SERVER.to_owned()] } else { Vec::new() }
    }

    /// A script that runs a program of its own name shows that there is one. If no dependency is known to be its
    /// source, there is no telling whether it has gone.
    fn may_run_without(&self, name: &str, then: &Manifest) -> bool {
        let Some(body) = then.tasks.get(name) else { return false };
        let ran_it = Interpreter::for_docs().line(body).iter().any(|command| command.program.text == name);
        self.may_be_a_program() && ran_it && !then.installed_names().any(|package| provides(package, name))
    }
}

impl NodeTask {
    fn may_be_a_program(&self) -> bool {
        matches!(self, Self::ScriptOrProgram | Self::ScriptProgramOrFile)
    }

    /// What the tool runs when the manifests that it reads lack the script.
    fn fallback(&self, search: &TaskSearch, read: &ManifestsRead) -> Option<TaskResolution> {
        let (name, manifests) = (&search.request.name, search.manifests);
        let beside_a_manifest = |file: &str| {
            let mut places = read.paths().iter().map(|it| (*it, repo_path::child(repo_path::parent(it), file)));
            places.find(|(_, path)| manifests.snapshot.entry(path).is_some())
        };
        if let Some((manifest, server)) = self.implied_sources(name).iter().find_map(|it| beside_a_manifest(it)) {
            return Some(Resolution::Holds(TaskDefinition::new(name, &server, manifest)));
        }
        let is_a_file = |extension: &&str| beside_a_manifest(&format!("{name}.{extension}")).is_some();
        if *self == Self::ScriptProgramOrFile && BUN_EXTENSIONS.iter().any(is_a_file) {
            return Some(Resolution::Unknown(&RUNS_A_FILE));
        }
        let all = manifests.paths(self.format());
        if *self == Self::ScriptOfAnyWorkspace && manifests.snapshot.contains(YARN_2_SETTINGS) {
            return search.among(&ManifestsRead::Exactly(all.to_vec())).referent().cloned().map(Resolution::Holds);
        }
        let installs_it =
            |path: &&str| manifests.parsed(self.format(), path).installed_names().any(|it| provides(it, name));
        if !self.may_be_a_program() || !all.iter().any(installs_it) {
            return None;
        }
        Some(match (&search.request.scope.workspaces, read.paths().first()) {
            (Some(_), Some(manifest)) => Resolution::Holds(TaskDefinition {
                closeness: TaskCloseness::OnlyItsPackage,
                ..TaskDefinition::new(name, manifest, manifest)
            }),
            _ => Resolution::Unknown(&INSTALLED_PROGRAM),
        })
    }
}

/// A package's programs are not known until it is installed, so most are guessed from its name: `@biomejs/biome` and
/// `turbo-cli` are taken to provide `biome` and `turbo`. But `@playwright/test` provides no `test`.
fn provides(package: &str, program: &str) -> bool {
    if package == program || PROGRAMS_OF_PACKAGES.iter().any(|(name, all)| *name == package && all.contains(&program)) {
        return true;
    }
    let is_named_so = |part: &str| part == program || part.strip_suffix("-cli") == Some(program);
    !vocabulary::COMMON_TASKS.contains(program) && package.split(['@', '/']).any(is_named_so)
}
