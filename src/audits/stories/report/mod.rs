//! The stories audit's own report. These types are its JSON, and the text is made from them.

mod fixes;
pub mod text;

use serde::Serialize;

pub use self::fixes::{Fixes, WriteAttempt, WriteResult};
use super::deferred::{DeferredFile, FileFault};
use super::layout::StagedCopy;
use super::state::{NeededAction, StateMismatch};
use super::survey::{EpicSurvey, StoriesSurvey};
use super::worktrees::{WorktreePairing, WorktreeStatus};
use super::{layout, survey, verdict};
use crate::audits::kit::Context;
use crate::base::repo_path;
use crate::base::repo_path::to_lossy;
use crate::formats;

#[derive(Serialize)]
pub struct StoriesReport {
    version: u32,
    date: String,
    /// The directories of the epics that were audited, and of those that were not.
    roots: Vec<String>,
    other_epics: Vec<String>,
    /// Unknown without a knowledge base.
    stories_in_kb: Option<usize>,
    stories: Vec<StoryRow>,
    unstaged: Vec<String>,
    mismatches: Section<Vec<MismatchRow>>,
    worktrees: Section<WorktreeRows>,
    deferred_writes: Vec<DeferredRow>,
    artifact_gaps: Section<Vec<GapRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixes: Option<Fixes>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Section<T> {
    Checked(T),
    Skipped(String),
}

#[derive(Serialize)]
struct StoryRow {
    id: String,
    state: String,
    /// Why a person must confirm the state.
    review: Option<String>,
    canonical: CopyRow,
    tie: bool,
    stale: Vec<CopyRow>,
}

#[derive(Serialize)]
struct CopyRow {
    path: String,
    rank: usize,
}

#[derive(Serialize)]
struct MismatchRow {
    story: String,
    path: String,
    disk_state: String,
    in_kb: bool,
    kb_state: Option<String>,
    kb_story_dir: Option<String>,
    story_dir_differs: bool,
    action: &'static str,
    review: Option<String>,
}

#[derive(Serialize)]
struct WorktreeRows {
    in_git: usize,
    in_kb: usize,
    /// Why the records could not be listed, and so were taken to be none.
    assumed_empty: Option<String>,
    rows: Vec<WorktreeRow>,
}

#[derive(Serialize)]
struct WorktreeRow {
    story: String,
    path: Option<String>,
    branch: Option<String>,
    commit: Option<String>,
    /// The worktree that the record names.
    record: Option<String>,
    status: WorktreeStatus,
}

#[derive(Serialize)]
struct DeferredRow {
    path: String,
    story: Option<String>,
    age_days: Option<i32>,
    #[serde(skip)]
    age: String,
    reason: Option<String>,
    processed: bool,
    invalid_yaml: bool,
    /// Why the file was not read.
    unread: Option<String>,
}

#[derive(Serialize)]
struct GapRow {
    story: String,
    on_disk: Vec<&'static str>,
    in_kb: Vec<String>,
    missing: Vec<&'static str>,
}

impl StoriesReport {
    pub fn new(survey: &StoriesSurvey, cx: &Context) -> Self {
        let epics = || survey.epics.iter();
        let roots: Vec<_> = epics().map(|survey| to_lossy(&survey.epic.path)).collect();
        let all_epics = layout::all_epics(cx.snapshot, &cx.config.stories).into_iter().map(|path| to_lossy(&path));
        let story_row = |story: &layout::Story| {
            let expected = verdict::expected_state(story, cx.snapshot, &cx.config.stories);
            StoryRow {
                id: story.id.clone(),
                state: expected.state,
                review: expected.review_reason,
                canonical: CopyRow::from(&story.canonical),
                tie: story.is_tied(),
                stale: story.stale.iter().map(CopyRow::from).collect(),
            }
        };
        let gap_rows = |survey: &EpicSurvey| {
            let gaps = survey.gaps.as_ref().map_err(Clone::clone)?.iter();
            Ok(gaps
                .map(|gap| GapRow {
                    story: gap.story.clone(),
                    on_disk: gap.on_disk.clone(),
                    in_kb: gap.stored.clone(),
                    missing: gap.missing.clone(),
                })
                .collect())
        };
        let mismatch_rows = |survey: &EpicSurvey| {
            Ok(survey.states.as_ref().map_err(Clone::clone)?.mismatches.iter().map(MismatchRow::from).collect())
        };
        Self {
            version: 1,
            date: cx.environment.today().to_string(),
            other_epics: all_epics
                .filter(|path| !roots.contains(path))
                .map(|path| repo_path::file_name(&path).to_owned())
                .collect(),
            roots,
            stories_in_kb: epics().map(|survey| Some(survey.states.as_ref().ok()?.known)).sum(),
            stories: epics().flat_map(|survey| &survey.epic.stories).map(story_row).collect(),
            unstaged: epics().flat_map(|survey| &survey.epic.unstaged).map(|story| to_lossy(&story.path)).collect(),
            mismatches: Section::joined(epics().map(mismatch_rows)),
            worktrees: match &survey.worktrees {
                Ok(worktrees) => Section::Checked(WorktreeRows {
                    in_git: worktrees.in_git,
                    in_kb: worktrees.recorded,
                    assumed_empty: worktrees.assumed_empty.clone(),
                    rows: worktrees.pairings.iter().map(WorktreeRow::from).collect(),
                }),
                Err(why) => Section::Skipped(why.to_string()),
            },
            deferred_writes: epics().flat_map(|survey| &survey.deferred).map(DeferredRow::from).collect(),
            artifact_gaps: Section::joined(epics().map(gap_rows)),
            fixes: None,
        }
    }

    pub fn json(&self) -> anyhow::Result<String> {
        formats::json::document(self)
    }

    fn duplicated(&self) -> impl Iterator<Item = &StoryRow> {
        self.stories.iter().filter(|story| !story.stale.is_empty())
    }

    fn pending_files(&self) -> impl Iterator<Item = &DeferredRow> {
        self.deferred_writes.iter().filter(|file| !file.processed)
    }

    /// Unknown if the records were not listed.
    fn worktrees_that_are(&self, status: WorktreeStatus) -> Option<usize> {
        let worktrees = self.worktrees.checked().filter(|worktrees| worktrees.assumed_empty.is_none())?;
        Some(worktrees.rows.iter().filter(|row| row.status == status).count())
    }
}

impl<T> Section<T> {
    fn checked(&self) -> Option<&T> {
        if let Self::Checked(content) = self { Some(content) } else { None }
    }
}

impl<T> Section<Vec<T>> {
    /// The rows of every epic, unless one of them could not be checked.
    fn joined(epics: impl Iterator<Item = survey::Compared<Vec<T>>>) -> Self {
        match epics.collect::<Result<Vec<_>, _>>() {
            Ok(rows) => Self::Checked(rows.into_iter().flatten().collect()),
            Err(why) => Self::Skipped(why.to_string()),
        }
    }

    fn count(&self) -> Option<usize> {
        self.checked().map(Vec::len)
    }
}

impl From<&StagedCopy> for CopyRow {
    fn from(copy: &StagedCopy) -> Self {
        Self { path: to_lossy(&copy.path), rank: copy.rank }
    }
}

impl From<&StateMismatch> for MismatchRow {
    fn from(mismatch: &StateMismatch) -> Self {
        let record = mismatch.record.as_ref();
        Self {
            story: mismatch.story.id.clone(),
            path: to_lossy(&mismatch.story.canonical.path),
            disk_state: mismatch.expected.state.clone(),
            in_kb: record.is_some(),
            kb_state: record.and_then(|record| record.state.text()).map(str::to_owned),
            kb_story_dir: record.and_then(|record| record.story_dir.text()).map(str::to_owned),
            story_dir_differs: mismatch.directory_differs,
            action: mismatch.need.label(),
            review: if let NeededAction::Review(reason) = &mismatch.need { Some(reason.clone()) } else { None },
        }
    }
}

impl From<&WorktreePairing> for WorktreeRow {
    fn from(pairing: &WorktreePairing) -> Self {
        let worktree = pairing.worktree.as_ref();
        Self {
            story: pairing.story.clone(),
            path: worktree.map(|worktree| worktree.path.display().to_string()),
            branch: worktree.and_then(|worktree| worktree.branch.as_deref()).map(to_lossy),
            commit: worktree.and_then(|worktree| worktree.commit).map(crate::git::short),
            record: pairing.record.as_ref().map(|record| record.place().to_owned()),
            status: pairing.status(),
        }
    }
}

impl From<&DeferredFile> for DeferredRow {
    fn from(file: &DeferredFile) -> Self {
        Self {
            path: to_lossy(&file.location.path),
            story: file.story.clone(),
            age_days: file.age,
            age: file.age_in_words(),
            reason: file.reason.clone(),
            processed: file.flushed,
            invalid_yaml: matches!(file.fault, Some(FileFault::InvalidYaml { .. })),
            unread: if let Some(FileFault::Unread(why)) = &file.fault { Some(why.clone()) } else { None },
        }
    }
}
