//! Workflow commands, which GitHub Actions shows as annotations.

use super::{advice, tally, text, worst_first};
use crate::base::wording::{printable, printable_lines};
use crate::finding::{Finding, Location, Report, Severity};

/// The runner annotates only the first ten of each level, so the worst come first.
pub fn render(report: &Report, fix_command: &str) -> String {
    let annotations: String =
        worst_first(report).into_iter().map(|found| annotation(found, report, fix_command)).collect();
    format!("{annotations}{}trueup: {}\n", text::skips(report), tally(report))
}

/// An annotation of the run itself.
pub fn warning(message: &str) -> String {
    format!("::warning title=trueup::{}\n", escape_message(message))
}

fn annotation(finding: &Finding, report: &Report, fix_command: &str) -> String {
    let level = match finding.severity {
        Severity::Note => "notice",
        Severity::Low | Severity::Medium if finding.severity >= report.fail_on => "error",
        Severity::Low => "notice",
        Severity::Medium => "warning",
        Severity::High | Severity::Critical => "error",
    };
    let Location { path, start, end, .. } = &finding.location;
    let mut place = format!("file={},line={},endLine={}", escape_property(path), start.line, end.line);
    if start.line == end.line {
        place += &format!(",col={},endColumn={}", start.column, end.column);
    }
    let title = escape_property(&format!("{} ({})", finding.rule.id, finding.severity));
    // The log shows nothing but the message, so that repeats the place.
    let located = format!("{}:{}:{}: {}", printable(path), start.line, start.column, finding.message);
    let lines: Vec<_> = std::iter::once(located).chain(advice(finding, fix_command)).collect();
    format!("::{level} {place},title={title}::{}\n", escape_message(&lines.join("\n")))
}

fn escape_message(text: &str) -> String {
    escape(&printable_lines(text))
}

fn escape_property(text: &str) -> String {
    printable(&escape(text)).replace(':', "%3A").replace(',', "%2C")
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
