//! Finding, in a command, the source that it runs without giving its path.

use crate::formats::Span;
use crate::formats::shell::{ShellCommand, Word, launched_by};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TargetKind {
    /// `python -m kiln.seed`
    PythonModule,
    /// `go test ./internal/store/...`
    GoPackages,
    /// `pytest tests/test_a.py::test_b`
    Test,
    /// `/ship-it`
    SlashCommand,
    /// `./gradlew`
    Wrapper,
}

impl TargetKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::PythonModule => "module",
            Self::GoPackages => "package pattern",
            Self::Test => "test",
            Self::SlashCommand => "slash command",
            Self::Wrapper => "wrapper",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub kind: TargetKind,
    pub span: Span,
    pub written: String,
    /// The directory of an earlier `cd`.
    pub after_cd: Option<String>,
}

const WRAPPERS: [&str; 4] = ["./gradle", "./gradlew", "./mvn", "./mvnw"];

/// `command` is on a line that starts at `offset` in its doc.
pub fn targets_in(command: &ShellCommand, offset: usize) -> Vec<Target> {
    let words = [std::slice::from_ref(&command.program), &command.arguments[..]].concat();
    let target = |kind, word: &Word| {
        let quote = usize::from(word.span.len() == word.text.len() + 2 && word.text.is_ascii());
        Target {
            kind,
            span: offset + word.span.start + quote..offset + word.span.end - quote,
            written: word.text.clone(),
            after_cd: command.last_cd.as_ref().map(|cd| cd.written.clone()),
        }
    };
    let words = launched_by(&words).unwrap_or(&words);
    let mut targets = Vec::new();
    match words {
        [go, arguments @ ..] if go.text == "go" => {
            let patterns = arguments.iter().filter(|word| is_a_package_pattern(&word.text));
            targets.extend(patterns.map(|word| target(TargetKind::GoPackages, word)));
        }
        [wrapper, _, ..] if WRAPPERS.contains(&wrapper.as_str()) => targets.push(target(TargetKind::Wrapper, wrapper)),
        [python, flag, module, ..] if is_python(&python.text) && flag.text == "-m" && is_a_module(&module.text) => {
            targets.push(target(TargetKind::PythonModule, module));
        }
        _ => {}
    }
    let tests = words
        .iter()
        .skip_while(|word| word.text != "pytest")
        .filter(|word| word.text.contains(".py::") && word.text.is_ascii());
    targets.extend(tests.map(|word| target(TargetKind::Test, word)));
    targets
}

/// The command that a code span at `offset` starts with, as in `/ship-it --now`.
pub fn slash_command_in(code: &str, offset: usize) -> Option<Target> {
    let written = code.split_whitespace().next()?;
    let name = written.strip_prefix('/')?;
    let is_in_a_name = |character: char| character.is_ascii_alphanumeric() || "-_:".contains(character);
    if !name.starts_with(|first: char| first.is_ascii_lowercase()) || !name.chars().all(is_in_a_name) {
        return None;
    }
    let start = offset + code.find('/')?;
    let span = start..start + written.len();
    Some(Target { kind: TargetKind::SlashCommand, span, written: written.to_owned(), after_cd: None })
}

fn is_python(program: &str) -> bool {
    program == "py" || program.rsplit('/').next().is_some_and(|name| name.starts_with("python"))
}

fn is_a_module(word: &str) -> bool {
    word.split('.').all(|part| !part.is_empty() && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
}

fn is_a_package_pattern(word: &str) -> bool {
    let directory = word.strip_prefix("./").and_then(|rest| rest.strip_suffix("/..."));
    directory.is_some_and(|it| it.chars().all(|letter| letter.is_alphanumeric() || "/-_.".contains(letter)))
}
