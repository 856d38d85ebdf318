//! Finding the script that a command line asks for.

use super::scripts::NodeTask;
use super::tools::{ScriptRunnerSyntax, TOOLS};
use crate::audits::docs::claims::tasks::arguments::{flag_value, own_arguments, without_value};
use crate::audits::docs::claims::tasks::runner::{NamedTask, TaskDirectory, TaskScope, WorkspaceChoice};
use crate::formats::shell::Word;

/// `None` for a line that says nothing certain about this repository's scripts.
pub(super) fn read(program: &str, arguments: &[Word], scope: &mut TaskScope) -> Option<NamedTask> {
    let Some(tool) = TOOLS.iter().find(|tool| tool.name == program) else { return read_node(arguments) };
    let operands = read_flags(tool, arguments, scope)?;
    let is_a_placeholder = |filter: &String| filter.contains(['<', '$', '[', '!', '…']);
    if scope.workspaces.as_ref().is_some_and(|choice| choice.filters().iter().any(is_a_placeholder)) {
        return None;
    }
    let task = match operands[..] {
        [run, name, ..] if tool.run.contains(&run.as_str()) => {
            let has_no_fallback = matches!(tool.name, "npm" | "pnpm");
            NamedTask::new(if has_no_fallback { &NodeTask::Script } else { kind_of(tool, name) }, name.clone())
        }
        [word, ..] if let Some((_, script)) = tool.shorthands.iter().find(|(short, _)| word.text == *short) => {
            let name = Word { text: (*script).to_owned(), span: word.span.clone() };
            NamedTask { needs_run: tool.is_built_in, ..NamedTask::new(&NodeTask::Script, name) }
        }
        [word, ..] if !tool.run.contains(&word.as_str()) && !(tool.is_built_in)(&word.text) => {
            NamedTask { needs_run: tool.is_built_in, ..NamedTask::new(kind_of(tool, word), word.clone()) }
        }
        _ => return None,
    };
    if tool.default_scripts.contains(&task.name.as_str()) { None } else { Some(task) }
}

/// `node --run NAME`. After a file's name, the words are that file's.
fn read_node(arguments: &[Word]) -> Option<NamedTask> {
    let mut words = own_arguments(arguments);
    let flag = words.find(|word| without_value(word) == "--run" || !word.text.starts_with('-'))?;
    if without_value(flag) != "--run" {
        return None;
    }
    Some(NamedTask::new(&NodeTask::ScriptWithoutDefault, flag_value(flag, &mut words)?))
}

/// Where the tool would run something else for want of a script. No program has a colon in its name.
fn kind_of(tool: &ScriptRunnerSyntax, name: &Word) -> &'static NodeTask {
    match (tool.name, name.text.contains(':')) {
        ("yarn", true) => &NodeTask::ScriptOfAnyWorkspace,
        (_, true) => &NodeTask::Script,
        ("bun", false) => &NodeTask::ScriptProgramOrFile,
        (_, false) => &NodeTask::ScriptOrProgram,
    }
}

/// Applies the flags to `scope`, and gives the other words. `None` if a flag lets the script be missing, has lost
/// its value, or hides which word is the script.
fn read_flags<'w>(tool: &ScriptRunnerSyntax, arguments: &'w [Word], scope: &mut TaskScope) -> Option<Vec<&'w Word>> {
    let mut operands = Vec::new();
    let mut words = own_arguments(arguments);
    while let Some(word) = words.next() {
        let has_the_name = operands.iter().any(|operand: &&Word| !tool.run.contains(&operand.as_str()));
        // Only npm reads its own flags after the script's name.
        if has_the_name && tool.name != "npm" {
            break;
        }
        match without_value(word) {
            "workspace" if tool.name == "yarn" && operands.is_empty() => add_filter(scope, words.next()?.text.clone()),
            text if !text.starts_with('-') => operands.push(word),
            "--if-present" | "-g" | "--global" | "-h" | "--help" | "--binaries-only" => return None,
            flag if tool.directory_flags.contains(&flag) => scope.directory.enter(&flag_value(word, &mut words)?.text),
            flag if tool.filter_flags.contains(&flag) => add_filter(scope, flag_value(word, &mut words)?.text),
            flag if tool.all_packages_flags.contains(&flag) => {
                scope.workspaces.get_or_insert(WorkspaceChoice::All);
            }
            flag if tool.root_flags.contains(&flag) => {
                *scope = TaskScope { directory: TaskDirectory::WorkspaceRoot, workspaces: None, file: None };
            }
            flag if tool.value_flags.contains(&flag) => {
                flag_value(word, &mut words)?;
            }
            flag if has_the_name || tool.switches.contains(&flag) || word.text.contains('=') => {}
            _ => {
                let rest: Vec<_> = words.clone().filter(|word| !word.text.starts_with('-')).collect();
                let next_may_be_its_value = rest.len() > 1 && !tool.run.contains(&rest[0].as_str());
                if next_may_be_its_value {
                    return None;
                }
            }
        }
    }
    Some(operands)
}

fn add_filter(scope: &mut TaskScope, filter: String) {
    match &mut scope.workspaces {
        Some(WorkspaceChoice::Filters(filters)) => filters.push(filter),
        Some(WorkspaceChoice::All) | None => scope.workspaces = Some(WorkspaceChoice::Filters(vec![filter])),
    }
}
