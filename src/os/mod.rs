//! The operating system: child processes, signals, atomic writes and the console.

pub mod atomic;
pub mod capture;
pub mod child;
pub mod console;
pub mod git_variables;
pub mod interrupt;
pub mod permissions;
pub mod process_group;
