//! `trueup audit tracks`.

use std::io::IsTerminal;

use anyhow::{Context, Result, bail};

use super::flags::{FixArgs, ReportArgs};
use super::flow::{AuditCommand, AuditResult, AuditRun, AuditTarget};
use crate::audits::kit::{Audit, Presence};
use crate::audits::tracks;
use crate::audits::tracks::health::{ChosenDimensions, Dimension, TracksHealth};
use crate::audits::tracks::merge_lock::Lock;
use crate::audits::tracks::report::TracksReport;
use crate::audits::tracks::{TracksAudit, report};
use crate::cli::common::TextOrJson;
use crate::cli::{ask, common};
use crate::config::Config;
use crate::engine::Policy;
use crate::engine::Selection;
use crate::finding::{Finding, Report, Safety};
use crate::git;
use crate::git::Repo;
use crate::os::console;
use crate::repair::{Consent, FixAttempt, FixOutcome, Repair, RepairRequest};
use crate::snapshot::Snapshot;

#[derive(clap::Args)]
pub(super) struct TracksArgs {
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
    fn chosen(&self) -> ChosenDimensions {
        let Self { full, registry, directories, deps, conflicts, worktrees, config, lock, cross_references } = *self;
        let flags = [registry, directories, deps, conflicts, worktrees, config, lock, cross_references];
        let chosen = Dimension::NUMBERED.into_iter().zip(flags).filter(|(_, flag)| full || *flag);
        ChosenDimensions::new(chosen.map(|(dimension, _)| dimension).collect())
    }
}

impl AuditCommand for TracksArgs {
    fn report_args(&self) -> &ReportArgs {
        &self.report
    }

    fn selection(&self, _: &Snapshot, _: &Config) -> Selection {
        Selection { ignore: self.dimensions.chosen().unneeded_rules(), ..Selection::only(tracks::NAME) }
    }

    fn repair_first(&self) -> Option<RepairRequest<'static>> {
        let consent = if self.interactive { Consent::EachUnsafe(&ask::at_terminal) } else { Consent::Assumed };
        Some(RepairRequest { consent, ..self.fixing.request()? })
    }

    /// The report that follows lists the repairs, but not what stopped them all.
    fn print_repair(&self, repair: &Repair, same_scope: &str) -> Result<()> {
        if !repair.obstacles.is_empty() {
            console::print_error(&repair.summary(same_scope));
        }
        Ok(())
    }

    fn other_target(&self, repo: &Repo) -> Result<Option<AuditTarget>> {
        if self.primary { primary_branch_tip(repo).map(Some) } else { Ok(None) }
    }

    fn require_files(&self, snapshot: &Snapshot, config: &Config) -> Result<()> {
        if let Presence::Off(reason) = TracksAudit.presence(snapshot, config) {
            bail!("{reason}; `/kf-setup` sets Kiloforge up, and `directory` under `[tracks]` names another place");
        }
        Ok(())
    }

    fn check_and_print(&self, audit: &AuditRun) -> Result<AuditResult> {
        let cx = audit.run.context();
        let dimensions = self.dimensions.chosen();
        let attempts = audit.repair.map_or(&[][..], |repair| &repair.attempts);
        let mut report = audit.run.report()?;
        report.findings.retain(|finding| dimensions.includes(finding));
        let tracks_report = TracksReport {
            registry: tracks::registry_summary(cx.snapshot, cx.config),
            revision: audit.revision.clone(),
            lock_holder: match cx.environment.merge_lock() {
                Ok(Lock::Held(holder)) => Some(format!("`{}` (process {})", holder.name, holder.pid)),
                _ => None,
            },
            report: &report,
            health: TracksHealth::of(&report, &dimensions),
            repaired: attempts.iter().filter_map(repaired).collect(),
            setbacks: attempts.iter().filter_map(setback).collect(),
        };
        console::print(&match self.report.format {
            TextOrJson::Text => report::text(&tracks_report, self.notes),
            TextOrJson::Json => report::json(&tracks_report)?,
        })?;
        Ok(report.into())
    }

    fn repair_to_offer(&self, report: &Report) -> Option<RepairRequest<'static>> {
        let is_work_tree = !self.primary && self.report.rev.is_none();
        let has_safe_fix = report.findings.iter().any(|finding| finding.has_fix(Safety::Safe));
        let can_ask =
            self.report.format == TextOrJson::Text && std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
        if is_work_tree && has_safe_fix && can_ask {
            Some(RepairRequest { consent: Consent::Once(&ask::at_terminal), ..RepairRequest::default() })
        } else {
            None
        }
    }
}

/// A finding that is gone, with its fix if that is what mended it.
fn repaired(attempt: &FixAttempt) -> Option<Finding> {
    if attempt.outcome != FixOutcome::Fixed {
        return None;
    }
    Some(attempt.finding.clone().with_fix(attempt.own_fix().cloned()))
}

/// The fingerprint of a finding whose repair did not hold, and why.
fn setback(attempt: &FixAttempt) -> Option<(String, String)> {
    let cause = match &attempt.outcome {
        FixOutcome::Reverted(cause) | FixOutcome::Refused(cause) | FixOutcome::Manual(Some(cause)) => cause,
        FixOutcome::Discarded => "no repair was kept",
        FixOutcome::Fixed
        | FixOutcome::WouldFix
        | FixOutcome::Declined
        | FixOutcome::NeedsUnsafe
        | FixOutcome::LeftOut
        | FixOutcome::Manual(None) => return None,
    };
    Some((attempt.finding.fingerprint(), cause.to_owned()))
}

/// The primary branch's last commit.
fn primary_branch_tip(repo: &Repo) -> Result<AuditTarget> {
    let here =
        if repo.work_tree().is_some() { repo.work_tree_snapshot()? } else { common::snapshot(repo, Some("HEAD"))? };
    let name = tracks::primary_branch(&here, &Policy::load(&here)?.config)
        .context("`config.yaml` does not parse, so the primary branch is unknown; name it with `--rev`")?;
    let candidates = repo.branches()?.into_iter().filter(|branch| branch.name == name);
    let preferred = candidates.min_by_key(|branch| match branch.remote.as_deref() {
        None => 0,
        Some("origin") => 1,
        Some(_) => 2,
    });
    let branch = preferred.with_context(|| {
        format!("the primary branch, `{name}`, is not in this clone; fetch it, or correct `config.yaml`")
    })?;
    let revision = format!("{name} ({})", git::short(branch.commit));
    Ok(AuditTarget { snapshot: repo.commit_snapshot(branch.commit)?, revision: Some(revision) })
}
