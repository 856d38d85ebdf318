//! `[[command]]`: the user's own linters and tests.

mod config;
mod output;
mod place;
#[cfg(unix)]
mod processes;
mod refused;
mod trust;

use crate::support::TestRepo;

/// A `[[command]]` that runs a shell script. With `$@` in it, the script is handed the files.
fn command(name: &str, script: &str, more: &str) -> String {
    let files = if script.contains("$@") { ", 'sh', '{files}'" } else { "" };
    format!("[[command]]\nname = '{name}'\nrun = ['sh', '-c', '''{script}'''{files}]\n{more}\n")
}

/// The hooks are installed, and the commands trusted.
fn repo_with(config: &str) -> TestRepo {
    let repo = TestRepo::with(&[("trueup.toml", config), ("a.txt", "one\ntwo words\n"), ("b.txt", "b\n")]);
    repo.trueup(&["install"]).exits(0);
    repo
}
