//! A real repository in a temporary directory, cut off from the user's git config and environment.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

pub use crate::random::Random;

pub const BINARY: &str = env!("CARGO_BIN_EXE_trueup");

pub struct TestRepo {
    /// Holds the repository, the home directory and anything else that the test makes.
    sandbox: Arc<TempDir>,
    pub root: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TestRepo {
    pub fn new() -> Self {
        Self::init(&[])
    }

    /// `git init` with these flags, on the branch `main`.
    pub fn init(flags: &[&str]) -> Self {
        let sandbox = Arc::new(TempDir::new().unwrap());
        let repo = Self { root: dunce::canonicalize(sandbox.path()).unwrap().join("repo"), sandbox };
        for directory in [&repo.root, &repo.beside("home"), &repo.beside("tmp")] {
            std::fs::create_dir(directory).unwrap();
        }
        repo.git(&[&["init", "-q", "--template=", "-b", "main"], flags].concat());
        repo
    }

    /// A repository whose first commit holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        repo.write_all(files).commit("start");
        repo
    }

    /// A path next to the repository, for clones, worktrees and scratch files.
    pub fn beside(&self, name: &str) -> PathBuf {
        dunce::canonicalize(self.sandbox.path()).unwrap().join(name)
    }

    /// The same sandbox, seen from another directory.
    pub fn at(&self, root: PathBuf) -> Self {
        Self { sandbox: self.sandbox.clone(), root }
    }

    /// Clones over `file://`, so that `--depth` and `--filter` take effect.
    pub fn clone_to(&self, name: &str, flags: &[&str]) -> Self {
        let (url, target) = (format!("file://{}", self.root.display()), self.beside(name));
        self.git(&[&["clone", "-q", "--template="], flags, &[&url, target.to_str().unwrap()]].concat());
        self.at(target)
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn write_all(&self, files: &[(&str, &str)]) -> &Self {
        files.iter().fold(self, |repo, (path, content)| repo.write(path, content))
    }

    pub fn write_executable(&self, path: impl AsRef<Path>, content: &str) -> &Self {
        // Written here, the open file could leak into another test's child and be "busy" when run.
        let path = self.path(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let script = r#"printf %s "$1" > "$2" && chmod 755 "$2""#;
        Ran::of(self.command("sh").args(["-c", script, "sh", content]).arg(path)).exits(0);
        self
    }

    #[cfg(unix)]
    pub fn symlink(&self, path: &str, target: &str) -> &Self {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(path)).unwrap();
        self
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    /// `git mv`, making the target's directory first.
    pub fn rename(&self, from: &str, to: &str) -> &Self {
        std::fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        self.git(&["mv", from, to]);
        self
    }

    pub fn remove(&self, path: &str) -> &Self {
        self.git(&["rm", "-qrf", path]);
        self
    }

    pub fn stage_all(&self) -> &Self {
        self.git(&["add", "-A"]);
        self
    }

    /// Commits everything, past any hook.
    pub fn commit(&self, message: &str) -> &Self {
        self.stage_all().git(&["commit", "-q", "--no-verify", "--allow-empty", "-m", message]);
        self
    }

    /// [`Self::commit`], with this committer date.
    pub fn commit_at(&self, date: &str) -> &Self {
        let arguments = ["commit", "-q", "--no-verify", "-m", "work"];
        Ran::of(self.stage_all().command("git").args(arguments).env("GIT_COMMITTER_DATE", date)).exits(0);
        self
    }

    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    /// A program in the repository, with a clean environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear();
        command.envs(["PATH", "PATHEXT", "SYSTEMROOT"].iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("HOME", self.beside("home")).env("TMPDIR", self.beside("tmp")).env("TMP", self.beside("tmp"));
        command.env("GIT_CEILING_DIRECTORIES", self.beside("")).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "Test").env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn try_git(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command("git").args(arguments))
    }

    /// Runs git, which must succeed, and gives its trimmed output.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.try_git(arguments).exits(0).stdout.trim_end().to_owned()
    }

    pub fn trueup(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.command(BINARY).args(arguments))
    }

    pub fn trueup_with_input(&self, arguments: &[&str], input: &str) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(BINARY));
        command.args(arguments).write_stdin(input).output().unwrap().into()
    }

    /// The JSON report of `trueup check` with these flags.
    #[track_caller]
    pub fn check(&self, flags: &[&str]) -> Value {
        self.trueup(&[&["check", "--format", "json"], flags].concat()).json()
    }

    /// The findings of `trueup check`, notes aside, as `severity rule path:line subject`.
    #[track_caller]
    pub fn findings(&self, flags: &[&str]) -> Vec<String> {
        let report = self.check(flags);
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|finding| finding["severity"] != "note")
            .map(brief)
            .collect()
    }
}

/// A finding of the JSON report as `severity rule path:line subject`.
pub fn brief(finding: &Value) -> String {
    let text = |field: &str| finding[field].as_str().unwrap();
    format!("{} {} {}:{} {}", text("severity"), text("rule"), text("path"), finding["line"], text("subject"))
}

/// `PATH`, with the built trueup first.
pub fn path_with_trueup() -> std::ffi::OsString {
    let ours = Path::new(BINARY).parent().unwrap().to_owned();
    std::env::join_paths(std::iter::once(ours).chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())))
        .unwrap()
}

/// For comparing with [`TestRepo::findings`].
pub const NONE: [&str; 0] = [];

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "\n{}", self.output());
        self
    }

    /// Asserts that standard output or error holds this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.output().contains(text), "expected {text:?} in:\n{}", self.output());
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.output().contains(text), "did not expect {text:?} in:\n{}", self.output());
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.output()))
    }

    pub fn output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}
