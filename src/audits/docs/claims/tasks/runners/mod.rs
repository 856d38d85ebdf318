//! The task runners. To add one, write its file and list it here.

mod cargo;
mod just;
mod make;
mod node;
mod task;

use super::runner::Runner;

pub(super) static RUNNERS: &[&Runner] = &[&node::RUNNER, &make::RUNNER, &just::RUNNER, &task::RUNNER, &cargo::RUNNER];
