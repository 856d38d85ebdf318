//! Code spans and code blocks: paths, command lines and directory trees.

use super::{PathForm, ReferenceCollector, shape};
use crate::audits::docs::claims::tasks::invocation::invocations_in;
use crate::formats::markdown::{Block, starts_with_fence};
use crate::formats::shell::{LastCd, Word};
use crate::formats::{diagram, shell, span_of};

const SHELLS: [&str; 9] =
    ["bash", "sh", "shell", "zsh", "fish", "console", "terminal", "shellsession", "shell-session"];
const PLAIN_TEXT: [&str; 7] = ["", "text", "txt", "plaintext", "plain", "tree", "ascii"];
/// Programs whose arguments are made, destroyed or not paths at all.
const UNINFORMATIVE_PROGRAMS: [&str; 20] = [
    "mkdir", "touch", "rm", "rmdir", "mv", "echo", "printf", "tee", "curl", "wget", "git", "gh", "export", "ln",
    "test", "[", "[[", "if", "for", "sed",
];

impl<'a> ReferenceCollector<'a> {
    pub(super) fn code_span(&mut self, text: &'a str) {
        let text = text.trim_matches(['"', '\'']);
        match text.split_once(char::is_whitespace) {
            None => self.add(
                PathForm::CodeSpan,
                text,
                text.strip_prefix('@').filter(|rest| shape::has_known_extension(rest)).unwrap_or(text),
            ),
            Some((first, rest)) if is_name_with_spaces(first, rest) => self.add(PathForm::CodeSpan, text, text),
            Some(_) => self.shell_line(text, true),
        }
    }

    pub(super) fn code_block(&mut self, block: &Block, language: &str) {
        let is_shell = SHELLS.contains(&language);
        let is_plain = PLAIN_TEXT.contains(&language);
        let lines = block.inlines.iter().map(|line| self.doc.at(&line.span).trim());
        // Markdown with fences of its own is a sample of some other document.
        let is_a_sample = matches!(language, "markdown" | "md") && lines.clone().any(starts_with_fence);
        if is_a_sample || (!is_shell && !is_plain && !self.doc.at(&block.span).contains('└')) {
            return;
        }
        let entries = diagram::parse(self.doc.source(), block.inlines.iter().map(|line| line.span.clone()));
        let is_drawn = |entry: &diagram::Entry| self.doc.source()[..entry.span.start].trim_end().ends_with('─');
        let has_directories = entries.iter().any(|entry| diagram::is_directory(self.doc.at(&entry.span)));
        if entries.iter().any(is_drawn) || (has_directories && is_plain) {
            return self.tree(&entries);
        } else if !is_shell && !is_plain {
            return;
        }
        // Where commands follow a prompt, the other lines are their output.
        let has_prompts = lines.clone().any(|line| line.starts_with("$ "));
        let (mut is_continued, mut heredoc_end) = (false, None);
        for line in lines {
            if heredoc_end.is_some() {
                heredoc_end.take_if(|end| *end == line);
            } else if is_continued {
                self.continued_line(line);
            } else if !has_prompts || line.starts_with("$ ") {
                self.shell_line(line, is_shell || has_prompts);
                heredoc_end = line
                    .split_once("<<")
                    .and_then(|(_, rest)| rest.split_whitespace().next())
                    .map(|end| end.trim_matches(['-', '\'', '"']));
            }
            is_continued = line.ends_with('\\');
        }
    }

    /// Unless the line `is_surely_shell`, a path at its start may be an entry of a plain listing.
    pub(super) fn shell_line(&mut self, line: &'a str, is_surely_shell: bool) {
        let offset = span_of(line, self.doc.source()).start;
        for command in self.shell.line(line) {
            let (program, arguments, last_cd) = (&command.program, &command.arguments[..], command.last_cd.as_ref());
            if command.changes_directory() {
                self.arguments(line, arguments.get(..1).unwrap_or_default(), last_cd);
            } else if program.text.contains('/') {
                let is_run = (is_surely_shell || program.text.starts_with("./")) && !program.text.ends_with('/');
                self.word(if is_run { PathForm::Program } else { PathForm::Argument }, line, program, last_cd);
                self.arguments(line, arguments, last_cd);
            } else if !UNINFORMATIVE_PROGRAMS.contains(&program.as_str()) {
                let invocations = invocations_in(&command, offset);
                // The words up to the last task's name are the runner's, and name no file.
                let tasks_end = invocations.last().map_or(0, |invocation| invocation.subject.end);
                let first_free = arguments.partition_point(|word| offset + word.span.end <= tasks_end);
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
        let written = line[word.span.clone()].trim_matches(['"', '\'']);
        let written = written
            .strip_prefix("--")
            .and_then(|flag| flag.split_once('='))
            .filter(|(flag, _)| !flag.contains("out"))
            .map_or(written, |(_, value)| value);
        if !written.contains(' ') {
            self.add_after_cd(form, written, written, last_cd);
        }
    }

    /// A tree whose fence is missing or broken.
    pub(super) fn unfenced_tree(&mut self, block: &Block) {
        let source = self.doc.source();
        self.tree(&diagram::parse(source, self.doc.at(&block.span).lines().map(|line| span_of(line, source))));
    }

    fn tree(&mut self, entries: &[diagram::Entry]) {
        // For each entry, the reference that is its root, and its path below that.
        let mut places: Vec<(usize, String)> = Vec::new();
        let mut unnamed_root = None;
        for (index, entry) in entries.iter().enumerate() {
            let name = self.doc.at(&entry.span);
            let (root, directory) = match entry.parent {
                Some(parent) => places[parent].clone(),
                None if entry.has_branch => {
                    (*unnamed_root.get_or_insert_with(|| self.tree_root(&name[..0])), String::new())
                }
                None => {
                    places.push((self.tree_root(name), String::new()));
                    continue;
                }
            };
            let mut path = crate::base::repo_path::child(
                directory.trim_end_matches('/'),
                name.trim_start_matches("./").trim_start_matches('/'),
            );
            let first_child =
                entries.get(index + 1).filter(|next| next.parent == Some(index)).map(|child| self.doc.at(&child.span));
            if (first_child.is_some() || (name.starts_with('/') && !name.contains('.')))
                && !path.ends_with('/')
                && !shape::has_known_extension(&path)
            {
                path.push('/');
            }
            // Git keeps no empty directory, and one drawn with only a placeholder in it may be empty.
            let may_be_empty = first_child.is_some_and(|child| child.starts_with(['[', '<', '{']));
            if !may_be_empty
                && shape::path_in(&format!("./{path}"))
                    .is_some_and(|whole| whole.len() == path.len() + 2 && !whole.contains(['*', '{']))
            {
                self.push(PathForm::TreeEntry { root }, name, name, path.clone());
            }
            if self.is_full() {
                return;
            }
            places.push((root, path.chars().take(crate::base::limits::REFERENCE_BYTES).collect()));
        }
    }

    fn tree_root(&mut self, name: &'a str) -> usize {
        let root = self.found.paths.len();
        self.push(PathForm::TreeEntry { root }, name, name, name.to_owned());
        root
    }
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
