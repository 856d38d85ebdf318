//! BMAD: a tracker, `sprint-status.yaml`, and a file for each story that repeats its status.

mod rules;
mod stories;
mod tracker;

use self::stories::StoryFiles;
use self::tracker::{ENTRIES_KEY, SprintStatus, SprintTracker, TrackedKind, TrackerEntry};
use super::fields::syntax_finding;
use super::format::{PlanFormat, Survey, is_our_own};
use super::numbers::{Series, canonical};
use crate::audits::kit::duplicates::group_by_key;
use crate::audits::kit::read::SourceFile;
use crate::base::repo_path;
use crate::finding::{Edit, Finding, Fix, Rule, Safety, Severity};
use crate::snapshot::Snapshot;

const TRACKER: &str = "sprint-status.yaml";
/// BMAD's own folders, which the docs audit knows by name.
const OUTPUT_FOLDERS: [&str; 2] = ["_bmad-output/", "sprint-artifacts/"];

pub struct Bmad;

impl PlanFormat for Bmad {
    fn title(&self) -> &'static str {
        "BMAD"
    }

    fn rules(&self) -> &'static [&'static Rule] {
        &rules::ALL
    }

    fn roots(&self, snapshot: &Snapshot) -> Vec<String> {
        let is_a_tracker = |path: &&str| match snapshot.text(path) {
            Ok(text) => text.as_str().lines().any(|line| line.trim_start().starts_with(ENTRIES_KEY)),
            Err(_) => true,
        };
        let trackers = tracker_paths(snapshot).filter(is_a_tracker);
        let copies = group_by_key(trackers, |path| identity_of(snapshot, path));
        let mut roots: Vec<_> = copies.into_values().map(|paths| paths[0].to_owned()).collect();
        roots.sort();
        roots
    }

    fn may_read(&self, path: &str, _: &Snapshot) -> bool {
        matches!(repo_path::file_name(path), TRACKER | ".gitignore") || stories::story_name(path).is_some()
    }

    fn configured_records(&self, snapshot: &Snapshot) -> Vec<String> {
        let mut records = Vec::new();
        for tracker in tracker_paths(snapshot) {
            let Ok(text) = snapshot.text(tracker) else { continue };
            let is_known = |folder: &String| OUTPUT_FOLDERS.iter().any(|name| format!("{folder}/").contains(name));
            let folders = stories::story_folders(tracker, text.as_str());
            if !folders.iter().filter(|folder| snapshot.is_directory(folder)).all(is_known) {
                records.extend(stories::story_paths(snapshot, tracker, text.as_str()).into_iter().map(str::to_owned));
            }
        }
        records
    }

    fn survey(&self, root: &str, survey: &mut Survey) {
        let Ok(file) = survey.read(root) else { return };
        let SprintTracker { entries, errors } = SprintTracker::parse(file.text.as_str());
        for error in &errors {
            let finding = syntax_finding(&rules::UNPARSABLE, &file, "the tracker", error);
            survey.report(finding.with_help("BMAD's status command fails until this is mended"));
        }
        let illegal: Vec<_> = entries.iter().filter(|entry| !entry.is_legal()).collect();
        if !illegal.is_empty() {
            let (snapshot, identity) = (survey.snapshot, identity_of(survey.snapshot, root));
            let copies = tracker_paths(snapshot).filter(|path| identity_of(snapshot, path) == identity);
            let mut copies: Vec<_> = copies.filter_map(|path| snapshot.file_at(path)).collect();
            copies.sort();
            copies.dedup();
            survey.outcome.findings.extend(illegal.into_iter().map(|entry| unknown_status(entry, &file, &copies)));
        }

        let stories: Vec<_> = entries.iter().filter(|entry| entry.kind == TrackedKind::Story).collect();
        let story_files = StoryFiles::find(survey.snapshot, &file);
        stories.iter().for_each(|story| story_files.check(story, survey));
        survey.series.push(series_of(&stories, &file));

        let epics: Vec<_> = entries.iter().filter(|entry| entry.kind == TrackedKind::Epic).collect();
        survey.counts.extend([("epics", epics.len()), ("stories", stories.len())]);
        let open = stories.into_iter().filter(|story| is_open(story) && story.is_legal());
        let open_by_epic = group_by_key(open, |story| canonical(&story.epic));
        for epic in epics.into_iter().filter(|epic| epic.status == Some(SprintStatus::Done)) {
            if let Some(open) = open_by_epic.get(&canonical(&epic.epic)) {
                survey.report(closed_early(epic, open, &file));
            }
        }
    }
}

fn tracker_paths(snapshot: &Snapshot) -> impl Iterator<Item = &str> {
    snapshot.paths_containing(TRACKER).filter(|path| repo_path::file_name(path) == TRACKER && is_our_own(path))
}

/// The same for copies of one tracker: equal text, about the same stories.
fn identity_of<'a>(snapshot: &'a Snapshot, path: &'a str) -> (String, Option<&'a str>) {
    let Ok(text) = snapshot.text(path) else { return (String::new(), Some(path)) };
    (text.as_str().to_owned(), stories::story_paths(snapshot, path, text.as_str()).first().copied())
}

fn is_open(story: &TrackerEntry) -> bool {
    story.status.is_some_and(|status| status != SprintStatus::Done)
}

/// The fix goes into every copy of the tracker, so that they stay equal.
fn unknown_status(entry: &TrackerEntry, file: &SourceFile, copies: &[String]) -> Finding {
    let span = entry.written_span.clone();
    let message = match &*entry.written {
        "" => format!("`{}` has no status", entry.key),
        written => format!("`{}` has the status `{written}`, which BMAD does not know", entry.key),
    };
    let finding = Finding::new(&rules::UNKNOWN_STATUS, file.at(span.clone()), &entry.key, message);
    let Some(meant) = entry.status.map(SprintStatus::name) else {
        let legal: Vec<_> = entry.kind.statuses().iter().map(|status| status.name()).collect();
        let help = format!("BMAD resets it when it regenerates the tracker; use one of: {}", legal.join(", "));
        return finding.with_severity(Severity::Medium).with_help(help);
    };
    let edits =
        copies.iter().map(|path| Edit::Replace { path: path.clone(), span: span.clone(), text: meant.to_owned() });
    finding.with_fix(Fix::edits(Safety::Safe, format!("spell it `{meant}`"), edits.collect()))
}

fn series_of(stories: &[&TrackerEntry], file: &SourceFile) -> Series {
    let mut series = Series::new(&rules::DUPLICATE_NUMBER, &file.path, "story");
    for story in stories {
        series.add_line(&story.number, &story.key, file.at(story.key_span.clone()));
    }
    for (item, _) in series.items.iter_mut().zip(stories).filter(|(_, story)| !is_open(story)) {
        item.severity = Severity::Low;
    }
    series
}

fn closed_early(epic: &TrackerEntry, open: &[&TrackerEntry], file: &SourceFile) -> Finding {
    let mut message = format!("`{}` is done, but `{}` is {}", epic.key, open[0].key, open[0].written);
    if open.len() > 1 {
        message += &format!(", one of {} open stories", open.len());
    }
    Finding::new(&rules::EPIC_CLOSED_EARLY, file.at(epic.written_span.clone()), &epic.key, message)
        .with_help("set the epic to in-progress, or finish or move its stories")
}
