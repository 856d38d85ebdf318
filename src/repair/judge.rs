//! Checking a trial state, under the config and baseline that the round began with.

use std::cell::OnceCell;
use std::cmp::Reverse;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::test_counts::TestCounts;
use crate::audits::kit::environment::Environment;
use crate::commands;
use crate::commands::CommandResult;
use crate::engine::{Options, Policy, Run, Scope, Selection};
use crate::finding::{Finding, Report, Rule, RuleInput, Severity, Status};
use crate::git::Repo;
use crate::snapshot::Snapshot;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Depth {
    Rules,
    /// The rules and the commands.
    Commands,
}

/// One check of one state.
#[derive(Clone)]
pub struct Sweep {
    pub report: Report,
    pub ran: Vec<(&'static Rule, CommandResult)>,
    pub depth: Depth,
}

/// A finding's rule, path and subject. Unlike its fingerprint, it does not move when a twin is fixed.
pub type Identity = (&'static str, String, String);

pub fn identity(finding: &Finding) -> Identity {
    (finding.rule.id, finding.location.path.clone(), finding.subject.clone())
}

pub struct Judge<'a> {
    pub repo: &'a Repo,
    pub scope: &'a Scope,
    pub policy: &'a Policy,
    pub environment: &'a Environment,
    pub options: Options,
    /// The rules outside the selection, which a fix must not break either.
    unselected: Vec<&'static Rule>,
    unselected_before: OnceCell<Sweep>,
}

impl<'a> Judge<'a> {
    pub fn new(
        repo: &'a Repo,
        scope: &'a Scope,
        policy: &'a Policy,
        environment: &'a Environment,
        options: &Options,
    ) -> Result<Self> {
        let selected = options.selection.rules(&policy.config)?;
        let mut unselected = Selection::default().rules(&policy.config)?;
        // A server is contacted only for those who asked about it.
        unselected.retain(|rule| !selected.contains(rule) && rule.input != RuleInput::KnowledgeBase);
        let options = Options { isolate_commands: true, ..options.clone() };
        Ok(Self { repo, scope, policy, environment, options, unselected, unselected_before: OnceCell::new() })
    }

    pub fn selected(&self, snapshot: &Snapshot, depth: Depth) -> Result<Sweep> {
        self.sweep(snapshot, self.options.selection.clone(), depth)
    }

    pub fn unselected(&self, snapshot: &Snapshot, depth: Depth) -> Result<Option<Sweep>> {
        let select: Vec<_> = self.unselected.iter().map(|rule| rule.id.to_owned()).collect();
        (!select.is_empty()).then(|| self.sweep(snapshot, Selection { select, ignore: Vec::new() }, depth)).transpose()
    }

    /// What a sweep of the unselected rules has that the scope did not.
    pub fn unselected_harm(&self, after: &Sweep) -> Result<Option<String>> {
        if after.report.findings.iter().all(Finding::is_note) {
            return Ok(None);
        }
        if self.unselected_before.get().is_none()
            && let Some(before) = self.unselected(&self.scope.snapshot, Depth::Commands)?
        {
            self.unselected_before.get_or_init(|| before);
        }
        Ok(self.unselected_before.get().and_then(|before| after.harm_since(before, |_| false)))
    }

    /// Gives `work` a run over another state of the scope.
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

    fn sweep(&self, snapshot: &Snapshot, mut selection: Selection, depth: Depth) -> Result<Sweep> {
        let depth = if self.policy.config.commands.is_empty() { Depth::Commands } else { depth };
        if depth == Depth::Rules {
            selection.ignore.push(commands::AUDIT.to_owned());
        }
        self.with_run(snapshot, selection, |run| {
            let report = run.report()?;
            let result = |command| Some((commands::rule(command), run.command_result(command.name())?.clone()));
            Ok(Sweep { report, ran: self.policy.config.commands.iter().filter_map(result).collect(), depth })
        })
    }
}

impl Sweep {
    pub fn of(report: Report) -> Self {
        Self { report, ran: Vec::new(), depth: Depth::Commands }
    }

    /// What is worse than it was, in words, leaving out the findings that are `excused`.
    pub fn harm_since(&self, before: &Self, excused: impl Fn(&Finding) -> bool) -> Option<String> {
        let mut known = FxHashMap::<Identity, Vec<Severity>>::default();
        for finding in &before.report.findings {
            known.entry(identity(finding)).or_default().push(finding.severity);
        }
        known.values_mut().for_each(|severities| severities.sort());
        let mut now: Vec<_> = self.report.problems().collect();
        now.sort_by_key(|finding| Reverse(finding.severity));
        let gained = now.into_iter().find(|finding| {
            let earlier = known.get_mut(&identity(finding)).and_then(Vec::pop);
            earlier.is_none_or(|severity| severity < finding.severity) && !excused(finding)
        });
        match gained {
            Some(finding) => {
                let (place, detail) = (super::summary::place(finding), &finding.message);
                let help = finding.help.as_ref().filter(|_| finding.rule.audit() == commands::AUDIT);
                Some(format!("it causes {place}: {detail}{}", help.map(|help| format!("\n{help}")).unwrap_or_default()))
            }
            None => self.ran.iter().find_map(|(rule, _)| {
                let (was, is) = (before.test_counts(rule)?.failed, self.test_counts(rule)?.failed);
                (is > was).then(|| format!("with it, the failing tests of `{}` go from {was} to {is}", rule.id))
            }),
        }
    }

    pub fn test_counts(&self, command: &Rule) -> Option<TestCounts> {
        TestCounts::in_output(&self.result_of(command)?.output)
    }

    /// The commands that were due but gave no verdict, each with the reason.
    pub fn without_verdict(&self) -> Vec<(&'static Rule, String)> {
        let not_started = self.report.checks.iter().filter_map(|check| match &check.status {
            Status::Skipped(reason)
                if check.rule.audit() == commands::AUDIT && self.result_of(check.rule).is_none() =>
            {
                Some((check.rule, reason.clone()))
            }
            _ => None,
        });
        let not_finished = self.ran.iter().filter_map(|(rule, ran)| {
            let failure = ran.failure.as_ref().filter(|failure| !failure.is_verdict())?;
            Some((*rule, format!("`{}` {failure}", rule.id)))
        });
        not_started.chain(not_finished).collect()
    }

    fn result_of(&self, command: &Rule) -> Option<&CommandResult> {
        self.ran.iter().find(|(rule, _)| *rule == command).map(|(_, ran)| ran)
    }
}
