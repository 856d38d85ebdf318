//! `trueup completions`: a shell's completion script.

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, Exit};
use crate::os::console;

#[derive(clap::Args)]
pub(super) struct CompletionsArgs {
    shell: clap_complete::Shell,
}

pub(super) fn run(args: CompletionsArgs) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "trueup", &mut script);
    console::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
