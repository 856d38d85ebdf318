//! The steps of every `audit NAME` command: repair if asked, check, print, and perhaps offer a repair.

use std::collections::BTreeSet;

use anyhow::Result;

use super::flags::ReportArgs;
use crate::audits::kit::environment::Environment;
use crate::cli::common::TextOrJson;
use crate::cli::{Exit, common};
use crate::config::Config;
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::finding::{Finding, Report};
use crate::git::{Repo, scratch};
use crate::os::console;
use crate::repair;
use crate::repair::{FixOutcome, Repair, RepairRequest};
use crate::snapshot::Snapshot;

/// What is particular to one audit's command. It is implemented on the command's flags.
pub(super) trait AuditCommand {
    fn report_args(&self) -> &ReportArgs;

    /// The rules to check and to fix.
    fn selection(&self, snapshot: &Snapshot, config: &Config) -> Selection;

    /// The repair to make before the check. The flow adds the selection, the filter and `--fail-on`.
    fn repair_first(&self) -> Option<RepairRequest<'static>>;

    /// The files whose findings may be fixed, if not all.
    fn fixable_files(&self, _: &Snapshot, _: &Config) -> Option<BTreeSet<String>> {
        None
    }

    /// `same_scope` is the `trueup fix` command for this audit's rules.
    fn print_repair(&self, repair: &Repair, same_scope: &str) -> Result<()> {
        match self.report_args().format {
            TextOrJson::Text => console::print(&format!("{}\n", repair.summary(same_scope)))?,
            TextOrJson::Json => console::print_error(&repair.summary(same_scope)),
        }
        Ok(())
    }

    /// A snapshot to check in place of `--rev` or the work tree.
    fn other_target(&self, _: &Repo) -> Result<Option<AuditTarget>> {
        Ok(None)
    }

    /// Lets flags override the config.
    fn configure(&self, _: &mut Config) {}

    /// Fails, with advice, if the audit's files are not there.
    fn require_files(&self, _: &Snapshot, _: &Config) -> Result<()> {
        Ok(())
    }

    fn check_and_print(&self, audit: &AuditRun) -> Result<AuditResult>;

    /// The repair to offer once this report is printed.
    fn repair_to_offer(&self, _: &Report) -> Option<RepairRequest<'static>> {
        None
    }
}

pub(super) struct AuditTarget {
    pub snapshot: Snapshot,
    /// Its name in the report. `None` for the work tree.
    pub revision: Option<String>,
}

pub(super) struct AuditRun<'a> {
    pub run: Run<'a>,
    pub revision: Option<String>,
    /// The repair that came before this check.
    pub repair: Option<&'a Repair>,
}

pub(super) struct AuditResult {
    pub report: Report,
    /// How many of the fixes that `check_and_print` made itself failed.
    pub failed_fixes: usize,
}

impl From<Report> for AuditResult {
    fn from(report: Report) -> Self {
        Self { report, failed_fixes: 0 }
    }
}

impl AuditResult {
    fn passed(&self) -> bool {
        self.report.passed() && self.failed_fixes == 0
    }
}

pub(super) fn run(command: &dyn AuditCommand) -> Result<Exit> {
    let flags = &command.report_args().environment;
    let workspace = flags.workspace()?;
    let flow = AuditFlow { command, repo: workspace.repo().clone(), environment: flags.environment(&workspace) };
    let repair = match command.repair_first() {
        Some(request) => flow.repair(request)?,
        None => {
            let result = flow.check(None)?;
            let Some(request) = command.repair_to_offer(&result.report) else { return Ok(Exit::of(result.passed())) };
            console::print("\n")?;
            let repair = flow.repair(request)?;
            if repair.attempts.iter().any(|attempt| attempt.outcome == FixOutcome::Declined) {
                return Ok(Exit::of(result.passed()));
            }
            repair
        }
    };
    let result = flow.check(Some(&repair))?;
    Ok(Exit::of(result.passed() && repair.succeeded()))
}

struct AuditFlow<'a> {
    command: &'a dyn AuditCommand,
    repo: Repo,
    environment: Environment,
}

impl AuditFlow<'_> {
    /// Repairs what it can in the work tree, and leaves the rest.
    fn repair(&self, request: RepairRequest) -> Result<Repair> {
        self.repo.require_accepted()?;
        scratch::clear_leftovers(&self.repo);
        let scope = Scope::whole(self.repo.work_tree_snapshot()?);
        // Before the first read, so that the repair notices any file that changes from here on.
        scope.snapshot.watch_disk();
        let config = Policy::load(&scope.snapshot)?.config;
        let fixable = self.command.fixable_files(&scope.snapshot, &config);
        let may_fix = |finding: &Finding| fixable.as_ref().is_none_or(|files| files.contains(&finding.location.path));
        let request = RepairRequest {
            selection: self.command.selection(&scope.snapshot, &config),
            filter: Some(&may_fix),
            fail_on: self.command.report_args().fail_on,
            allow_existing: true,
            ..request
        };
        let mut repair = repair::fix(&self.repo, &scope, &self.environment, &request)?;
        // The report that follows shows no other files, so their findings must not be counted as left.
        repair.after.retain(may_fix);
        repair.attempts.retain(|attempt| may_fix(&attempt.finding));
        self.command.print_repair(&repair, &format!("trueup fix --select {}", request.selection.select.join(",")))?;
        Ok(repair)
    }

    fn check(&self, repair: Option<&Repair>) -> Result<AuditResult> {
        let args = self.command.report_args();
        let AuditTarget { snapshot, revision } = match self.command.other_target(&self.repo)? {
            Some(target) => target,
            None => {
                AuditTarget { snapshot: common::snapshot(&self.repo, args.rev.as_deref())?, revision: args.rev.clone() }
            }
        };
        let mut policy = Policy::load(&snapshot)?;
        self.command.configure(&mut policy.config);
        self.command.require_files(&snapshot, &policy.config)?;
        let selection = self.command.selection(&snapshot, &policy.config);
        let options = Options { selection, fail_on: args.fail_on, ..Options::default() };
        let scope = Scope::whole(snapshot);
        let run = Run::new(&self.repo, &scope, &policy, &self.environment, &options)?;
        self.command.check_and_print(&AuditRun { run, revision, repair })
    }
}
