//! `trueup hook`: what the installed hooks call.

use std::ffi::OsString;
use std::io::{IsTerminal, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::Exit;
use crate::base::repo_path;
use crate::base::wording::printable_lines;
use crate::hook::merge::MergeKind;
use crate::hook::{HookAnswer, agent, commit, merge, push};
use crate::os::console;

#[derive(clap::Args)]
#[command(after_help = "TRUEUP_SKIP names audits or rules to leave out, separated by commas, or is `all`.")]
pub(super) struct HookArgs {
    #[command(subcommand)]
    hook: HookName,
}

impl HookArgs {
    pub const PRE_COMMIT: Self = Self { hook: HookName::PreCommit };
}

#[derive(clap::Subcommand)]
enum HookName {
    /// Check what is being committed
    PreCommit,
    /// Tell what a merge broke; never fails
    PostMerge {
        /// 1 after `git merge --squash`
        #[arg(value_name = "SQUASHED")]
        arguments: Vec<String>,
    },
    /// Check the commits that standard input lists
    PrePush {
        /// The remote's name and URL
        #[arg(num_args = 0..=2)]
        remote: Vec<OsString>,
    },
    /// Answer a coding agent's start or stop event, which is on standard input
    Agent,
}

pub(super) fn run(args: HookArgs, directory: &Path) -> Result<Exit> {
    let with_way_out = |verb: &'static str| move |error| anyhow!("{error:#}\n`git {verb} --no-verify` skips this hook");
    let answer = match args.hook {
        HookName::PreCommit => commit::run(directory).map_err(with_way_out("commit"))?,
        HookName::PrePush { .. } => push::run(directory, &input()?).map_err(with_way_out("push"))?,
        // Someone's post-checkout hook may hand its own arguments on to post-merge. That is no merge.
        HookName::PostMerge { arguments } if arguments.len() > 1 => HookAnswer::default(),
        HookName::PostMerge { mut arguments } => {
            // pre-commit and prek pass git's argument in a variable.
            let squashed = arguments.pop().or_else(|| std::env::var("PRE_COMMIT_IS_SQUASH_MERGE").ok());
            let kind = if squashed.as_deref() == Some("1") { MergeKind::Squashed } else { MergeKind::Committed };
            merge::run(directory, kind).unwrap_or_else(|error| not_checked("the merge", &error))
        }
        HookName::Agent => match answer_an_agent(directory) {
            Ok(decision) => {
                console::print(&decision.map(|json| json + "\n").unwrap_or_default())?;
                HookAnswer::default()
            }
            // Our usual status for an error, 2, would hold the agent. 1 shows the message and lets it go.
            Err(error) => HookAnswer { blocks: true, ..not_checked("the agent's work", &error) },
        },
    };
    console::print_error(&answer.text);
    Ok(Exit::of(!answer.blocks))
}

/// A panic becomes an error, so that it cannot end in the status that holds the agent.
fn answer_an_agent(directory: &Path) -> Result<Option<String>> {
    std::panic::catch_unwind(|| agent::run(directory, &input()?))
        .unwrap_or_else(|_| Err(anyhow!("this is a bug in trueup; please report it with the message above")))
}

fn not_checked(what: &str, error: &anyhow::Error) -> HookAnswer {
    HookAnswer {
        text: format!("trueup: {what} was not checked: {}\n", printable_lines(&format!("{error:#}"))),
        blocks: false,
    }
}

fn input() -> Result<String> {
    let mut bytes = Vec::new();
    if !std::io::stdin().is_terminal() {
        std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    }
    Ok(repo_path::from_bytes(&bytes).into_owned())
}
