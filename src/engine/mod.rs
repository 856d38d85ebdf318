//! Chooses the rules, runs them, keeps what is new and drops what was accepted.

pub mod baseline;
#[cfg(test)]
mod cases;
mod command_scope;
mod generated;
pub mod ignore_comment;
#[cfg(test)]
pub mod in_memory;
mod options;
mod policy;
mod refs;
mod scope;
mod selection;
mod some_docs;
mod sources;
mod subtract;
mod summary;
mod suppress;
mod why;
mod workspace;

use std::sync::OnceLock;

use anyhow::Result;

pub use self::options::Options;
pub use self::policy::Policy;
pub use self::refs::RefsQuery;
pub use self::scope::{Scope, Trigger};
pub use self::selection::{Selection, known_rules, unknown_name};
pub use self::workspace::Workspace;
use crate::audits::docs::classify;
use crate::audits::kit::environment::Environment;
use crate::audits::kit::{Audit, Context, Focus};
use crate::commands;
use crate::config::{Config, RuleSetting};
use crate::finding::{Finding, Outcome, Report, Rule, RuleInput, Severity};
use crate::git::Repo;
use crate::snapshot::{Base, Past, Snapshot};

/// Checks a scope under its own config and baseline.
pub fn check(repo: &Repo, scope: &Scope, environment: &Environment, options: &Options) -> Result<Report> {
    Run::new(repo, scope, &Policy::load(&scope.snapshot)?, environment, options)?.report()
}

/// Fails if a config parses but cannot be used.
fn validate(config: &Config) -> Result<()> {
    for source in sources::all() {
        source.validate(config)?;
    }
    selection::validate_rule_settings(config)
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
        wanted.retain(|rule| options.trigger.covers(rule.input, scope));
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
        outcome.findings.retain(|finding| finding.concerns(&self.options.paths));
        if !self.options.include_accepted {
            outcome.findings.retain(|finding| !self.policy.baseline.accepts(finding));
        }
        self.mark_agent_docs(&mut outcome.findings);
        if !self.bases().is_empty() || !self.options.paths.is_empty() {
            outcome.docs_left_out = 0;
        }
        let fail_on = self.options.fail_on.or(self.policy.config.fail_on).unwrap_or(Severity::High);
        Ok(summary::report(outcome, &ran, fail_on))
    }

    fn run_audit(&self, audit: &dyn Audit, rules: &[&'static Rule]) -> Result<Outcome> {
        let cx = self.context();
        let Some(focus) = self.focus_for(audit, rules) else {
            let mut outcome = Outcome::default();
            cx.skip_unread(rules, &mut outcome);
            return Ok(outcome);
        };
        let mut outcome = audit.check(&cx, &focus)?;
        cx.skip_unread(rules, &mut outcome);
        let mut outcome = self.apply_config(outcome, cx.snapshot);
        for base in self.bases() {
            self.subtract(audit, base, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// How much an audit has to check. `None` if the change cannot give it a new finding.
    fn focus_for(&self, audit: &dyn Audit, rules: &[&'static Rule]) -> Option<Focus<'_>> {
        let is_only_about_content = rules.iter().all(|rule| rule.input == RuleInput::Content);
        if self.options.exhaustive || !is_only_about_content {
            return Some(Focus::Everything);
        }
        // A new finding is one that every base lacks, so any one base is enough to narrow the search.
        let Some(nearest) = self.bases().iter().min_by_key(|base| base.change.files().len()) else {
            return Some(Focus::Everything);
        };
        let is_affected = self.bases().iter().all(|base| audit.is_affected_by(&base.change, &self.context()));
        if is_affected { Some(Focus::NewSince(nearest)) } else { None }
    }

    /// Drops the findings in excluded files, then applies the other settings.
    fn apply_config(&self, mut outcome: Outcome, snapshot: &Snapshot) -> Outcome {
        outcome.findings.retain(|finding| !self.policy.config.exclude.matches(&finding.location.path));
        self.apply_settings(outcome, snapshot)
    }

    /// Applies the selection, `[rules]` and the inline ignores, then sorts and numbers what remains.
    fn apply_settings(&self, mut outcome: Outcome, snapshot: &Snapshot) -> Outcome {
        let config = &self.policy.config;
        outcome.skips.retain(|skip| self.wanted.contains(&skip.rule));
        let findings = &mut outcome.findings;
        findings.retain(|finding| self.wanted.contains(&finding.rule));
        summary::sort_and_deduplicate(findings);
        suppress::apply(findings, snapshot, self.context().parsed);
        let mut seen = rustc_hash::FxHashMap::<_, usize>::default();
        for finding in findings {
            finding.severity =
                config.setting_for(finding.rule).and_then(RuleSetting::severity).unwrap_or(finding.severity);
            let count =
                seen.entry((finding.rule.id, finding.location.path.clone(), finding.subject.clone())).or_default();
            finding.occurrence = *count;
            *count += 1;
        }
        outcome
    }

    fn mark_agent_docs(&self, findings: &mut [Finding]) {
        // Listing the docs would slow a hook that has nothing to say.
        if findings.iter().all(Finding::is_note) {
            return;
        }
        let agent_docs = classify::agent_docs(&self.scope.snapshot, &self.policy.config);
        for finding in findings {
            finding.is_in_agent_doc = agent_docs.contains(&finding.location.path.as_str());
        }
    }
}
