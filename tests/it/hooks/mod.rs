//! The hooks, through real `git commit`, `git merge` and `git push`.

mod agent;
mod agent_hosts;
mod agent_settings;
mod commit;
mod doctor;
mod install;
mod layouts;
mod merge;
mod push;
mod runners;

use crate::support::{Ran, TestRepo};

const AGENTS: &str = "# Guide\n\nLogin lives in `src/login.ts`.\n";

/// Fails on a file that holds `BAD`, and lists in `$HOME/handed` the files that it was given.
pub const LINT: &str = r#"
[[command]]
name = "lint"
run = ["sh", "-c", 'printf "%s\n" "$@" >> "$HOME/handed"; ! grep -H BAD "$@"', "sh", "{files}"]
files = ["**/*.txt"]
"#;

/// Commits a doc that names a source file, two text files and [`LINT`].
fn fill(repo: &TestRepo) {
    let sources = [("src/login.ts", "export const login = 1;\n"), ("src/other.ts", "export {};\n")];
    repo.write_all(&sources).write_all(&[("AGENTS.md", AGENTS), ("a.txt", "a\n"), ("b.txt", "b\n")]);
    repo.write("trueup.toml", LINT).commit("start");
}

fn filled() -> TestRepo {
    let repo = TestRepo::new();
    fill(&repo);
    repo
}

fn installed() -> TestRepo {
    let repo = filled();
    repo.trueup(&["install"]).exits(0);
    repo
}

/// Adds a bare `origin` that has `main`.
fn publish(repo: &TestRepo) {
    let remote = repo.clone_to("origin.git", &["--bare"]);
    repo.git(&["remote", "add", "origin", remote.root.to_str().unwrap()]);
    repo.git(&["fetch", "-q", "origin"]);
}

pub fn commit(repo: &TestRepo, flags: &[&str]) -> Ran {
    repo.try_git(&[&["commit", "-q", "-m", "change"], flags].concat())
}

/// The files handed to [`LINT`] since the last call.
pub fn handed(repo: &TestRepo) -> Vec<String> {
    let log = repo.beside("home/handed");
    let listed = std::fs::read(&log).unwrap_or_default();
    let _ = std::fs::remove_file(log);
    String::from_utf8_lossy(&listed).lines().map(str::to_owned).collect()
}
