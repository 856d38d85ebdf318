//! The start and the end of a command's output, which is all that a failure quotes.

use std::collections::VecDeque;

use super::execute::CommandResult;
use crate::base::wording::counted;

const LINES_AT_EACH_END: usize = 30;
const LINE_CHARACTERS: usize = 400;

#[derive(Default)]
pub(super) struct Excerpt {
    head: Vec<String>,
    tail: VecDeque<String>,
    left_out: usize,
    /// A run of blank lines becomes one, and only if more follows.
    after_blank: bool,
}

impl Excerpt {
    pub fn push(&mut self, line: &str) {
        let line = line.trim_end();
        let after_blank = std::mem::replace(&mut self.after_blank, line.is_empty());
        if line.is_empty() {
            return;
        }
        let gap = if after_blank && !self.head.is_empty() { "\n\n" } else { "\n" };
        let line = match line.char_indices().nth(LINE_CHARACTERS) {
            Some((cut, _)) => format!("{gap}{}...", &line[..cut]),
            None => format!("{gap}{line}"),
        };
        if self.head.len() < LINES_AT_EACH_END {
            self.head.push(line);
            return;
        }
        self.tail.push_back(line);
        if self.tail.len() > LINES_AT_EACH_END {
            self.tail.pop_front();
            self.left_out += 1;
        }
    }

    /// The lines, each with a line break before it. `result` says whether there were more than were pushed.
    pub fn render(self, result: &CommandResult) -> String {
        let gap = match self.left_out {
            0 => String::new(),
            count if result.cut_short => format!("\n... over {} left out ...", counted(count, "line")),
            count => format!("\n... {} left out ...", counted(count, "line")),
        };
        self.head.into_iter().chain([gap]).chain(self.tail).collect()
    }
}
