//! Writing to the knowledge base. The server drops a field that a tool does not declare and still
//! answers "updated", so tools are chosen by their schemas and a write counts only when the reply
//! shows the new value.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{Connection, RecordField, StoryRecord, WorktreeRecord};
use crate::finding::Action;

const CREATE: &str = "kb_create_story";
const CLOSE: &str = "worktree_mark_complete";
/// [`CREATE`] can set a state too, but it bypasses the server's checks on which changes of state are allowed.
const STATE_TOOLS: [&str; 2] = ["kb_update_story_status", "kb_update_story"];
const DIRECTORY_TOOLS: [&str; 3] = ["kb_update_story", "kb_update_story_status", CREATE];

pub struct NewStory<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub epic: &'a str,
    pub feature: &'a str,
    /// Its state, in each spelling that a server may use.
    pub spellings: &'a [&'a str],
    pub directory: Option<&'a str>,
}

#[derive(Debug, Clone)]
pub enum WriteEffect {
    State { from: RecordField, to: String },
    Directory { to: String },
    Insert { state: String, directory: Option<String> },
    Close { record: WorktreeRecord, status: &'static str },
}

/// What became of the work in a worktree whose record is closed.
#[derive(Clone, Copy)]
pub enum WorktreeEnding {
    Merged,
    Abandoned,
}

/// One call of one tool.
#[derive(Clone)]
pub struct Write {
    pub story: String,
    pub effect: WriteEffect,
    pub tool: &'static str,
    arguments: Value,
    connection: Connection,
}

/// Writes that stand alone: one that fails does not hold back the next.
#[derive(Debug)]
pub struct Writes(pub Vec<Write>);

/// Each plans a write, or says why this server offers no way to make it.
impl Connection {
    pub fn state_change(&self, story: &str, from: &RecordField, spellings: &[&str]) -> Result<Write, String> {
        let tool = self.first_to_declare("state", &STATE_TOOLS)?;
        let state = self.spelling_for(tool, spellings)?;
        let effect = WriteEffect::State { from: from.clone(), to: state.clone() };
        Ok(self.plan(story, effect, tool, [("state", Some(&*state))]))
    }

    pub fn directory_change(&self, record: &StoryRecord, directory: &str) -> Result<Write, String> {
        let tool = self.first_to_declare("story_dir", &DIRECTORY_TOOLS)?;
        let required = self.client.schema_of(tool).and_then(|schema| schema.get("required")?.as_array());
        let requires_title = required.is_some_and(|names| names.contains(&"title".into()));
        let title = if requires_title { record.title.as_deref() } else { None };
        let effect = WriteEffect::Directory { to: directory.to_owned() };
        Ok(self.plan(&record.story_id, effect, tool, [("story_dir", Some(directory)), ("title", title)]))
    }

    pub fn insertion(&self, story: &NewStory) -> Result<Write, String> {
        self.declared(CREATE, "state").ok_or("the server has no tool that inserts a story")?;
        let state = self.spelling_for(CREATE, story.spellings)?;
        let fields = [
            ("title", Some(story.title)),
            ("state", Some(&*state)),
            ("story_dir", story.directory),
            ("epic", Some(story.epic)),
            ("feature", Some(story.feature)),
        ];
        let stores_directories = self.declared(CREATE, "story_dir").is_some();
        let directory = if stores_directories { story.directory.map(str::to_owned) } else { None };
        Ok(self.plan(story.id, WriteEffect::Insert { state: state.clone(), directory }, CREATE, fields))
    }

    pub fn closing(&self, record: &WorktreeRecord, ending: WorktreeEnding) -> Result<Write, String> {
        self.client.schema_of(CLOSE).ok_or("the server has no tool that closes a worktree's record")?;
        let status = match ending {
            WorktreeEnding::Merged => "merged",
            WorktreeEnding::Abandoned => "abandoned",
        };
        Ok(Write {
            story: record.story_id.clone(),
            effect: WriteEffect::Close { record: record.clone(), status },
            tool: CLOSE,
            arguments: json!({"worktreeId": record.id, "status": status}),
            connection: self.clone(),
        })
    }

    fn plan<const N: usize>(
        &self,
        story: &str,
        effect: WriteEffect,
        tool: &'static str,
        fields: [(&str, Option<&str>); N],
    ) -> Write {
        let mut arguments = json!({"story_id": story});
        for (name, value) in fields {
            if let Some(value) = value
                && self.declared(tool, name).is_some()
            {
                arguments[name] = value.into();
            }
        }
        Write { story: story.to_owned(), effect, tool, arguments, connection: self.clone() }
    }

    /// The schema of one of a tool's arguments, if the server offers the tool with that argument.
    fn declared(&self, tool: &str, field: &str) -> Option<&Value> {
        self.client.schema_of(tool)?.get("properties")?.get(field)
    }

    fn first_to_declare(&self, field: &str, tools: &[&'static str]) -> Result<&'static str, String> {
        let tool = tools.iter().copied().find(|tool| self.declared(tool, field).is_some());
        tool.ok_or_else(|| format!("the server has no tool that writes `{field}`"))
    }

    fn spelling_for(&self, tool: &str, spellings: &[&str]) -> Result<String, String> {
        let offered = self.declared(tool, "state").map(listed_values).unwrap_or_default();
        let spelling = spellings.iter().find(|spelling| offered.is_empty() || offered.contains(spelling));
        spelling
            .map(|&spelling| spelling.to_owned())
            .ok_or_else(|| format!("`{tool}` offers no state `{}`", spellings.join("` or `")))
    }
}

/// The strings that a schema lists. An optional or nullable field nests them in alternatives.
fn listed_values(schema: &Value) -> Vec<&str> {
    let items = |key: &str| schema[key].as_array().into_iter().flatten();
    let own = items("enum").chain([&schema["const"]]).filter_map(Value::as_str);
    own.chain(["anyOf", "oneOf", "allOf"].into_iter().flat_map(items).flat_map(listed_values)).collect()
}

impl Action for Write {
    /// It adds a record, or sets a state or a path. It removes nothing.
    fn would_destroy(&self) -> Result<Option<String>> {
        Ok(None)
    }

    fn perform(&self) -> Result<()> {
        self.ensure_still_needed()?;
        let reply = self.connection.client.write(self.tool, self.arguments.clone())?;
        self.confirm(&reply)
    }
}

impl Write {
    fn ensure_still_needed(&self) -> Result<()> {
        if let WriteEffect::Close { record, .. } = &self.effect {
            let is_back = self.connection.repo.worktrees()?.iter().any(|worktree| record.names(worktree));
            ensure!(!is_back, "its worktree has appeared since the audit");
            return Ok(());
        }
        self.connection.client.forget_replies();
        match (&self.effect, self.connection.story(&self.story)?) {
            (WriteEffect::Insert { .. }, None) => Ok(()),
            (WriteEffect::Insert { .. }, Some(_)) => bail!("someone has inserted it since the audit"),
            (_, None) => bail!("someone has removed it since the audit"),
            (WriteEffect::State { from, .. }, Some(now)) if now.state != *from => {
                bail!("someone has changed its state to `{}` since the audit", now.state.text().unwrap_or("null"))
            }
            _ => Ok(()),
        }
    }

    fn confirm(&self, reply: &Value) -> Result<()> {
        let (tool, message) =
            (self.tool, self.connection.client.quote(reply["message"].as_str().unwrap_or("it gave no reason")));
        let (state, directory) = match &self.effect {
            WriteEffect::State { to, .. } => (Some(to), None),
            WriteEffect::Directory { to } => (None, Some(to)),
            WriteEffect::Insert { state, directory } => (Some(state), directory.as_ref()),
            WriteEffect::Close { .. } => {
                ensure!(reply["success"] == true, "`{tool}` did not report success");
                return Ok(());
            }
        };
        ensure!(reply["updated"] != false, "`{tool}` refused: {message}");
        let story: Option<StoryRecord> = self.connection.decode(tool, reply.get("story"))?;
        let story = story.with_context(|| format!("`{tool}` refused: {message}"))?;
        let dropped = |name: &str, field: &RecordField| {
            format!("`{tool}` accepted it, but the reply's {name} is `{}`", field.text().unwrap_or("null"))
        };
        ensure!(state.is_none_or(|state| story.state.text() == Some(state)), dropped("state", &story.state));
        // A reply without `story_dir` is fine for a new story, but cannot confirm a write of the directory alone.
        let is_unproven = state.is_none() && story.story_dir == RecordField::Absent;
        let is_elsewhere = directory.is_some_and(|directory| story.has_other_directory_than(directory));
        ensure!(!is_unproven && !is_elsewhere, dropped("story_dir", &story.story_dir));
        Ok(())
    }
}

impl Action for Writes {
    fn would_destroy(&self) -> Result<Option<String>> {
        self.0.iter().find_map(|write| write.would_destroy().transpose()).transpose()
    }

    fn perform(&self) -> Result<()> {
        let failures: Vec<_> =
            self.0.iter().filter_map(|write| write.perform().err()).map(|error| format!("{error:#}")).collect();
        ensure!(failures.is_empty(), failures.join("; "));
        Ok(())
    }
}

/// An imperative phrase.
impl fmt::Display for WriteEffect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State { to, .. } => write!(formatter, "set its state to `{to}`"),
            Self::Directory { to } => write!(formatter, "set its story_dir to `{to}`"),
            Self::Insert { state, .. } => write!(formatter, "insert it as `{state}`"),
            Self::Close { record, status } => write!(formatter, "mark its worktree `{}` as {status}", record.place()),
        }
    }
}

impl fmt::Display for Writes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let effects: Vec<_> = self.0.iter().map(|write| write.effect.to_string()).collect();
        write!(formatter, "{} in the knowledge base", effects.join(" and "))
    }
}

impl fmt::Debug for Write {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.tool, self.arguments)
    }
}
