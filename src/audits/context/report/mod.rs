//! The report of `trueup audit context`.

mod json;

use anstyle::Style;

pub use self::json::json;
use super::activity::RECENT_DAYS;
use super::assessment::{Assessment, ScoredDocument, SubjectKind};
use super::score::{Band, Ratio};
use crate::base::wording::{counted, printable};
use crate::finding::{Report, Safety};
use crate::output::palette::{BAD, BOLD, GOOD, WARNING};
use crate::output::table::{Cell, Table};

const NO_CONTEXT: &str = "There is no codified context in `.claude/context/`.";
const NOT_APPLICABLE: &str = "n/a";

/// `edits` is the diff of the fixes on offer.
pub fn text(assessment: &Assessment, report: &Report, edits: &str) -> String {
    let opening = match assessment.subject.kind {
        SubjectKind::CodifiedContext => String::new(),
        SubjectKind::AgentDocs if assessment.documents.is_empty() && assessment.gaps.is_empty() => {
            return format!("{NO_CONTEXT}\nThere are no agent docs, such as AGENTS.md, to score instead.\n");
        }
        SubjectKind::AgentDocs => format!("{NO_CONTEXT} The agent docs are scored instead.\n\n"),
    };
    let overall = assessment.overall().map_or(NOT_APPLICABLE.to_owned(), |score| {
        let (style, band) = (style_of(Some(score.band())), score.band());
        format!("{style}{} {}{style:#} ({})", score.rounded(), name_of(band), meaning_of(band))
    });
    let gaps: String = assessment.gaps.iter().map(|gap| format!("note: {}\n", printable(gap))).collect();
    let sections = [
        ("Per-Document Staleness Scores", scores(assessment) + &gaps),
        ("Stale References", stale_references(assessment)),
        ("Subsystems with Outdated Docs", outdated(assessment)),
        ("Remediation", remediation(assessment, edits)),
        ("Not Checked", crate::output::text::skips(report)),
    ];
    let shown = sections.into_iter().filter(|(_, body)| !body.is_empty());
    let sections: String = shown.map(|(title, body)| format!("\n{BOLD}{title}{BOLD:#}\n{body}")).collect();
    format!("{opening}{BOLD}Overall Health Score{BOLD:#}: {overall}\n{sections}")
}

fn scores(assessment: &Assessment) -> String {
    let mut table =
        Table::new(["Document", "Age", "Paths", "Coverage", "Commands", "Score", "Status"]).align_right(1..6);
    for ScoredDocument { path, measures } in &assessment.documents {
        let cell = |text: Option<String>, band| Cell::styled(text.as_deref().unwrap_or(NOT_APPLICABLE), style_of(band));
        let score = measures.score();
        let band = score.map(|score| score.band());
        table.row([
            assessment.subject.name(path).into(),
            cell(measures.age_days.map(|days| format!("{days}d")), measures.age_band()),
            cell(percent(measures.paths), measures.paths_band()),
            cell(percent(measures.coverage), measures.coverage_band()),
            cell(percent(measures.commands), measures.commands_band()),
            cell(score.map(|score| score.rounded().to_string()), band),
            cell(Some(band.map_or("nothing to check", name_of).to_owned()), band),
        ]);
    }
    table.render()
}

/// Rounded, but never up to 100 while something is broken.
fn percent(ratio: Ratio) -> Option<String> {
    let highest = if ratio.broken() == 0 { 100.0 } else { 99.0 };
    ratio.percent().map(|percent| format!("{}%", percent.round().min(highest)))
}

fn stale_references(assessment: &Assessment) -> String {
    if assessment.stale.is_empty() {
        return "None.\n".to_owned();
    }
    let tally = |ScoredDocument { path, measures }: &ScoredDocument| {
        let (name, paths) = (printable(assessment.subject.name(path)), measures.paths);
        if paths.broken() == 0 {
            return None;
        }
        Some(format!("{name}: {} of {} referenced paths are broken\n", paths.broken(), paths.total))
    };
    let mut table = Table::new(["Priority", "Category", "Document", "Reference"]);
    for drift in &assessment.stale {
        let location = &drift.finding.location;
        let place = format!("{}:{}", assessment.subject.name(&location.path), location.start.line);
        table.row([drift.priority.name(), drift.category.name(), &place, &drift.finding.subject]);
    }
    // These are too long for a column.
    let details = assessment.stale.iter().map(|drift| {
        let lines = drift.finding.message.lines().map(|line| format!("    {}\n", printable(line)));
        format!("{}    suggested: {}\n", lines.collect::<String>(), printable(&drift.suggestion()))
    });
    let rendered = table.render();
    let rows = rendered.split_inclusive('\n').zip(std::iter::once(String::new()).chain(details));
    rows.map(|(row, details)| format!("{row}{details}")).chain(assessment.documents.iter().filter_map(tally)).collect()
}

fn outdated(assessment: &Assessment) -> String {
    if assessment.outdated.is_empty() {
        return if assessment.has_history { "None.\n" } else { "Not known without history.\n" }.to_owned();
    }
    let mut table = Table::new(["Subsystem", "Doc to update", &format!("Changed in the last {RECENT_DAYS} days")]);
    for area in &assessment.outdated {
        table.row([area.name.as_str(), assessment.subject.name(&area.doc), &area.sample()]);
    }
    table.render()
}

fn remediation(assessment: &Assessment, edits: &str) -> String {
    let mut out: String = assessment.documents.iter().filter_map(|document| advice_for(assessment, document)).collect();
    let with = |safety| assessment.stale.iter().filter(|drift| drift.finding.has_fix(safety)).count();
    let (proven, guessed) = (with(Safety::Safe), with(Safety::Unsafe));
    if proven + guessed > 0 {
        out += &format!(
            "Proposed edits, not applied ({proven} proven, {guessed} guessed):\n{edits}\
             `trueup audit context --fix` asks about each. With no terminal it applies the proven ones, and with \
             `--unsafe` all.\n"
        );
    }
    out
}

/// What would make a document green again.
fn advice_for(assessment: &Assessment, ScoredDocument { path, measures }: &ScoredDocument) -> Option<String> {
    let when = match measures.score()?.band() {
        Band::Green => return None,
        Band::Yellow => "schedule",
        Band::Red => "do now",
    };
    let mut steps = Vec::new();
    for (ratio, verb, noun) in [
        (measures.paths, "correct", "path"),
        (measures.commands, "correct", "command"),
        (measures.coverage, "update the docs of", "changed subsystem"),
    ] {
        if ratio.broken() > 0 {
            steps.push(format!("{verb} {}", counted(ratio.broken(), noun)));
        }
    }
    if let Some(days) = measures.age_days
        && measures.age_band() != Some(Band::Green)
    {
        steps.push(format!(
            "reread it and commit what has changed in the {} since its last commit",
            counted(days as usize, "day")
        ));
    }
    Some(format!("{} ({when}): {}\n", printable(assessment.subject.name(path)), steps.join("; ")))
}

fn name_of(band: Band) -> &'static str {
    match band {
        Band::Green => "Green",
        Band::Yellow => "Yellow",
        Band::Red => "Red",
    }
}

fn meaning_of(band: Band) -> &'static str {
    match band {
        Band::Green => "healthy",
        Band::Yellow => "needs attention",
        Band::Red => "stale",
    }
}

fn style_of(band: Option<Band>) -> Style {
    match band {
        Some(Band::Green) => GOOD,
        Some(Band::Yellow) => WARNING,
        Some(Band::Red) => BAD,
        None => Style::new(),
    }
}
