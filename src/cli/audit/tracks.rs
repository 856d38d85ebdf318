use anyhow::{Context, Result, bail};

use super::workflows::Format;
use crate::audits::tracks::health::{Coverage, Dimension, Health};
use crate::audits::tracks::{self, Tracks};
use crate::audits::{Audit, Presence};
use crate::cli::Verdict;
use crate::cli::common::{self, LiveArgs};
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::finding::Severity;
use crate::git::{self, Repo, Snapshot};
use crate::report::tracks::Audited;
use crate::services::merge_lock::Lock;
use crate::{console, report};

#[derive(clap::Args)]
pub struct Args {
    /// Audit the primary branch's last commit in place of the work tree
    #[arg(long, conflicts_with = "rev")]
    primary: bool,
    /// Audit a commit in place of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    /// Show notes too
    #[arg(long)]
    notes: bool,
    #[command(flatten)]
    live: LiveArgs,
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
    fn coverage(&self) -> Coverage {
        let Self { full, registry, directories, deps, conflicts, worktrees, config, lock, cross_references } = *self;
        let flags = [registry, directories, deps, conflicts, worktrees, config, lock, cross_references];
        let chosen = Dimension::NUMBERED.into_iter().zip(flags).filter(|(_, flag)| full || *flag);
        Coverage::new(chosen.map(|(dimension, _)| dimension).collect())
    }
}

pub fn run(args: Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let live = args.live.live(&repo);
    let (snapshot, revision) = match args.primary {
        true => primary_snapshot(&repo).map(|(snapshot, name)| (snapshot, Some(name)))?,
        false => (common::snapshot(&repo, args.rev.as_deref())?, args.rev.clone()),
    };
    let scope = Scope::whole(snapshot);
    let policy = Policy::load(&scope.snapshot)?;
    if let Presence::Off(reason) = Tracks.presence(&scope.snapshot, &policy.config) {
        bail!("{reason}; `/kf-setup` sets Kiloforge up, and `directory` under `[tracks]` names another place");
    }
    let coverage = args.dimensions.coverage();
    let selection = Selection { ignore: coverage.unneeded_rules(), ..Selection::only(tracks::NAME) };
    let options = Options { selection, fail_on: args.fail_on, ..Options::default() };
    let mut report = Run::new(&repo, &scope, &policy, &live, &options)?.report()?;
    report.findings.retain(|finding| coverage.includes(finding));
    let (layout, tracks) = tracks::census(&scope.snapshot, &policy.config);
    let audited = Audited {
        layout,
        tracks,
        revision,
        lock_holder: match live.merge_lock() {
            Ok(Lock::Held(holder)) => Some(format!("`{}` (process {})", holder.name, holder.pid)),
            _ => None,
        },
        report: &report,
        health: Health::of(&report, &coverage),
        repaired: Vec::new(),
        setbacks: Default::default(),
    };
    console::print(&match args.format {
        Format::Text => report::tracks::text(&audited, args.notes),
        Format::Json => report::tracks::json(&audited)?,
    })?;
    Ok(Verdict::of(report.passed()))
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
