//! SARIF 2.1.0, in the form that GitHub's code scanning accepts.

use std::collections::BTreeMap;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::json;
use serde_sarif::sarif::{
    self, ArtifactLocation, Invocation, Message, MultiformatMessageString, Notification, PhysicalLocation, PropertyBag,
    Region, ReportingConfiguration, ReportingDescriptor, ReportingDescriptorReference, ResultColumnKind, ResultLevel,
    Run, RunAutomationDetails, Sarif, ToolComponent, Version,
};

use super::{advice, rules, worst_first};
use crate::base::repo_path;
use crate::base::wording::printable_lines;
use crate::finding::{Finding, Location, Report, Rule, Severity, Status};
use crate::formats;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// Code scanning refuses a whole run that has more.
const MOST_RESULTS: usize = 25_000;
const DESCRIPTION_CHARACTERS: usize = 1024;
const ENCODED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Code scanning keeps a separate set of alerts for each `category`.
pub fn render(report: &Report, category: Option<&str>) -> Result<String> {
    render_at_most(MOST_RESULTS, report, category)
}

fn render_at_most(results: usize, report: &Report, category: Option<&str>) -> Result<String> {
    let mut findings = worst_first(report);
    let left_out = findings.len().saturating_sub(results);
    findings.truncate(results);

    let used = report.checks.iter().map(|check| check.rule).chain(findings.iter().map(|finding| finding.rule));
    let rules: Vec<&Rule> = used.map(|rule| (rule.id, rule)).collect::<BTreeMap<_, _>>().into_values().collect();
    let fix_command = super::fix_command("trueup fix", report);
    let results = findings
        .iter()
        .map(|finding| result(finding, rules.partition_point(|rule| rule.id < finding.rule.id), &fix_command));
    let driver = ToolComponent::builder()
        .name(env!("CARGO_PKG_NAME"))
        .version(env!("CARGO_PKG_VERSION"))
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(rules.iter().copied().map(descriptor).collect::<Vec<_>>())
        .build();
    let mut run = Run::builder()
        .tool(driver)
        .column_kind(json!(ResultColumnKind::UnicodeCodePoints))
        .invocations([invocation(report, left_out)])
        .results(results.collect::<Vec<_>>())
        .build();
    // The category is the id up to its last slash.
    run.automation_details =
        category.map(|name| RunAutomationDetails::builder().id(format!("{}/", name.trim_end_matches('/'))).build());
    let log = Sarif::builder().schema(SCHEMA).version(json!(Version::V2_1_0)).runs([run]).build();
    formats::json::document(&log)
}

fn descriptor(rule: &Rule) -> ReportingDescriptor {
    let description = |text: &str| {
        MultiformatMessageString::builder().text(text.chars().take(DESCRIPTION_CHARACTERS).collect::<String>()).build()
    };
    let first_paragraph = rule.explanation.trim().split("\n\n").next().unwrap_or_default();
    let help = format!("{}\n\n{}", rule.summary, rules::help(rule));
    ReportingDescriptor::builder()
        .id(rule.id)
        .short_description(description(rule.summary))
        .full_description(description(format!("{} {first_paragraph}", rule.summary).trim_end()))
        .help(MultiformatMessageString::builder().text(&help).markdown(&help).build())
        .default_configuration(ReportingConfiguration::builder().level(json!(level(rule.severity))).build())
        .properties(PropertyBag::builder().tags([rule.audit().to_owned()]).build())
        .build()
}

fn result(finding: &Finding, rule_index: usize, fix_command: &str) -> sarif::Result {
    let lines: Vec<_> = std::iter::once(finding.message.clone()).chain(advice(finding, fix_command)).collect();
    let properties = BTreeMap::from([
        ("severity".to_owned(), json!(finding.severity)),
        ("subject".to_owned(), json!(repo_path::to_lossy(&finding.subject))),
    ]);
    sarif::Result::builder()
        .rule_id(finding.rule.id)
        .rule_index(rule_index as i64)
        .level(level(finding.severity))
        .message(message(&lines.join("\n")))
        .locations([location(&finding.location)])
        // `primaryLocationLineHash` is left to the upload action, which warns about any value but its own.
        .partial_fingerprints([("trueup/v1".to_owned(), finding.fingerprint())])
        .properties(PropertyBag::builder().additional_properties(properties).build())
        .build()
}

fn location(Location { path, start, end, .. }: &Location) -> sarif::Location {
    let uri = percent_encode(&repo_path::to_bytes(path), ENCODED_IN_A_PATH).to_string();
    let region = Region::builder()
        .start_line(start.line as i64)
        .start_column(start.column as i64)
        .end_line(end.line as i64)
        .end_column(end.column as i64)
        .build();
    let file = ArtifactLocation::builder().uri(uri).build();
    let place = PhysicalLocation::builder().artifact_location(file).region(region).build();
    sarif::Location::builder().physical_location(place).build()
}

/// Carries what was not checked or not listed.
fn invocation(report: &Report, left_out: usize) -> Invocation {
    let skips = report.checks.iter().filter_map(|check| {
        let Status::Skipped(reason) = &check.status else { return None };
        let rule = ReportingDescriptorReference::builder().id(check.rule.id).build();
        let text = message(&format!("skipped: {reason}"));
        Some(Notification::builder().level("note").associated_rule(rule).message(text).build())
    });
    let mut notifications: Vec<_> = skips.collect();
    if left_out > 0 {
        let text = format!("over the limit of {MOST_RESULTS} results; the {left_out} least severe are left out");
        notifications.push(Notification::builder().level("warning").message(&text).build());
    }
    Invocation::builder().execution_successful(true).tool_execution_notifications(notifications).build()
}

/// Even in a plain message, `{0}` is a placeholder unless its braces are doubled, and `[text](target)`
/// is a link unless its brackets are escaped.
fn message(text: &str) -> Message {
    let text = printable_lines(text).replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        return Message::from(&text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]"));
    }
    Message::from(&text)
}

fn level(severity: Severity) -> ResultLevel {
    match severity {
        Severity::Critical | Severity::High => ResultLevel::Error,
        Severity::Medium => ResultLevel::Warning,
        Severity::Low | Severity::Note => ResultLevel::Note,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_the_least_severe_are_left_out_and_counted() {
        static RULE: Rule = Rule { id: "docs/example", ..Rule::DEFAULTS };
        let finding = |severity: Severity| {
            Finding::new(&RULE, Location::file(severity.name()), "subject", "message").with_severity(severity)
        };
        let findings = [Severity::Low, Severity::Critical, Severity::Medium].map(finding).to_vec();
        let report = Report { findings, checks: Vec::new(), fail_on: Severity::High, docs_left_out: 0 };
        let log = render_at_most(1, &report, None).unwrap();
        assert_eq!(log.matches(r#""uri""#).count(), 1);
        assert!(log.contains(r#""uri": "critical""#) && log.contains("the 2 least severe are left out"), "{log}");
    }
}
