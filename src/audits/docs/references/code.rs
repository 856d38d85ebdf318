//! The paths and commands in code spans and code blocks.

use super::{PathForm, ReferenceCollector, shape};
use crate::audits::docs::claims::targets::target::{slash_command_in, targets_in};
use crate::audits::docs::claims::tasks::invocation::invocations_in;
use crate::formats::diagram::DiagramEntry;
use crate::formats::markdown::{Block, starts_with_fence};
use crate::formats::shell::{LastCd, Word};
use crate::formats::{diagram, shell, span_of};

pub const SHELLS: [&str; 9] =
    ["bash", "sh", "shell", "zsh", "fish", "console", "terminal", "shellsession", "shell-session"];
pub const PLAIN_TEXT: [&str; 7] = ["", "text", "txt", "plaintext", "plain", "tree", "ascii"];
/// Programs whose arguments are made, destroyed or not paths at all.
const UNINFORMATIVE_PROGRAMS: [&str; 20] = [
    "mkdir", "touch", "rm", "rmdir", "mv", "echo", "printf", "tee", "curl", "wget", "git", "gh", "export", "ln",
    "test", "[", "[[", "if", "for", "sed",
];

const FILE_FLAGS: [&str; 8] = ["-c", "-f", "-t", "--env-file", "--file", "--justfile", "--makefile", "--taskfile"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CodeLine {
    Shell,
    /// A path at its start may be an entry of a plain listing, and not a program.
    MaybeShell,
}

impl<'a> ReferenceCollector<'a> {
    pub(super) fn code_span(&mut self, text: &'a str) {
        let text = text.trim_matches(['"', '\'']);
        self.found.targets.extend(slash_command_in(text, span_of(text, self.doc.source()).start));
        match (text.split_once(char::is_whitespace), text.strip_prefix('@')) {
            (None, Some(path)) if shape::has_known_extension(path) => self.add(PathForm::CodeSpan, text, path),
            (None, _) => self.add(PathForm::CodeSpan, text, text),
            (Some((first, rest)), _) if is_name_with_spaces(first, rest) => self.add(PathForm::CodeSpan, text, text),
            (Some(_), _) => self.shell_line(text, CodeLine::Shell),
        }
    }

    pub(super) fn code_block(&mut self, block: &Block, language: &str) {
        let is_shell = SHELLS.contains(&language);
        let is_plain = PLAIN_TEXT.contains(&language);
        let lines: Vec<_> = block.inlines.iter().map(|line| self.doc.at(&line.span).trim()).collect();
        // Markdown with fences of its own is a sample of some other document.
        let is_a_sample = matches!(language, "markdown" | "md") && lines.iter().copied().any(starts_with_fence);
        if is_a_sample || (!is_shell && !is_plain && !self.doc.at(&block.span).contains('└')) {
            return;
        }
        let entries = diagram::parse(self.doc.source(), block.inlines.iter().map(|line| line.span.clone()));
        let is_drawn = |entry: &DiagramEntry| self.doc.source()[..entry.span.start].trim_end().ends_with('─');
        let has_directories = entries.iter().any(|entry| diagram::is_directory(self.doc.at(&entry.span)));
        if entries.iter().any(is_drawn) || (has_directories && is_plain) {
            self.tree(&entries);
        } else if is_shell {
            self.shell_lines(&lines, CodeLine::Shell);
        } else if is_plain {
            self.shell_lines(&lines, CodeLine::MaybeShell);
        }
    }

    fn shell_lines(&mut self, lines: &[&'a str], kind: CodeLine) {
        // Where commands follow a prompt, the other lines are their output.
        let has_prompts = lines.iter().any(|line| line.starts_with("$ "));
        let kind = if has_prompts { CodeLine::Shell } else { kind };
        let (mut is_continued, mut heredoc_end) = (false, None);
        for line in lines.iter().copied() {
            if heredoc_end.is_some() {
                heredoc_end.take_if(|end| *end == line);
            } else if is_continued {
                self.continued_line(line);
            } else if !has_prompts || line.starts_with("$ ") {
                self.shell_line(line, kind);
                heredoc_end = heredoc_delimiter(line);
            }
            is_continued = line.ends_with('\\');
        }
    }

    pub(super) fn shell_line(&mut self, line: &'a str, kind: CodeLine) {
        let offset = span_of(line, self.doc.source()).start;
        for command in self.shell.line(line) {
            let (program, arguments, last_cd) = (&command.program, &command.arguments[..], command.last_cd.as_ref());
            self.found.targets.extend(targets_in(&command, offset));
            if command.changes_directory() {
                self.arguments(line, arguments.get(..1).unwrap_or_default(), last_cd);
            } else if program.text.contains('/') {
                let is_run =
                    (kind == CodeLine::Shell || program.text.starts_with("./")) && !program.text.ends_with('/');
                self.word(if is_run { PathForm::Program } else { PathForm::Argument }, line, program, last_cd);
                self.arguments(line, arguments, last_cd);
                self.found.invocations.extend(invocations_in(&command, offset));
            } else if !UNINFORMATIVE_PROGRAMS.contains(&program.as_str()) {
                let invocations = invocations_in(&command, offset);
                // The words up to the last task's name are the runner's, and name no file but after such a flag.
                let tasks_end = invocations.last().map_or(0, |invocation| invocation.subject.end);
                let first_free = arguments.partition_point(|word| offset + word.span.end <= tasks_end);
                for pair in arguments[..first_free].windows(2).filter(|pair| FILE_FLAGS.contains(&pair[0].as_str())) {
                    self.word(PathForm::Argument, line, &pair[1], last_cd);
                }
                self.arguments(line, &arguments[first_free..], last_cd);
                self.found.invocations.extend(invocations);
            }
        }
    }

    /// After a line that ends in a backslash come more arguments of the same command.
    fn continued_line(&mut self, line: &'a str) {
        let last_cd = self.shell.last_cd().cloned();
        if let Some(command) = shell::parse_line(line).first() {
            self.arguments(line, &command.words, last_cd.as_ref());
        }
    }

    fn arguments(&mut self, line: &'a str, arguments: &[Word], last_cd: Option<&LastCd>) {
        let mut previous = "";
        for argument in arguments {
            let is_output = previous == "-o" || (previous.starts_with("--") && previous.contains("out"));
            if !is_output {
                self.word(PathForm::Argument, line, argument, last_cd);
            }
            previous = &argument.text;
        }
    }

    fn word(&mut self, form: PathForm, line: &'a str, word: &Word, last_cd: Option<&LastCd>) {
        let mut written = line[word.span.clone()].trim_matches(['"', '\'']);
        if let Some((flag, value)) = written.split_once('=')
            && flag.starts_with("--")
            && !flag.contains("out")
        {
            written = value;
        }
        if !written.contains(' ') {
            self.add_after_cd(form, written, written, last_cd);
        }
    }
}

/// The word that ends the here-document that this line starts.
fn heredoc_delimiter(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("<<")?;
    Some(rest.split_whitespace().next()?.trim_matches(['-', '\'', '"']))
}

/// Such as `docs/My Guide.md`, as opposed to `bin/tool notes.md`.
fn is_name_with_spaces(first: &str, rest: &str) -> bool {
    let starts_a_name = first.contains('/')
        && !first.starts_with('.')
        && !first.starts_with("bin/")
        && !shape::has_known_extension(first);
    starts_a_name
        && shape::has_known_extension(rest)
        && !rest.split(' ').any(|word| word.starts_with('-') || word.contains('/'))
}
