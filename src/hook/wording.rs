//! What the hooks print.

use std::cmp::Reverse;

use super::call::SKIP_VARIABLE;
use crate::base::wording::printable;
use crate::finding::{Finding, Report, RuleInput, group_by_cause};
use crate::git::{ObjectId, short};
use crate::output::text;
use crate::{commands, config, output};

/// The most causes that a hook shows in full.
const MOST_SHOWN: usize = 50;

/// The commands to suggest, which have the same scope as the hook.
pub(super) struct FollowUp {
    pub check: String,
    pub fix: String,
}

impl FollowUp {
    pub fn for_everything() -> Self {
        Self { check: "trueup check".to_owned(), fix: "trueup fix".to_owned() }
    }

    /// `flags` is, for example, `--staged`.
    pub fn with_flags(flags: &str) -> Self {
        Self { check: format!("trueup check {flags}"), fix: format!("trueup fix {flags}") }
    }

    /// The command that keeps this report's fixes.
    pub fn fix_for(&self, report: &Report) -> String {
        output::fix_command(&self.fix, report)
    }

    /// `fix` has no `--rev`, since it changes the work tree.
    pub fn for_commit(commit: ObjectId, base: Option<ObjectId>) -> Self {
        let since = base.map(|base| format!(" --since {}", short(base))).unwrap_or_default();
        Self { check: format!("trueup check --rev {}{since}", short(commit)), fix: format!("trueup fix{since}") }
    }
}

/// All that a passing hook says: one line, or nothing.
pub(super) fn one_line(remarks: &[String]) -> String {
    if remarks.is_empty() { String::new() } else { format!("trueup: {}\n", printable(&remarks.join(". "))) }
}

/// What to mention of a report that passed: its minor findings and its skips.
pub(super) fn remarks(report: &Report, follow_up: &FollowUp) -> Vec<String> {
    let check = &follow_up.check;
    let mut remarks = Vec::new();
    if has_findings(report) {
        remarks.push(format!("{}, below the failing severity; `{check}` has the details", output::tally(report)));
    }
    let mut skips = report.skips();
    // A command that did not run matters more than a file that was not read.
    skips.sort_by_key(|(_, rules)| Reverse(includes_a_command(rules)));
    if let Some(((reason, _), others)) = skips.split_first() {
        let mut rules: Vec<_> = skips.iter().flat_map(|(_, rules)| rules).copied().collect();
        rules.dedup();
        let mut remark = format!("skipped ({}): {reason}", rules.join(", "));
        if !others.is_empty() {
            remark += &format!(" (and {} more, which `{check}` lists)", others.len());
        }
        remarks.push(remark);
    }
    remarks
}

pub(super) fn includes_a_command(rule_ids: &[&str]) -> bool {
    rule_ids.iter().any(|id| id.starts_with(commands::AUDIT))
}

pub(super) fn has_findings(report: &Report) -> bool {
    report.problems().next().is_some()
}

/// The findings by cause, worst first if there are too many to show, and the skips.
pub(super) fn details(report: &Report, follow_up: &FollowUp) -> String {
    let fix_command = follow_up.fix_for(report);
    let render = |group: &Vec<&Finding>| {
        // A finding about the clone belongs to no change, so only a fix of its whole rule sees it.
        let fix_command = if group[0].rule.input == RuleInput::Content {
            fix_command.clone()
        } else {
            format!("trueup fix --select {} --allow-existing", group[0].rule.id)
        };
        text::findings(group.iter().copied(), &text::Style { notes: false, fix_command })
    };
    let mut shown = group_by_cause(report.problems(), |finding| finding);
    let mut more = String::new();
    if shown.len() > MOST_SHOWN {
        // A command's own failure, which is located in the config, explains its other findings and so goes first.
        shown.sort_by_key(|group| (Reverse(group[0].severity), group[0].location.path != config::FILE));
        let hidden = shown.split_off(MOST_SHOWN).concat().len();
        more = format!("... and {hidden} more, which `{}` shows\n", follow_up.check);
    }
    format!("{}{more}{}", shown.iter().map(render).collect::<String>(), text::skips(report))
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
