//! The operating system: child processes, signals, atomic writes and the console.

pub mod atomic;
pub mod child;
pub mod console;
pub mod interrupt;
pub mod progress;
