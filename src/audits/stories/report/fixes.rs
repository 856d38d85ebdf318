//! What `--fix` wrote to the knowledge base, and what it left for a person.

use std::fmt::Write as _;

use serde::Serialize;

use super::StoriesReport;
use super::text::{count_or_unknown, heading};
use crate::audits::stories::knowledge_base::{Write, WriteEffect};
use crate::audits::stories::worktrees::WorktreeStatus;
use crate::base::wording::printable;
use crate::output::palette::{BAD, GOOD, WARNING};

#[derive(Serialize)]
pub struct Fixes {
    pub dry_run: bool,
    pub writes: Vec<WriteAttempt>,
}

#[derive(Serialize)]
pub struct WriteAttempt {
    story: String,
    /// These three are absent where the server offers no tool.
    kind: Option<WriteKind>,
    tool: Option<&'static str>,
    summary: Option<String>,
    #[serde(flatten)]
    pub fate: WriteResult,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum WriteKind {
    State,
    StoryDir,
    Insert,
    CloseWorktree,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "result", content = "reason")]
pub enum WriteResult {
    Written,
    WouldWrite,
    Failed(String),
    Manual(String),
}

impl WriteAttempt {
    pub fn of(write: &Write, fate: WriteResult) -> Self {
        let kind = match write.effect {
            WriteEffect::State { .. } => WriteKind::State,
            WriteEffect::Directory { .. } => WriteKind::StoryDir,
            WriteEffect::Insert { .. } => WriteKind::Insert,
            WriteEffect::Close { .. } => WriteKind::CloseWorktree,
        };
        Self {
            story: write.story.clone(),
            kind: Some(kind),
            tool: Some(write.tool),
            summary: Some(write.effect.to_string()),
            fate,
        }
    }

    pub fn manual(story: &str, reason: String) -> Self {
        Self { story: story.to_owned(), kind: None, tool: None, summary: None, fate: WriteResult::Manual(reason) }
    }

    fn line(&self) -> String {
        let (story, summary, tool) =
            (&self.story, self.summary.as_deref().unwrap_or_default(), self.tool.unwrap_or_default());
        let (style, mark, text) = match &self.fate {
            WriteResult::Written => (GOOD, '✓', format!("{story}: {summary}")),
            WriteResult::WouldWrite => (GOOD, '→', format!("{story}: would {summary}, with `{tool}`")),
            WriteResult::Failed(cause) => (BAD, '✗', format!("{story}: could not {summary}: {cause}")),
            WriteResult::Manual(reason) => (WARNING, '⚠', format!("{story}: needs manual action: {reason}")),
        };
        format!("  {style}{mark}{style:#} {}\n", printable(&text))
    }
}

impl Fixes {
    pub fn failures(&self) -> usize {
        self.writes.iter().filter(|attempt| matches!(attempt.fate, WriteResult::Failed(_))).count()
    }

    pub fn text(&self, report: &StoriesReport) -> String {
        let mut text = heading(if self.dry_run { "FIXES (dry run: nothing was written)" } else { "FIXES" });
        text.extend(self.writes.iter().map(WriteAttempt::line));
        if self.writes.is_empty() {
            text += "  nothing to write\n";
        }
        text + &self.advice(report) + &self.counts(report)
    }

    fn advice(&self, report: &StoriesReport) -> String {
        let any = |count: Option<usize>| count.is_some_and(|count| count > 0);
        let is_closing = self.writes.iter().any(|attempt| attempt.kind == Some(WriteKind::CloseWorktree));
        let paths: String = report.pending_files().map(|file| format!("\n      {}", printable(&file.path))).collect();
        let mut text = String::new();
        let mut advise = |advice: &str| text += &format!("\n  {WARNING}⚠{WARNING:#} {advice}\n");
        if any(report.worktrees_that_are(WorktreeStatus::Orphaned)) && !is_closing {
            advise("Orphaned records were left open. If no other clone has their worktrees, add --close-orphans.");
        }
        if any(report.worktrees_that_are(WorktreeStatus::Untracked))
            || any(report.worktrees_that_are(WorktreeStatus::Abandoned))
        {
            advise(
                "Worktrees are never registered or removed for you. Review each (/wt-status, then /wt-finish or \
                 /wt-cleanup).",
            );
        }
        if !paths.is_empty() {
            advise(&format!("Deferred writes have no fixed form. Apply these by hand (or with /kb-compress):{paths}"));
        }
        if any(report.artifact_gaps.count()) {
            advise(
                "Artifacts are never uploaded for you. Verify or checkpoint each story again (/qa-verify-story, \
                 /checkpoint).",
            );
        }
        text
    }

    fn counts(&self, report: &StoriesReport) -> String {
        let made = |kind| {
            let counts = |attempt: &&WriteAttempt| {
                attempt.kind == Some(kind) && matches!(attempt.fate, WriteResult::Written | WriteResult::WouldWrite)
            };
            self.writes.iter().filter(counts).count()
        };
        let manual = self.writes.iter().filter(|attempt| matches!(attempt.fate, WriteResult::Manual(_))).count();
        let mut text = heading(if self.dry_run { "Fix Results (if applied)" } else { "Fix Results" });
        for (count, what) in [
            (made(WriteKind::State), "KB states updated"),
            (made(WriteKind::StoryDir), "story_dir paths corrected"),
            (made(WriteKind::Insert), "stories inserted"),
            (made(WriteKind::CloseWorktree), "orphaned worktree records closed"),
        ] {
            let _ = writeln!(text, "  {GOOD}✓{GOOD:#} {count} {what}");
        }
        let mut left = vec![
            (report.worktrees_that_are(WorktreeStatus::Untracked), "untracked worktrees need manual review"),
            (Some(report.pending_files().count()), "deferred write files need manual processing"),
            (report.artifact_gaps.count(), "artifact gaps need re-verification"),
        ];
        if manual > 0 {
            left.push((Some(manual), "writes need manual action"));
        }
        for (count, what) in left {
            let _ = writeln!(text, "  {WARNING}⚠{WARNING:#} {} {what}", count_or_unknown(count));
        }
        if self.failures() > 0 {
            let _ = writeln!(text, "  {BAD}✗{BAD:#} {} writes failed", self.failures());
        }
        text
    }
}
