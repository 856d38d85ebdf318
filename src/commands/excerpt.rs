//! The start and the end of a command's output, which is all that a failure quotes.

use std::collections::VecDeque;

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

    /// Each line after a line break. `cut_short` says that some never reached us.
    pub fn render(self, cut_short: bool) -> String {
        let gap = match (self.left_out, cut_short) {
            (0, _) => String::new(),
            (count, false) => format!("\n... {} left out ...", counted(count, "line")),
            (count, true) => format!("\n... over {} left out ...", counted(count, "line")),
        };
        self.head.into_iter().chain([gap]).chain(self.tail).collect()
    }
}
