//! The report of `trueup audit tracks`.

use anstyle::Style;
use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::RegistryLayout;
use super::health::{Dimension, OverallHealth, Tally, TracksHealth};
use crate::base::wording::{counted, printable, printable_lines};
use crate::finding::{Finding, Report, Safety, Severity};
use crate::formats;
use crate::output::json;
use crate::output::json::JsonReport;
use crate::output::palette::{BAD, GOOD, NOTE, WARNING};
use crate::output::table::Table;

pub struct Audited<'a> {
    pub layout: RegistryLayout,
    pub tracks: usize,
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

impl Audited<'_> {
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

pub fn text(audited: &Audited, notes: bool) -> String {
    let shown = audited.report.findings.iter().filter(|finding| notes || !finding.is_note());
    let mut open: Vec<_> = shown.collect();
    open.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.rule.number));
    let repaired = audited.repaired.iter().map(|finding| {
        let done = finding.fix.iter().map(|fix| format!("repair: {}", fix.summary));
        entry("FIXED", GOOD, finding, done)
    });
    let findings: String = repaired.chain(open.into_iter().map(|finding| open_entry(audited, finding))).collect();
    let sections = [
        heading(audited),
        table(&audited.health),
        findings,
        crate::output::text::skips(audited.report),
        closing(audited, notes),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

fn heading(audited: &Audited) -> String {
    let layout = match audited.layout {
        RegistryLayout::PerTrack => "per-track",
        RegistryLayout::Central => "central (legacy)",
    };
    let at = audited.revision.as_ref().map(|revision| format!(", at {}", printable(revision))).unwrap_or_default();
    let lock = audited.lock_holder.as_ref().map(|holder| format!("The merge lock is held by {}.\n", printable(holder)));
    format!("{} in the {layout} layout{at}\n{}", counted(audited.tracks, "track"), lock.unwrap_or_default())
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

fn open_entry(audited: &Audited, finding: &Finding) -> String {
    let (status, colour) = match finding.severity {
        Severity::Critical | Severity::High => ("FAIL", BAD),
        Severity::Medium | Severity::Low => ("WARN", WARNING),
        Severity::Note => ("NOTE", NOTE),
    };
    let repair = finding.fix.as_ref().map(|fix| match (audited.setback(finding), fix.safety) {
        (Some(cause), _) => format!("could not {}: {cause}", fix.summary),
        (None, Safety::Safe) => format!("`--fix` will {}", fix.summary),
        (None, Safety::Unsafe) => format!("`--fix --unsafe` would {}", fix.summary),
    });
    let mut advice: Vec<_> = finding.help.iter().cloned().chain(repair).collect();
    if !finding.is_note()
        && audited.is_escalated(finding)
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

fn closing(audited: &Audited, notes: bool) -> String {
    let escalations = audited.escalations();
    let mut lines = vec![format!("Repairs applied: {}", audited.repaired.len())];
    let on_offer = audited.report.problems().count() - escalations;
    if on_offer > 0 {
        lines.push(format!("Repairs on offer: {on_offer} (`--fix` applies them)"));
    }
    lines.push(format!("Escalations: {escalations}"));
    let note_count = audited.report.count(Severity::Note);
    if note_count > 0 && !notes {
        lines.push(format!("Notes: {note_count} (`--notes` shows them)"));
    }
    let (verdict, colour) = match audited.health.verdict {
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

pub fn json(audited: &Audited) -> Result<String> {
    let TracksHealth { dimensions, total, verdict } = &audited.health;
    let json = TracksJson {
        report: audited.report.into(),
        layout: audited.layout,
        tracks: audited.tracks,
        dimensions: dimensions.iter().map(|(name, tally)| DimensionRow { name: *name, tally: *tally }).collect(),
        total: *total,
        repaired: audited.repaired.iter().map(Into::into).collect(),
        escalations: audited.escalations(),
        verdict: *verdict,
    };
    formats::json::document(&json)
}
