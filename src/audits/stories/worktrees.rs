//! This clone's story worktrees, against the knowledge base's active records. A record belongs to
//! no epic, so all of them are compared once.

use std::collections::BTreeMap;

use super::config::Stories;
use super::knowledge_base::WorktreeRecord;
use crate::finding::{Finding, Location, Rule, RuleInput, Severity};
use crate::git::Worktree;

pub static RULE: Rule = Rule {
    id: "stories/worktree",
    severity: Severity::Low,
    input: RuleInput::KnowledgeBase,
    summary: "A story's worktree has no record in the knowledge base, or a record has no worktree.",
    explanation: "A worktree on a branch `story/<ID>` or `story/<ID>-…` without an active record is UNTRACKED, and an \
        active record without a worktree is ORPHANED. No worktree is ever registered or removed for you. A record does \
        not say which machine its worktree is on, so orphaned records are closed only by \
        `trueup audit stories --fix --close-orphans`, in the clone where the worktrees are made.",
    example: "git worktree add ../cart -b story/CART-12    but `worktree_list_active` has no CART-12",
    ..Rule::DEFAULTS
};

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum WorktreeStatus {
    Healthy,
    Untracked,
    Orphaned,
    /// Git and the knowledge base both list it, but its directory is gone.
    #[serde(rename = "REVIEW")]
    Abandoned,
}

impl WorktreeStatus {
    pub fn label(self) -> &'static str {
        match self {
            Self::Healthy => "HEALTHY",
            Self::Untracked => "UNTRACKED",
            Self::Orphaned => "ORPHANED",
            Self::Abandoned => "REVIEW",
        }
    }
}

/// A worktree with its record, or either one alone.
pub struct WorktreePairing {
    pub story: String,
    pub worktree: Option<Worktree>,
    pub record: Option<WorktreeRecord>,
}

pub struct WorktreeComparison {
    pub in_git: usize,
    pub recorded: usize,
    /// Sorted by story.
    pub pairings: Vec<WorktreePairing>,
    /// Why the records could not be listed, and so are taken to be none.
    pub assumed_empty: Option<String>,
}

/// What git and the knowledge base each list for one story.
#[derive(Default)]
struct StoryWorktrees<'a> {
    in_git: Vec<&'a Worktree>,
    records: Vec<WorktreeRecord>,
}

pub fn compare(
    worktrees: &[Worktree],
    records: anyhow::Result<Vec<WorktreeRecord>>,
    config: &Stories,
) -> WorktreeComparison {
    let assumed_empty = records.as_ref().err().map(|error| format!("{error:#}"));
    let mut by_story = BTreeMap::<String, StoryWorktrees>::new();
    for worktree in worktrees {
        if let Some(id) = worktree.branch.as_deref().and_then(|branch| story_of(branch, config)) {
            by_story.entry(id.to_owned()).or_default().in_git.push(worktree);
        }
    }
    for record in records.unwrap_or_default() {
        by_story.entry(record.story_id.clone()).or_default().records.push(record);
    }
    by_story.retain(|id, _| config.covers(id));
    WorktreeComparison {
        in_git: by_story.values().map(|story| story.in_git.len()).sum(),
        recorded: by_story.values().map(|story| story.records.len()).sum(),
        pairings: by_story
            .into_iter()
            .flat_map(|(id, story)| pair(&id, story.in_git, story.records, worktrees))
            .collect(),
        assumed_empty,
    }
}

/// The longest id that the branch is named for.
fn story_of<'a>(branch: &'a str, config: &Stories) -> Option<&'a str> {
    let name = branch.strip_prefix("story/")?;
    let shortened = name.rmatch_indices('-').map(|(end, _)| &name[..end]);
    std::iter::once(name).chain(shortened).find(|id| config.is_id(id))
}

/// A record goes with the worktree that it names, or else with any of the story's worktrees that has no record.
/// The named one is looked for among `all`, since a worktree is on no branch during a rebase.
fn pair(
    story: &str,
    mut spare: Vec<&Worktree>,
    records: Vec<WorktreeRecord>,
    all: &[Worktree],
) -> Vec<WorktreePairing> {
    spare.retain(|worktree| !records.iter().any(|record| record.names(worktree)));
    let mut spare = spare.into_iter();
    let pairing = |worktree: Option<&Worktree>, record| WorktreePairing {
        story: story.to_owned(),
        worktree: worktree.cloned(),
        record,
    };
    let mut pairings = Vec::new();
    for record in records {
        let worktree = all.iter().find(|worktree| record.names(worktree)).or_else(|| spare.next());
        pairings.push(pairing(worktree, Some(record)));
    }
    pairings.extend(spare.map(|worktree| pairing(Some(worktree), None)));
    pairings
}

impl WorktreePairing {
    pub fn status(&self) -> WorktreeStatus {
        match (&self.worktree, &self.record) {
            (None, _) => WorktreeStatus::Orphaned,
            (_, None) => WorktreeStatus::Untracked,
            (Some(worktree), _) if worktree.prunable => WorktreeStatus::Abandoned,
            (Some(_), Some(_)) => WorktreeStatus::Healthy,
        }
    }

    /// `path` is the file that stands for the story.
    pub fn finding(&self, path: &str) -> Option<Finding> {
        let story = &self.story;
        let worktree = self.worktree.as_ref().map(|worktree| worktree.path.display().to_string()).unwrap_or_default();
        let (problem, help) = match self.status() {
            WorktreeStatus::Healthy => return None,
            WorktreeStatus::Untracked => (
                format!("the worktree `{worktree}` of {story} has no active record in the knowledge base"),
                "see whether it is still in use, then record it or remove it",
            ),
            WorktreeStatus::Orphaned => (
                format!(
                    "{story} has an active record for the worktree `{}`, which this clone lacks",
                    self.record.as_ref()?.place()
                ),
                "if no other clone has it, `trueup audit stories --fix --close-orphans` closes the record",
            ),
            WorktreeStatus::Abandoned => (
                format!("the worktree `{worktree}` of {story} is recorded as active, but its directory is gone"),
                "restore it, or run `git worktree prune`, which leaves its record orphaned",
            ),
        };
        let message = format!("{}: {problem}", self.status().label());
        Some(Finding::new(&RULE, Location::file(path), story, message).with_help(help))
    }
}
