//! Findings in the manner of a compiler. The colour is stripped unless it goes to a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::base::wording::{counted, printable, printable_lines};
use crate::finding::{Finding, Report, Safety, Severity};

pub struct Style {
    /// Whether notes are listed, or only counted.
    pub notes: bool,
    /// The command that applies a fix in this scope.
    pub fix_command: String,
}

impl Default for Style {
    fn default() -> Self {
        Self { notes: false, fix_command: "trueup fix".to_owned() }
    }
}

pub fn render(report: &Report, style: &Style) -> String {
    let hidden_notes = if style.notes { 0 } else { report.count(Severity::Note) };
    let mut summary = super::tally(report);
    if report.passed() && report.problems().next().is_some() {
        summary += &format!(", below the failing severity ({})", report.fail_on);
    }
    if hidden_notes > 0 {
        summary += &format!("; `--notes` shows {}", counted(hidden_notes, "note"));
    }
    if report.docs_left_out > 0 {
        summary += &format!("; {} left out (`trueup why PATH` gives the reason)", counted(report.docs_left_out, "doc"));
    }
    format!("{}{}trueup: {summary}\n", findings(&report.findings, style), skips(report))
}

pub fn findings<'a>(findings: impl IntoIterator<Item = &'a Finding>, style: &Style) -> String {
    let shown = findings.into_iter().filter(|finding| style.notes || !finding.is_note());
    shown.map(|shown| finding(shown, style) + "\n\n").collect()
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

pub fn finding(finding: &Finding, style: &Style) -> String {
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
    let advice = advice(finding, style).map(|advice| Level::HELP.message(printable_lines(&advice)));
    Renderer::styled().render(&[group.elements(advice)])
}

/// The finding's help, then a line that offers its fix.
pub(super) fn advice(finding: &Finding, style: &Style) -> impl Iterator<Item = String> + use<> {
    let fix = finding.fix.as_ref().map(|fix| match fix.safety {
        Safety::Safe => format!("`{}` will {}", style.fix_command, fix.summary),
        Safety::Unsafe => format!("`{} --unsafe` would {}", style.fix_command, fix.summary),
    });
    finding.help.clone().into_iter().chain(fix)
}

fn with_location<'a>(group: Group<'a>, finding: &'a Finding) -> Group<'a> {
    let crate::finding::Location { path, start, end, .. } = &finding.location;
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
