//! Output formats. They map a report to text and decide nothing.

pub mod github;
pub mod json;
pub mod markdown;
pub mod palette;
pub mod rules;
pub mod sarif;
pub mod table;
pub mod text;

use anyhow::Result;

use crate::base::wording::counted;
use crate::finding::{Finding, Report, Severity};

#[derive(Debug, Default, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// For people, like a compiler's messages
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    Markdown,
}

/// JSON always includes notes; the other formats only if `notes` is set.
pub fn render(report: &Report, format: Format, notes: bool) -> Result<String> {
    Ok(match format {
        Format::Text => text::render(report, &text::Style { notes, ..text::Style::default() }),
        Format::Json => json::render(report)?,
        Format::Sarif => sarif::render(report, notes, None)?,
        Format::Github => github::render(report, notes),
        Format::Markdown => markdown::render(report, notes),
    })
}

/// The findings to show, for a format whose reader may see only the first few.
fn worst_first(report: &Report, notes: bool) -> Vec<&Finding> {
    let mut shown: Vec<_> = report.findings.iter().filter(|found| notes || !found.is_note()).collect();
    shown.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    shown
}

/// A finding's lines of help, each marked as such.
fn advice(finding: &Finding) -> impl Iterator<Item = String> {
    text::advice(finding, &text::Style::default()).map(|advice| format!("help: {advice}"))
}

/// Such as `3 findings (1 high, 2 medium)`, notes aside.
pub fn tally(report: &Report) -> String {
    let counts = Severity::WORST_FIRST
        .into_iter()
        .filter(|severity| *severity > Severity::Note)
        .map(|severity| (report.count(severity), severity));
    let parts: Vec<_> =
        counts.clone().filter(|(count, _)| *count > 0).map(|(count, severity)| format!("{count} {severity}")).collect();
    match counts.map(|(count, _)| count).sum() {
        0 => "no findings".to_owned(),
        total => format!("{} ({})", counted(total, "finding"), parts.join(", ")),
    }
}
