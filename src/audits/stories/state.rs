//! A story's state and directory on disk, against its record in the knowledge base.

use anyhow::Result;

use super::config::Stories;
use super::knowledge_base::{Connection, NewStory, RecordField, StoryRecord, Write, WriteEffect, Writes};
use super::layout::{Epic, Story};
use super::verdict;
use super::verdict::ExpectedState;
use crate::base::repo_path;
use crate::finding::{Finding, Fix, Location, Rule, RuleInput, Safety, Severity};
use crate::formats::{markdown, yaml};
use crate::snapshot::Snapshot;

pub static RULE: Rule = Rule {
    id: "stories/state",
    severity: Severity::Medium,
    input: RuleInput::KnowledgeBase,
    summary: "The knowledge base lacks a story, or gives it another state or directory than it has on disk.",
    explanation: "Agents choose their next story from the knowledge base, so a record that lags behind sends them to \
        finished work. The story's canonical directory decides its state. The fix moves a record forward, corrects its \
        `story_dir` or inserts it. A record that is ahead of the disk or in a state of no stage, and a story whose \
        verdicts disagree, are marked REVIEW and never written.",
    example: "plans/future/platform/ready-for-qa/CART-12/    but its record says `in_progress`",
    ..Rule::DEFAULTS
};

#[derive(Debug, Clone, PartialEq)]
pub enum NeededAction {
    Insert,
    Update,
    /// Only a person can decide, for this reason.
    Review(String),
}

impl NeededAction {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Insert => "INSERT NEEDED",
            Self::Update => "UPDATE NEEDED",
            Self::Review(_) => "REVIEW",
        }
    }
}

pub struct StateMismatch {
    pub story: Story,
    pub expected: ExpectedState,
    pub record: Option<StoryRecord>,
    pub state_differs: bool,
    pub directory_differs: bool,
    pub need: NeededAction,
    /// What would mend it, or why the server offers no way to.
    pub writes: Vec<Result<Write, String>>,
}

pub struct StateComparison {
    /// How many of the epic's stories the knowledge base has.
    pub known: usize,
    pub mismatches: Vec<StateMismatch>,
}

pub fn compare(epic: &Epic, snapshot: &Snapshot, config: &Stories, connection: &Connection) -> Result<StateComparison> {
    let mut records = connection.stories_of(epic.name())?;
    // A server that stores no epics lists every story, and only the disk says which of them are this epic's.
    let is_on_disk = |id: &String| epic.stories.binary_search_by(|story| story.id.cmp(id)).is_ok();
    records.retain(|id, record| config.covers(id) && (record.epic != RecordField::Absent || is_on_disk(id)));
    let mut mismatches = Vec::new();
    for story in &epic.stories {
        // A record's `epic` may hold a feature or an id prefix, so a story that the list lacks may still have one.
        if !records.contains_key(&story.id) {
            records.extend(connection.story(&story.id)?.map(|record| (story.id.clone(), record)));
        }
        let expected = verdict::expected_state(story, snapshot, config);
        if let Some(mut mismatch) = StateMismatch::between(story, expected, records.get(&story.id), config) {
            mismatch.writes = mismatch.plan(epic, snapshot, config, connection);
            mismatches.push(mismatch);
        }
    }
    Ok(StateComparison { known: records.len(), mismatches })
}

/// How a record's state relates to the one that the disk gives its story.
enum StateRelation {
    Same,
    /// Also for a record that is missing or has no state yet.
    Behind,
    NeedsReview(String),
}

impl StateRelation {
    fn of(record: Option<&StoryRecord>, expected: &ExpectedState, config: &Stories) -> Self {
        let state = match record.map(|record| &record.state) {
            None | Some(RecordField::Null) => return Self::Behind,
            Some(RecordField::Absent) => {
                return Self::NeedsReview("the knowledge base's reply has no state".to_owned());
            }
            Some(RecordField::Text(state)) => state,
        };
        let Some(recorded) = config.rank_of_state(state) else {
            return Self::NeedsReview(format!("`{state}` is the state of no stage"));
        };
        match config.rank_of_state(&expected.state) {
            Some(on_disk) if recorded == on_disk => Self::Same,
            Some(on_disk) if recorded < on_disk => Self::Behind,
            Some(_) | None => Self::NeedsReview("the knowledge base is ahead of the disk".to_owned()),
        }
    }
}

impl StateMismatch {
    fn between(story: &Story, expected: ExpectedState, record: Option<&StoryRecord>, config: &Stories) -> Option<Self> {
        let relation = StateRelation::of(record, &expected, config);
        let state_differs = !matches!(relation, StateRelation::Same);
        let objection = match relation {
            StateRelation::Same | StateRelation::Behind => None,
            StateRelation::NeedsReview(reason) => Some(reason),
        };
        let directory_differs = record.is_some_and(|record| record.has_other_directory_than(&story.canonical.path));
        let need = match expected.review_reason.clone().or(objection) {
            Some(reason) => NeededAction::Review(reason),
            None if record.is_none() => NeededAction::Insert,
            None if state_differs => NeededAction::Update,
            None if directory_differs && story.is_tied() => {
                NeededAction::Review("two copies are equally far along".to_owned())
            }
            None if directory_differs => NeededAction::Update,
            None => return None,
        };
        let (story, record) = (story.clone(), record.cloned());
        Some(Self { story, expected, record, state_differs, directory_differs, need, writes: Vec::new() })
    }

    fn plan(
        &self,
        epic: &Epic,
        snapshot: &Snapshot,
        config: &Stories,
        connection: &Connection,
    ) -> Vec<Result<Write, String>> {
        if let NeededAction::Review(_) = self.need {
            return Vec::new();
        }
        let spellings = config.spellings_of(&self.expected.state);
        // Of two copies that are equally far along, neither is known to be the right directory.
        let directory = if self.story.is_tied() { None } else { Some(self.story.canonical.path.as_str()) };
        let Some(record) = &self.record else { return self.insertion(epic, snapshot, config, connection, directory) };
        let mut writes = Vec::new();
        if self.state_differs {
            writes.push(connection.state_change(&record.story_id, &record.state, &spellings));
        }
        if self.directory_differs
            && let Some(directory) = directory
        {
            writes.push(connection.directory_change(record, directory));
        }
        writes
    }

    /// The server checks a change of state, but not the state of a new record. So a story that is past its QA gate
    /// is inserted in front of the gate, and then asks to pass.
    fn insertion(
        &self,
        epic: &Epic,
        snapshot: &Snapshot,
        config: &Stories,
        connection: &Connection,
        directory: Option<&str>,
    ) -> Vec<Result<Write, String>> {
        let state = &self.expected.state;
        let gate = config.stages().iter().find(|stage| stage.passed_state.as_ref() == Some(state));
        let above_stage = repo_path::parent(repo_path::parent(epic.shorten(&self.story.canonical.path)));
        let insertion = connection.insertion(&NewStory {
            id: &self.story.id,
            title: &title(&self.story, snapshot),
            epic: epic.name(),
            // Given none, the server would file the story under the feature `unknown`.
            feature: above_stage.split('/').next().filter(|name| !name.is_empty()).unwrap_or(epic.name()),
            spellings: &config.spellings_of(gate.map_or(state, |stage| &stage.state)),
            directory,
        });
        let (Some(_), Ok(Write { effect: WriteEffect::Insert { state: inserted, .. }, .. })) = (gate, &insertion)
        else {
            return vec![insertion];
        };
        let inserted = RecordField::Text(inserted.clone());
        vec![insertion, connection.state_change(&self.story.id, &inserted, &config.spellings_of(state))]
    }

    /// The record's state, for people.
    fn recorded_state(&self) -> &str {
        self.record.as_ref().map_or("(not in KB)", |record| record.state.text().unwrap_or("(none)"))
    }

    fn recorded_directory(&self) -> &str {
        self.record.as_ref().and_then(|record| record.story_dir.text()).unwrap_or("(none)")
    }

    pub fn finding(&self, epic: &Epic) -> Finding {
        let (id, state, path) = (&self.story.id, &self.expected.state, &self.story.canonical.path);
        let mut facts = Vec::new();
        match &self.record {
            None => facts.push("has no record of it".to_owned()),
            Some(_) if self.state_differs => facts.push(format!("says `{}`", self.recorded_state())),
            Some(_) => {}
        }
        if self.directory_differs {
            facts.push(format!("has the story_dir `{}`", self.recorded_directory()));
        }
        let mut message = format!("{}: {id} is `{state}` in `{}`", self.need.label(), epic.shorten(path));
        if !facts.is_empty() {
            message += &format!(", but the knowledge base {}", facts.join(" and "));
        }
        let obstacles: Vec<_> =
            self.writes.iter().filter_map(|write| write.as_ref().err().map(String::as_str)).collect();
        let mut finding = Finding::new(&RULE, Location::file(&self.story.main_file), id, message).caused_by(path);
        if let NeededAction::Review(reason) = &self.need {
            finding = finding.with_help(format!("decide by hand: {reason}"));
        } else if !obstacles.is_empty() {
            finding = finding.with_help(format!("write it by hand: {}", obstacles.join("; ")));
        }
        let writes = Writes(self.writes.iter().flatten().cloned().collect());
        if writes.0.is_empty() {
            return finding;
        }
        finding.with_fix(Fix::action(Safety::Safe, writes.to_string(), writes))
    }
}

fn title(story: &Story, snapshot: &Snapshot) -> String {
    let title_in = |name: &str| {
        let text = snapshot.text(&repo_path::child(&story.canonical.path, name)).ok()?;
        let source = text.as_str();
        let part = if markdown::is_markdown(name) { markdown::split_front_matter(source)?.0 } else { 0..source.len() };
        verdict::text_of(&yaml::parse_part(source, part).ok()?, "title")
    };
    title_in("story.yaml").or_else(|| title_in(&format!("{}.md", story.id))).unwrap_or_else(|| story.id.clone())
}
