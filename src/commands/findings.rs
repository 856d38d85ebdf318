//! From a command's result to findings.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::config::{Command, Output};
use super::excerpt::Excerpt;
use super::execute::{CommandResult, Failure};
use super::output;
use super::output::ReportedProblem;
use super::place::{JobRun, RunPlace};
use super::plan::CommandScope;
use crate::base::text::{Position, Text};
use crate::base::wording::counted;
use crate::base::{limits, repo_path};
use crate::config;
use crate::finding::{Finding, Fix, Location, Outcome, Remedy, Safety, Severity};
use crate::snapshot::Located;

pub(super) fn of(scope: &CommandScope, run: &JobRun) -> Outcome {
    let (command, result) = (run.job.command, &run.result);
    let mut reader = OutputReader {
        scope,
        command,
        result,
        texts: FxHashMap::default(),
        found: Vec::new(),
        worst: None,
        left_out: 0,
        rest: Excerpt::default(),
    };
    let unreadable = reader.read().err();
    let OutputReader { found, left_out, rest, .. } = reader;

    let mut outcome = Outcome { findings: found, ..Outcome::default() };
    let rule = super::rule(command);
    if left_out > 0 {
        let limit = limits::COMMAND_RESULTS;
        outcome.skip(rule, format!("{} past the limit of {limit} went unreported", counted(left_out, "result")));
    }
    if result.cut_short && command.output != Output::Exit {
        outcome.skip(rule, format!("output past the limit of {} MiB was not read", limits::COMMAND_OUTPUT_BYTES >> 20));
    }
    if result.failure.is_none()
        && command.output == Output::Sarif
        && result.sarif_logs.iter().all(|log| log.trim().is_empty())
    {
        outcome.skip(rule, format!("`{}` printed no SARIF log on standard output", command.name()));
    }
    let what_happened = match (&result.failure, unreadable) {
        (Some(failure), _) => failure.to_string(),
        (None, Some(cause)) => format!("did not print a SARIF log: {cause:#}"),
        (None, None) => return outcome,
    };
    let message = format!("`{}` {what_happened}{}", command.name(), rest.render(result));
    let mut finding = Finding::new(rule, definition(scope, command), command.name(), message);
    finding.causes = scope.chosen_paths.to_vec();
    finding.help = help(scope, run);
    if command.fix.is_some() && result.failure.as_ref().is_some_and(Failure::is_verdict) {
        let remedy = Remedy::Command(command.name().to_owned());
        finding.fix = Some(Fix {
            safety: Safety::Safe,
            summary: format!("run the fix of `{}`", command.name()),
            remedy,
            referent: None,
        });
    }
    outcome.report(finding);
    outcome
}

fn help(scope: &CommandScope, run: &JobRun) -> Option<String> {
    match (&run.result.failure, &run.place) {
        (Some(Failure::TimedOut(_)), _) => Some("if it needs longer, raise its `timeout`".to_owned()),
        (Some(Failure::Missing(program)), _) if !program.contains('/') => {
            Some(format!("install `{program}`, or correct the command"))
        }
        (_, RunPlace::Temporary { differing_path }) if scope.repo.work_tree().is_some() => {
            let because =
                differing_path.as_ref().map(|path| format!(", because `{path}` on disk is not what is being checked"));
            Some(format!(
                "it ran in a temporary worktree{}; ignored folders and submodules are there only if its `link` names them",
                because.unwrap_or_default()
            ))
        }
        _ => None,
    }
}

/// Where the config defines the command, or the file that it was detected in.
fn definition(scope: &CommandScope, command: &Command) -> Location {
    match (&command.detected_in, &scope.config.text) {
        (Some(source), _) => Location::file(source),
        (None, Some(text)) => Location::span(config::FILE, text, command.name.span()),
        (None, None) => Location::file(config::FILE),
    }
}

/// Sorts a command's output into located findings and the rest.
struct OutputReader<'a> {
    scope: &'a CommandScope<'a>,
    command: &'a Command,
    result: &'a CommandResult,
    texts: FxHashMap<String, Option<Text>>,
    found: Vec<Finding>,
    /// The highest severity so far.
    worst: Option<Severity>,
    /// How many problems were past the limit.
    left_out: usize,
    /// The lines that are no findings.
    rest: Excerpt,
}

impl OutputReader<'_> {
    fn read(&mut self) -> anyhow::Result<()> {
        let result = self.result;
        for line in result.output.lines() {
            match self.problem_in_line(line) {
                Some((path, problem)) => self.report(Some(path), problem),
                None => self.rest.push(line),
            }
        }
        for log in result.sarif_logs.iter().filter(|log| !log.trim().is_empty()) {
            let problems =
                output::sarif_problems(log).inspect_err(|_| log.lines().for_each(|line| self.rest.push(line)))?;
            for problem in problems {
                self.report(self.file_named(&problem.path), problem);
            }
        }
        Ok(())
    }

    /// The problem that a line reports, with its file, if it names one that the snapshot has.
    fn problem_in_line(&self, line: &str) -> Option<(String, ReportedProblem)> {
        if self.command.output != Output::Lines {
            return None;
        }
        output::readings_of_line(line).find_map(|problem| Some((self.file_named(&problem.path)?, problem)))
    }

    /// The file of the snapshot that a command means by `written`.
    fn file_named(&self, written: &str) -> Option<String> {
        let path = repo_path::to_os(written);
        let inside = match path.strip_prefix(&self.result.directory) {
            Ok(inside) => inside,
            Err(_) if path.has_root() => return None,
            Err(_) => Path::new(&path),
        };
        match self.scope.snapshot.locate(&repo_path::join("", &repo_path::from_os(inside))?) {
            Located::File(real) => Some(real),
            _ => None,
        }
    }

    /// A result in no file of the snapshot is run at the command's definition.
    fn report(&mut self, path: Option<String>, problem: ReportedProblem) {
        if path.as_ref().is_some_and(|path| self.scope.config.exclude.matches(path)) {
            return;
        }
        let ungraded = if self.result.failure.is_some() { Severity::High } else { Severity::Medium };
        let severity = problem.severity.unwrap_or(ungraded);
        // The limit must not turn a failure into a pass.
        let is_worst_yet = self.worst.is_none_or(|worst| severity > worst);
        if is_worst_yet {
            self.worst = Some(severity);
        }
        if self.found.len() >= limits::COMMAND_RESULTS && !is_worst_yet {
            self.left_out += 1;
            return;
        }
        let mut message = problem.message[..problem.message.floor_char_boundary(limits::QUOTED_LINE_BYTES)].to_owned();
        let subject = problem.code.clone().unwrap_or_else(|| message.clone());
        if let Some(code) = &problem.code {
            message = format!("{code}: {message}");
        }
        let location = match path {
            Some(path) => self.location(path, &problem),
            None if problem.path.is_empty() => definition(self.scope, self.command),
            None => {
                message = format!("{}:{}: {message}", problem.path, problem.line);
                definition(self.scope, self.command)
            }
        };
        self.found.push(Finding::new(super::rule(self.command), location, subject, message).with_severity(severity));
    }

    /// A place that the file really has, whatever the tool said.
    fn location(&mut self, path: String, problem: &ReportedProblem) -> Location {
        let snapshot = self.scope.snapshot;
        let Some(text) = self.texts.entry(path.clone()).or_insert_with_key(|path| snapshot.text(path).ok()) else {
            return Location::file(&path);
        };
        let last_line = text.position(text.as_str().len()).line;
        let within = |position: Position| {
            let line = position.line.clamp(1, last_line);
            let width = text.line(line).map_or(0, |line| line.chars().take(position.column).count());
            Position { line, column: position.column.clamp(1, width + 1) }
        };
        let Some(column) = problem.column else {
            return Location::line(&path, text, problem.line.clamp(1, last_line));
        };
        let start = within(Position { line: problem.line, column });
        let next_character = Position { column: start.column + 1, ..start };
        let end = within(problem.end.unwrap_or(next_character)).max(start);
        Location::between(&path, text, start, end)
    }
}
