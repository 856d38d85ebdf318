//! npm, pnpm, yarn, bun and `node --run`, which run the scripts in `package.json`.

mod command_line;
mod scripts;
mod tools;
mod workspaces;

use self::scripts::{DEFAULT_SERVER, YARN_2_SETTINGS};
use crate::audits::docs::claims::tasks::runner::Runner;
use crate::base::repo_path;
use crate::formats::manifests::package_json;

pub(super) static RUNNER: Runner = Runner {
    programs: &["npm", "pnpm", "yarn", "bun", "node"],
    format: &package_json::FORMAT,
    is_task_file: |path| repo_path::file_name(path) == DEFAULT_SERVER || path == YARN_2_SETTINGS,
    commands_in_prose,
    read_arguments: |program, arguments, scope| Vec::from_iter(command_line::read(program, arguments, scope)),
};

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
