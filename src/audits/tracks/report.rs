//! The report of `trueup audit tracks`.

use anstyle::Style;
use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::RegistrySummary;
use super::health::{Dimension, OverallHealth, Tally, TracksHealth};
use super::model::RegistryLayout;
use crate::base::wording::{counted, printable, printable_lines};
use crate::finding::{Finding, Report, Safety, Severity};
use crate::formats;
use crate::output::json;
use crate::output::json::JsonReport;
use crate::output::palette::{BAD, GOOD, NOTE, WARNING};
use crate::output::table::Table;

pub struct TracksReport<'a> {
    pub registry: RegistrySummary,
    /// The commit, if it is not the work tree that was audited.
    pub revision: Option<String>,
    /// Who is using the merge lock.
    pub lock_holder: Option<String>,
    /// What is wrong now, after any repairs.
    pub report: &'a Report,
    pub health: TracksHealth,
    pub repaired: Vec<Finding>,
    /// Why a repair that was tried did not hold, by the finding's fingerprint.
    pub setbacks: FxHashMap<String, String>,
}

impl TracksReport<'_> {
    fn setback(&self, finding: &Finding) -> Option<&String> {
        // A fingerprint is a hash, which is not worth computing for nothing.
        if self.setbacks.is_empty() {
            return None;
        }
        self.setbacks.get(&finding.fingerprint())
    }

    /// Whether a person must act or decide.
    fn is_escalated(&self, finding: &Finding) -> bool {
        !finding.has_fix(Safety::Safe) || self.setback(finding).is_some()
    }

    fn escalations(&self) -> usize {
        self.report.problems().filter(|finding| self.is_escalated(finding)).count()
    }
}

pub fn text(tracks_report: &TracksReport, notes: bool) -> String {
    let shown = tracks_report.report.findings.iter().filter(|finding| notes || !finding.is_note());
    let mut open: Vec<_> = shown.collect();
    open.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.rule.number));
    let repaired = tracks_report.repaired.iter().map(|finding| {
        let done = finding.fix.iter().map(|fix| format!("repair: {}", fix.summary));
        entry("FIXED", GOOD, finding, done)
    });
    let findings: String = repaired.chain(open.into_iter().map(|finding| open_entry(tracks_report, finding))).collect();
    let sections = [
        heading(tracks_report),
        table(&tracks_report.health),
        findings,
        crate::output::text::skips(tracks_report.report),
        closing(tracks_report, notes),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

fn heading(tracks_report: &TracksReport) -> String {
    let layout = match tracks_report.registry.layout {
        RegistryLayout::PerTrack => "per-track",
        RegistryLayout::Central => "central (legacy)",
    };
    let at =
        tracks_report.revision.as_ref().map(|revision| format!(", at {}", printable(revision))).unwrap_or_default();
    let lock =
        tracks_report.lock_holder.as_ref().map(|holder| format!("The merge lock is held by {}.\n", printable(holder)));
    format!(
        "{} in the {layout} layout{at}\n{}",
        counted(tracks_report.registry.track_count, "track"),
        lock.unwrap_or_default()
    )
}

fn table(health: &TracksHealth) -> String {
    let mut table = Table::new(["Dimension", "Checks", "Pass", "Warn", "Fail", "Skip"]).align_right(1..6);
    let rows = health.dimensions.iter().map(|(dimension, tally)| (dimension.title(), tally));
    for (title, tally) in rows.chain([("Total", &health.total)]) {
        let counts = [tally.checks, tally.passed, tally.warned, tally.failed, tally.skipped];
        table.row(std::iter::once(title.to_owned()).chain(counts.map(|count| count.to_string())));
    }
    table.render()
}

fn open_entry(tracks_report: &TracksReport, finding: &Finding) -> String {
    let (status, colour) = match finding.severity {
        Severity::Critical | Severity::High => ("FAIL", BAD),
        Severity::Medium | Severity::Low => ("WARN", WARNING),
        Severity::Note => ("NOTE", NOTE),
    };
    let repair = finding.fix.as_ref().map(|fix| match (tracks_report.setback(finding), fix.safety) {
        (Some(cause), _) => format!("could not {}: {cause}", fix.summary),
        (None, Safety::Safe) => format!("`--fix` will {}", fix.summary),
        (None, Safety::Unsafe) => format!("`--fix --unsafe` would {}", fix.summary),
    });
    let mut advice: Vec<_> = finding.help.iter().cloned().chain(repair).collect();
    if !finding.is_note()
        && tracks_report.is_escalated(finding)
        && let Some(first) = advice.first_mut()
    {
        first.insert_str(0, "ESCALATE: ");
    }
    entry(status, colour, finding, advice)
}

fn entry(status: &str, colour: Style, finding: &Finding, advice: impl IntoIterator<Item = String>) -> String {
    let style = colour.bold();
    let (number, location) = (finding.rule.number.unwrap_or_default(), &finding.location);
    let place = format!("{}:{}", printable(&location.path), location.start.line);
    let details = std::iter::once(finding.message.clone()).chain(advice);
    let details: String =
        details.map(|text| format!("    {}\n", printable_lines(&text).replace('\n', "\n    "))).collect();
    format!("{style}[{status}]{style:#} {number} {}  {place}\n{details}", finding.rule.id)
}

fn closing(tracks_report: &TracksReport, notes: bool) -> String {
    let escalations = tracks_report.escalations();
    let mut lines = vec![format!("Repairs applied: {}", tracks_report.repaired.len())];
    let on_offer = tracks_report.report.problems().count() - escalations;
    if on_offer > 0 {
        lines.push(format!("Repairs on offer: {on_offer} (`--fix` applies them)"));
    }
    lines.push(format!("Escalations: {escalations}"));
    let note_count = tracks_report.report.count(Severity::Note);
    if note_count > 0 && !notes {
        lines.push(format!("Notes: {note_count} (`--notes` shows them)"));
    }
    let (verdict, colour) = match tracks_report.health.verdict {
        OverallHealth::Healthy => ("HEALTHY", GOOD),
        OverallHealth::Degraded => ("DEGRADED", WARNING),
        OverallHealth::Critical => ("CRITICAL", BAD),
    };
    let style = colour.bold();
    format!("{}\nOverall: {style}{verdict}{style:#}\n", lines.join("\n"))
}

#[derive(Serialize)]
struct TracksJson {
    #[serde(flatten)]
    report: JsonReport,
    layout: RegistryLayout,
    tracks: usize,
    dimensions: Vec<DimensionRow>,
    total: Tally,
    repaired: Vec<json::JsonFinding>,
    escalations: usize,
    verdict: OverallHealth,
}

#[derive(Serialize)]
struct DimensionRow {
    name: Dimension,
    #[serde(flatten)]
    tally: Tally,
}

pub fn json(tracks_report: &TracksReport) -> Result<String> {
    let TracksHealth { dimensions, total, verdict } = &tracks_report.health;
    let json = TracksJson {
        report: tracks_report.report.into(),
        layout: tracks_report.registry.layout,
        tracks: tracks_report.registry.track_count,
        dimensions: dimensions.iter().map(|(name, tally)| DimensionRow { name: *name, tally: *tally }).collect(),
        total: *total,
        repaired: tracks_report.repaired.iter().map(Into::into).collect(),
        escalations: tracks_report.escalations(),
        verdict: *verdict,
    };
    formats::json::document(&json)
}
