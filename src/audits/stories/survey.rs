//! Everything that the audit learns. Its findings and its own report are both made from this.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::artifacts::ArtifactGap;
use super::config::Stories;
use super::deferred::DeferredFile;
use super::knowledge_base::{Connection, Unavailable, WorktreeEnding, Write};
use super::layout::{Epic, Story};
use super::state::{StateComparison, StateMismatch};
use super::verdict::ExpectedState;
use super::worktrees::{WorktreeComparison, WorktreeStatus};
use super::{artifacts, deferred, layout, placement, state, verdict, worktrees};
use crate::audits::kit::{Context, Focus};
use crate::finding::{Finding, Outcome, Rule};

/// A comparison with the knowledge base, or why there is none.
pub type Compared<T> = Result<T, Unavailable>;

/// A story's id, and a write for it or why the server offers no way to make one.
pub type PlannedWrite<'a> = (&'a str, Result<Write, String>);

pub struct EpicSurvey {
    pub epic: Epic,
    pub deferred: Vec<DeferredFile>,
    pub states: Compared<StateComparison>,
    pub gaps: Compared<Vec<ArtifactGap>>,
}

pub struct StoriesSurvey {
    pub epics: Vec<EpicSurvey>,
    pub worktrees: Compared<WorktreeComparison>,
}

impl StoriesSurvey {
    pub fn take(cx: &Context, focus: &Focus) -> Self {
        let (snapshot, config) = (cx.snapshot, &cx.config.stories);
        let survey_epic = |path: String| {
            let epic = Epic::scan(&path, snapshot, config);
            // The deferred files of an epic that the base's run did not check are new, changed or not.
            let deferred_focus = if is_newly_checked(&path, focus, config) { &Focus::Everything } else { focus };
            let is_wanted = |file: &str| cx.wants(&deferred::RULE) && is_in_focus(file, deferred_focus);
            EpicSurvey {
                deferred: deferred::find(&path, snapshot, config, cx.environment.today(), is_wanted),
                states: ask(cx, &state::RULE, |connection| state::compare(&epic, snapshot, config, connection)),
                gaps: ask(cx, &artifacts::RULE, |connection| artifacts::compare(&epic, snapshot, connection)),
                epic,
            }
        };
        let epics = layout::chosen_epics(snapshot, config).into_iter().map(survey_epic).collect();
        let compare = |connection: &Connection| match connection.active_worktrees() {
            // If just this call failed, the list is taken to be empty. If the server has gone, nothing is compared.
            Err(error) if cx.environment.knowledge_base_breakdown().is_some() => Err(error),
            records => Ok(worktrees::compare(&cx.environment.worktrees()?, records, config)),
        };
        Self { epics, worktrees: ask(cx, &worktrees::RULE, compare) }
    }

    pub fn outcome(&self, cx: &Context) -> Outcome {
        let mut outcome = Outcome::default();
        for EpicSurvey { epic, deferred, states, gaps } in &self.epics {
            outcome.findings.extend(epic.stories.iter().filter_map(|story| placement::duplicate(story, epic)));
            outcome.findings.extend(epic.unstaged.iter().map(placement::unstaged));
            outcome.findings.extend(deferred.iter().map(DeferredFile::finding));
            match states {
                Ok(states) => outcome.findings.extend(states.mismatches.iter().map(|mismatch| mismatch.finding(epic))),
                Err(why) => outcome.skip(&state::RULE, why.to_string()),
            }
            match gaps {
                Ok(gaps) => outcome.findings.extend(gaps.iter().map(ArtifactGap::finding)),
                Err(why) => outcome.skip(&artifacts::RULE, why.to_string()),
            }
        }
        match &self.worktrees {
            Ok(WorktreeComparison { assumed_empty: Some(why), .. }) => outcome.skip(&worktrees::RULE, why),
            Ok(worktrees) => {
                let stories = self.stories();
                // A story that is not on disk has no file of its own to point at.
                let any_file = self.epics.iter().find_map(|survey| cx.snapshot.files_below(&survey.epic.path).next());
                outcome.findings.extend(worktrees.pairings.iter().filter_map(|pairing| {
                    let own_file = stories.get(pairing.story.as_str()).map(|story| story.main_file.as_str());
                    pairing.finding(own_file.or(any_file.map(|(path, _)| path))?)
                }));
            }
            Err(why) => outcome.skip(&worktrees::RULE, why.to_string()),
        }
        outcome
    }

    /// Leaves out what an ignore, the baseline or the config has accepted, so that it is neither
    /// shown nor fixed. `findings` are the ones that remain.
    pub fn keep_only(&mut self, findings: &[Finding]) {
        let by_subject: FxHashSet<_> = findings.iter().map(|finding| (finding.rule.id, &*finding.subject)).collect();
        let by_path: FxHashSet<_> = findings.iter().map(|finding| (finding.rule.id, &*finding.location.path)).collect();
        let remains = |rule: &Rule, subject: &str, path: &str| {
            by_subject.contains(&(rule.id, subject)) && by_path.contains(&(rule.id, path))
        };
        for EpicSurvey { epic, deferred, states, gaps } in &mut self.epics {
            for story in &mut epic.stories {
                if !remains(&placement::DUPLICATE, &story.id, &story.main_file) {
                    story.stale.clear();
                }
            }
            epic.unstaged.retain(|story| remains(&placement::UNSTAGED, &story.id, &story.main_file));
            deferred.retain(|file| by_path.contains(&(deferred::RULE.id, &*file.location.path)));
            if let Ok(states) = states {
                states
                    .mismatches
                    .retain(|StateMismatch { story, .. }| remains(&state::RULE, &story.id, &story.main_file));
            }
            if let Ok(gaps) = gaps {
                gaps.retain(|gap| remains(&artifacts::RULE, &gap.story, &gap.path));
            }
        }
        if let Ok(WorktreeComparison { pairings, assumed_empty: None, .. }) = &mut self.worktrees {
            pairings.retain(|pairing| {
                pairing.status() == WorktreeStatus::Healthy
                    || by_subject.contains(&(worktrees::RULE.id, &*pairing.story))
            });
        }
    }

    /// Whether it found no story's directory, deferred file or worktree.
    pub fn is_empty(&self) -> bool {
        let is_bare = |survey: &EpicSurvey| {
            survey.epic.stories.is_empty() && survey.epic.unstaged.is_empty() && survey.deferred.is_empty()
        };
        self.epics.iter().all(is_bare) && self.worktrees.iter().all(|worktrees| worktrees.pairings.is_empty())
    }

    /// The writes that bring the stories' records up to date.
    pub fn updates(&self) -> Vec<PlannedWrite<'_>> {
        let mismatches = self.epics.iter().flat_map(|survey| &survey.states).flat_map(|states| &states.mismatches);
        mismatches
            .flat_map(|mismatch| mismatch.writes.iter().map(|write| (&*mismatch.story.id, write.clone())))
            .collect()
    }

    fn stories(&self) -> BTreeMap<&str, &Story> {
        self.epics.iter().flat_map(|survey| &survey.epic.stories).map(|story| (story.id.as_str(), story)).collect()
    }

    /// Why a knowledge base that should have answered did not. A failure to list the worktrees does not count.
    pub fn failure(&self) -> Option<&str> {
        let errors = self.epics.iter().flat_map(|survey| [survey.states.as_ref().err(), survey.gaps.as_ref().err()]);
        errors.chain([self.worktrees.as_ref().err()]).flatten().find_map(|why| match why {
            Unavailable::Failed(cause) => Some(cause.as_str()),
            Unavailable::NotAsked(_) => None,
        })
    }

    /// The writes that close the orphaned records.
    pub fn closings(&self, cx: &Context) -> Vec<PlannedWrite<'_>> {
        let (Ok(worktrees), Ok(connection)) = (&self.worktrees, cx.environment.knowledge_base(cx.snapshot, cx.config))
        else {
            return Vec::new();
        };
        let (config, stories) = (&cx.config.stories, self.stories());
        let last_stage = config.stages().last();
        let last_state = last_stage.map(|stage| stage.passed_state.as_deref().unwrap_or(&stage.state));
        let ending_of = |id: &str| -> Result<WorktreeEnding> {
            if let Some(story) = stories.get(id) {
                let ExpectedState { state, review_reason } = verdict::expected_state(story, cx.snapshot, config);
                if review_reason.is_none() && Some(&*state) == last_state {
                    return Ok(WorktreeEnding::Merged);
                }
            }
            let is_done = connection.story(id)?.is_some_and(|record| record.state.text() == last_state);
            Ok(if is_done { WorktreeEnding::Merged } else { WorktreeEnding::Abandoned })
        };
        let orphans = worktrees.pairings.iter().filter(|pairing| pairing.status() == WorktreeStatus::Orphaned);
        let records = orphans.filter_map(|pairing| pairing.record.as_ref());
        records
            .map(|record| {
                let ending = ending_of(&record.story_id).map_err(|error| format!("{error:#}"));
                (record.story_id.as_str(), ending.and_then(|ending| connection.closing(record, ending)))
            })
            .collect()
    }
}

/// The server starts only here, for a rule that the run wants.
fn ask<T>(cx: &Context, rule: &Rule, compare: impl FnOnce(&Connection) -> Result<T>) -> Compared<T> {
    if !cx.wants(rule) {
        return Err(Unavailable::NotAsked(format!("`{}` is off", rule.id)));
    }
    compare(&cx.environment.knowledge_base(cx.snapshot, cx.config)?)
        .map_err(|error| Unavailable::Failed(format!("{error:#}")))
}

/// Whether the change has made this one of the chosen epics.
fn is_newly_checked(epic: &str, focus: &Focus, config: &Stories) -> bool {
    let Focus::NewSince(base) = focus else { return false };
    let changed = base.change.files_below(config.root());
    // Only an added or removed file can change the choice, and listing the base is not free.
    changed.iter().any(|file| file.is_addition() || file.is_removal())
        && !layout::chosen_epics(base.snapshot(), config).iter().any(|chosen| chosen == epic)
}

/// A deferred file's finding depends on that file alone, so only a few are read for a change.
fn is_in_focus(path: &str, focus: &Focus) -> bool {
    match focus {
        Focus::Everything => true,
        Focus::NewSince(base) => base.change.get(path).is_some(),
        Focus::Subjects(subjects) => subjects.contains_key(path),
    }
}
