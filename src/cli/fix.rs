//! `trueup fix`: trying fixes, and keeping those that pass.

use anyhow::Result;

use super::target::TargetArgs;
use super::{Exit, ask};
use crate::finding::Report;
use crate::git::scratch;
use crate::os::console;
use crate::output::text;
use crate::repair::{Consent, FixOutcome, Repair, RepairRequest};
use crate::{output, repair};

#[derive(clap::Args)]
pub(super) struct FixCommandArgs {
    #[command(flatten)]
    target: TargetArgs,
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
    /// Fix the findings that the baseline accepts too
    #[arg(long)]
    accepted: bool,
}

pub(super) fn run(args: FixCommandArgs) -> Result<Exit> {
    let target = &args.target;
    let workspace = target.environment.workspace_for_writing()?;
    let repo = workspace.repo();
    if target.change.staged && !args.dry_run {
        crate::hook::runners::ensure_staging_is_safe(repo)?;
    }
    scratch::clear_leftovers(repo);
    let scope = target.change.scope(repo, None)?;
    let request = RepairRequest {
        selection: target.selection(),
        filter: None,
        paths: target.paths(&scope)?,
        fix_accepted: args.accepted,
        fail_on: target.fail_on,
        dry_run: args.dry_run,
        allow_unsafe: args.allow_unsafe,
        allow_existing: args.allow_existing,
        ask_about_existing: if ask::is_possible() { Some(&ask::at_terminal) } else { None },
        consent: if args.interactive { Consent::EachUnsafe(&ask::at_terminal) } else { Consent::Assumed },
    };
    let repair = repair::fix(repo, &scope, &target.environment.environment(&workspace), &request)?;

    let remaining = with_untried_fixes_only(&repair);
    let same_scope = target.fix_command() + if args.accepted { " --accepted" } else { "" };
    let account = if repair.is_held_back_by_earlier_failures() {
        // The advice must keep the same fixes, and the earlier findings would only bury it.
        let guesses = if args.allow_unsafe {
            " --unsafe"
        } else if args.interactive {
            " --interactive"
        } else {
            ""
        };
        repair.summary(&(same_scope + guesses))
    } else {
        let style = text::Style { notes: false, fix_command: output::fix_command(&same_scope, &remaining) };
        text::findings(&remaining.findings, &style) + &text::skips(&remaining) + &repair.summary(&same_scope)
    };
    if args.dry_run {
        console::print(&repair.diff)?;
        console::print_error(&account);
    } else {
        console::print(&account)?;
    }
    Ok(Exit::of(repair.succeeded() && remaining.passed()))
}

/// The findings that remain. A fix that just failed would fail again, so it is not offered.
fn with_untried_fixes_only(repair: &Repair) -> Report {
    let is_open = |outcome: &FixOutcome| matches!(outcome, FixOutcome::NeedsUnsafe | FixOutcome::Declined);
    let open = repair.attempts.iter().filter(|attempt| is_open(&attempt.outcome));
    let offered: rustc_hash::FxHashSet<_> = open.map(|attempt| attempt.finding.fingerprint()).collect();
    let mut remaining = repair.remaining();
    for finding in &mut remaining.findings {
        if !offered.contains(&finding.fingerprint()) {
            finding.fix = None;
        }
    }
    remaining
}
