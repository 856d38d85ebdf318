//! Finding, in one shell command, the tasks that it asks a runner for.

use super::arguments::is_task_name;
use super::runner::{NamedTask, TaskDirectory, TaskKind, TaskRequest, TaskScope};
use super::runners::RUNNERS;
use crate::formats::Span;
use crate::formats::shell::{LastCd, ShellCommand};

/// One task that a command in a doc asks for.
#[derive(Clone)]
pub struct Invocation {
    pub(super) kind: &'static dyn TaskKind,
    pub(super) request: TaskRequest,
    /// From the runner to the task's name.
    pub subject: Span,
    pub name: Span,
}

/// The commands in a piece of prose that are plainly commands, though they are not set as code.
pub fn commands_in_prose(text: &str) -> impl Iterator<Item = &str> {
    RUNNERS.iter().flat_map(move |runner| (runner.commands_in_prose)(text))
}

/// `command` is on a line that starts at `offset` in its doc.
pub fn invocations_in(command: &ShellCommand, offset: usize) -> Vec<Invocation> {
    let program = &command.program;
    let Some(runner) = RUNNERS.iter().find(|runner| runner.programs.contains(&program.as_str())) else {
        return Vec::new();
    };
    let directory = match command.last_cd.clone() {
        None => TaskDirectory::Unstated,
        Some(LastCd { written, is_on_this_line: true }) => TaskDirectory::Certain(written),
        Some(LastCd { written, is_on_this_line: false }) => TaskDirectory::Likely(written),
    };
    let mut scope = TaskScope { directory, workspaces: None };
    let tasks = (runner.read_arguments)(program.as_str(), &command.arguments, &mut scope);
    let invocation_of = |NamedTask { kind, name }| Invocation {
        kind,
        subject: offset + program.span.start..offset + name.span.end,
        name: offset + name.span.start..offset + name.span.end,
        request: TaskRequest { name: name.text, scope: scope.clone() },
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
        };
        let workspaces = match request.scope.workspaces {
            None => String::new(),
            Some(WorkspaceChoice::All) => " of all".to_owned(),
            Some(WorkspaceChoice::Filter(filter)) => format!(" of {filter}"),
        };
        format!("{} {}{directory}{workspaces}", kind.noun(), request.name)
    }

    #[test]
    fn a_command_line_names_its_tasks() {
        let cases = [
            ("npm run build -w web", "script build of web"),
            ("npm --prefix api test", "script test in api"),
            ("pnpm --filter=@acme/ui lint:fix --filter other", "script lint:fix of @acme/ui"),
            ("pnpm -r run gen", "script gen of all"),
            ("cd web && pnpm -w run gen", "script gen"),
            ("yarn workspace web run dev", "script dev of web"),
            ("make -j4 -C docs V=1 html pdf", "target html in docs, target pdf in docs"),
            ("cd api && CI=1 make", ""),
            ("cd api\nsudo make all", "target all maybe in api"),
            ("(cd api && just gen); just fmt", "recipe gen in api, recipe fmt"),
            ("just deploy staging", "recipe deploy"),
            ("task -d api gen", "task gen in api"),
            ("cargo +nightly run -p cli --bin=tool -- -p 80", "crate cli, binary tool"),
            ("pnpm add zod", ""),
            ("npm install", ""),
            ("bun test", ""),
            ("bun run src/main.ts", ""),
            ("npm run <script>", ""),
            ("pnpm --filter <package> build", ""),
            ("npm run lint --if-present", ""),
            ("make sure it works", ""),
            ("make -f other.mk all", ""),
            ("make all -f other.mk", ""),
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
