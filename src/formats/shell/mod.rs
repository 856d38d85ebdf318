//! Shell commands, read and never run.
//!
//! `words` splits a line into commands and words. The [`Interpreter`] goes through those as a shell would, and says
//! which program each one runs and where. `programs` knows what some common programs do with their arguments.

mod interpreter;
mod launchers;
mod programs;
mod variables;
mod words;

pub use self::interpreter::{Interpreter, LastCd, PathWord, ShellCommand};
pub use self::launchers::launched_by;
pub use self::programs::{ScriptRun, allows_for_absence};
pub use self::variables::{KnownDirectories, LeadingVariable};
pub use self::words::{Word, is_assignment, parse_line};
