use anyhow::{Result, bail};

use crate::cli::Verdict;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Verdict> {
    bail!("this command is not available yet")
}
