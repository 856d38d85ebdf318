//! The stories' own files, against their entries in the tracker.

use std::collections::{BTreeMap, BTreeSet};

use super::rules;
use super::tracker::{SprintStatus, TrackerEntry};
use crate::audits::kit::read::SourceFile;
use crate::audits::kit::status::{StatusCopy, disagreement};
use crate::audits::plans::fields::{location_of, stated_status, yaml_text};
use crate::audits::plans::format::{Survey, stem_of};
use crate::audits::plans::numbers::canonical;
use crate::base::repo_path;
use crate::finding::Finding;
use crate::snapshot::{PathKind, Snapshot};

/// The name of a story's file, without what may come before the number.
pub fn story_name(path: &str) -> Option<&str> {
    let stem = stem_of(path)?;
    let name = stem.strip_prefix("spec-").or_else(|| stem.strip_prefix("story-")).unwrap_or(stem);
    number_in(name).map(|_| name)
}

/// The `3-2a` of `3-2a-print-labels` or `3.2a.print-labels`.
fn number_in(name: &str) -> Option<String> {
    let mut parts = name.split(['-', '.']);
    let (epic, story) = (parts.next()?, parts.next()?);
    let is_a_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let digits = story.strip_suffix(|last: char| last.is_ascii_alphabetic()).unwrap_or(story);
    if is_a_number(epic) && is_a_number(digits) { Some(canonical(&format!("{epic}-{story}"))) } else { None }
}

/// Where the stories of a tracker may be: the folder that it names, and then its own.
pub fn story_folders(tracker_path: &str, source: &str) -> Vec<String> {
    let beside = repo_path::parent(tracker_path);
    let mut folders = Vec::new();
    if let Some(location) = yaml_text(source, "story_location") {
        // It is a path from the top of the project, which need not be the top of the repository.
        let location = location.trim_start_matches("{project-root}").replace('\\', "/");
        let projects = repo_path::with_ancestors(beside);
        folders.extend(projects.filter_map(|project| repo_path::join(project, &location)));
    }
    folders.push(beside.to_owned());
    folders
}

/// The story files of the nearest folder that has any, and those beside the tracker.
pub fn story_paths<'a>(snapshot: &'a Snapshot, tracker_path: &str, source: &str) -> Vec<&'a str> {
    let stories_in = |folder: &str| -> Vec<&'a str> {
        let paths = snapshot.files_below(folder).map(|(path, _)| path);
        // Stories may be filed by epic, but the top of the repository holds much else.
        let is_near = |path: &&str| !folder.is_empty() || !path.contains('/');
        paths.filter(is_near).filter(|path| story_name(path).is_some()).collect()
    };
    let beside = repo_path::parent(tracker_path);
    for folder in story_folders(tracker_path, source) {
        let mut paths = stories_in(&folder);
        if paths.is_empty() {
            continue;
        }
        if folder != beside {
            paths.extend(stories_in(beside));
        }
        return paths;
    }
    Vec::new()
}

pub struct StoryFiles<'a> {
    tracker: &'a SourceFile,
    /// By the name in lower case.
    paths: BTreeMap<String, &'a str>,
    numbers: BTreeSet<String>,
    /// Whether git ignores them, or they lie behind a link or in a submodule.
    may_be_unlisted: bool,
}

impl<'a> StoryFiles<'a> {
    pub fn find(snapshot: &'a Snapshot, tracker: &'a SourceFile) -> Self {
        let (mut paths, mut numbers) = (BTreeMap::<String, &str>::new(), BTreeSet::new());
        for path in story_paths(snapshot, &tracker.path, tracker.text.as_str()) {
            let Some(name) = story_name(path) else { continue };
            numbers.extend(number_in(name));
            // A review or a test plan in a folder further down may have the story's name too.
            let known = paths.entry(name.to_lowercase()).or_insert(path);
            if repo_path::parent(path) != repo_path::parent(known)
                && repo_path::is_within(known, repo_path::parent(path))
            {
                *known = path;
            }
        }
        let is_ignored = |folder: &String| snapshot.is_ignored(&repo_path::child(folder, "1-1-a.md"), PathKind::File);
        let is_linked = |folder: &String| repo_path::with_ancestors(folder).any(|path| snapshot.is_link(path));
        let folders = story_folders(&tracker.path, tracker.text.as_str());
        let may_be_unlisted = folders.iter().any(|folder| is_ignored(folder) || is_linked(folder));
        Self { tracker, paths, numbers, may_be_unlisted }
    }

    pub fn check(&self, story: &TrackerEntry, survey: &mut Survey) {
        let Some(tracked) = story.status else { return };
        let Some(path) = self.paths.get(&story.key.to_lowercase()) else {
            let needs_a_file = !matches!(tracked, SprintStatus::Backlog | SprintStatus::Done);
            if needs_a_file && !self.may_be_unlisted && !self.numbers.contains(&canonical(&story.number)) {
                let message = format!("`{}` is {}, but no story file has its number", story.key, story.written);
                let location = self.tracker.at(story.key_span.clone());
                let finding = Finding::new(&rules::MISSING_STORY, location, &story.key, message);
                survey.report(finding.with_help(format!("commit `{}.md`, or set it back to backlog", story.key)));
            }
            return;
        };
        let Ok(file) = survey.read(path) else { return };
        let Some(written) = stated_status(file.text.as_str()) else { return };
        let Some(own) = SprintStatus::of_story_file(written) else { return };
        let in_file = StatusCopy { status: written, location: location_of(written, &file) };
        let in_tracker = StatusCopy { status: &story.written, location: self.tracker.at(story.written_span.clone()) };
        if tracked <= SprintStatus::ReadyForDev && own >= SprintStatus::Review {
            let help = format!("BMAD will offer it again; if it is built, set it to {} here", own.name());
            survey.report(disagreement(&rules::TRACKER_BEHIND, &story.key, &in_tracker, &in_file).with_help(help));
        } else if tracked == SprintStatus::Done && own < SprintStatus::Done {
            let finding = disagreement(&rules::STORY_BEHIND, &story.key, &in_file, &in_tracker);
            survey.report(match own {
                SprintStatus::Review => finding.with_fix(in_file.set_to(SprintStatus::Done.name())),
                _ => finding.with_help("if it is done, say so here; if not, reopen it in the tracker"),
            });
        }
    }
}
