//! The environment variables that git gives a hook, which a child process must not inherit.

use std::process::Command;

/// Variables that tie git to one repository or index. A child that inherits them from a hook can
/// overwrite the commit being made.
const REPOSITORY_VARIABLES: [&str; 14] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Settings from `git -c`. Our own git calls keep them, since they may hold the user's identity.
const SETTING_VARIABLES: [&str; 2] = ["GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"];

/// Removes all that `git rev-parse --local-env-vars` lists, for a child that may run git.
pub fn clear_git_variables(command: &mut Command) -> &mut Command {
    SETTING_VARIABLES.iter().fold(clear_repository_variables(command), Command::env_remove)
}

pub fn clear_repository_variables(command: &mut Command) -> &mut Command {
    REPOSITORY_VARIABLES.iter().fold(command, Command::env_remove)
}
