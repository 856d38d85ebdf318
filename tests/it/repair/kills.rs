//! Runs that are killed, interrupted or made at the same time.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::support::{BINARY, Ran, Random};

const DOCS: usize = 12;
const UNSTAGED: &str = "\nAn unstaged line.\n";

/// Many docs to fix, each with an unstaged edit, so that a kill can fall between two of them.
struct Victim {
    repo: TestRepo,
    arguments: &'static [&'static str],
}

fn doc(number: usize) -> String {
    format!("d{number}/AGENTS.md")
}

fn text(name: &str) -> String {
    format!("See [login](../src/{name}.ts).\n")
}

impl Victim {
    fn new(arguments: &'static [&'static str]) -> Self {
        let repo = TestRepo::new();
        (0..DOCS).fold(&repo, |repo, number| repo.write(doc(number), text("login")));
        repo.write("src/login.ts", "export const login = 1;\n")
            .commit("start")
            .rename("src/login.ts", "src/session.ts");
        if arguments[0] == "self-audit" {
            repo.commit("rename");
        }
        std::fs::copy(repo.path(".git/index"), repo.beside("index")).unwrap();
        Self { repo, arguments }
    }

    fn reset(&self) {
        (0..DOCS).fold(&self.repo, |repo, number| repo.write(doc(number), text("login") + UNSTAGED));
        std::fs::copy(self.repo.beside("index"), self.repo.path(".git/index")).unwrap();
    }

    /// Every descendant holds the output pipe, so waiting for the output waits for orphans too.
    fn command(&self) -> Command {
        let mut command = self.repo.command("sh");
        command.args(["-c", "exec \"$0\" \"$@\" 9>&1", BINARY]).args(self.arguments);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn assert_whole_then_recover(&self, point: &str) {
        let is_audit = self.arguments[0] == "self-audit";
        for content in (0..DOCS).map(|number| self.repo.read(doc(number))) {
            assert!(
                content == text("login") + UNSTAGED || (!is_audit && content == text("session") + UNSTAGED),
                "{point}: {content}"
            );
        }
        let ran = self.repo.trueup(self.arguments);
        assert_eq!(ran.code, 0, "{point}: {}", ran.output());
        let expected = text(if is_audit { "login" } else { "session" }) + UNSTAGED;
        assert!((0..DOCS).all(|number| self.repo.read(doc(number)) == expected), "{point}");
        let status = self.repo.git(&["status", "--short", "--", ":!src"]);
        let mark = if self.arguments.contains(&"--staged") { "MM" } else { " M" };
        assert!(
            status.lines().count() == DOCS && status.lines().all(|line| line.starts_with(mark)),
            "{point}: {status}"
        );
        assert_no_leftovers(&self.repo);
    }

    /// Kills it on its way into each of its git calls, then at seeded moments.
    fn survives_kills(&self, moments: usize) {
        let wrapper = "#!/bin/sh\nread left < \"$HOME/left\"\necho $((left - 1)) > \"$HOME/left\"\n\
                       if [ \"$left\" = 0 ]; then kill -9 $PPID; exit 1; fi\nPATH=${PATH#*:} exec git \"$@\"\n";
        self.repo.write_executable("../bin/git", wrapper);
        let path = format!("{}:{}", self.repo.beside("bin").display(), std::env::var("PATH").unwrap());
        let mut duration = Duration::ZERO;
        for call in 0.. {
            self.reset();
            self.repo.write("../home/left", format!("{call}\n"));
            let started = Instant::now();
            let ran = Ran::of(self.command().env("PATH", &path));
            duration = started.elapsed();
            self.assert_whole_then_recover(&format!("git call {call}"));
            if ran.code != -1 {
                assert!(call > 0, "it was never killed");
                break;
            }
        }
        let mut random = Random(7);
        for _ in 0..moments {
            self.reset();
            let percent = 20 + random.below(80) as u32;
            let mut child = self.command().spawn().unwrap();
            std::thread::sleep(duration * percent / 100);
            child.kill().unwrap();
            child.wait_with_output().unwrap();
            self.assert_whole_then_recover(&format!("{percent}% of the way"));
        }
        self.repo.git(&["fsck", "--no-dangling"]);
    }
}

#[test]
fn fix_survives_kills() {
    Victim::new(&["fix"]).survives_kills(12);
}

#[test]
fn a_staged_fix_survives_kills() {
    Victim::new(&["fix", "--staged"]).survives_kills(12);
}

#[test]
fn self_audit_survives_kills() {
    Victim::new(&["self-audit"]).survives_kills(8);
}

#[test]
fn two_runs_at_once_lose_nothing() {
    let victim = Victim::new(&["fix", "--staged"]);
    for _ in 0..3 {
        victim.reset();
        let runs =
            [(); 2].map(|()| victim.command().spawn().unwrap()).map(|run| Ran::from(run.wait_with_output().unwrap()));
        assert!(runs.iter().any(|ran| ran.code == 0) && runs.iter().all(|ran| ran.code < 2), "{runs:?}");
        victim.assert_whole_then_recover("two runs");
    }
}

/// Starts a fix whose command waits, in a temporary worktree, for as long as `$HOME/hold` exists.
/// `env` starts it plainly.
fn held_run(launcher: &str) -> (TestRepo, Child) {
    let wait = "pwd > \"$HOME/at.new\"; mv \"$HOME/at.new\" \"$HOME/at\"; while [ -e \"$HOME/hold\" ]; do sleep 0.02; done; test -f AGENTS.md";
    let repo = renamed(&[("trueup.toml", &command("wait", wait, ""))]);
    repo.write("../home/hold", "");
    let mut child = repo.command(launcher).args([BINARY, "fix", "--trust"]).stdout(Stdio::null()).spawn().unwrap();
    while !repo.beside("home/at").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    (repo, child)
}

#[test]
fn an_interrupt_removes_the_worktree() {
    // The tests themselves may be run under `nohup`.
    let hears_hang_ups = Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().code().is_none();
    let hang_up = (cfg!(target_os = "linux") && hears_hang_ups).then_some(Signal::HUP);
    for signal in [Signal::INT, Signal::TERM].into_iter().chain(hang_up) {
        let (repo, mut child) = held_run("env");
        assert_eq!(repo.beside("tmp").read_dir().unwrap().count(), 1);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        assert_eq!(repo.read("AGENTS.md"), STALE);
        assert_no_leftovers(&repo);
    }
}

#[test]
fn a_live_run_outlasts_another_runs_tidying_and_under_nohup_a_hang_up() {
    let (repo, mut child) = held_run("nohup");
    kill_process(Pid::from_child(&child), Signal::HUP).unwrap();
    repo.trueup(&["fix", "--dry-run", "--ignore", "commands"]).exits(0);
    assert!(Path::new(repo.read("../home/at").trim_end()).join("AGENTS.md").exists());
    std::fs::remove_file(repo.beside("home/hold")).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(repo.read("AGENTS.md"), MENDED);
}
