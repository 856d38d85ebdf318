//! Chooses the rules, runs them, keeps what is new and drops what was accepted.

pub mod baseline;
#[cfg(test)]
pub mod in_memory;
mod selection;
mod sources;
mod subtract;
mod suppress;
mod workspace;

use std::sync::OnceLock;

use anyhow::{Context as _, Result};

use self::baseline::Baseline;
pub use self::selection::{Selection, known_rules, unknown_name};
pub use self::workspace::Workspace;
use crate::audits::kit::environment::Environment;
use crate::audits::kit::{Audit, Context, Focus};
use crate::base::text::Text;
use crate::base::{limits, repo_path};
use crate::config::Config;
use crate::finding::{Check, Finding, Outcome, Report, Rule, RuleInput, Severity, Status};
use crate::git::{ObjectId, Repo};
use crate::snapshot::{Base, Past, Snapshot, Unreadable};
use crate::{commands, config};

/// What is checked, and what it is compared with.
#[derive(Clone)]
pub struct Scope {
    pub snapshot: Snapshot,
    /// A finding is new only if every base lacks it. With none, all findings are.
    pub bases: Vec<ObjectId>,
}

impl Scope {
    pub fn whole(snapshot: Snapshot) -> Self {
        Self { snapshot, bases: Vec::new() }
    }

    /// The commit being prepared, against its parents.
    pub fn staged(repo: &Repo) -> Result<Self> {
        Ok(Self { snapshot: repo.index_snapshot()?, bases: repo.pending_parents()? })
    }
}

/// The config and the baseline. One policy judges every side of a comparison.
pub struct Policy {
    pub config: Config,
    pub baseline: Baseline,
}

impl Policy {
    pub fn load(snapshot: &Snapshot) -> Result<Self> {
        let config = read_if_present(snapshot, config::FILE)?.map(Config::parse).transpose()?.unwrap_or_default();
        for source in sources::all() {
            source.validate(&config)?;
        }
        selection::validate_rule_settings(&config)?;
        let baseline = read_if_present(snapshot, baseline::FILE)?.map(|text| Baseline::parse(&text)).transpose()?;
        Ok(Self { config, baseline: baseline.unwrap_or_default() })
    }
}

fn read_if_present(snapshot: &Snapshot, path: &str) -> Result<Option<Text>> {
    let read = match snapshot.text(path) {
        // A filter that covers every file is likelier to tidy than to encrypt. If it does encrypt, parsing fails.
        Err(Unreadable::Filtered(_)) => snapshot.raw_bytes(path).map(Text::decode),
        read => read,
    };
    match read {
        Err(Unreadable::Absent) => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {path}")),
    }
}

/// Why a check runs, which decides what it may look at besides content.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    #[default]
    OnRequest,
    PreCommit,
    PrePush,
    PostMerge,
    AgentStop,
}

impl Trigger {
    fn covers(self, input: RuleInput, has_bases: bool) -> bool {
        match (self, input) {
            (_, RuleInput::Content) | (Self::PostMerge, RuleInput::Clone) => true,
            (Self::OnRequest, _) => !has_bases,
            _ => false,
        }
    }
}

#[derive(Debug, Default, Clone)]
pub struct Options {
    pub selection: Selection,
    /// If any, only findings in or caused by these paths are kept.
    pub paths: Vec<String>,
    pub trigger: Trigger,
    pub fail_on: Option<Severity>,
    /// Compare by checking all of both sides. The result is the same, only slower.
    pub exhaustive: bool,
    /// Run commands in a temporary worktree even if the disk matches the snapshot.
    pub isolate_commands: bool,
    /// The paths that make commands due, where those are not the ones that differ from every base.
    pub command_paths: Option<Vec<String>>,
}

/// Checks a scope under its own config and baseline.
pub fn check(repo: &Repo, scope: &Scope, environment: &Environment, options: &Options) -> Result<Report> {
    Run::new(repo, scope, &Policy::load(&scope.snapshot)?, environment, options)?.report()
}

/// One check of one scope.
pub struct Run<'a> {
    pub repo: &'a Repo,
    pub scope: &'a Scope,
    pub policy: &'a Policy,
    pub environment: &'a Environment,
    pub options: &'a Options,
    past: Past,
    pub wanted: Vec<&'static Rule>,
    command_results: OnceLock<commands::CommandResults>,
}

impl<'a> Run<'a> {
    pub fn new(
        repo: &'a Repo,
        scope: &'a Scope,
        policy: &'a Policy,
        environment: &'a Environment,
        options: &'a Options,
    ) -> Result<Self> {
        let mut wanted = options.selection.rules(&policy.config)?;
        wanted.retain(|rule| options.trigger.covers(rule.input, !scope.bases.is_empty()));
        environment.caches.parsed.start_run();
        Ok(Self {
            repo,
            scope,
            policy,
            environment,
            options,
            past: Past::new(&scope.snapshot, &scope.bases)?.with_history_cache(environment.caches.history.clone()),
            wanted,
            command_results: OnceLock::new(),
        })
    }

    /// What an audit sees of the checked snapshot, also for building its own report.
    pub fn context(&self) -> Context<'_> {
        Context {
            snapshot: &self.scope.snapshot,
            config: &self.policy.config,
            past: &self.past,
            environment: self.environment,
            parsed: &self.environment.caches.parsed,
            wanted: &self.wanted,
        }
    }

    /// The scope's bases, each with its change.
    pub fn bases(&self) -> &[Base] {
        &self.past.bases()[..self.scope.bases.len()]
    }

    pub fn report(&self) -> Result<Report> {
        let mut outcome = Outcome::default();
        let mut ran = Vec::new();
        for source in sources::all() {
            let rules: Vec<_> = self.wanted.iter().copied().filter(|rule| rule.audit() == source.name()).collect();
            if !rules.is_empty() {
                let checked = source.check(self, rules)?;
                ran.extend(checked.ran);
                outcome.absorb(checked.outcome);
            }
        }
        outcome.findings.retain(|finding| !self.policy.baseline.accepts(finding) && self.is_in_paths(finding));
        Ok(self.summarise(outcome, &ran))
    }

    fn run_audit(&self, audit: &dyn Audit, rules: &[&'static Rule]) -> Result<Outcome> {
        let cx = self.context();
        let only_content = rules.iter().all(|rule| rule.input == RuleInput::Content);
        let smallest_change = self.bases().iter().min_by_key(|base| base.change.files().len());
        let focus = match smallest_change.filter(|_| only_content && !self.options.exhaustive) {
            Some(_) if !self.bases().iter().all(|base| audit.is_affected_by(&base.change, &cx)) => {
                let mut outcome = Outcome::default();
                cx.skip_unread(rules, &mut outcome);
                return Ok(outcome);
            }
            Some(base) => Focus::NewSince(base),
            None => Focus::Everything,
        };
        let mut outcome = audit.check(&cx, &focus)?;
        cx.skip_unread(rules, &mut outcome);
        let mut outcome = self.settle(outcome, cx.snapshot);
        for base in self.bases() {
            self.subtract(audit, base, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// Drops the findings in excluded files, then applies the other settings.
    fn settle(&self, mut outcome: Outcome, snapshot: &Snapshot) -> Outcome {
        outcome.findings.retain(|finding| !self.policy.config.exclude.matches(&finding.location.path));
        self.apply_settings(outcome, snapshot)
    }

    /// Applies the selection, `[rules]` and the inline ignores, then sorts and numbers what remains.
    fn apply_settings(&self, mut outcome: Outcome, snapshot: &Snapshot) -> Outcome {
        let config = &self.policy.config;
        outcome.skips.retain(|skip| self.wanted.contains(&skip.rule));
        let findings = &mut outcome.findings;
        findings.retain(|finding| self.wanted.contains(&finding.rule));
        sort(findings);
        findings.dedup_by(|a, b| sort_key(a) == sort_key(b));
        suppress::apply(findings, snapshot, self.context().parsed);
        let mut seen = rustc_hash::FxHashMap::<_, usize>::default();
        for finding in findings {
            finding.severity =
                config.setting_for(finding.rule).and_then(config::RuleSetting::severity).unwrap_or(finding.severity);
            let count =
                seen.entry((finding.rule.id, finding.location.path.clone(), finding.subject.clone())).or_default();
            finding.occurrence = std::mem::replace(count, *count + 1);
        }
        outcome
    }

    fn is_in_paths(&self, finding: &Finding) -> bool {
        let concerns = |chosen: &String| {
            std::iter::once(&finding.location.path)
                .chain(&finding.causes)
                .any(|path| repo_path::is_within(path, chosen))
        };
        self.options.paths.is_empty() || self.options.paths.iter().any(concerns)
    }

    fn summarise(&self, outcome: Outcome, ran: &[&'static Rule]) -> Report {
        let Outcome { mut findings, skips } = within_limit(outcome);
        sort(&mut findings);
        let mut checks: Vec<_> =
            skips.into_iter().map(|skip| Check { rule: skip.rule, status: Status::Skipped(skip.reason) }).collect();
        for rule in ran {
            if findings.iter().any(|finding| finding.rule == *rule && finding.severity > Severity::Note) {
                checks.push(Check { rule, status: Status::Failed });
            } else if !checks.iter().any(|check| check.rule == *rule) {
                checks.push(Check { rule, status: Status::Passed });
            }
        }
        checks.sort_by(|a, b| (a.rule.id, &a.status).cmp(&(b.rule.id, &b.status)));
        checks.dedup_by(|a, b| a.rule == b.rule && a.status == b.status);
        Report {
            findings,
            checks,
            fail_on: self.options.fail_on.or(self.policy.config.fail_on).unwrap_or(Severity::High),
        }
    }
}

/// Past the limit the most severe findings are kept, so that the verdict stands.
fn within_limit(mut outcome: Outcome) -> Outcome {
    if outcome.findings.len() > limits::FINDINGS {
        outcome.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let cut = outcome.findings.split_off(limits::FINDINGS);
        let (count, limit, first) = (cut.len(), limits::FINDINGS, &cut[0]);
        outcome.skip(
            first.rule,
            format!(
                "{count} more findings, from `{}` on, are past the limit of {limit} in a report",
                first.location.path
            ),
        );
    }
    outcome
}

fn sort(findings: &mut [Finding]) {
    findings.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
}

fn sort_key(finding: &Finding) -> impl Ord + '_ {
    (&finding.location, finding.rule.id, &finding.subject, &finding.message)
}
