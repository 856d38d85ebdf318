//! Findings in the manner of a compiler. The colour is stripped unless it goes to a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::summary;
use crate::base::wording::{counted, printable, printable_lines};
use crate::finding::{Finding, Location, Report, Safety, Severity, group_by_cause};

/// The most places that one entry lists besides its first.
const MOST_PLACES: usize = 200;

pub struct Style {
    /// Whether notes are listed, or only counted.
    pub notes: bool,
    /// The command that applies a fix in this scope.
    pub fix_command: String,
}

pub fn render(report: &Report, style: &Style) -> String {
    let mut skips = skips(report);
    let tables = summary::tables(report);
    if !skips.is_empty() && !tables.is_empty() {
        skips.push('\n');
    }
    format!("{}{skips}{tables}{}", findings(&report.findings, style), closing(report, style))
}

/// The totals, and what to run next.
pub fn closing(report: &Report, style: &Style) -> String {
    verdict(report, style) + &summary::next_steps(report, &style.fix_command)
}

fn verdict(report: &Report, style: &Style) -> String {
    summary::verdict(report, if style.notes { 0 } else { report.count(Severity::Note) })
}

/// A line for each finding, in the form that editors and `grep` know.
pub fn render_concise(report: &Report, style: &Style) -> String {
    let line = |finding: &Finding| {
        let Finding { location: Location { path, start, .. }, severity, rule, message, .. } = finding;
        let headline = message.lines().next().unwrap_or_default();
        let line = format!("{path}:{}:{}: {severity}[{}]: {headline}", start.line, start.column, rule.id);
        format!("{}\n", printable(&line))
    };
    let lines: String = report.findings.iter().filter(|finding| style.notes || !finding.is_note()).map(line).collect();
    format!("{lines}{}{}", skips(report), verdict(report, style))
}

/// An entry for each cause.
pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>, style: &Style) -> String {
    let shown = findings.into_iter().filter(|finding| style.notes || !finding.is_note());
    group_by_cause(shown, |finding| finding).iter().map(|group| entry(group[0], &group[1..], style) + "\n\n").collect()
}

/// One line for each reason that something was not checked.
pub fn skips(report: &Report) -> String {
    let line = |(reason, rules): (&str, Vec<&str>)| {
        let names =
            if rules.len() > 4 { format!("{} and {} more", rules[0], rules.len() - 1) } else { rules.join(", ") };
        format!("skipped ({}): {}\n", printable(&names), printable(reason))
    };
    report.skips().into_iter().map(line).collect()
}

/// One finding in full, with the places of the others that have its cause.
fn entry(finding: &Finding, others: &[&Finding], style: &Style) -> String {
    let level = match finding.severity {
        Severity::Critical | Severity::High => Level::ERROR,
        Severity::Medium | Severity::Low => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let id = finding
        .rule
        .number
        .map_or_else(|| finding.rule.id.to_owned(), |number| format!("{} {number}", finding.rule.id));
    let (headline, detail) = finding.message.split_once('\n').unwrap_or((&finding.message, ""));
    let title = level.with_name(finding.severity.name()).primary_title(printable(headline)).id(printable(&id));
    let mut group = with_location(Group::with_title(title), finding);
    if !detail.is_empty() {
        group = group.element(Level::NOTE.no_name().message(printable_lines(detail)));
    }
    if !others.is_empty() {
        group = group.element(Level::NOTE.no_name().message(printable_lines(&other_places(finding, others))));
    }
    let advice = advice(finding, &style.fix_command).map(|advice| Level::HELP.message(printable_lines(&advice)));
    Renderer::styled().render(&[group.elements(advice)])
}

/// A row for each file, and one more wherever the findings differ.
fn other_places(first: &Finding, others: &[&Finding]) -> String {
    let mut text = format!("the same cause in {}:", counted(others.len(), "more place"));
    let listed = &others[..others.len().min(MOST_PLACES)];
    let share_a_row = |a: &&Finding, b: &&Finding| {
        a.location.path == b.location.path && differences(first, a) == differences(first, b)
    };
    for row in listed.chunk_by(share_a_row) {
        let lines: Vec<_> = row.iter().map(|finding| finding.location.start.line.to_string()).collect();
        text += &format!("\n{}:{}", printable(&row[0].location.path), lines.join(", "));
        let differences = differences(first, row[0]);
        if !differences.is_empty() {
            text += &format!(" ({})", printable(&differences.join(", ")));
        }
    }
    if listed.len() < others.len() {
        text += &format!("\nand {} more; `trueup check --format concise` lists all", others.len() - listed.len());
    }
    text
}

/// What the first finding's entry says that does not hold for the other.
fn differences(first: &Finding, other: &Finding) -> Vec<String> {
    let kind_of_fix = |finding: &Finding| match finding.fix.as_ref().map(|fix| fix.safety) {
        Some(Safety::Safe) => "safe fix",
        Some(Safety::Unsafe) => "the fix is a guess",
        None => "no fix",
    };
    let mut differences = Vec::new();
    if other.subject != first.subject {
        differences.push(format!("`{}`", other.subject));
    }
    if other.rule != first.rule {
        differences.push(other.rule.id.to_owned());
    }
    if other.severity != first.severity {
        differences.push(other.severity.to_string());
    }
    if kind_of_fix(other) != kind_of_fix(first) {
        differences.push(kind_of_fix(other).to_owned());
    }
    if other.fix.is_none() && other.help != first.help {
        differences.extend(other.help.clone());
    }
    differences
}

/// The finding's help, then a line that offers its fix.
pub(super) fn advice(finding: &Finding, fix_command: &str) -> impl Iterator<Item = String> + use<> {
    // A note is fixed only for whoever asks for its rule.
    let selection = if finding.is_note() { format!(" --select {}", finding.rule.id) } else { String::new() };
    let fix = finding.fix.as_ref().map(|fix| match fix.safety {
        Safety::Safe => format!("`{fix_command}{selection}` will {}", fix.summary),
        Safety::Unsafe => format!("`{fix_command}{selection} --unsafe` would {}", fix.summary),
    });
    finding.help.clone().into_iter().chain(fix)
}

fn with_location<'a>(group: Group<'a>, finding: &'a Finding) -> Group<'a> {
    let Location { path, start, end, .. } = &finding.location;
    let line = finding.source_line.as_deref().unwrap_or_default();
    if line.is_empty() || start == end {
        return group.element(Origin::path(printable(path)).line(start.line).char_column(start.column));
    }
    // Spelling out a control character lengthens the line, so measure what is shown.
    let shown_offset =
        |column: usize| printable(&line.chars().take(column.saturating_sub(1)).collect::<String>()).len();
    let from = shown_offset(start.column);
    let to = shown_offset(if end.line == start.line { end.column } else { usize::MAX }).max(from);
    let mark = AnnotationKind::Primary.span(from..to).label(finding.label.as_deref().map(printable));
    group.element(Snippet::source(printable(line)).path(printable(path)).line_start(start.line).annotation(mark))
}
