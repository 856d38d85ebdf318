//! trueup keeps what a repository says about itself true. `docs/architecture.md` maps the code.
//!
//! This library exists for the `trueup` program and its tests. None of its items is public interface.
#![doc(hidden)]

mod audits;
mod base;
mod cache;
mod ci;
mod cli;
mod commands;
mod config;
mod engine;
mod finding;
mod formats;
mod git;
mod hook;
mod lsp;
mod mcp;
mod os;
mod output;
mod repair;
mod self_audit;
mod snapshot;

pub use self::base::wording::printable_lines;
pub use self::cli::{Exit, run};
pub use self::os::console::print_error;
