//! The `trueup` program: runs the command line, and turns its result into an exit code.

use std::process::ExitCode;

use trueup::{Exit, print_error, printable_lines};

const COULD_NOT_DO_THE_JOB: u8 = 2;

fn main() -> ExitCode {
    match std::panic::catch_unwind(trueup::run) {
        Ok(Ok(Exit::Passed)) => ExitCode::SUCCESS,
        Ok(Ok(Exit::Failed)) => ExitCode::FAILURE,
        Ok(Err(error)) => {
            print_error(&format!("trueup: error: {}\n", printable_lines(&format!("{error:#}"))));
            ExitCode::from(COULD_NOT_DO_THE_JOB)
        }
        Err(_) => {
            print_error("trueup: error: this is a bug in trueup; please report it with the message above\n");
            ExitCode::from(COULD_NOT_DO_THE_JOB)
        }
    }
}
