//! Turning what the rules found into a report.

use std::cmp::Reverse;

use crate::base::limits;
use crate::finding::{Check, Finding, Outcome, Report, Rule, Severity, Status};

/// `ran` are the rules that had something to check. One that skipped anything is not listed as passed.
pub(super) fn report(outcome: Outcome, ran: &[&'static Rule], fail_on: Severity) -> Report {
    let Outcome { mut findings, skips, docs_left_out } = within_limit(outcome);
    sort(&mut findings);
    let mut checks: Vec<_> =
        skips.into_iter().map(|skip| Check { rule: skip.rule, status: Status::Skipped(skip.reason) }).collect();
    for rule in ran {
        if findings.iter().any(|finding| finding.rule == *rule && !finding.is_note()) {
            checks.push(Check { rule, status: Status::Failed });
        } else if !checks.iter().any(|check| check.rule == *rule) {
            checks.push(Check { rule, status: Status::Passed });
        }
    }
    checks.sort_by(|a, b| (a.rule.id, &a.status).cmp(&(b.rule.id, &b.status)));
    checks.dedup_by(|a, b| a.rule == b.rule && a.status == b.status);
    Report { findings, checks, fail_on, docs_left_out }
}

/// Past the limit the most severe findings are kept, so that a run which fails still fails.
fn within_limit(mut outcome: Outcome) -> Outcome {
    if outcome.findings.len() > limits::FINDINGS {
        outcome.findings.sort_by_key(|finding| Reverse(finding.severity));
        let cut = outcome.findings.split_off(limits::FINDINGS);
        let (count, limit, path) = (cut.len(), limits::FINDINGS, &cut[0].location.path);
        let reason = format!("{count} more findings, from `{path}` on, are past the limit of {limit} in a report");
        outcome.skip(cut[0].rule, reason);
    }
    outcome
}

pub(super) fn sort_and_deduplicate(findings: &mut Vec<Finding>) {
    sort(findings);
    findings.dedup_by(|a, b| sort_key(a) == sort_key(b));
}

fn sort(findings: &mut [Finding]) {
    findings.sort_by(|a, b| sort_key(a).cmp(&sort_key(b)));
}

fn sort_key(finding: &Finding) -> impl Ord + '_ {
    (&finding.location, finding.rule.id, &finding.subject, &finding.message)
}
