//! The commands that a repository calls for without configuring them.

use super::config::{Arguments, Command, Link};
use crate::audits::project::{EXPORT_COMMAND, MANIFEST};
use crate::config::Config;
use crate::formats::manifests::{Manifest, package_json};
use crate::snapshot::Snapshot;

const PACKAGE: &str = "package.json";
const WAZIR_CLI: &str = "tooling/src/cli.js";
const WAZIR_VALIDATORS: [&str; 7] = ["manifest", "hooks", "docs", "brand", "runtime", "changelog", "commits"];

/// A command that was looked for: its name, and the command or why there is none.
pub struct Sought {
    pub name: String,
    pub found: Result<Command, String>,
}

/// What a repair may run besides the config's commands, given trust. With commands configured, that
/// is only the rebuilding of exports.
pub fn detected_commands(snapshot: &Snapshot, config: &Config) -> Vec<Command> {
    let is_configured = |name: &str| config.commands.iter().any(|command| command.name() == name);
    let sought = match config.commands.is_empty() {
        true => seek(snapshot),
        false => {
            wazir(snapshot).into_iter().filter(|it| it.name == EXPORT_COMMAND && !is_configured(&it.name)).collect()
        }
    };
    sought.into_iter().filter_map(|sought| sought.found.ok()).collect()
}

pub fn seek(snapshot: &Snapshot) -> Vec<Sought> {
    wazir(snapshot).into_iter().chain(node_tools(snapshot)).collect()
}

fn wazir(snapshot: &Snapshot) -> Vec<Sought> {
    if !snapshot.contains(MANIFEST) {
        return Vec::new();
    }
    let cli = |name: &str, [verb, argument]: [&str; 2]| {
        let mut command = with_packages(name, &["node", WAZIR_CLI, verb, argument], MANIFEST);
        if name == EXPORT_COMMAND {
            command.fix = Arguments::try_from(["node", WAZIR_CLI, "export", "build"].map(str::to_owned).to_vec()).ok();
        }
        let found = if snapshot.contains(WAZIR_CLI) { Ok(command) } else { Err(format!("there is no `{WAZIR_CLI}`")) };
        Sought { name: name.to_owned(), found }
    };
    let validators = WAZIR_VALIDATORS.map(|subject| cli(&format!("wazir-{subject}"), ["validate", subject]));
    let others = [cli("wazir-doctor", ["doctor", "--json"]), cli(EXPORT_COMMAND, ["export", "--check"])];
    validators.into_iter().chain(others).collect()
}

fn node_tools(snapshot: &Snapshot) -> [Sought; 3] {
    let package = snapshot.text(PACKAGE).map_err(|cause| cause.about(PACKAGE)).and_then(|text| {
        package_json::FORMAT
            .parse(PACKAGE, text.as_str())
            .map_err(|error| format!("`{PACKAGE}` is not valid JSON: {error}"))
    });
    let tool = |name: &str, run: &[&str], is_used: &dyn Fn(&Manifest) -> bool, absence: &str| {
        let found = package.as_ref().map_err(String::clone).and_then(|package| match is_used(package) {
            true => Ok(with_packages(name, run, PACKAGE)),
            false => Err(format!("`{PACKAGE}` {absence}")),
        });
        Sought { name: name.to_owned(), found }
    };
    // `npm init` writes a script that only fails.
    let has_tests =
        |package: &Manifest| package.tasks.get("test").is_some_and(|script| !script.contains("no test specified"));
    // Not through `npx`, which downloads what it does not find.
    [
        tool("test", &["npm", "test", "--no-update-notifier"], &has_tests, "has no `test` script"),
        tool(
            "eslint",
            &["node_modules/.bin/eslint", "."],
            &|package| uses(package, "eslint", "eslint"),
            "does not use eslint",
        ),
        tool(
            "tsc",
            &["node_modules/.bin/tsc", "--noEmit"],
            &|package| uses(package, "typescript", "tsc") && snapshot.contains("tsconfig.json"),
            "does not use tsc, or there is no `tsconfig.json`",
        ),
    ]
}

fn uses(package: &Manifest, dependency: &str, program: &str) -> bool {
    let runs_it = |script: &String| script.split([' ', ';', '&', '|']).any(|word| word == program);
    package.dependencies.contains(dependency)
        || package.dependencies.contains(program)
        || package.tasks.values().any(runs_it)
}

fn with_packages(name: &str, run: &[&str], source: &str) -> Command {
    Command { link: vec![Link("node_modules".to_owned())], ..Command::detected(name, run, source) }
}
