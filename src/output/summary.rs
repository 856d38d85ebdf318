//! The end of a text report: the findings by file and by rule, and what to run next.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::table::Table;
use crate::base::wording::{counted, printable};
use crate::commands;
use crate::finding::{Finding, Report, Safety, Status, group_by_cause};

/// With these, the whole summary fits a terminal of 25 lines.
const MOST_FILES: usize = 7;
const MOST_RULES: usize = 6;

/// Nothing for a single finding, which is its own summary.
pub(super) fn tables(report: &Report) -> String {
    if report.problems().count() < 2 {
        return String::new();
    }
    let mut by_file = grouped(report, |finding| &finding.location.path);
    by_file.sort_by_key(|(_, findings)| !findings[0].is_in_agent_doc);
    let by_rule = grouped(report, |finding| finding.rule.id);
    format!("{}\n{}\n", table("File", by_file, MOST_FILES), table("Rule", by_rule, MOST_RULES))
}

/// The largest group first.
fn grouped<'a>(report: &'a Report, name_of: impl Fn(&'a Finding) -> &'a str) -> Vec<(&'a str, Vec<&'a Finding>)> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for finding in report.problems() {
        groups.entry(name_of(finding)).or_default().push(finding);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, findings)| Reverse(findings.len()));
    groups
}

fn table(title: &str, mut groups: Vec<(&str, Vec<&Finding>)>, most_rows: usize) -> String {
    let row = |name: &str, findings: &[&Finding]| {
        let with = |safety| findings.iter().filter(|finding| finding.has_fix(safety)).count().to_string();
        [name.to_owned(), findings.len().to_string(), with(Safety::Safe), with(Safety::Unsafe)]
    };
    let rest = if groups.len() > most_rows { groups.split_off(most_rows - 1) } else { Vec::new() };
    let mut table = Table::new([title, "Findings", "Safe fixes", "Guesses"]).align_right(1..4);
    for (name, findings) in &groups {
        table.row(row(name, findings));
    }
    if !rest.is_empty() {
        let findings: Vec<_> = rest.iter().flat_map(|(_, findings)| findings).copied().collect();
        table.row(row(&format!("and {} more", rest.len()), &findings));
    }
    table.render()
}

/// The totals on one line.
pub(super) fn verdict(report: &Report, hidden_notes: usize) -> String {
    let mut line = super::tally(report);
    let causes = group_by_cause(report.problems(), |finding| finding).len();
    if causes < report.problems().count() {
        line += &format!(" from {}", counted(causes, "cause"));
    }
    if report.passed() && causes > 0 {
        line += &format!(", below the failing severity ({})", report.fail_on);
    }
    if hidden_notes > 0 {
        line += &format!("; `--notes` shows {}", counted(hidden_notes, "note"));
    }
    if report.docs_left_out > 0 {
        line += &format!("; {} left out (`trueup why PATH` gives the reason)", counted(report.docs_left_out, "doc"));
    }
    format!("trueup: {line}\n")
}

/// How many findings can be fixed, and by which command.
pub(super) fn next_steps(report: &Report, fix_command: &str) -> String {
    let with = |safety| report.problems().filter(|finding| finding.has_fix(safety)).count();
    let (safe, guessed) = (with(Safety::Safe), with(Safety::Unsafe));
    let by_hand = report.problems().count() - safe - guessed;
    let fix = printable(fix_command);
    let mut steps = String::new();
    if safe + guessed > 0 && skipped_a_command(report) {
        steps += "  first: let the skipped commands run, as said above, since they verify the fixes\n";
    }
    if safe > 0 {
        steps += &format!("  {safe} can be fixed safely: run `{fix}`\n");
    }
    if guessed > 0 {
        steps += &format!("  {guessed} can be fixed by a guess: `{fix} --interactive` shows each and asks\n");
    }
    if by_hand > 0 {
        let can_be_accepted =
            |finding: &Finding| finding.fix.is_none() && crate::engine::baseline::may_accept(finding.rule);
        let accept = if report.problems().any(can_be_accepted) { ", or accepted with `trueup baseline`" } else { "" };
        steps += &format!("  {by_hand} must be mended by hand{accept}\n");
    }
    steps
}

fn skipped_a_command(report: &Report) -> bool {
    report
        .checks
        .iter()
        .any(|check| check.rule.audit() == commands::AUDIT && matches!(check.status, Status::Skipped(_)))
}
