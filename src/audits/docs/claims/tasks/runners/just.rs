//! just: `just RECIPE ARGUMENT… RECIPE…`.

use crate::audits::docs::claims::Resolution;
use crate::audits::docs::claims::tasks::arguments::{Flags, LaterWords, MakeLikeSyntax};
use crate::audits::docs::claims::tasks::manifest_set::ManifestSet;
use crate::audits::docs::claims::tasks::runner::{Runner, TaskDefinition, TaskKind, TaskRequest, TaskResolution};
use crate::audits::docs::claims::tasks::search::TaskSearch;
use crate::finding::Reason;
use crate::formats::manifests::{ManifestFormat, justfile};

pub(super) static RUNNER: Runner = Runner {
    programs: &["just"],
    format: &justfile::FORMAT,
    is_task_file: |_| false,
    commands_in_prose: |_| Vec::new(),
    read_arguments: |_, arguments, scope| SYNTAX.read(arguments, scope),
};

static RECIPE_ARGUMENT: Reason = Reason::new("recipe-argument", "it may be an argument of the recipe before it");

#[rustfmt::skip]
const FLAGS: Flags = Flags {
    directory: &[],
    file: &["-f", "--justfile"],
    unreadable: &["-g", "--global-justfile", "-c", "--command"],
    with_a_value: &["-d", "--working-directory", "--color", "-E", "--dotenv-path", "--dotenv-filename", "--shell"],
    switches: &[
        "-n",
        "--dry-run",
        "-q",
        "--quiet",
        "-v",
        "--verbose",
        "--no-deps",
        "--no-dotenv",
        "--unstable",
        "--yes",
    ],
};

static SYNTAX: MakeLikeSyntax =
    MakeLikeSyntax { kind: &JustRecipe, flags: FLAGS, after_first_task: LaterWords::MayBeItsArguments };

struct JustRecipe;

impl TaskKind for JustRecipe {
    fn noun(&self) -> &'static str {
        "recipe"
    }

    fn format(&self) -> &'static ManifestFormat {
        RUNNER.format
    }

    fn resolve(&self, request: &TaskRequest, doc_path: &str, manifests: &ManifestSet) -> TaskResolution {
        let search = |request: &TaskRequest| {
            TaskSearch { format: self.format(), manifests, request, doc_path }.in_working_directory()
        };
        // Each recipe takes as many of the following words as it has parameters.
        let mut position = 0_usize;
        while let Some(name) = request.words_before.get(position) {
            let resolution = search(&TaskRequest { name: name.clone(), ..request.clone() });
            let parameters = TaskDefinition::of(&resolution)
                .and_then(|recipe| manifests.parsed(self.format(), &recipe.file).parameter_counts.get(name).copied());
            position = match parameters {
                Some(count) if position + count < request.words_before.len() => position + count + 1,
                Some(_) | None => return Resolution::Unknown(&RECIPE_ARGUMENT),
            };
        }
        search(request)
    }
}
