//! What all the hooks have in common: the checks to leave out, and how they speak.

use std::path::Path;

use anyhow::Result;

use crate::audits::kit::environment::Environment;
use crate::base::wording::printable;
use crate::engine::{Options, Policy, Run, Scope, Selection, Trigger, Workspace};
use crate::finding::{Finding, Report, RuleInput};
use crate::git::{Repo, scratch};
use crate::output::text;
use crate::{commands, output};

/// Names the audits or rules to leave out of one hook call, or `all`.
const SKIP_VARIABLE: &str = "TRUEUP_SKIP";
/// Findings that stop nothing are shown up to this number.
const MOST_SHOWN: usize = 50;

pub(super) struct Call {
    pub repo: Repo,
    pub environment: Environment,
    options: Options,
}

impl Call {
    /// `None` if the user asked to skip everything.
    pub fn start(directory: &Path, trigger: Trigger) -> Result<Option<Self>> {
        let skipped = std::env::var(SKIP_VARIABLE).unwrap_or_default();
        let ignore: Vec<_> =
            skipped.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        if ignore.iter().any(|name| name == "all") {
            return Ok(None);
        }
        let workspace = Workspace::new(Repo::discover(directory)?);
        let repo = workspace.repo().clone();
        scratch::clear_leftovers(&repo);
        let options = Options { selection: Selection { select: Vec::new(), ignore }, trigger, ..Options::default() };
        Ok(Some(Self { environment: workspace.hook_environment(), repo, options }))
    }

    /// The variable outlives one config: it may be exported, and each pushed ref has its own commands.
    pub fn options_under(&self, policy: &Policy) -> Options {
        let is_configured = |name: &str| policy.config.commands.iter().any(|command| command.name() == name);
        let mut options = self.options.clone();
        options.selection.ignore.retain(|name| match name.split_once('/') {
            Some((commands::AUDIT, command)) => is_configured(command),
            _ => true,
        });
        options
    }

    pub fn check(&self, scope: &Scope) -> Result<Report> {
        let policy = Policy::load(&scope.snapshot)?;
        Run::new(&self.repo, scope, &policy, &self.environment, &self.options_under(&policy))?.report()
    }
}

/// All that a passing hook says: one line, or nothing.
pub(super) fn one_line(remarks: &[String]) -> String {
    if remarks.is_empty() { String::new() } else { format!("trueup: {}\n", printable(&remarks.join(". "))) }
}

/// What is worth a word about a report that passed. `check` is the command that shows it in full.
pub(super) fn remarks(report: &Report, check: &str) -> Vec<String> {
    let minor = has_findings(report)
        .then(|| format!("{}, below the failing severity; `{check}` has the details", output::tally(report)));
    let mut skips = report.skips();
    // A command that did not run matters more than a file that was not read.
    skips.sort_by_key(|(_, rules)| !rules.iter().any(|rule| rule.starts_with(commands::AUDIT)));
    let skipped = skips.first().map(|(reason, _)| {
        let mut rules: Vec<_> = skips.iter().flat_map(|(_, rules)| rules).copied().collect();
        rules.dedup();
        match skips.len() {
            1 => format!("skipped ({}): {reason}", rules.join(", ")),
            count => {
                format!("skipped ({}): {reason} (and {} more, which `{check}` lists)", rules.join(", "), count - 1)
            }
        }
    });
    minor.into_iter().chain(skipped).collect()
}

pub(super) fn has_findings(report: &Report) -> bool {
    report.problems().next().is_some()
}

/// The findings, worst first if there are too many to show, and the skips.
pub(super) fn details(report: &Report, fix_command: &str, check: &str) -> String {
    let render = |finding: &Finding| {
        // A finding about the clone belongs to no change, so only a fix of everything sees it.
        let fix_command = if finding.rule.input == RuleInput::Content { fix_command } else { "trueup fix" };
        text::findings([finding], &text::Style { notes: false, fix_command: fix_command.to_owned() })
    };
    let mut shown: Vec<_> = report.problems().collect();
    let mut more = String::new();
    if shown.len() > MOST_SHOWN {
        // A command's failure says why the rest are there, so it is never among those left out.
        shown
            .sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.location.path != crate::config::FILE));
        more = format!("... and {} more, which `{check}` shows\n", shown.split_off(MOST_SHOWN).len());
    }
    format!("{}{more}{}", shown.into_iter().map(render).collect::<String>(), text::skips(report))
}

/// How to get past the findings that stopped `git <verb>`.
pub(super) fn ways_out<'a>(verb: &str, fix: &str, blocking: impl Iterator<Item = &'a Finding>) -> String {
    let mut rules: Vec<_> = blocking.map(|finding| finding.rule).collect();
    rules.sort_by_key(|rule| rule.id);
    rules.dedup();
    let ignore = match rules.iter().find(|rule| rule.audit() != commands::AUDIT) {
        Some(rule) => format!(
            "put `<!-- trueup: ignore {} -->` above the line (in YAML, as a `#` comment), or run `trueup baseline`",
            rule.id
        ),
        None => "use the command's own way to ignore a result, or narrow its `files` in trueup.toml".to_owned(),
    };
    let names: Vec<_> = rules.iter().map(|rule| rule.id).collect();
    format!(
        "  to fix:    {fix}\n  to ignore: {ignore}\n  to skip:   `{SKIP_VARIABLE}={} git {verb}`, or `git {verb} --no-verify` for every hook\n",
        names.join(",")
    )
}
