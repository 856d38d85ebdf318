//! The parts of reading a command line that several runners share.

use super::runner::{NamedTask, TaskKind, TaskScope};
use crate::audits::docs::vocabulary;
use crate::formats::shell::{Word, is_assignment};
use crate::formats::span_of;

/// Whether a word could be a task's name, and not a file, a placeholder or the like.
pub(super) fn is_task_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase() || first == '_')
        && word.ends_with(char::is_alphanumeric)
        && word.chars().all(|character| character.is_ascii_alphanumeric() || "-_:".contains(character))
}

/// Whether any project could have a task or a package of this name, such as `test:unit` or `apps/web`.
pub(super) fn is_stock(name: &str) -> bool {
    let mut words = name.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| vocabulary::COMMON_TASKS.contains(word) || vocabulary::STOCK_TASK_WORDS.contains(word))
}

/// The words that the runner reads itself. Those after `--` go to the task.
pub(super) fn own_arguments(arguments: &[Word]) -> impl Iterator<Item = &Word> + Clone {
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

/// A slice of a word's text, as a word of its own.
pub(super) fn part_of(word: &Word, part: &str) -> Word {
    // A quote at each end is all that sets the written word apart from its text.
    let start = word.span.start + word.span.len().saturating_sub(word.text.len()).min(1);
    if !word.text.is_ascii() {
        return word.clone();
    }
    let within = span_of(part, &word.text);
    Word {
        text: part.to_owned(),
        span: (start + within.start).min(word.span.end)..(start + within.end).min(word.span.end),
    }
}

/// The names in a list such as `a,b` or `"a b"`.
pub(super) fn parts_of(list: &Word) -> Vec<Word> {
    list.text.split([',', ' ']).map(|name| part_of(list, name)).collect()
}

/// The flags that a runner is known to have.
pub(super) struct Flags {
    pub directory: &'static [&'static str],
    /// Their value is the manifest to read.
    pub file: &'static [&'static str],
    /// With one of these, there is no telling what the command reads.
    pub unreadable: &'static [&'static str],
    /// The other flags that take a value.
    pub with_a_value: &'static [&'static str],
    /// The flags that take none.
    pub switches: &'static [&'static str],
}

/// A command line like make's: flags, `NAME=value`, and the names of tasks.
pub(super) struct MakeLikeSyntax {
    pub kind: &'static dyn TaskKind,
    pub flags: Flags,
    pub after_first_task: LaterWords,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LaterWords {
    AreTasks,
    /// Flags too are the task's, and no longer the runner's.
    MayBeItsArguments,
}

impl MakeLikeSyntax {
    /// Gives no task for a line that is English, or whose manifest is not known.
    pub fn read(&self, arguments: &[Word], scope: &mut TaskScope) -> Vec<NamedTask> {
        let Some(operands) = self.flags.read(arguments, scope, self.after_first_task) else { return Vec::new() };
        let mut tasks: Vec<NamedTask> = Vec::new();
        for word in operands {
            let may_be_an_argument = self.after_first_task == LaterWords::MayBeItsArguments && !tasks.is_empty();
            if !may_be_an_argument {
                // A number, or a command that prints one, follows `-j`.
                if is_assignment(&word.text) || word.text.parse::<u32>().is_ok() || word.text.starts_with("$(") {
                    continue;
                }
                if vocabulary::ENGLISH_AFTER_A_RUNNER.contains(&word.text) {
                    return Vec::new();
                }
            }
            if !is_task_name(&word.text) {
                break;
            }
            let mut task = NamedTask::new(self.kind, word.clone());
            if may_be_an_argument {
                task.words_before = tasks.iter().map(|earlier| earlier.name.text.clone()).collect();
            }
            tasks.push(task);
        }
        tasks
    }
}

impl Flags {
    pub const NONE: Self = Self { directory: &[], file: &[], unreadable: &[], with_a_value: &[], switches: &[] };

    /// As [`Self::read`], without settings such as `NAME=value`. `None` too for a line that is English.
    pub fn operands<'w>(&self, arguments: &'w [Word], scope: &mut TaskScope) -> Option<Vec<&'w Word>> {
        let mut operands = self.read(arguments, scope, LaterWords::AreTasks)?;
        operands.retain(|word| !is_assignment(&word.text));
        let is_english = operands.first().is_some_and(|word| vocabulary::ENGLISH_AFTER_A_RUNNER.contains(&word.text));
        if is_english { None } else { Some(operands) }
    }

    /// Applies the flags to `scope`, and gives the other words, up to a flag that may have one for its value.
    fn read<'w>(&self, arguments: &'w [Word], scope: &mut TaskScope, later: LaterWords) -> Option<Vec<&'w Word>> {
        let (mut operands, mut is_in_doubt) = (Vec::new(), false);
        let mut words = own_arguments(arguments);
        while let Some(word) = words.next() {
            if !word.text.starts_with('-') {
                if !is_in_doubt {
                    operands.push(word);
                }
                continue;
            }
            if later == LaterWords::MayBeItsArguments && !operands.is_empty() {
                break;
            }
            let Some((flag, attached)) = self.past_switches(&word.text) else { continue };
            let mut value = || attached.or_else(|| words.next().map(Word::as_str));
            if self.unreadable.contains(&flag.as_str()) {
                return None;
            } else if self.file.contains(&flag.as_str()) {
                // Several files are merged, and any of them may define the task.
                if scope.file.replace(value()?.to_owned()).is_some() {
                    return None;
                }
            } else if self.directory.contains(&flag.as_str()) {
                scope.directory.enter(value()?);
            } else if self.with_a_value.contains(&flag.as_str()) {
                value()?;
            } else if attached.is_none() {
                is_in_doubt = true;
            }
        }
        Some(operands)
    }

    /// The first flag in a word that is no switch, and the value attached to it: `-sCdocs` gives `-C` and `docs`.
    fn past_switches<'w>(&self, word: &'w str) -> Option<(String, Option<&'w str>)> {
        if word.starts_with("--") {
            let (flag, value) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            return if self.switches.contains(&flag) { None } else { Some((flag.to_owned(), value)) };
        }
        for (at, letter) in word.char_indices().skip(1).take_while(|(_, letter)| letter.is_ascii_alphabetic()) {
            let flag = format!("-{letter}");
            if !self.switches.contains(&flag.as_str()) {
                let value = word[at + 1..].trim_start_matches('=');
                return Some((flag, if value.is_empty() { None } else { Some(value) }));
            }
        }
        None
    }
}
