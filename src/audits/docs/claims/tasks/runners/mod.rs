//! The task runners. To add one, write its file and list it here.

mod cargo;
mod compose;
mod composer;
pub(super) mod entry_points;
mod gradle;
mod just;
mod make;
mod mise;
mod node;
mod python;
mod rake;
mod task;

use super::runner::Runner;

pub(super) static RUNNERS: &[&Runner] = &[
    &node::RUNNER,
    &make::RUNNER,
    &just::RUNNER,
    &task::RUNNER,
    &cargo::RUNNER,
    &composer::RUNNER,
    &mise::RUNNER,
    &rake::RUNNER,
    &gradle::RUNNER,
    &compose::RUNNER,
    &python::POE,
    &python::TOX,
    &python::NOX,
];
