//! Everything that the audit learns. Its findings and its own report are both made from this.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::artifacts::Gap;
use super::deferred::Deferred;
use super::knowledge_base::{KnowledgeBase, Unavailable, Write};
use super::layout::{Epic, Story};
use super::state::{Mismatch, States};
use super::verdict::Expected;
use super::worktrees::{Health, Worktrees};
use super::{artifacts, deferred, layout, placement, state, verdict, worktrees};
use crate::audits::kit::{Context, Focus};
use crate::finding::{Finding, Outcome, Rule};
use crate::snapshot::Base;

/// A comparison with the knowledge base, or why there is none.
pub type Section<T> = Result<T, Unavailable>;

/// A story's id, and a write for it or why the server offers no way to make one.
pub type PlannedWrite<'a> = (&'a str, Result<Write, String>);

pub struct EpicSurvey {
    pub epic: Epic,
    pub deferred: Vec<Deferred>,
    pub states: Section<States>,
    pub gaps: Section<Vec<Gap>>,
}

pub struct StoriesSurvey {
    pub epics: Vec<EpicSurvey>,
    pub worktrees: Section<Worktrees>,
}

impl StoriesSurvey {
    pub fn take(cx: &Context, focus: &Focus) -> Self {
        let (snapshot, config) = (cx.snapshot, &cx.config.stories);
        let epics_before = match focus {
            Focus::NewSince(base) if adds_or_removes_files(base, config.root()) => {
                Some(layout::chosen_epics(base.snapshot(), config))
            }
            _ => None,
        };
        let survey_epic = |path: String| {
            let was_checked = epics_before.as_ref().is_none_or(|epics| epics.contains(&path));
            let epic = Epic::scan(&path, snapshot, config);
            let is_wanted = |file: &str| cx.wants(&deferred::RULE) && is_in_focus(file, focus, was_checked);
            EpicSurvey {
                deferred: deferred::find(&path, snapshot, config, cx.environment.today(), is_wanted),
                states: ask(cx, &state::RULE, |base| state::compare(&epic, snapshot, config, base)),
                gaps: ask(cx, &artifacts::RULE, |base| artifacts::compare(&epic, snapshot, base)),
                epic,
            }
        };
        let epics = layout::chosen_epics(snapshot, config).into_iter().map(survey_epic).collect();
        let compare = |base: &KnowledgeBase| match base.active_worktrees() {
            // One failed call is borne, but a server that has gone leaves nothing to compare.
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
            outcome.findings.extend(deferred.iter().map(Deferred::finding));
            match states {
                Ok(states) => outcome.findings.extend(states.mismatches.iter().map(|mismatch| mismatch.finding(epic))),
                Err(why) => outcome.skip(&state::RULE, why.to_string()),
            }
            match gaps {
                Ok(gaps) => outcome.findings.extend(gaps.iter().map(Gap::finding)),
                Err(why) => outcome.skip(&artifacts::RULE, why.to_string()),
            }
        }
        match &self.worktrees {
            Ok(Worktrees { assumed_empty: Some(why), .. }) => outcome.skip(&worktrees::RULE, why),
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
                story.stale.retain(|_| remains(&placement::DUPLICATE, &story.id, &story.main_file));
            }
            epic.unstaged.retain(|story| remains(&placement::UNSTAGED, &story.id, &story.main_file));
            deferred.retain(|file| by_path.contains(&(deferred::RULE.id, &*file.location.path)));
            if let Ok(states) = states {
                states.mismatches.retain(|Mismatch { story, .. }| remains(&state::RULE, &story.id, &story.main_file));
            }
            if let Ok(gaps) = gaps {
                gaps.retain(|gap| remains(&artifacts::RULE, &gap.story, &gap.path));
            }
        }
        if let Ok(Worktrees { pairings, assumed_empty: None, .. }) = &mut self.worktrees {
            pairings.retain(|pairing| {
                pairing.health() == Health::Healthy || by_subject.contains(&(worktrees::RULE.id, &*pairing.story))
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

    /// Why a knowledge base that should have answered did not. A failed list of worktrees is borne.
    pub fn failure(&self) -> Option<&str> {
        let errors = self.epics.iter().flat_map(|survey| [survey.states.as_ref().err(), survey.gaps.as_ref().err()]);
        errors.chain([self.worktrees.as_ref().err()]).flatten().find_map(|why| match why {
            Unavailable::Failed(cause) => Some(cause.as_str()),
            Unavailable::NotAsked(_) => None,
        })
    }

    /// The writes that close the orphaned records.
    pub fn closings(&self, cx: &Context) -> Vec<PlannedWrite<'_>> {
        let (Ok(worktrees), Ok(base)) = (&self.worktrees, cx.environment.knowledge_base(cx.snapshot, cx.config)) else {
            return Vec::new();
        };
        let (config, stories) = (&cx.config.stories, self.stories());
        let last_stage = config.stages().last();
        let last_state = last_stage.map(|stage| stage.passed_state.as_deref().unwrap_or(&stage.state));
        let is_done = |id: &str| -> Result<bool> {
            let on_disk = stories.get(id).map(|story| verdict::expected_state(story, cx.snapshot, config));
            Ok(on_disk.is_some_and(|Expected { state, doubt }| doubt.is_none() && Some(&*state) == last_state)
                || base.story(id)?.is_some_and(|record| record.state.text() == last_state))
        };
        let orphans = worktrees.pairings.iter().filter(|pairing| pairing.health() == Health::Orphaned);
        let records = orphans.filter_map(|pairing| pairing.record.as_ref());
        records
            .map(|record| {
                let done = is_done(&record.story_id).map_err(|error| format!("{error:#}"));
                (record.story_id.as_str(), done.and_then(|done| base.closing(record, done)))
            })
            .collect()
    }
}

/// The server starts only here, for a rule that the run wants.
fn ask<T>(cx: &Context, rule: &Rule, compare: impl FnOnce(&KnowledgeBase) -> Result<T>) -> Section<T> {
    if !cx.wants(rule) {
        return Err(Unavailable::NotAsked(format!("`{}` is off", rule.id)));
    }
    compare(&cx.environment.knowledge_base(cx.snapshot, cx.config)?)
        .map_err(|error| Unavailable::Failed(format!("{error:#}")))
}

fn adds_or_removes_files(base: &Base, root: &str) -> bool {
    base.change.files_below(root).iter().any(|file| file.is_addition() || file.is_removal())
}

/// A deferred file's finding depends on that file alone, so only a few are read for a change.
fn is_in_focus(path: &str, focus: &Focus, was_checked: bool) -> bool {
    match focus {
        Focus::Everything => true,
        Focus::NewSince(base) => base.change.get(path).is_some() || !was_checked,
        Focus::Subjects(subjects) => subjects.contains_key(path),
    }
}
