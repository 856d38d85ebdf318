//! Finding, in one shell command, the tasks that it asks a runner for.

use super::arguments::is_task_name;
use super::manifest_set::ManifestSet;
use super::nearby::NearbyText;
use super::runner::{
    NamedTask, TaskCloseness, TaskDirectory, TaskKind, TaskProblem, TaskRequest, TaskResolution, TaskScope,
};
use super::runners::{RUNNERS, entry_points};
use crate::audits::docs::Doc;
use crate::audits::docs::claims::Resolution;
use crate::base::repo_path;
use crate::formats::Span;
use crate::formats::shell::{LastCd, ShellCommand, launched_by};

/// One task that a command in a doc asks for.
#[derive(Clone)]
pub struct Invocation {
    pub(super) kind: &'static dyn TaskKind,
    pub(super) request: TaskRequest,
    /// From the runner to the task's name.
    pub subject: Span,
    pub name: Span,
    /// As in [`NamedTask`].
    pub(super) needs_run: fn(name: &str) -> bool,
}

impl Invocation {
    /// What this command would refer to if it made this request, and its doc were at `doc_path`.
    pub(super) fn resolve_request(
        &self,
        request: &TaskRequest,
        doc: &Doc,
        doc_path: &str,
        manifests: &ManifestSet,
    ) -> TaskResolution {
        let mut resolution = self.kind.resolve(request, doc_path, manifests);
        if let Resolution::Fails(TaskProblem::DefinedElsewhere(namesakes)) = &mut resolution {
            let nearby = NearbyText::of(doc, self.subject.start);
            for namesake in namesakes.iter_mut().filter(|it| it.closeness != TaskCloseness::FartherUp) {
                if nearby.names(repo_path::parent(&namesake.manifest)) {
                    namesake.closeness = TaskCloseness::NamedNearby;
                }
            }
            namesakes.sort_by_key(|namesake| namesake.closeness);
        }
        resolution
    }
}

/// The commands in a piece of prose that are plainly commands, though they are not set as code.
pub fn commands_in_prose(text: &str) -> impl Iterator<Item = &str> {
    RUNNERS.iter().flat_map(move |runner| (runner.commands_in_prose)(text))
}

/// `command` is on a line that starts at `offset` in its doc.
pub fn invocations_in(command: &ShellCommand, offset: usize) -> Vec<Invocation> {
    let words = [std::slice::from_ref(&command.program), &command.arguments[..]].concat();
    let [program, arguments @ ..] = launched_by(&words).unwrap_or(&words) else { return Vec::new() };
    let directory = match command.last_cd.clone() {
        None => TaskDirectory::Unstated,
        Some(LastCd { written, is_on_this_line: true }) => TaskDirectory::Certain(written),
        Some(LastCd { written, is_on_this_line: false }) => TaskDirectory::Likely(written),
    };
    let mut scope = TaskScope { directory, workspaces: None, file: None };
    let tasks = match RUNNERS.iter().find(|runner| runner.programs.contains(&program.as_str())) {
        Some(runner) => (runner.read_arguments)(program.as_str(), arguments, &mut scope),
        None => Vec::from_iter(entry_points::read(&command.program, program)),
    };
    let invocation_of = |NamedTask { kind, name, words_before, needs_run }| Invocation {
        kind,
        needs_run,
        subject: offset + program.span.start..offset + name.span.end,
        name: offset + name.span.start..offset + name.span.end,
        request: TaskRequest { name: name.text, words_before, scope: scope.clone() },
    };
    tasks.into_iter().filter(|task| is_task_name(&task.name.text)).map(invocation_of).collect()
}

#[cfg(test)]
mod tests {
    use super::super::runner::WorkspaceChoice;
    use super::*;
    use crate::formats::shell::Interpreter;

    fn describe(Invocation { kind, request, .. }: Invocation) -> String {
        let directory = match request.scope.directory {
            TaskDirectory::Unstated => String::new(),
            TaskDirectory::Likely(directory) => format!(" maybe in {directory}"),
            TaskDirectory::Certain(directory) => format!(" in {directory}"),
            TaskDirectory::WorkspaceRoot => " at the root".to_owned(),
        };
        let workspaces = match request.scope.workspaces {
            None => String::new(),
            Some(WorkspaceChoice::All) => " of all".to_owned(),
            Some(WorkspaceChoice::Filters(filters)) => format!(" of {}", filters.join(" and ")),
        };
        let file = request.scope.file.map(|file| format!(" from {file}")).unwrap_or_default();
        format!("{} {}{directory}{workspaces}{file}", kind.noun(), request.name)
    }

    #[test]
    fn a_command_line_names_its_tasks() {
        let cases = [
            ("npm run build -w web", "script build of web"),
            ("npm --prefix api test", "script test in api"),
            ("pnpm --filter=@acme/ui lint:fix --filter other", "script lint:fix of @acme/ui"),
            ("pnpm -r run gen", "script gen of all"),
            ("cd web && pnpm -w run gen", "script gen at the root"),
            ("yarn workspace web run dev", "script dev of web"),
            ("make -j4 -C docs V=1 html pdf", "target html in docs, target pdf in docs"),
            ("cd api && CI=1 make", ""),
            ("cd api\nsudo make all", "target all maybe in api"),
            ("(cd api && just gen); just fmt", "recipe gen in api, recipe fmt"),
            ("just deploy staging", "recipe deploy, recipe staging"),
            ("task -d api gen", "task gen in api"),
            ("cargo +nightly run -p cli --bin=tool -- -p 80", "crate cli of cli, binary tool of cli"),
            ("cargo --color never run --bin tool", "binary tool of all"),
            ("pnpm -F web --filter api run gen", "script gen of web and api"),
            ("npm run --loglevel silent build", "script build"),
            ("npm run --some-new-flag value build", ""),
            ("npm run --some-new-flag build", "script build"),
            ("pnpm --reporter append-only gen", "script gen"),
            ("yarn --mutex network workspace web -s gen", "script gen of web"),
            ("bun --env-file prod run gen", "script gen"),
            ("npm t", "script test"),
            ("npm run env", ""),
            ("yarn setup; bun deploy; pnpm setup; pnpm deploy out", "script setup, script deploy"),
            ("node --no-warnings --run gen; node --run=lint; node cli.js --run other", "script gen, script lint"),
            ("cd api && make -sC docs -I inc -j $(nproc) html", "target html in api/docs"),
            ("make -fa.mk all; make all out/x --file=b.mk", "target all from a.mk, target all from b.mk"),
            ("make -f a.mk -f b.mk all", ""),
            ("task -o group gen lint", "task gen, task lint"),
            ("task lint -t other.yml; task -g lint", "task lint from other.yml"),
            ("just --color never gen -f", "recipe gen"),
            ("just -f other.just gen", "recipe gen from other.just"),
            ("pnpm add zod", ""),
            ("npm install", ""),
            ("bun test", ""),
            ("bun run src/main.ts", ""),
            ("npm run <script>", ""),
            ("pnpm --filter <package> build", ""),
            ("npm run lint --if-present", ""),
            ("make sure it works", ""),
            (
                "cargo run --example demo -F 'a b/c' --features=d,e",
                "example demo of all, feature a of all, feature d of all, feature e of all",
            ),
            ("composer -d api run-script lint; composer stan; composer install", "script lint in api, script stan"),
            ("mise run db:seed; mise gen x; mise install", "task db:seed, task gen"),
            ("bundle exec rake a:b[1] X=1 c; bin/rails server; bin/rails d:e", "task a:b, task c, task d:e"),
            ("./gradlew :a:b:test --tests X :check", "module a:b"),
            ("docker compose -f a.yml logs -f --tail 9 db web", "service db from a.yml, service web from a.yml"),
            ("docker-compose run --rm app sh; docker run app", "service app"),
            (
                "uv run poe gen x; tox r -e lint,docs; nox -s a b -- c",
                "task gen, environment lint, environment docs, session a, session b",
            ),
            (
                "uv run --frozen kiln stop; kiln-admin x; kiln x; uvx a-b; uv run python",
                "entry point kiln, entry point kiln-admin",
            ),
            ("cargo update -p serde", ""),
        ];
        for (lines, expected) in cases {
            let mut shell = Interpreter::for_docs();
            let commands = lines.lines().flat_map(|line| shell.line(line));
            let found: Vec<_> = commands.flat_map(|command| invocations_in(&command, 0)).map(describe).collect();
            assert_eq!(found.join(", "), expected, "{lines}");
        }
    }
}
