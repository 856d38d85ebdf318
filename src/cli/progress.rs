//! Progress of long work, drawn on standard error only when that is a terminal, and cleared when the work ends.

use std::io::IsTerminal;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::base::progress;
use crate::base::progress::{OnSteps, OnTaskDone, ProgressCallbacks};

pub(super) fn show_at_terminal() {
    progress::install(ProgressCallbacks { start_steps: bar, start_tasks: spinner });
}

fn bar(message: &'static str, total: usize) -> OnSteps {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ");
    let bar =
        ProgressBar::new(total as u64).with_style(style).with_message(message).with_finish(ProgressFinish::AndClear);
    Box::new(move |steps| bar.inc(steps as u64))
}

/// One line that names the tasks still under way.
fn spinner(names: Vec<String>) -> OnTaskDone {
    // The ticking starts a thread, which is not worth it if nobody sees the line.
    if names.is_empty() || !std::io::stderr().is_terminal() {
        return Box::new(|_| {});
    }
    let style = ProgressStyle::with_template("{spinner} {elapsed} running {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let line = ProgressBar::new_spinner().with_style(style).with_message(names.join(", "));
    line.enable_steady_tick(Duration::from_millis(100));
    let line = line.with_finish(ProgressFinish::AndClear);
    let running = Mutex::new(names);
    Box::new(move |done| {
        let mut running = running.lock().unwrap_or_else(PoisonError::into_inner);
        running.retain(|name| name != done);
        line.set_message(running.join(", "));
    })
}
