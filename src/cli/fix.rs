//! `trueup fix`: trying fixes, and keeping those that pass.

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
pub(super) struct FixCommandArgs {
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

pub(super) fn run(args: FixCommandArgs) -> Result<Exit> {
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
    // Offer only the fixes that were not tried: one that just failed would fail again.
    let is_open = |outcome: &FixOutcome| matches!(outcome, FixOutcome::NeedsUnsafe | FixOutcome::Declined);
    let offered: rustc_hash::FxHashSet<_> = repair
        .attempts
        .iter()
        .filter(|attempt| is_open(&attempt.outcome))
        .map(|attempt| attempt.finding.fingerprint())
        .collect();
    for finding in &mut remaining.findings {
        if !offered.contains(&finding.fingerprint()) {
            finding.fix = None;
        }
    }
    let fix_command = args.change.fix_command().to_owned();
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
