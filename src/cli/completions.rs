use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, Verdict};
use crate::console;

#[derive(clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "trueup", &mut script);
    console::print(&String::from_utf8_lossy(&script))?;
    Ok(Verdict::Passed)
}
