//! Checking the scope with fixes applied, under the config and baseline that the round began with.

use std::cell::OnceCell;
use std::cmp::Reverse;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::request::RepairRequest;
use super::summary;
use super::test_counts::TestCounts;
use crate::audits::kit::environment::Environment;
use crate::commands;
use crate::commands::CommandResult;
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::finding::{Finding, Report, Rule, RuleInput, Severity, Status};
use crate::git::Repo;
use crate::snapshot::Snapshot;

/// Commands are slow, so a check may leave them out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CheckDepth {
    AuditsOnly,
    WithCommands,
}

/// One check of one snapshot.
#[derive(Clone)]
pub struct CheckResult {
    pub report: Report,
    pub(super) depth: CheckDepth,
    commands: Vec<(&'static Rule, CommandResult)>,
}

/// A command that was due, but did not start or did not finish.
pub struct MissingVerdict {
    pub rule: &'static Rule,
    pub reason: String,
}

/// Unlike a fingerprint, this stays the same when an earlier finding with the same subject is fixed.
#[derive(PartialEq, Eq, Hash)]
pub struct FindingIdentity {
    rule: &'static str,
    path: String,
    subject: String,
}

pub fn identity(finding: &Finding) -> FindingIdentity {
    FindingIdentity { rule: finding.rule.id, path: finding.location.path.clone(), subject: finding.subject.clone() }
}

pub struct Verifier<'a> {
    pub(super) repo: &'a Repo,
    pub(super) scope: &'a Scope,
    pub(super) policy: &'a Policy,
    pub(super) environment: &'a Environment,
    pub(super) options: Options,
    /// The rules outside the selection, which a fix must not break either.
    unselected: Vec<&'static Rule>,
    /// Their check of the scope as it was, made only if a trial has findings to compare with it.
    unselected_before: OnceCell<CheckResult>,
}

impl<'a> Verifier<'a> {
    pub fn new(
        repo: &'a Repo,
        scope: &'a Scope,
        policy: &'a Policy,
        environment: &'a Environment,
        options: &Options,
    ) -> Result<Self> {
        let selected = options.selection.rules(&policy.config)?;
        let mut unselected = Selection::default().rules(&policy.config)?;
        // The knowledge base is contacted only if its rules were selected.
        unselected.retain(|rule| !selected.contains(rule) && rule.input != RuleInput::KnowledgeBase);
        let options = Options { isolate_commands: true, ..options.clone() };
        Ok(Self { repo, scope, policy, environment, options, unselected, unselected_before: OnceCell::new() })
    }

    /// Whether `trueup check` of the request's paths would show it. The others are seen only to notice harm, or to
    /// be fixed on request.
    pub(super) fn counts(&self, finding: &Finding, request: &RepairRequest) -> bool {
        finding.concerns(&request.paths) && !self.policy.baseline.accepts(finding)
    }

    pub fn check_selected(&self, snapshot: &Snapshot, depth: CheckDepth) -> Result<CheckResult> {
        self.check(snapshot, self.options.selection.clone(), depth)
    }

    /// `None` if every rule is selected.
    pub(super) fn check_unselected(&self, snapshot: &Snapshot, depth: CheckDepth) -> Result<Option<CheckResult>> {
        if self.unselected.is_empty() {
            return Ok(None);
        }
        let select = self.unselected.iter().map(|rule| rule.id.to_owned()).collect();
        self.check(snapshot, Selection { select, ignore: Vec::new() }, depth).map(Some)
    }

    /// What is worse in this check of the unselected rules than it was before any fix.
    pub(super) fn harm_to_unselected(&self, after: &CheckResult) -> Result<Option<String>> {
        if after.report.findings.iter().all(Finding::is_note) {
            return Ok(None);
        }
        if self.unselected_before.get().is_none()
            && let Some(before) = self.check_unselected(&self.scope.snapshot, CheckDepth::WithCommands)?
        {
            self.unselected_before.get_or_init(|| before);
        }
        Ok(self.unselected_before.get().and_then(|before| after.harm_since(before)))
    }

    /// Gives `work` a run over another snapshot, with the scope's bases.
    pub fn with_run<T>(
        &self,
        snapshot: &Snapshot,
        selection: Selection,
        work: impl FnOnce(&Run) -> Result<T>,
    ) -> Result<T> {
        let scope = Scope { snapshot: snapshot.clone(), bases: self.scope.bases.clone() };
        let options = Options { selection, ..self.options.clone() };
        work(&Run::new(self.repo, &scope, self.policy, self.environment, &options)?)
    }

    fn check(&self, snapshot: &Snapshot, mut selection: Selection, depth: CheckDepth) -> Result<CheckResult> {
        let configured = &self.policy.config.commands;
        // With no commands, a check of the audits is already a full one.
        let depth = if configured.is_empty() { CheckDepth::WithCommands } else { depth };
        if depth == CheckDepth::AuditsOnly {
            selection.ignore.push(commands::AUDIT.to_owned());
        }
        self.with_run(snapshot, selection, |run| {
            let report = run.report()?;
            let result = |command| Some((commands::rule(command), run.command_result(command.name())?.clone()));
            Ok(CheckResult { report, depth, commands: configured.iter().filter_map(result).collect() })
        })
    }
}

impl CheckResult {
    /// For a full check that was made elsewhere.
    pub(super) fn from_report(report: Report) -> Self {
        Self { report, depth: CheckDepth::WithCommands, commands: Vec::new() }
    }

    /// What is worse than it was, in words.
    pub fn harm_since(&self, before: &Self) -> Option<String> {
        self.harm_since_except(before, |_| false)
    }

    pub(super) fn harm_since_except(&self, before: &Self, is_excused: impl Fn(&Finding) -> bool) -> Option<String> {
        let Some(finding) = self.new_or_worse_than(before).find(|finding| !is_excused(finding)) else {
            return self.more_failing_tests_than(before);
        };
        let mut harm = format!("it causes {}: {}", summary::place(finding), finding.message);
        // A command's help says where it ran, which may be why it failed.
        if finding.rule.audit() == commands::AUDIT
            && let Some(help) = &finding.help
        {
            harm += &format!("\n{help}");
        }
        Some(harm)
    }

    /// Most severe first. Findings with the same identity are paired off in order of severity.
    fn new_or_worse_than(&self, before: &Self) -> impl Iterator<Item = &Finding> {
        let mut earlier = FxHashMap::<FindingIdentity, Vec<Severity>>::default();
        for finding in &before.report.findings {
            earlier.entry(identity(finding)).or_default().push(finding.severity);
        }
        earlier.values_mut().for_each(|severities| severities.sort());
        let mut now: Vec<_> = self.report.problems().collect();
        now.sort_by_key(|finding| Reverse(finding.severity));
        now.into_iter().filter(move |finding| {
            let earlier_severity = earlier.get_mut(&identity(finding)).and_then(Vec::pop);
            earlier_severity.is_none_or(|severity| severity < finding.severity)
        })
    }

    fn more_failing_tests_than(&self, before: &Self) -> Option<String> {
        for (rule, _) in &self.commands {
            if let (Some(was), Some(is)) = (before.test_counts(rule), self.test_counts(rule))
                && is.failed > was.failed
            {
                return Some(format!(
                    "with it, the failing tests of `{}` go from {} to {}",
                    rule.id, was.failed, is.failed
                ));
            }
        }
        None
    }

    pub fn test_counts(&self, command: &Rule) -> Option<TestCounts> {
        TestCounts::in_output(&self.result_of(command)?.output)
    }

    pub fn missing_verdicts(&self) -> Vec<MissingVerdict> {
        let mut missing = Vec::new();
        for check in &self.report.checks {
            if let Status::Skipped(reason) = &check.status
                && check.rule.audit() == commands::AUDIT
                && self.result_of(check.rule).is_none()
            {
                missing.push(MissingVerdict { rule: check.rule, reason: reason.clone() });
            }
        }
        for (rule, result) in &self.commands {
            if let Some(failure) = &result.failure
                && !failure.is_verdict()
            {
                missing.push(MissingVerdict { rule, reason: format!("`{}` {failure}", rule.id) });
            }
        }
        missing
    }

    fn result_of(&self, command: &Rule) -> Option<&CommandResult> {
        self.commands.iter().find(|(rule, _)| *rule == command).map(|(_, result)| result)
    }
}
