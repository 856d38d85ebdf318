//! The commands that a repository calls for without configuring them: those that an audit knows of,
//! and the usual tools of a `package.json`.

use serde_json::Value;

use super::config::{Command, LinkedFolder};
use crate::audits;
use crate::audits::kit::conventions::ToolCommand;
use crate::config::Config;
use crate::config::arguments::Arguments;
use crate::formats::json;
use crate::snapshot::Snapshot;

const PACKAGE: &str = "package.json";

/// A command that was looked for.
pub struct Detection {
    pub name: &'static str,
    /// The command, or why there is none.
    pub found: Result<Command, String>,
}

/// What a repair may run besides the config's commands, given trust. With commands configured, that is
/// only those whose `fix` an audit's finding can ask for.
pub fn detected_commands(snapshot: &Snapshot, config: &Config) -> Vec<Command> {
    if config.commands.is_empty() {
        return detect(snapshot).into_iter().filter_map(|detection| detection.found.ok()).collect();
    }
    let is_configured = |name: &str| config.commands.iter().any(|command| command.name() == name);
    tool_commands(snapshot)
        .filter(|tool| tool.fix.is_some() && !is_configured(tool.name))
        .filter_map(|tool| detect_tool_command(tool, snapshot).found.ok())
        .collect()
}

/// Every command that is looked for, found or not.
pub fn detect(snapshot: &Snapshot) -> Vec<Detection> {
    let package = read_package(snapshot);
    let known_to_audits = tool_commands(snapshot).map(|tool| detect_tool_command(tool, snapshot));
    known_to_audits.chain(NODE_TOOLS.iter().map(|tool| tool.detect(&package, snapshot))).collect()
}

fn tool_commands(snapshot: &Snapshot) -> impl Iterator<Item = &'static ToolCommand> {
    audits::conventions(snapshot).flat_map(|conventions| conventions.commands)
}

fn detect_tool_command(tool: &ToolCommand, snapshot: &Snapshot) -> Detection {
    if !snapshot.contains(tool.script) {
        return Detection { name: tool.name, found: Err(format!("there is no `{}`", tool.script)) };
    }
    let command = Command {
        fix: tool.fix.map(Arguments::built_in),
        link: tool.link.iter().map(|folder| LinkedFolder((*folder).to_owned())).collect(),
        ..Command::detected(tool.name, tool.run, tool.source)
    };
    Detection { name: tool.name, found: Ok(command) }
}

struct NodeTool {
    name: &'static str,
    run: &'static [&'static str],
    is_used: fn(&Value, &Snapshot) -> bool,
    /// Completes a sentence that starts with `package.json`.
    if_unused: &'static str,
}

/// None runs through `npx`, which downloads what it does not find.
const NODE_TOOLS: [NodeTool; 3] = [
    NodeTool {
        name: "test",
        run: &["npm", "test", "--no-update-notifier"],
        is_used: |package, _| has_test_script(package),
        if_unused: "has no `test` script",
    },
    NodeTool {
        name: "eslint",
        run: &["node_modules/.bin/eslint", "."],
        is_used: |package, _| uses(package, "eslint", "eslint"),
        if_unused: "does not use eslint",
    },
    NodeTool {
        name: "tsc",
        run: &["node_modules/.bin/tsc", "--noEmit"],
        is_used: |package, snapshot| uses(package, "typescript", "tsc") && snapshot.contains("tsconfig.json"),
        if_unused: "does not use tsc, or there is no `tsconfig.json`",
    },
];

impl NodeTool {
    fn detect(&self, package: &Result<Value, String>, snapshot: &Snapshot) -> Detection {
        let found = match package {
            Err(cause) => Err(cause.clone()),
            Ok(package) if (self.is_used)(package, snapshot) => Ok(Command {
                link: vec![LinkedFolder("node_modules".to_owned())],
                ..Command::detected(self.name, self.run, PACKAGE)
            }),
            Ok(_) => Err(format!("`{PACKAGE}` {}", self.if_unused)),
        };
        Detection { name: self.name, found }
    }
}

fn read_package(snapshot: &Snapshot) -> Result<Value, String> {
    let text = snapshot.text(PACKAGE).map_err(|cause| cause.about(PACKAGE))?;
    json::value(text.as_str()).map_err(|error| format!("`{PACKAGE}` is not valid JSON: {error}"))
}

/// The script that `npm init` writes does not count, since it only fails.
fn has_test_script(package: &Value) -> bool {
    package["scripts"]["test"].as_str().is_some_and(|script| !script.contains("no test specified"))
}

fn uses(package: &Value, dependency: &str, program: &str) -> bool {
    let depends_on =
        |name: &str| package["dependencies"].get(name).is_some() || package["devDependencies"].get(name).is_some();
    let mut scripts =
        package["scripts"].as_object().into_iter().flat_map(|scripts| scripts.values()).filter_map(Value::as_str);
    let calls_program = |script: &str| script.split([' ', ';', '&', '|']).any(|word| word == program);
    depends_on(dependency) || depends_on(program) || scripts.any(calls_program)
}
