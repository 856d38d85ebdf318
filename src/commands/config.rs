//! `[[command]]`: the user's own linters and tests.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::base::repo_path;
use crate::config::Globs;
use crate::config::arguments::Arguments;
use crate::config::timeout::Timeout;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Command {
    /// Its findings are reported under `commands/<name>`.
    #[schemars(with = "String")]
    pub name: Spanned<String>,
    /// The program and its arguments. `{files}` stands for the changed paths that match.
    pub run: Arguments,
    /// It runs only when one of these changed. The default is everything.
    pub files: Option<Globs>,
    /// Ignored folders, such as `node_modules`, to link into a temporary worktree.
    #[serde(default)]
    pub link: Vec<LinkedFolder>,
    /// The hooks that run it. The default is `pre-commit` and `pre-push`.
    #[serde(default = "usual_hooks")]
    pub hooks: Vec<CommandHook>,
    /// How to read what it prints.
    #[serde(default)]
    pub output: Output,
    /// A program that mends what it finds. It only ever runs in a temporary worktree.
    pub fix: Option<Arguments>,
    /// How long it may take, such as `90s` or `5m`. The default is `10m`.
    #[serde(default)]
    pub timeout: Timeout,
    /// For a command that was detected rather than configured, the file that calls for it.
    #[serde(skip)]
    pub detected_in: Option<String>,
}

impl Command {
    /// A command with every default, which the file `source` calls for.
    pub(super) fn detected(name: &str, run: &[&str], source: &str) -> Self {
        Self {
            name: Spanned::new(0..0, name.to_owned()),
            run: Arguments::built_in(run),
            files: None,
            link: Vec::new(),
            hooks: usual_hooks(),
            output: Output::default(),
            fix: None,
            timeout: Timeout::default(),
            detected_in: Some(source.to_owned()),
        }
    }

    pub fn name(&self) -> &str {
        self.name.get_ref()
    }

    pub fn fix_takes_files(&self) -> bool {
        self.fix.as_ref().is_some_and(Arguments::takes_files)
    }

    /// The patterns of `files`, if it is set.
    pub(super) fn patterns(&self) -> Option<&[String]> {
        self.files.as_ref().map(Globs::patterns)
    }

    pub fn covers(&self, path: &str) -> bool {
        self.files.as_ref().is_none_or(|files| files.matches(path))
    }
}

fn usual_hooks() -> Vec<CommandHook> {
    vec![CommandHook::PreCommit, CommandHook::PrePush]
}

/// post-merge is not among these: pulling must not run what was pulled.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CommandHook {
    PreCommit,
    PrePush,
    Agent,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    /// Only the exit status counts.
    #[default]
    Exit,
    /// Lines of `file:line:column: message`.
    Lines,
    /// A SARIF log on standard output.
    Sarif,
}

/// A path inside the repository.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(rename = "Link")]
pub struct LinkedFolder(pub String);

impl TryFrom<String> for LinkedFolder {
    type Error = String;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let is_relative = !written.starts_with('/') && !written.contains(['\\', ':']);
        let is_in_git_dir = |path: &str| path.split('/').any(|name| name.eq_ignore_ascii_case(".git"));
        match repo_path::join("", &written) {
            Some(path) if is_relative && !path.is_empty() && !is_in_git_dir(&path) => Ok(Self(path)),
            _ => Err(format!("`{written}` is not a folder inside the repository")),
        }
    }
}
