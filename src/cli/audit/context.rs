use std::io::IsTerminal;

use anyhow::Result;

use super::common::{Format, ReportArgs, fix_first};
use crate::audits::context::{Assessment, Subject};
use crate::cli::Verdict;
use crate::cli::common;
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::git::Repo;
use crate::repair::{self, Consent, Request};
use crate::services::live::Live;
use crate::{console, report};

#[derive(clap::Args)]
pub struct Args {
    /// Edit the documents, then check again. At a terminal it asks about each edit; elsewhere it makes the safe ones
    #[arg(long, conflicts_with = "rev")]
    fix: bool,
    /// Make the safe edits without asking
    #[arg(long, requires = "fix")]
    yes: bool,
    /// Where it does not ask, make the guessed edits too
    #[arg(long = "unsafe", requires = "fix")]
    allow_unsafe: bool,
    /// Audit a commit in place of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let live = args.report.live.live(&repo);
    let kept_every_fix = !args.fix || fix(&repo, &live, &args)?;

    let scope = Scope::whole(common::snapshot(&repo, args.rev.as_deref())?);
    let policy = Policy::load(&scope.snapshot)?;
    let subject = Subject::of(&scope.snapshot, &policy.config);
    let options = Options { selection: selection(&subject), fail_on: args.report.fail_on, ..Options::default() };
    let run = Run::new(&repo, &scope, &policy, &live, &options)?;
    let mut report = run.report()?;
    report.retain(subject.holds());
    let assessment = Assessment::new(&subject, &report.findings, &run.context());
    console::print(&match args.report.format {
        Format::Text => {
            let fixes = assessment.stale.iter().filter_map(|drift| drift.finding.fix.as_ref());
            report::context::text(&assessment, &report, &repair::preview(fixes, &scope.snapshot)?)
        }
        Format::Json => report::context::json(&assessment, &report)?,
    })?;
    Ok(Verdict::of(kept_every_fix && report.passed()))
}

fn selection(subject: &Subject) -> Selection {
    Selection { select: subject.audits().iter().map(|name| (*name).to_owned()).collect(), ignore: Vec::new() }
}

fn fix(repo: &Repo, live: &Live, args: &Args) -> Result<bool> {
    let snapshot = repo.work_tree_snapshot()?;
    let subject = Subject::of(&snapshot, &Policy::load(&snapshot)?.config);
    let asks = !args.yes && std::io::stdin().is_terminal();
    let request = Request {
        selection: selection(&subject),
        filter: Some(&subject.holds()),
        fail_on: args.report.fail_on,
        allow_unsafe: args.allow_unsafe || asks,
        consent: if asks { Consent::Each } else { Consent::Assumed },
        ..Request::default()
    };
    fix_first(repo, live, request, args.report.format)
}
