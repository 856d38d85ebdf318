//! The parts of reading a command line that several runners share.

use super::runner::{NamedTask, TaskDirectory, TaskKind, TaskScope};
use crate::audits::docs::vocabulary;
use crate::formats::shell::{Word, is_assignment};

/// Whether a word could be a task's name, and not a file, a placeholder or the like.
pub(super) fn is_task_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase() || first == '_')
        && word.ends_with(char::is_alphanumeric)
        && word.chars().all(|character| character.is_ascii_alphanumeric() || "-_:".contains(character))
}

/// The words that the runner reads itself. Those after `--` go to the task.
pub(super) fn own_arguments(arguments: &[Word]) -> impl Iterator<Item = &Word> {
    arguments.iter().take_while(|word| word.text != "--")
}

/// `--flag` of `--flag=value`. Any other word is given back whole.
pub(super) fn without_value(word: &Word) -> &str {
    word.text.split_once('=').map_or(&word.text, |(flag, _)| flag)
}

/// The value of `--flag=value` or `--flag value`.
pub(super) fn flag_value<'a>(flag: &Word, rest: &mut impl Iterator<Item = &'a Word>) -> Option<Word> {
    let Some((name, value)) = flag.text.split_once('=') else { return rest.next().cloned() };
    let start = (flag.span.start + name.len() + 1).min(flag.span.end);
    Some(Word { text: value.to_owned(), span: start..flag.span.end })
}

/// A command line like make's: flags, `NAME=value`, and the names of tasks.
pub(super) struct MakeLikeSyntax {
    pub kind: &'static dyn TaskKind,
    pub directory_flags: &'static [&'static str],
    pub after_first_task: LaterWords,
}

#[derive(PartialEq)]
pub(super) enum LaterWords {
    AreTasks,
    AreItsArguments,
}

impl MakeLikeSyntax {
    /// Gives no task for a line that is English, or that may read another file.
    pub fn read(&self, arguments: &[Word], scope: &mut TaskScope) -> Vec<NamedTask> {
        let mut tasks = Vec::new();
        let mut words = own_arguments(arguments);
        while let Some(word) = words.next() {
            match without_value(word) {
                flag if self.directory_flags.contains(&flag) => {
                    let Some(directory) = flag_value(word, &mut words) else { return Vec::new() };
                    scope.directory = TaskDirectory::Certain(directory.text);
                }
                "-s" | "-k" | "-B" | "-n" | "-v" | "--silent" => {}
                flag if flag.starts_with("-j") => {}
                "-f" | "--file" => return Vec::new(),
                // What follows an unknown flag may be its value.
                flag if flag.starts_with('-') => break,
                _ if is_assignment(&word.text) || word.text.parse::<u32>().is_ok() => {}
                name if vocabulary::ENGLISH_AFTER_A_RUNNER.contains(name) => return Vec::new(),
                name if !is_task_name(name) => break,
                _ => {
                    tasks.push(NamedTask { kind: self.kind, name: word.clone() });
                    if self.after_first_task == LaterWords::AreItsArguments {
                        break;
                    }
                }
            }
        }
        tasks
    }
}
