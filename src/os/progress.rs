//! Progress of long work, drawn on standard error only when that is a terminal.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar that clears itself when dropped.
pub fn bar(message: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ");
    ProgressBar::new(total as u64).with_style(style).with_message(message).with_finish(ProgressFinish::AndClear)
}

/// One line that names the work still under way. It clears itself when dropped.
pub struct Waiting {
    line: Option<ProgressBar>,
    names: Mutex<Vec<String>>,
}

impl Waiting {
    pub fn on(names: impl IntoIterator<Item = String>) -> Self {
        let names: Vec<_> = names.into_iter().collect();
        if names.is_empty() || !std::io::stderr().is_terminal() {
            return Self { line: None, names: Mutex::new(names) };
        }
        let style = ProgressStyle::with_template("{spinner} {elapsed} running {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let line = ProgressBar::new_spinner().with_style(style).with_message(names.join(", "));
        line.enable_steady_tick(Duration::from_millis(100));
        Self { line: Some(line.with_finish(ProgressFinish::AndClear)), names: Mutex::new(names) }
    }

    pub fn done(&self, name: &str) {
        let mut names = self.names.lock().unwrap_or_else(PoisonError::into_inner);
        names.retain(|waiting| waiting != name);
        if let Some(line) = &self.line {
            line.set_message(names.join(", "));
        }
    }
}
