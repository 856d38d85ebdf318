use anyhow::Result;

use super::Exit;
use super::common::{ChangeArgs, EnvironmentArgs, SelectionArgs};
use crate::finding::Severity;
use crate::git::scratch;
use crate::os::console;
use crate::output::text;
use crate::repair;
use crate::repair::{Consent, FixOutcome, RepairRequest};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    change: ChangeArgs,
    /// Verify the fixes and print them as a diff, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Apply the fixes that are guesses too
    #[arg(long = "unsafe", conflicts_with = "interactive")]
    allow_unsafe: bool,
    /// Show each fix that is a guess, old against new, and ask
    #[arg(long, short)]
    interactive: bool,
    /// Keep the fixes beside failures that were there before and got no worse
    #[arg(long)]
    allow_existing: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    #[command(flatten)]
    environment: EnvironmentArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let workspace = args.environment.workspace_for_writing()?;
    let repo = workspace.repo();
    if args.change.staged && !args.dry_run {
        crate::hook::runners::ensure_staging_is_safe(repo)?;
    }
    scratch::clear_leftovers(repo);
    let request = RepairRequest {
        selection: args.selection.into(),
        filter: None,
        fail_on: args.fail_on,
        dry_run: args.dry_run,
        allow_unsafe: args.allow_unsafe,
        allow_existing: args.allow_existing,
        consent: if args.interactive { Consent::EachUnsafe(&super::ask::at_terminal) } else { Consent::Assumed },
    };
    let repair =
        repair::fix(repo, &args.change.scope(repo, None)?, &args.environment.environment(&workspace), &request)?;

    let mut remaining = repair.remaining();
    // A fix that was just found wanting is not worth advertising.
    let is_open = |outcome: &FixOutcome| matches!(outcome, FixOutcome::NeedsUnsafe | FixOutcome::Declined);
    let offered: rustc_hash::FxHashSet<_> = repair
        .attempts
        .iter()
        .filter(|attempt| is_open(&attempt.outcome))
        .map(|attempt| attempt.finding.fingerprint())
        .collect();
    remaining
        .findings
        .iter_mut()
        .filter(|finding| !offered.contains(&finding.fingerprint()))
        .for_each(|finding| finding.fix = None);
    let fix_command = if args.change.staged { "trueup fix --staged" } else { "trueup fix" }.to_owned();
    let findings = text::findings(&remaining.findings, &text::Style { notes: false, fix_command });
    let account = format!("{findings}{}{}", text::skips(&remaining), repair.summary());
    if args.dry_run {
        console::print(&repair.diff)?;
        console::print_error(&account);
    } else {
        console::print(&account)?;
    }
    Ok(Exit::of(repair.succeeded() && remaining.passed()))
}
