//! From a command's result to findings.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::config::{Command, Output};
use super::excerpt::Excerpt;
use super::output::Problem;
use super::place::{Place, Placed};
use super::{CommandResult, CommandScope, Failure, output};
use crate::base::text::{Position, Text};
use crate::base::wording::counted;
use crate::base::{limits, repo_path};
use crate::config;
use crate::finding::{Finding, Fix, Location, Outcome, Remedy, Safety, Severity};
use crate::snapshot::Located;

pub(super) fn of(scope: &CommandScope, placed: &Placed) -> Outcome {
    let (command, ran) = (placed.job.command, &placed.ran);
    let mut reader = Reader {
        scope,
        command,
        ran,
        texts: FxHashMap::default(),
        found: Vec::new(),
        worst: None,
        left_out: 0,
        rest: Excerpt::default(),
    };
    let unreadable = reader.read().err();
    let Reader { found, left_out, rest, .. } = reader;

    let mut outcome = Outcome { findings: found, skips: Vec::new() };
    let rule = super::rule(command);
    if left_out > 0 {
        let limit = limits::COMMAND_RESULTS;
        outcome.skip(rule, format!("{} past the limit of {limit} went unreported", counted(left_out, "result")));
    }
    if ran.cut_short && command.output != Output::Exit {
        outcome.skip(rule, format!("output past the limit of {} MiB was not read", limits::COMMAND_OUTPUT_BYTES >> 20));
    }
    if ran.failure.is_none() && command.output == Output::Sarif && ran.logs.iter().all(|log| log.trim().is_empty()) {
        outcome.skip(rule, format!("`{}` printed no SARIF log on standard output", command.name()));
    }
    let what_happened = match (&ran.failure, unreadable) {
        (Some(failure), _) => failure.to_string(),
        (None, Some(cause)) => format!("did not print a SARIF log: {cause:#}"),
        (None, None) => return outcome,
    };
    let message = format!("`{}` {what_happened}{}", command.name(), rest.render(ran.cut_short));
    let mut finding = Finding::new(rule, definition(scope, command), command.name(), message);
    finding.causes = scope.chosen_paths.to_vec();
    finding.help = match (&ran.failure, &placed.place) {
        (Some(Failure::TimedOut(_)), _) => Some("if it needs longer, raise its `timeout`".to_owned()),
        (Some(Failure::Missing(program)), _) if !program.contains('/') => {
            Some(format!("install `{program}`, or correct the command"))
        }
        (_, Place::Temporary(unlike)) if scope.repo.work_tree().is_some() => {
            let because =
                unlike.as_ref().map(|path| format!(", because `{path}` on disk is not what is being checked"));
            Some(format!(
                "it ran in a temporary worktree{}; ignored folders and submodules are there only if its `link` names them",
                because.unwrap_or_default()
            ))
        }
        _ => None,
    };
    if command.fix.is_some() && ran.failure.as_ref().is_some_and(Failure::is_verdict) {
        let remedy = Remedy::Command(command.name().to_owned());
        finding.fix =
            Some(Fix { safety: Safety::Safe, summary: format!("run the fix of `{}`", command.name()), remedy });
    }
    outcome.report(finding);
    outcome
}

fn definition(scope: &CommandScope, command: &Command) -> Location {
    match (&command.detected_in, &scope.config.text) {
        (Some(source), _) => Location::file(source),
        (None, Some(text)) => Location::span(config::FILE, text, command.name.span()),
        (None, None) => Location::file(config::FILE),
    }
}

/// Sorts a command's output into located findings and the rest.
struct Reader<'a> {
    scope: &'a CommandScope<'a>,
    command: &'a Command,
    ran: &'a CommandResult,
    texts: FxHashMap<String, Option<Text>>,
    found: Vec<Finding>,
    worst: Option<Severity>,
    left_out: usize,
    rest: Excerpt,
}

impl Reader<'_> {
    fn read(&mut self) -> anyhow::Result<()> {
        let ran = self.ran;
        for line in ran.output.lines() {
            let mut readings = output::readings_of_line(line).take_while(|_| self.command.output == Output::Lines);
            match readings.find_map(|problem| Some((self.file_named(&problem.path)?, problem))) {
                Some((path, problem)) => self.report(Some(path), problem),
                None => self.rest.push(line),
            }
        }
        for log in ran.logs.iter().filter(|log| !log.trim().is_empty()) {
            let problems =
                output::sarif_problems(log).inspect_err(|_| log.lines().for_each(|line| self.rest.push(line)))?;
            for problem in problems {
                self.report(self.file_named(&problem.path), problem);
            }
        }
        Ok(())
    }

    /// The file of the snapshot that a command means by `written`.
    fn file_named(&self, written: &str) -> Option<String> {
        let path = repo_path::to_os(written);
        let inside = match path.strip_prefix(&self.ran.directory) {
            Ok(inside) => inside,
            Err(_) if path.has_root() => return None,
            Err(_) => Path::new(&path),
        };
        match self.scope.snapshot.locate(&repo_path::join("", &repo_path::from_os(inside))?) {
            Located::File(real) => Some(real),
            _ => None,
        }
    }

    /// A result in no file of the snapshot is placed at the command's definition.
    fn report(&mut self, path: Option<String>, problem: Problem) {
        if path.as_ref().is_some_and(|path| self.scope.config.exclude.matches(path)) {
            return;
        }
        let ungraded = if self.ran.failure.is_some() { Severity::High } else { Severity::Medium };
        let severity = problem.severity.unwrap_or(ungraded);
        // The limit must not turn a failure into a pass.
        let is_worst_yet = self.worst.replace(self.worst.unwrap_or(severity).max(severity)) < Some(severity);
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
                message = format!("{}:{}: {message}", problem.path, problem.start.line);
                definition(self.scope, self.command)
            }
        };
        self.found.push(Finding::new(super::rule(self.command), location, subject, message).with_severity(severity));
    }

    /// A place that the file really has, whatever the tool said.
    fn location(&mut self, path: String, problem: &Problem) -> Location {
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
        let start = within(problem.start);
        let next_character = Position { column: start.column + 1, ..start };
        match problem.start.column {
            0 => Location::line(&path, text, start.line),
            _ => Location::between(&path, text, start, within(problem.end.unwrap_or(next_character)).max(start)),
        }
    }
}
