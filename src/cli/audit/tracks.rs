use std::io::IsTerminal;

use anyhow::{Context, Result, bail};

use super::common::{Auditor, FixArgs, ReportArgs};
use crate::audits::kit::Presence;
use crate::audits::tracks;
use crate::audits::tracks::TracksAudit;
use crate::audits::tracks::health::{ChosenDimensions, Dimension, TracksHealth};
use crate::audits::tracks::merge_lock::Lock;
use crate::audits::tracks::report::Audited;
use crate::cli::common::TextOrJson;
use crate::cli::{Exit, common};
use crate::engine::{Policy, Selection};
use crate::finding::{Finding, Report, Safety};
use crate::git;
use crate::git::Repo;
use crate::os::console;
use crate::repair::{Attempt, Consent, Fate, Request};
use crate::snapshot::Snapshot;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    fixing: FixArgs,
    /// Ask about each unsafe repair
    #[arg(long, requires = "fix", conflicts_with = "allow_unsafe")]
    interactive: bool,
    /// Audit the primary branch's last commit in place of the work tree
    #[arg(long, conflicts_with_all = ["fix", "rev"])]
    primary: bool,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    dimensions: Dimensions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Dimensions, which combine")]
struct Dimensions {
    /// All of them (the default)
    #[arg(long)]
    full: bool,
    /// 1. The registry's fields, ids, order and dates
    #[arg(long)]
    registry: bool,
    /// 2. Track directories against the registry
    #[arg(long)]
    directories: bool,
    /// 3. The dependency graph
    #[arg(long)]
    deps: bool,
    /// 4. Conflict pairs
    #[arg(long)]
    conflicts: bool,
    /// 5. Worktrees, branches and a stale lock
    #[arg(long)]
    worktrees: bool,
    /// 6. Kiloforge's config.yaml
    #[arg(long)]
    config: bool,
    /// 7. The merge lock
    #[arg(long)]
    lock: bool,
    /// 8. Consistency across the files and branches
    #[arg(long)]
    cross_references: bool,
}

impl Dimensions {
    fn coverage(&self) -> ChosenDimensions {
        let Self { full, registry, directories, deps, conflicts, worktrees, config, lock, cross_references } = *self;
        let flags = [registry, directories, deps, conflicts, worktrees, config, lock, cross_references];
        let chosen = Dimension::NUMBERED.into_iter().zip(flags).filter(|(_, flag)| full || *flag);
        ChosenDimensions::new(chosen.map(|(dimension, _)| dimension).collect())
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let session = Session { auditor: Auditor::new(&args.report)?, coverage: args.dimensions.coverage(), args: &args };
    if args.fixing.fix {
        return session.repair(if args.interactive { Consent::EachUnsafe } else { Consent::Assumed }, None);
    }
    let report = session.show(&[])?;
    let has_safe_fix = report.findings.iter().any(|finding| finding.has_fix(Safety::Safe));
    let can_ask =
        args.report.format == TextOrJson::Text && std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    if can_ask && !args.primary && args.report.rev.is_none() && has_safe_fix {
        console::print("\n")?;
        return session.repair(Consent::Once, Some(&report));
    }
    Ok(Exit::of(report.passed()))
}

struct Session<'a> {
    auditor: Auditor<'a>,
    coverage: ChosenDimensions,
    args: &'a Args,
}

impl Session<'_> {
    fn selection(&self) -> Selection {
        Selection { ignore: self.coverage.unneeded_rules(), ..Selection::only(tracks::NAME) }
    }

    /// Repairs and then reports, unless the report is already `shown` and the user declines.
    fn repair(&self, consent: Consent, shown: Option<&Report>) -> Result<Exit> {
        let request = Request { selection: self.selection(), consent, ..Request::default() };
        let repair = self.auditor.repair(&self.args.fixing, request)?;
        if !repair.obstacles.is_empty() {
            console::print_error(&repair.account());
        }
        let passed = match shown {
            Some(report) if repair.attempts.iter().any(|attempt| attempt.fate == Fate::Declined) => report.passed(),
            _ => self.show(&repair.attempts)?.passed() && repair.succeeded(),
        };
        Ok(Exit::of(passed))
    }

    /// Audits, and prints the result with what became of these repairs.
    fn show(&self, attempts: &[Attempt]) -> Result<Report> {
        let Self { auditor, coverage, args } = self;
        let (mut target, revision) = if args.primary {
            let (snapshot, name) = primary_snapshot(&auditor.repo)?;
            (auditor.target_of(snapshot)?, Some(name))
        } else {
            (auditor.target()?, args.report.rev.clone())
        };
        if let Presence::Off(reason) = target.presence_of(&TracksAudit) {
            bail!("{reason}; `/kf-setup` sets Kiloforge up, and `directory` under `[tracks]` names another place");
        }
        let mut report = target.run(self.selection())?.report()?;
        report.findings.retain(|finding| coverage.includes(finding));
        let (layout, tracks) = tracks::census(&target.scope.snapshot, &target.policy.config);
        let audited = Audited {
            layout,
            tracks,
            revision,
            lock_holder: match auditor.environment.merge_lock() {
                Ok(Lock::Held(holder)) => Some(format!("`{}` (process {})", holder.name, holder.pid)),
                _ => None,
            },
            report: &report,
            health: TracksHealth::of(&report, coverage),
            repaired: attempts.iter().filter_map(repaired).collect(),
            setbacks: attempts.iter().filter_map(setback).collect(),
        };
        console::print(&match args.report.format {
            TextOrJson::Text => crate::audits::tracks::report::text(&audited, args.notes),
            TextOrJson::Json => crate::audits::tracks::report::json(&audited)?,
        })?;
        Ok(report)
    }
}

/// A finding that is gone, with its fix if that is what mended it.
fn repaired(attempt: &Attempt) -> Option<Finding> {
    let fix = attempt.finding.fix.clone().filter(|_| !attempt.incidental);
    (attempt.fate == Fate::Fixed).then(|| attempt.finding.clone().with_fix(fix))
}

/// The fingerprint of a finding whose repair did not hold, and why.
fn setback(attempt: &Attempt) -> Option<(String, String)> {
    let cause = match &attempt.fate {
        Fate::Reverted(cause) | Fate::Refused(cause) | Fate::Manual(Some(cause)) => cause,
        Fate::Discarded => "no repair was kept",
        _ => return None,
    };
    Some((attempt.finding.fingerprint(), cause.to_owned()))
}

/// The primary branch's last commit, and how to name it. A local branch comes before a remote's.
fn primary_snapshot(repo: &Repo) -> Result<(Snapshot, String)> {
    let here = common::snapshot(repo, repo.work_tree().is_none().then_some("HEAD"))?;
    let name = tracks::primary_branch(&here, &Policy::load(&here)?.config)
        .context("`config.yaml` does not parse, so the primary branch is unknown; name it with `--rev`")?;
    let candidates = repo.branches()?.into_iter().filter(|branch| branch.name == name);
    let branch =
        candidates.min_by_key(|branch| branch.remote.as_ref().map(|remote| remote != "origin")).with_context(|| {
            format!("the primary branch, `{name}`, is not in this clone; fetch it, or correct `config.yaml`")
        })?;
    Ok((repo.commit_snapshot(branch.commit)?, format!("{name} ({})", git::short(branch.commit))))
}
