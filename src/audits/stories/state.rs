//! A story's state and directory on disk, against its record in the knowledge base.

use anyhow::Result;

use super::knowledge_base::{Field, KnowledgeBase, NewStory, StoryRecord, Write, Writes};
use super::layout::{Epic, Story};
use super::verdict::Expected;
use super::{Settings, verdict};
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
pub enum Need {
    Insert,
    Update,
    /// Only a person can decide, for this reason.
    Review(String),
}

impl Need {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Insert => "INSERT NEEDED",
            Self::Update => "UPDATE NEEDED",
            Self::Review(_) => "REVIEW",
        }
    }
}

pub struct Mismatch {
    pub story: Story,
    pub expected: Expected,
    pub record: Option<StoryRecord>,
    pub state_differs: bool,
    pub directory_differs: bool,
    pub need: Need,
    /// What would mend it, or why the server offers no way to.
    pub writes: Vec<Result<Write, String>>,
}

pub struct States {
    /// How many of the epic's stories the knowledge base has.
    pub known: usize,
    pub mismatches: Vec<Mismatch>,
}

pub fn compare(epic: &Epic, snapshot: &Snapshot, config: &Settings, base: &KnowledgeBase) -> Result<States> {
    let mut records = base.stories_of(epic.name())?;
    records.retain(|id, _| config.covers(id));
    let mut mismatches = Vec::new();
    for story in &epic.stories {
        // A record's `epic` may hold a feature or an id prefix, so the list proves no absence.
        if !records.contains_key(&story.id) {
            records.extend(base.story(&story.id)?.map(|record| (story.id.clone(), record)));
        }
        let expected = verdict::expected_state(story, snapshot, config);
        if let Some(mut mismatch) = Mismatch::between(story, expected, records.get(&story.id), config) {
            mismatch.writes = mismatch.plan(epic, snapshot, config, base);
            mismatches.push(mismatch);
        }
    }
    Ok(States { known: records.len(), mismatches })
}

impl Mismatch {
    fn between(story: &Story, expected: Expected, record: Option<&StoryRecord>, config: &Settings) -> Option<Self> {
        let due = config.rank_of_state(&expected.state);
        let (state_differs, objection) = match record.map(|record| &record.state) {
            None | Some(Field::Null) => (true, None),
            Some(Field::Absent) => (true, Some("the knowledge base's reply has no state".to_owned())),
            Some(Field::Text(state)) => match config.rank_of_state(state) {
                None => (true, Some(format!("`{state}` is the state of no stage"))),
                rank => (rank != due, (rank > due).then(|| "the knowledge base is ahead of the disk".to_owned())),
            },
        };
        let directory_differs = record.is_some_and(|record| record.lies_elsewhere_than(&story.canonical.path));
        let need = match expected.doubt.clone().or(objection) {
            Some(reason) => Need::Review(reason),
            None if record.is_none() => Need::Insert,
            None if state_differs => Need::Update,
            None if directory_differs && story.is_tied() => Need::Review("two copies are equally far along".to_owned()),
            None if directory_differs => Need::Update,
            None => return None,
        };
        let (story, record) = (story.clone(), record.cloned());
        Some(Self { story, expected, record, state_differs, directory_differs, need, writes: Vec::new() })
    }

    fn plan(
        &self,
        epic: &Epic,
        snapshot: &Snapshot,
        config: &Settings,
        base: &KnowledgeBase,
    ) -> Vec<Result<Write, String>> {
        let spellings = config.spellings_of(&self.expected.state);
        let directory = (!self.story.is_tied()).then_some(self.story.canonical.path.as_str());
        match (&self.need, &self.record) {
            (Need::Review(_), _) => Vec::new(),
            (_, None) => {
                let above_stage = repo_path::parent(repo_path::parent(epic.shorten(&self.story.canonical.path)));
                vec![base.insertion(&NewStory {
                    id: &self.story.id,
                    title: &title(&self.story, snapshot),
                    epic: epic.name(),
                    feature: above_stage.split('/').next().filter(|name| !name.is_empty()),
                    spellings: &spellings,
                    directory,
                })]
            }
            (_, Some(record)) => {
                let state = self.state_differs.then(|| base.state_change(record, &spellings));
                let directory = directory.filter(|_| self.directory_differs);
                state.into_iter().chain(directory.map(|path| base.directory_change(record, path))).collect()
            }
        }
    }

    /// The record's state, for people.
    pub fn recorded_state(&self) -> &str {
        self.record.as_ref().map_or("(not in KB)", |record| record.state.text().unwrap_or("(none)"))
    }

    pub fn recorded_directory(&self) -> &str {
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
        let help = match &self.need {
            Need::Review(reason) => Some(format!("decide by hand: {reason}")),
            _ => (!obstacles.is_empty()).then(|| format!("write it by hand: {}", obstacles.join("; "))),
        };
        let writes = Writes(self.writes.iter().flatten().cloned().collect());
        let fix = (!writes.0.is_empty()).then(|| Fix::action(Safety::Safe, writes.to_string(), writes));
        let finding = Finding::new(&RULE, Location::file(&self.story.main_file), id, message);
        Finding { help, ..finding }.with_fix(fix).caused_by(path)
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
