//! A self-audit's report, and the trend of past ones.

use super::record::{
    CheckRow, Direction, FindingRecord, FindingStatus, Loop, PastRun, RuleResult, RuleStatus, RunVerdict,
    SelfAuditRecord, Stop, Trend,
};
use crate::base::wording::counted;
use crate::commands;
use crate::finding::{Severity, group_by_cause};
use crate::output::markdown::{code, code_block, escape, prose};
use crate::output::table::Table;

const TREND_HEADER: [&str; 7] = ["Run", "Date", "Findings", "Fixes", "Manual", "Score", "Verdict"];

pub fn markdown(record: &SelfAuditRecord) -> String {
    let run = &record.run;
    let with = |status: FindingStatus| record.findings.iter().filter(move |entry| entry.status == status);
    let learnings = record.learnings.iter().map(|it| format!("- {}: {}\n", code(&it.path), prose(&it.summary)));
    let sections = [
        format!("# Self-audit {}\n\nOf commit {}, on {}.\n", run.run_id, code(&run.commit), run.date),
        section("Verdict", verdict(record)),
        list("Files changed", record.files_changed.iter().map(|path| format!("- {}\n", code(path)))),
        list("Fixes made", with(FindingStatus::Fixed).map(fix)),
        list("Fixes reverted", with(FindingStatus::Reverted).map(|entry| fix(entry) + &cause(entry))),
        list("Manual items", manual_causes(record).iter().map(|group| manual(group))),
        list("Proposed learnings", learnings),
        section("Quality score", scores(record)),
        section(
            "Trend",
            format!(
                "{}\n{}\n",
                table(TREND_HEADER, record.trend.runs.iter().map(trend_row)),
                directions(&record.trend)
            ),
        ),
        section("Checks", checks(record)),
        section("Findings by severity", by_severity(record)),
        section("Input coverage", crate::audits::project::coverage::report::markdown(&record.input_coverage)),
    ];
    sections.join("\n")
}

/// `trueup history`.
pub fn history(trend: &Trend) -> String {
    if trend.runs.is_empty() {
        return "trueup: no self-audit has run in this clone yet\n".to_owned();
    }
    let mut table = Table::new(TREND_HEADER).align_right(2..=4);
    trend.runs.iter().for_each(|run| table.row(trend_row(run)));
    format!("{}\n{}\n", table.render(), directions(trend))
}

/// One line, for showing progress.
pub fn loop_line(finished: &Loop) -> String {
    let (found, fixed) = (counted(finished.finding_count, "finding"), finished.fix_count);
    format!(
        "trueup: loop {}: {found}, {} new, {fixed} fixed; {}\n",
        finished.number,
        finished.new_count,
        finished.outcome.name()
    )
}

fn verdict(record: &SelfAuditRecord) -> String {
    let meaning = match record.verdict {
        RunVerdict::Passed => "The check passes.",
        RunVerdict::Incomplete => "Nothing failed, but a command was not run; `--trust` or `trueup trust` lets it.",
        RunVerdict::Failed => "A failing finding remains, or a fix was not kept.",
        RunVerdict::Aborted => "A critical finding stopped the work.",
    };
    let branch = match &record.run.branch {
        Some(branch) => format!("The branch {} is ready for review; it has not been merged.", code(branch)),
        None => "No branch was made.".to_owned(),
    };
    let mut text = format!("**{}.** {meaning} {branch}\n", record.verdict.name().to_uppercase());
    text += &for_the_reviewer(record);
    for finished in record.loops.iter().filter(|finished| !finished.obstacles.is_empty()) {
        text += &format!("\nLoop {} was {}:\n\n", finished.number, finished.outcome.name());
        text.extend(finished.obstacles.iter().map(|obstacle| item("", "", obstacle)));
    }
    text
}

/// What was changed, what was held back and what is left, each with the command that goes on from there.
fn for_the_reviewer(record: &SelfAuditRecord) -> String {
    let run = &record.run;
    let count = |status| record.findings.iter().filter(|entry| entry.status == status).count();
    let mut items = Vec::new();
    if let Some(branch) = &run.branch {
        let (fixed, files) = (counted(run.fix_count as usize, "finding"), counted(record.files_changed.len(), "file"));
        let diff = code(&format!("git diff {} {branch}", &run.commit[..12]));
        items.push(format!("To review: {fixed} fixed, and {files} changed. {diff} shows it."));
        items.push(what_verified_it(record));
    }
    for (status, title) in [(FindingStatus::Discarded, "Not kept"), (FindingStatus::Reverted, "Reverted")] {
        if count(status) > 0 {
            items.push(format!("{title}: the fixes of {}.", counted(count(status), "finding")));
        }
    }
    let causes = manual_causes(record);
    if !causes.is_empty() {
        let recurring = causes.iter().filter(|group| group.iter().any(|entry| entry.recurring)).count();
        items.push(format!(
            "Left to a person: {} from {}, {recurring} of them recurring. See the manual items.",
            counted(run.manual_count as usize, "finding"),
            counted(causes.len(), "cause"),
        ));
    }
    let list: String = items.iter().map(|item| format!("- {item}\n")).collect();
    if list.is_empty() { list } else { format!("\n{list}") }
}

fn what_verified_it(record: &SelfAuditRecord) -> String {
    let is_a_command_that_passed =
        |check: &&CheckRow| check.rule.starts_with(commands::AUDIT) && check.after.status == RuleStatus::Passed;
    let passed: Vec<_> = record.checks.iter().filter(is_a_command_that_passed).map(|check| code(&check.rule)).collect();
    if passed.is_empty() {
        return "Verified by trueup's own rules alone: no test or linter passed on it.".to_owned();
    }
    format!("Verified by trueup's own rules, and by {}.", passed.join(", "))
}

fn manual_causes(record: &SelfAuditRecord) -> Vec<Vec<&FindingRecord>> {
    group_by_cause(record.findings.iter().filter(|entry| entry.status.needs_a_person()), |entry| &entry.finding)
}

fn scores(record: &SelfAuditRecord) -> String {
    let PastRun { score_before, score_after, .. } = record.run;
    let gain = score_before.zip(score_after).map(|(before, after)| format!(" ({:+.1} points)", after - before));
    let row = |finished: &Loop| {
        [
            finished.number.to_string(),
            finished.finding_count.to_string(),
            finished.new_count.to_string(),
            finished.fix_count.to_string(),
            change(finished.score_before, finished.score_after),
            finished.outcome.name().to_owned(),
        ]
    };
    let reason = match record.stopped {
        Stop::NothingNew => "the last loop found nothing new",
        Stop::SmallGains => "three loops in a row each gained under 2 points",
        Stop::Critical => "a loop had two or more critical findings",
        Stop::LoopLimit => "it reached its limit of loops",
    };
    format!(
        "{}{}\n\n{}\nThe run stopped because {reason}.\n",
        change(score_before, score_after),
        gain.unwrap_or_default(),
        table(["Loop", "Findings", "New", "Fixed", "Score", "Outcome"], record.loops.iter().map(row))
    )
}

fn checks(record: &SelfAuditRecord) -> String {
    let cell = |result: &RuleResult, earlier: Option<&RuleResult>| {
        let status = match result.status {
            RuleStatus::Passed => "pass",
            RuleStatus::Failed => "**FAIL**",
            RuleStatus::Skipped => "skipped",
        };
        let repeats_reason = earlier.is_some_and(|earlier| earlier.reason == result.reason);
        let detail = match (result.tests, &result.reason) {
            (Some(counts), _) => Some(counts.to_string()),
            (None, Some(reason)) if !repeats_reason => Some(escape(&reason.replace('`', ""))),
            (None, _) => None,
        };
        format!("{status}{}", detail.map(|detail| format!(" ({detail})")).unwrap_or_default())
    };
    let rows = record.checks.iter().map(|check| {
        [
            code(&check.rule),
            check.severity.to_string(),
            cell(&check.before, None),
            cell(&check.after, Some(&check.before)),
        ]
    });
    table(["Check", "Severity", "Before", "After"], rows)
}

fn by_severity(record: &SelfAuditRecord) -> String {
    let group = |severity: Severity| {
        let entries: Vec<_> = record.findings.iter().filter(|entry| entry.finding.severity == severity).collect();
        let items: String = entries
            .iter()
            .map(|entry| item("", &format!("{}, {}: ", place(entry), entry.status.name()), &entry.finding.message))
            .collect();
        let title = severity.name()[..1].to_uppercase() + &severity.name()[1..];
        format!("### {title} ({})\n{}{items}", entries.len(), if items.is_empty() { "" } else { "\n" })
    };
    Severity::WORST_FIRST
        .into_iter()
        .filter(|severity| *severity > Severity::Note)
        .map(group)
        .collect::<Vec<_>>()
        .join("\n")
}

fn fix(entry: &FindingRecord) -> String {
    let summary = entry.finding.fix.as_ref().map_or("mended by another fix", |fix| &fix.summary);
    item("", &format!("{}: ", place(entry)), summary)
}

/// The entries share a cause.
fn manual(entries: &[&FindingRecord]) -> String {
    let entry = entries[0];
    let headline = entry.finding.message.lines().next().unwrap_or_default();
    let mut text = item("", &format!("**{}** {}: ", entry.finding.severity, place(entry)), headline);
    if entries.len() > 1 {
        let others: Vec<_> = entries[1..].iter().map(|other| file_and_line(other)).collect();
        text += &format!("  - Also at: {}\n", others.join(", "));
    }
    text += &item("  ", "Remedy: ", &entry.remedy());
    if entry.status == FindingStatus::Manual {
        text += &cause(entry);
    }
    if let Some((task, runs)) = entries.iter().find_map(|entry| Some((entry.task.as_ref()?, entry.runs))) {
        text += &format!("  - **RECURRING** ({runs} runs): it needs a task of its own, {}\n", code(task));
    }
    text
}

fn cause(entry: &FindingRecord) -> String {
    entry.cause.as_deref().map(|cause| item("  ", "Why: ", cause)).unwrap_or_default()
}

fn place(entry: &FindingRecord) -> String {
    format!("{} ({})", file_and_line(entry), code(entry.finding.rule.id))
}

fn file_and_line(entry: &FindingRecord) -> String {
    let location = &entry.finding.location;
    code(&format!("{}:{}", location.path, location.start.line))
}

/// A list item: `lead` is Markdown already, and the later lines of `message` become a block.
fn item(indent: &str, lead: &str, message: &str) -> String {
    let (headline, detail) = message.trim_end().split_once('\n').unwrap_or((message.trim_end(), ""));
    let block = if detail.is_empty() { String::new() } else { code_block(detail) };
    format!(
        "{indent}- {lead}{}\n{}",
        prose(headline),
        block.lines().map(|line| format!("{indent}  {line}\n")).collect::<String>()
    )
}

fn trend_row(run: &PastRun) -> [String; 7] {
    [
        run.run_id.clone(),
        run.date.clone(),
        run.finding_count.to_string(),
        run.fix_count.to_string(),
        run.manual_count.to_string(),
        change(run.score_before, run.score_after),
        run.verdict.clone(),
    ]
}

fn directions(trend: &Trend) -> String {
    let word = |direction| match direction {
        Direction::Up => "up",
        Direction::Down => "down",
        Direction::Flat => "flat",
    };
    let Some(findings) = trend.findings else { return "One run shows no trend.".to_owned() };
    let score = trend.score.map(|score| format!(", and the score is {}", word(score))).unwrap_or_default();
    format!("Over these {} runs, findings are {}{score}.", trend.runs.len(), word(findings))
}

fn change(before: Option<f64>, after: Option<f64>) -> String {
    let percentage = |score: Option<f64>| score.map_or_else(|| "none".to_owned(), |score| format!("{score:.1}%"));
    format!("{} → {}", percentage(before), percentage(after))
}

fn section(title: &str, body: String) -> String {
    format!("## {title}\n\n{body}")
}

fn list(title: &str, items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    section(&format!("{title} ({})", items.len()), if items.is_empty() { "None.\n".to_owned() } else { items.concat() })
}

/// The cells are Markdown already.
fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let body: String = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("| {} |\n|{}\n{body}", header.join(" | "), "---|".repeat(N))
}
