//! Telling the front end how long work is going. Nothing is shown unless it has installed callbacks.

use std::sync::OnceLock;

/// Takes the number of steps that were just done. It is dropped when the work ends.
pub type OnSteps = Box<dyn Fn(usize) + Sync>;
/// Takes the name of a task that just finished. It is dropped when the work ends.
pub type OnTaskDone = Box<dyn Fn(&str) + Sync>;

pub struct ProgressCallbacks {
    pub start_steps: fn(message: &'static str, total: usize) -> OnSteps,
    pub start_tasks: fn(names: Vec<String>) -> OnTaskDone,
}

/// There is one set for the process, as there is one terminal.
static CALLBACKS: OnceLock<ProgressCallbacks> = OnceLock::new();

/// Only the first call has an effect.
pub fn install(callbacks: ProgressCallbacks) {
    CALLBACKS.get_or_init(|| callbacks);
}

/// Announces work of a known number of steps.
pub fn start_steps(message: &'static str, total: usize) -> OnSteps {
    match CALLBACKS.get() {
        Some(callbacks) => (callbacks.start_steps)(message, total),
        None => Box::new(|_| {}),
    }
}

/// Announces tasks that run side by side.
pub fn start_tasks(names: Vec<String>) -> OnTaskDone {
    match CALLBACKS.get() {
        Some(callbacks) => (callbacks.start_tasks)(names),
        None => Box::new(|_| {}),
    }
}
