//! Every `--help` and every report, whole. Each test records a terminal session and compares it with a file in
//! `expected/`. After a change that is meant to alter one, run `INSTA_UPDATE=always cargo test snapshots` and read
//! the diff. They are written as Unix shows paths and the program's name.
#![cfg(unix)]

mod audits;
mod check;
mod fixtures;
mod help;
mod hooks;
mod repair;
mod stories;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Ran, TestRepo};

/// The commands that a test ran, each with all that it printed and its exit status.
struct Transcript {
    repo: TestRepo,
    text: String,
}

impl Transcript {
    fn new(repo: &TestRepo) -> Self {
        Self { repo: repo.at(repo.root.clone()), text: String::new() }
    }

    /// Runs trueup with these arguments, which are separated by spaces.
    fn trueup(&mut self, arguments: &str) -> Ran {
        self.trueup_with_input(arguments, "")
    }

    fn trueup_with_input(&mut self, arguments: &str, input: &str) -> Ran {
        let mut command = assert_cmd::Command::from_std(dated_command(&self.repo, BINARY, fixtures::LAST_COMMIT_DAY));
        // `install` and `doctor` say whether trueup is on PATH.
        let folder = Path::new(BINARY).parent().unwrap();
        command.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        let ran = command.args(arguments.split_whitespace()).write_stdin(input).output().unwrap().into();
        self.record(&format!("trueup {arguments}"), ran)
    }

    fn git(&mut self, arguments: &str) -> Ran {
        let mut command = dated_command(&self.repo, "git", fixtures::LAST_COMMIT_DAY);
        let ran = Ran::of(command.args(arguments.split_whitespace()));
        self.record(&format!("git {arguments}"), ran)
    }

    fn show_file(&mut self, path: &str) {
        writeln!(self.text, "$ cat {path}\n{}", self.repo.read(path)).unwrap();
    }

    fn record(&mut self, command_line: &str, ran: Ran) -> Ran {
        write!(self.text, "$ {command_line}\n{}", ran.stdout).unwrap();
        if !ran.stderr.is_empty() {
            write!(self.text, "[stderr]\n{}", ran.stderr).unwrap();
        }
        writeln!(self.text, "[exit {}]\n", ran.code).unwrap();
        ran
    }

    /// Compares the session with `expected/NAME.snap`.
    #[track_caller]
    fn assert_matches(&self, name: &str) {
        let sandbox = self.repo.beside("");
        let test_binary = std::env::current_exe().unwrap();
        let text = self
            .text
            .replace(sandbox.to_str().unwrap(), "[SANDBOX]/")
            .replace(test_binary.to_str().unwrap(), "[TEST BINARY]")
            .replace(BINARY, "[TRUEUP]");

        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path("expected");
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        let version = regex::escape(env!("CARGO_PKG_VERSION"));
        settings.add_filter(&format!(r"\b{version}\b"), "[VERSION]");
        // A self-audit's id is the time of `--now` and a random number.
        settings.add_filter(r"-235959-[0-9a-f]{6}", "-235959-[RANDOM]");
        // The stories' table of worktrees has a column as wide as the temporary path.
        settings.add_filter(r"(Git Worktree|CART-4  missing) +", "$1 [PADDING] ");
        settings.bind(|| insta::assert_snapshot!(name, text));
    }
}

/// A program whose commits are made at noon on this day, so that their ids are always the same.
fn dated_command(repo: &TestRepo, program: &str, day: &str) -> Command {
    let mut command = repo.command(program);
    let time = format!("{day}T12:00:00Z");
    command.env("GIT_AUTHOR_DATE", &time).env("GIT_COMMITTER_DATE", &time);
    command
}

/// Commits everything, past any hook.
fn commit_on(repo: &TestRepo, day: &str, message: &str) {
    repo.stage_all();
    Ran::of(dated_command(repo, "git", day).args(["commit", "-q", "--no-verify", "-m", message])).exits(0);
}
