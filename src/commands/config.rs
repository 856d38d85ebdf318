//! `[[command]]`: the user's own linters and tests.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::base::repo_path;
use crate::config::Globs;

/// The argument that stands for the paths in scope.
pub const FILES: &str = "{files}";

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
    pub link: Vec<Link>,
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
    pub fn detected(name: &str, run: &[&str], source: &str) -> Self {
        Self {
            name: Spanned::new(0..0, name.to_owned()),
            run: Arguments(run.iter().map(|&argument| argument.to_owned()).collect()),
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

/// A program and its arguments. No shell reads them.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
pub struct Arguments(Vec<String>);

impl Arguments {
    pub fn words(&self) -> &[String] {
        &self.0
    }

    pub fn takes_files(&self) -> bool {
        self.0.iter().any(|word| word == FILES)
    }
}

impl TryFrom<Vec<String>> for Arguments {
    type Error = &'static str;

    fn try_from(words: Vec<String>) -> Result<Self, Self::Error> {
        let with_files: Vec<_> = words.iter().filter(|word| word.contains(FILES)).collect();
        match (words.first(), &with_files[..]) {
            (None, _) => Err("the list is empty; it must start with a program"),
            (Some(program), _) if program.is_empty() || program == FILES => Err("the list must start with a program"),
            (_, [_, _, ..]) => Err("`{files}` may appear only once"),
            (_, [word]) if *word != FILES => Err(
                r#"`{files}` must be an argument of its own; for a shell, write ["sh", "-c", 'tool "$@"', "sh", "{files}"]"#,
            ),
            _ => Ok(Self(words)),
        }
    }
}

/// A path inside the repository.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Link(pub String);

impl TryFrom<String> for Link {
    type Error = String;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let is_relative = !written.starts_with('/') && !written.contains(['\\', ':']);
        let is_usable =
            |path: &String| !path.is_empty() && !path.split('/').any(|name| name.eq_ignore_ascii_case(".git"));
        match repo_path::join("", &written).filter(|path| is_relative && is_usable(path)) {
            Some(path) => Ok(Self(path)),
            None => Err(format!("`{written}` is not a folder inside the repository")),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Timeout(pub Duration);

impl Default for Timeout {
    fn default() -> Self {
        Self(Duration::from_secs(600))
    }
}

impl TryFrom<String> for Timeout {
    type Error = String;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        match written.parse::<jiff::SignedDuration>() {
            Ok(duration) if duration.is_positive() => Ok(Self(duration.unsigned_abs())),
            _ => Err(format!("`{written}` is not a length of time; write one such as `90s`, `5m` or `1h 30m`")),
        }
    }
}

impl std::fmt::Display for Timeout {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:#}", jiff::SignedDuration::try_from(self.0).unwrap_or(jiff::SignedDuration::MAX))
    }
}
