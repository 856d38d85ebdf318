//! trueup keeps what a repository says about itself true. `docs/architecture.md` maps the code.

mod audits;
mod cli;
mod config;
mod console;
mod engine;
mod finding;
mod formats;
mod git;
mod hook;
mod interrupt;
mod limits;
mod progress;
#[cfg(test)]
mod property;
mod repair;
mod repo_path;
mod report;
mod services;
mod wording;

use std::process::ExitCode;

const COULD_NOT_DO_THE_JOB: u8 = 2;

fn main() -> ExitCode {
    match std::panic::catch_unwind(cli::run) {
        Ok(Ok(cli::Verdict::Passed)) => ExitCode::SUCCESS,
        Ok(Ok(cli::Verdict::Failed)) => ExitCode::FAILURE,
        Ok(Err(error)) => {
            console::print_error(&format!("trueup: error: {}\n", wording::printable_lines(&format!("{error:#}"))));
            ExitCode::from(COULD_NOT_DO_THE_JOB)
        }
        Err(_) => {
            console::print_error("trueup: error: this is a bug in trueup; please report it with the message above\n");
            ExitCode::from(COULD_NOT_DO_THE_JOB)
        }
    }
}
