//! Starting the git program, free of whatever a hook inherited.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::Repo;
use super::acceptance::Refusal;
use crate::base::repo_path;
use crate::os::git_variables::clear_repository_variables;

/// git in `directory`, finding its repository there. It runs no hooks and takes no optional locks.
pub(super) fn git_in(directory: &Path) -> Command {
    let mut command = Command::new("git");
    clear_repository_variables(&mut command);
    command.current_dir(directory).env("GIT_OPTIONAL_LOCKS", "0").args(["-c", "core.hooksPath=/dev/null"]);
    command
}

impl Repo {
    /// git on this repository and its usual index. It cannot fetch, even in a partial clone.
    pub(super) fn git(&self) -> Command {
        let mut command = self.git_with_network();
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command
    }

    pub(super) fn git_with_network(&self) -> Command {
        let mut command = self.git_as_configured();
        if let Some(refusal) = self.refusal() {
            self.turn_off_configured_programs(&mut command);
            // A container job's checkout belongs to the runner's user, and `--ci` must fetch the base into it.
            let is_in_job = ["GITHUB_ACTIONS", "GITLAB_CI"]
                .iter()
                .any(|name| std::env::var_os(name).is_some_and(|value| value == "true"));
            let may_fetch = is_in_job && matches!(refusal, Refusal::ByGit(_));
            if !may_fetch {
                command.env("GIT_ALLOW_PROTOCOL", "");
            }
        }
        command
    }

    /// Overrides each setting by which the git commands that we use for reading would start a program.
    fn turn_off_configured_programs(&self, command: &mut Command) {
        let mut settings = vec![("core.fsmonitor".to_owned(), ""), ("core.alternateRefsCommand".to_owned(), "true")];
        // Git lists the filters, since only it knows for sure which files its config includes.
        let Ok(keys) = self.git_as_configured().args(["config", "--list", "--name-only", "-z"]).line() else {
            // With the filters unknown, git must not get as far as reading a file.
            command.env("GIT_DIR", "");
            return;
        };
        for key in keys.split('\0').filter(|key| key.starts_with("filter.")) {
            settings.push((key.to_owned(), if key.ends_with(".required") { "false" } else { "" }));
        }
        // Not with `-c`, which cannot name a filter that has `=` in its name.
        let inherited = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        command.env("GIT_CONFIG_COUNT", (inherited + settings.len()).to_string());
        for (number, (key, value)) in (inherited..).zip(settings) {
            command.env(format!("GIT_CONFIG_KEY_{number}"), repo_path::to_os(&key));
            command.env(format!("GIT_CONFIG_VALUE_{number}"), value);
        }
    }

    fn git_as_configured(&self) -> Command {
        let mut command = git_in(self.work_tree().unwrap_or(self.git_dir()));
        command.env("GIT_DIR", self.git_dir());
        if let Some(work_tree) = self.work_tree() {
            command.env("GIT_WORK_TREE", work_tree);
        }
        command
    }
}

/// Runs git to its end. A failure carries git's own words.
pub(super) trait RunGit {
    fn with_input(&mut self, input: &[u8]) -> Result<Vec<u8>>;

    fn bytes(&mut self) -> Result<Vec<u8>> {
        self.with_input(&[])
    }

    /// The output without its last line ending, any raw bytes escaped as in a repository path.
    fn line(&mut self) -> Result<String> {
        Ok(repo_path::from_bytes(&self.bytes()?).trim_end_matches(['\r', '\n']).to_owned())
    }
}

impl RunGit for Command {
    fn with_input(&mut self, input: &[u8]) -> Result<Vec<u8>> {
        let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
        let started = self.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.context("cannot start git; is it installed and on PATH?")?;
        let output = std::thread::scope(|scope| {
            if let Some(mut stdin) = child.stdin.take() {
                // If git stops reading, its exit status says why.
                scope.spawn(move || stdin.write_all(input));
            }
            child.wait_with_output()
        })?;
        if !output.status.success() {
            let mut arguments = self.get_args().map(|argument| argument.to_string_lossy());
            let subcommand = arguments.find(|argument| !argument.starts_with('-') && !argument.contains('='));
            bail!(
                "`git {}` failed: {}",
                subcommand.unwrap_or_default(),
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(output.stdout)
    }
}
