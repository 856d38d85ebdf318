//! Whether an active workflow's handoff and run log say anything that their templates do not.

use std::cell::OnceCell;

use jiff::civil::Date;
use rustc_hash::FxHashSet;

use super::layout::WorkflowDirectory;
use super::page::{Page, normalized};
use super::{WorkflowChecker, layout, rules, state, workflow_finding};
use crate::finding::{Location, Severity};
use crate::git::PastCommit;
use crate::snapshot::Past;

/// Lines in the form that [`normalized`] gives.
type Template = FxHashSet<String>;

impl WorkflowChecker<'_> {
    pub(super) fn check_progress(&mut self, to_read: &[&WorkflowDirectory]) {
        let template = |path| -> Template {
            let page = Page::read_quietly(self.cx.snapshot, path);
            page.iter().flat_map(|page| page.prose().lines()).map(normalized).collect()
        };
        let (handoff_template, log_template) = (template(layout::HANDOFF_TEMPLATE), template(layout::RUN_LOG_TEMPLATE));
        let sessions = Sessions { past: self.cx.past, end_of_previous: OnceCell::new() };
        for directory in to_read.iter().filter(|directory| directory.state == state::ACTIVE) {
            let days_logged = self.check_run_log(directory, &log_template);
            self.check_handoff(directory, &handoff_template, days_logged, &sessions);
        }
    }

    /// Returns on how many days the log has entries.
    fn check_run_log(&mut self, directory: &WorkflowDirectory, template: &Template) -> usize {
        let rule = &rules::EMPTY_RUN_LOG;
        let Some(log) = self.read(directory, layout::RUN_LOG, &[rule]) else { return 0 };
        let days = days_logged(&log);
        if days == 0 && !has_undated_entries(&log, template) {
            let finding = workflow_finding(rule, Location::file(&log.path), &directory.id, "run-log.md is empty");
            self.outcome.report(finding.with_help("add a dated entry for the work done so far"));
        }
        days
    }

    fn check_handoff(
        &mut self,
        directory: &WorkflowDirectory,
        template: &Template,
        days_logged: usize,
        sessions: &Sessions,
    ) {
        let rule = &rules::STALE_HANDOFF;
        let Some(handoff) = self.read(directory, layout::HANDOFF, &[rule]) else { return };
        if !self.cx.wants(rule) || own_lines(&handoff, 0, template).next().is_some() {
            return;
        }
        let finding = |problem| {
            workflow_finding(rule, Location::file(&handoff.path), &directory.id, problem)
                .with_help("write down where the work stands and its next step")
        };
        if days_logged > 1 || sessions.are_several(directory) {
            self.outcome.report(finding("handoff.md is stale"));
            return;
        }
        // With the whole history, it might have turned out to be stale.
        if let Some(gap) = self.cx.past.history_gap() {
            self.outcome.skip(rule, gap);
        }
        self.outcome.report(finding("handoff.md is still the template").with_severity(Severity::Note));
    }
}

/// Sessions leave no record, so a calendar day with a commit under `.agents/` stands for one.
struct Sessions<'a> {
    past: &'a Past,
    /// The newest such commit that was made on another day than the last.
    end_of_previous: OnceCell<Option<PastCommit>>,
}

impl Sessions<'_> {
    /// Whether the workflow already existed before the latest session.
    fn are_several(&self, directory: &WorkflowDirectory) -> bool {
        let Some(history) = self.past.history() else { return false };
        let end_of_previous = self.end_of_previous.get_or_init(|| {
            let mut commits: Vec<_> = history.touches_below(layout::ROOT).map(|touch| *touch.commit).collect();
            // Newest first.
            commits.sort_by(|a, b| b.is_after(a).cmp(&a.is_after(b)));
            commits.dedup();
            let last_day = self.past.local_date(commits.first()?.id);
            commits.into_iter().find(|commit| self.past.local_date(commit.id) != last_day)
        });
        end_of_previous
            .is_some_and(|end| history.touches_below(&directory.path).any(|touch| !touch.commit.is_after(&end)))
    }
}

/// How many different dates the entry headings hold.
fn days_logged(log: &Page) -> usize {
    let entries = log.headings.iter().filter(|heading| heading.level >= 2);
    entries.filter_map(|heading| first_date(&heading.title)).collect::<FxHashSet<_>>().len()
}

fn first_date(title: &str) -> Option<Date> {
    let candidates = title.char_indices().filter_map(|(at, _)| title.get(at..at + "YYYY-MM-DD".len()));
    let is_dashed = |text: &&str| matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-' | b'/', _, _, b'-' | b'/', ..]);
    candidates.filter(is_dashed).find_map(|text| text.replace('/', "-").parse().ok())
}

fn has_undated_entries(log: &Page, template: &Template) -> bool {
    let start = log.headings.iter().find(|heading| heading.starts_with("log entries")).map_or(0, |it| it.span.end);
    own_lines(log, start, template).any(|line| !line.starts_with("no entries"))
}

/// The lines from `start` on that someone wrote for this workflow.
fn own_lines<'a>(page: &'a Page, start: usize, template: &'a Template) -> impl Iterator<Item = String> {
    let headings = page.headings.iter().map(|heading| &heading.span).filter(move |span| span.start >= start);
    let starts = std::iter::once(start).chain(headings.clone().map(|span| span.end));
    let ends = headings.map(|span| span.start).chain([page.prose().len()]);
    let lines = starts.zip(ends).filter_map(|(from, to)| page.prose().get(from..to)).flat_map(str::lines);
    lines
        .map(normalized)
        .filter(|line| !template.contains(line) && !line.starts_with("location:") && !is_placeholder(line))
}

fn is_placeholder(line: &str) -> bool {
    let line = line.trim_start_matches("[ ]").trim().trim_end_matches('.');
    let is_wrapped = |open: char, close: char| {
        line.starts_with(open) && line.ends_with(close) && !line.trim_matches([open, close]).contains(close)
    };
    !line.contains(char::is_alphanumeric)
        || matches!(line.trim_matches(['(', ')', '[', ']']), "tbd" | "todo" | "none" | "n/a")
        || is_wrapped('<', '>')
        || is_wrapped('{', '}')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(source: &str) -> Page {
        Page::parse(String::new(), source.into())
    }

    #[test]
    fn a_handoff_is_written_once_any_line_is_its_own() {
        let template = Template::from_iter([normalized("Say what *comes next*.")]);
        let cases = [
            ("", false),
            ("Handoff\n=======\n**Location**: `a/b`\n## Status\n- TBD\n\n---\n_None._\n<next step>\n{{x}}\n…\n", false),
            ("## Next\n> say  what comes NEXT.\n<!-- soon -->\n```\nmake\n```\n", false),
            ("## Any heading\nNone of the tests pass.\n", true),
            ("<p>Half done.</p>\n", true),
        ];
        for (source, expected) in cases {
            assert_eq!(own_lines(&page(source), 0, &template).next().is_some(), expected, "{source}");
        }
    }

    #[test]
    fn entries_are_dated_headings_or_text_of_the_logs_own() {
        let cases = [
            ("# Log 2031-01-01\nAppend below.\n```\n### 2031-01-02\n```\n## Log Entries\n", 0, false),
            ("# Log\nNo entries yet. Not started.\n", 0, false),
            ("Append below.\n## Log Entries\n- tried the parser\n", 0, true),
            ("## 2031-01-02 — Plan\n### é 2031-01-02T09:00\n#### Day two, 2031/01/03\n", 2, false),
        ];
        for (source, days, undated) in cases {
            let log = page(source);
            assert_eq!(
                (days_logged(&log), has_undated_entries(&log, &Template::default())),
                (days, undated),
                "{source}"
            );
        }
    }
}
