//! The five sections and the summary, for a terminal.

use std::fmt::Write;

use super::{CopyRow, DeferredRow, GapRow, MismatchRow, Section, StoriesReport, StoryRow, WorktreeRows};
use crate::audits::stories::worktrees::WorktreeStatus;
use crate::base::repo_path;
use crate::base::wording::{counted, printable};
use crate::output::palette::{BAD, BOLD, GOOD, WARNING};
use crate::output::table::{Cell, Table};

pub fn render(report: &StoriesReport, fixes_follow: bool) -> String {
    let sections = [
        header(report),
        duplicates(report),
        section("B. KB STATE MISMATCHES", &report.mismatches, |rows| mismatches(rows, report)),
        stories_to_review(report),
        section("C. WORKTREES", &report.worktrees, worktrees),
        deferred_writes(report),
        section("E. ARTIFACT SYNC GAPS", &report.artifact_gaps, |rows| artifact_gaps(rows)),
        summary(report, fixes_follow),
    ];
    sections.concat()
}

pub(super) fn heading(title: &str) -> String {
    format!("\n{BOLD}{title}{BOLD:#}\n")
}

/// A count, or `?` for one that was not taken.
pub(super) fn count_or_unknown(count: Option<usize>) -> String {
    count.map_or_else(|| "?".to_owned(), |count| count.to_string())
}

fn stories(count: usize) -> String {
    format!("{count} {}", if count == 1 { "story" } else { "stories" })
}

fn copies(count: usize) -> String {
    format!("{count} stale {}", if count == 1 { "copy" } else { "copies" })
}

/// Within one epic, paths are written from its directory.
fn relative_to_epic<'a>(path: &'a str, report: &StoriesReport) -> &'a str {
    let shared = match &report.roots[..] {
        [root] => root,
        roots => roots.first().map_or("", |root| repo_path::parent(root)),
    };
    repo_path::strip_directory(path, shared).unwrap_or(path)
}

/// `content` gives the title's count and the body.
fn section<T>(title: &str, section: &Section<T>, content: impl Fn(&T) -> (String, String)) -> String {
    match section {
        Section::Checked(rows) => {
            let (count, body) = content(rows);
            heading(&format!("{title} ({count})")) + &body
        }
        Section::Skipped(reason) => heading(&format!("{title} (skipped)")) + &format!("  {}\n", printable(reason)),
    }
}

/// Nothing at all for no rows.
fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [Cell; N]>) -> String {
    let mut table = Table::new(header);
    let count = rows.into_iter().map(|row| table.row(row)).count();
    if count == 0 { String::new() } else { table.render().lines().map(|line| format!("  {line}\n")).collect() }
}

fn header(report: &StoriesReport) -> String {
    let in_kb = report.stories_in_kb.map_or_else(|| "KB not read".to_owned(), |count| format!("{count} in KB"));
    let mut text = format!("{BOLD}STATUS AUDIT: {}{BOLD:#}\n", printable(&report.roots.join(", ")));
    let _ = writeln!(text, "Scanned: {} on disk | {in_kb} | {}", stories(report.stories.len()), report.date);
    if !report.unstaged.is_empty() {
        let _ = writeln!(text, "{} unstaged, and so not compared:", report.unstaged.len());
        text.extend(report.unstaged.iter().map(|path| format!("  {}\n", printable(relative_to_epic(path, report)))));
    }
    if !report.other_epics.is_empty() {
        let _ = writeln!(text, "Other epics (--epic NAME): {}", printable(&report.other_epics.join(", ")));
    }
    text
}

fn duplicates(report: &StoriesReport) -> String {
    let stale = report.duplicated().map(|story| story.stale.len()).sum();
    let mut text =
        heading(&format!("A. DUPLICATE DIRECTORIES ({}, {})", stories(report.duplicated().count()), copies(stale)));
    let place = |copy: &CopyRow| format!("{} (rank {}", printable(relative_to_epic(&copy.path, report)), copy.rank);
    for StoryRow { id, state, review, canonical, tie, stale } in report.duplicated() {
        let remarks = [if *tie { ", a tie" } else { "" }, if review.is_some() { ", REVIEW" } else { "" }].concat();
        let _ = writeln!(text, "  {}", printable(id));
        let _ = writeln!(text, "    {GOOD}✓{GOOD:#} canonical: {}: {}{remarks})", place(canonical), printable(state));
        text.extend(stale.iter().map(|copy| format!("    {BAD}✗{BAD:#} stale:     {})\n", place(copy))));
    }
    text
}

fn mismatches(rows: &[MismatchRow], report: &StoriesReport) -> (String, String) {
    let row = |row: &MismatchRow| {
        let mut details = Vec::from_iter(row.review.clone());
        if row.story_dir_differs {
            details.push(format!("story_dir is {}", row.kb_story_dir.as_deref().unwrap_or("empty")));
        }
        [
            Cell::from(&row.story),
            Cell::from(format!("{}/", relative_to_epic(repo_path::parent(&row.path), report))),
            Cell::from(&row.disk_state),
            Cell::from(row.kb_state.as_deref().unwrap_or(if row.in_kb { "(none)" } else { "(not in KB)" })),
            Cell::styled(row.action, WARNING),
            Cell::from(details.join("; ")),
        ]
    };
    (
        stories(rows.len()),
        table(["Story", "Disk Dir", "Disk State", "KB State", "Action", "Detail"], rows.iter().map(row)),
    )
}

/// The stories whose verdicts disagree. Section B lists them if it can, but they are known without a knowledge base.
fn stories_to_review(report: &StoriesReport) -> String {
    let mut text = String::new();
    if report.mismatches.checked().is_some() {
        return text;
    }
    for StoryRow { id, state, review, .. } in &report.stories {
        if let Some(reason) = review {
            let _ = writeln!(text, "  {}", printable(&format!("{id} is {state} on disk, but needs REVIEW: {reason}")));
        }
    }
    text
}

fn worktrees(worktrees: &WorktreeRows) -> (String, String) {
    let rows = worktrees.rows.iter().map(|row| {
        [
            Cell::from(&row.story),
            Cell::from(row.path.as_deref().unwrap_or("missing")),
            Cell::from(row.commit.as_deref().unwrap_or_default()),
            Cell::from(row.record.as_deref().unwrap_or("missing")),
            Cell::styled(row.status.label(), if row.status == WorktreeStatus::Healthy { GOOD } else { WARNING }),
        ]
    });
    let caveat =
        worktrees.assumed_empty.as_ref().map(|why| format!("  The KB's list is assumed empty: {}\n", printable(why)));
    let body = caveat.unwrap_or_default() + &table(["Story", "Git Worktree", "Commit", "KB Record", "Status"], rows);
    (format!("{} in git, {} in KB", worktrees.in_git, worktrees.in_kb), body)
}

fn deferred_writes(report: &StoriesReport) -> String {
    let files = &report.deferred_writes;
    let row = |file: &DeferredRow| {
        let mut reason = String::new();
        if file.processed {
            reason += "[processed] ";
        }
        if file.invalid_yaml {
            reason += "[invalid YAML] ";
        }
        if file.unread.is_some() {
            reason += "[not read] ";
        }
        reason += file.unread.as_deref().or(file.reason.as_deref()).unwrap_or("(none given)");
        [relative_to_epic(&file.path, report), file.story.as_deref().unwrap_or("(none)"), &file.age, &reason]
            .map(Cell::from)
    };
    let counts = [
        (files.iter().filter(|file| file.invalid_yaml).count(), "invalid YAML"),
        (files.iter().filter(|file| file.processed).count(), "processed"),
    ];
    let counts: String =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}")).collect();
    heading(&format!("D. DEFERRED KB WRITES ({}{counts})", counted(files.len(), "file")))
        + &table(["File", "Story", "Age", "Reason"], files.iter().map(row))
}

fn artifact_gaps(rows: &[GapRow]) -> (String, String) {
    let row = |gap: &GapRow| {
        let stored = if gap.in_kb.is_empty() { "(none)".to_owned() } else { gap.in_kb.join(", ") };
        [gap.story.clone(), gap.on_disk.join(", "), stored, gap.missing.join(", ")].map(Cell::from)
    };
    (stories(rows.len()), table(["Story", "Disk Artifacts", "KB Artifacts", "Missing in KB"], rows.iter().map(row)))
}

fn summary(report: &StoriesReport, fixes_follow: bool) -> String {
    let worktrees = || {
        let [orphaned, untracked, abandoned] =
            [WorktreeStatus::Orphaned, WorktreeStatus::Untracked, WorktreeStatus::Abandoned]
                .map(|status| report.worktrees_that_are(status));
        let (orphaned, untracked, abandoned) = (orphaned?, untracked?, abandoned?);
        let review = if abandoned > 0 { format!(", {abandoned} to review") } else { String::new() };
        Some(format!("{} ({orphaned} orphaned, {untracked} untracked{review})", orphaned + untracked + abandoned))
    };
    let mut text = heading("SUMMARY");
    for (label, count) in [
        ("Duplicate dirs:", Some(format!("{} with stale copies", stories(report.duplicated().count())))),
        ("KB state mismatches:", report.mismatches.count().map(stories)),
        ("Orphaned worktrees:", worktrees()),
        ("Deferred writes:", Some(counted(report.deferred_writes.len(), "file"))),
        ("Artifact gaps:", report.artifact_gaps.count().map(stories)),
    ] {
        let _ = writeln!(text, "  {label:<21}{}", count.as_deref().unwrap_or("skipped"));
    }
    text + match (fixes_follow, report.mismatches.checked()) {
        (true, _) => "\nApplying fixes...\n",
        (false, Some(_)) => "\nRun with --fix to apply the KB corrections, or with --dry-run to list them.\n",
        (false, None) => "\n--fix corrects the knowledge base, once there is one to read.\n",
    }
}
