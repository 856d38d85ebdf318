//! What the audits' own commands share: their flags, and the steps from those to a report.

use anyhow::Result;

use crate::audits::kit::environment::Environment;
use crate::audits::kit::{Audit, Presence};
use crate::cli::common;
use crate::cli::common::{EnvironmentArgs, TextOrJson};
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::finding::Severity;
use crate::git::Repo;
use crate::os::console;
use crate::repair;
use crate::repair::{Repair, Request};
use crate::snapshot::Snapshot;

/// For an audit whose fixes go through the repair engine.
#[derive(clap::Args)]
pub struct FixArgs {
    /// First apply the safe fixes, each verified in a temporary worktree
    #[arg(long)]
    pub fix: bool,
    /// Apply the fixes that are guesses too
    #[arg(long = "unsafe", requires = "fix")]
    allow_unsafe: bool,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Audit a commit in place of the work tree
    #[arg(long, value_name = "REV", conflicts_with = "fix")]
    pub rev: Option<String>,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    pub format: TextOrJson,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    #[command(flatten)]
    environment: EnvironmentArgs,
}

/// The repository, under one command's flags.
pub struct Auditor<'a> {
    pub repo: Repo,
    pub environment: Environment,
    args: &'a ReportArgs,
}

/// One snapshot with its own config, ready to be audited.
pub struct Target<'a> {
    auditor: &'a Auditor<'a>,
    pub scope: Scope,
    pub policy: Policy,
    options: Options,
}

impl<'a> Auditor<'a> {
    pub fn new(args: &'a ReportArgs) -> Result<Self> {
        let workspace = args.environment.workspace()?;
        let repo = workspace.repo().clone();
        Ok(Self { environment: args.environment.environment(&workspace), repo, args })
    }

    /// Repairs the work tree.
    pub fn repair(&self, flags: &FixArgs, request: Request) -> Result<Repair> {
        self.repo.require_accepted()?;
        let allow_unsafe = request.allow_unsafe || flags.allow_unsafe;
        repair::fix_audit(
            &self.repo,
            &self.environment,
            Request { fail_on: self.args.fail_on, allow_unsafe, ..request },
        )
    }

    /// With `--fix`, repairs and says how it went. Gives whether every fix that was tried was kept.
    pub fn fix_first(&self, flags: &FixArgs, request: Request) -> Result<bool> {
        if !flags.fix {
            return Ok(true);
        }
        let repair = self.repair(flags, request)?;
        match self.args.format {
            TextOrJson::Text => console::print(&format!("{}\n", repair.account()))?,
            TextOrJson::Json => console::print_error(&repair.account()),
        }
        Ok(repair.succeeded())
    }

    /// The commit that `--rev` names, or else the work tree as it is now.
    pub fn target(&self) -> Result<Target<'_>> {
        self.target_of(common::snapshot(&self.repo, self.args.rev.as_deref())?)
    }

    pub fn target_of(&self, snapshot: Snapshot) -> Result<Target<'_>> {
        let options = Options { fail_on: self.args.fail_on, ..Options::default() };
        Ok(Target { auditor: self, policy: Policy::load(&snapshot)?, scope: Scope::whole(snapshot), options })
    }
}

impl Target<'_> {
    pub fn presence_of(&self, audit: &dyn Audit) -> Presence {
        audit.presence(&self.scope.snapshot, &self.policy.config)
    }

    pub fn run(&mut self, selection: Selection) -> Result<Run<'_>> {
        self.options.selection = selection;
        Run::new(&self.auditor.repo, &self.scope, &self.policy, &self.auditor.environment, &self.options)
    }
}
