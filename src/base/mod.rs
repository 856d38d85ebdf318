//! Paths, text, limits and wording: what every other part needs.

pub mod limits;
mod lines;
pub mod parallel;
pub mod progress;
#[cfg(test)]
pub mod property;
pub mod repo_path;
pub mod text;
pub mod wording;
