use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, Exit};
use crate::os::console;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "trueup", &mut script);
    console::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
