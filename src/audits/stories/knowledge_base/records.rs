//! Reading the knowledge base. A reply of the wrong shape is an error, never an empty list.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::Connection;
use crate::base::limits;
use crate::git::Worktree;

/// The largest pages that the server allows.
const STORY_PAGE: usize = 100;
const ARTIFACT_PAGE: usize = 100;
const WORKTREE_PAGE: usize = 1000;

/// Some versions of the server lack a field, which is not the same as leaving it empty.
#[derive(Debug, Default, Clone, PartialEq)]
pub enum RecordField {
    #[default]
    Absent,
    Null,
    Text(String),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoryRecord {
    pub story_id: String,
    pub title: Option<String>,
    #[serde(default)]
    pub epic: RecordField,
    #[serde(default)]
    pub state: RecordField,
    #[serde(default)]
    pub story_dir: RecordField,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorktreeRecord {
    pub id: String,
    pub story_id: String,
    pub worktree_path: Option<String>,
    pub branch_name: Option<String>,
}

struct ReplyPage<T> {
    records: Vec<T>,
    is_last: bool,
}

impl RecordField {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl<'de> Deserialize<'de> for RecordField {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Null, Self::Text))
    }
}

impl StoryRecord {
    /// Never true of a server that stores no directories.
    pub fn has_other_directory_than(&self, directory: &str) -> bool {
        match &self.story_dir {
            RecordField::Absent => false,
            RecordField::Null => true,
            RecordField::Text(recorded) => recorded.trim_start_matches("./").trim_end_matches('/') != directory,
        }
    }
}

impl WorktreeRecord {
    /// Whether this is the worktree's record, by its branch or its path.
    pub fn names(&self, worktree: &Worktree) -> bool {
        let path =
            self.worktree_path.as_deref().map(|path| path.trim_start_matches("./")).filter(|path| !path.is_empty());
        let is_same_branch = self.branch_name.is_some() && self.branch_name == worktree.branch;
        is_same_branch || path.is_some_and(|path| worktree.path.ends_with(Path::new(path)))
    }

    /// What to call its worktree: the path, or else the branch, or else the record's id.
    pub fn place(&self) -> &str {
        self.worktree_path.as_ref().or(self.branch_name.as_ref()).unwrap_or(&self.id)
    }
}

impl Connection {
    /// The records that the server lists for an epic, by story id.
    pub fn stories_of(&self, epic: &str) -> Result<BTreeMap<String, StoryRecord>> {
        const TOOL: &str = "kb_list_stories";
        let page = |offset: usize| {
            let reply = self.client.read(TOOL, json!({"epic": epic, "limit": STORY_PAGE, "offset": offset}))?;
            let stories: Vec<StoryRecord> = self.decode(TOOL, reply.get("stories"))?;
            let is_last = match reply["total"].as_u64() {
                Some(total) => (offset + stories.len()) as u64 >= total,
                None => stories.len() < STORY_PAGE,
            };
            Ok(ReplyPage { records: stories, is_last })
        };
        self.all_pages(TOOL, page, |story| &story.story_id)
    }

    pub fn story(&self, id: &str) -> Result<Option<StoryRecord>> {
        const TOOL: &str = "kb_get_story";
        self.decode(TOOL, self.client.read(TOOL, json!({"story_id": id}))?.get("story"))
    }

    /// The types of a story's artifacts. The list may be incomplete, but if the server has a type from one of
    /// the groups in `sought`, the list has one from that group too.
    pub fn artifact_types(&self, id: &str, sought: &[&[&str]]) -> Result<BTreeSet<String>> {
        const TOOL: &str = "kb_list_artifacts";
        #[derive(Deserialize)]
        struct StoredArtifact {
            artifact_type: String,
        }
        let list = |arguments| -> Result<Vec<StoredArtifact>> {
            self.decode(TOOL, self.client.read(TOOL, arguments)?.get("artifacts"))
        };
        let mut artifacts = list(json!({"story_id": id, "limit": ARTIFACT_PAGE}))?;
        // The tool has no offset, so what a full page may have cut off is asked for by type.
        if artifacts.len() >= ARTIFACT_PAGE {
            for group in sought {
                for kind in *group {
                    if !artifacts.iter().any(|artifact| group.contains(&&*artifact.artifact_type)) {
                        artifacts.extend(list(json!({"story_id": id, "artifact_type": kind, "limit": 1}))?);
                    }
                }
            }
        }
        Ok(artifacts.into_iter().map(|artifact| artifact.artifact_type).collect())
    }

    pub fn active_worktrees(&self) -> Result<Vec<WorktreeRecord>> {
        const TOOL: &str = "worktree_list_active";
        let page = |offset: usize| {
            let reply = self.client.read(TOOL, json!({"limit": WORKTREE_PAGE, "offset": offset}))?;
            let records: Vec<WorktreeRecord> = self.decode(TOOL, Some(&reply))?;
            let is_last = records.len() < WORKTREE_PAGE;
            Ok(ReplyPage { records, is_last })
        };
        Ok(self.all_pages(TOOL, page, |record| &record.id)?.into_values().collect())
    }

    /// Someone else's write reorders the list, so a record may come twice.
    fn all_pages<T>(
        &self,
        tool: &str,
        page_at: impl Fn(usize) -> Result<ReplyPage<T>>,
        id_of: impl Fn(&T) -> &String,
    ) -> Result<BTreeMap<String, T>> {
        let (mut records, mut offset) = (BTreeMap::new(), 0);
        while offset < limits::KNOWLEDGE_BASE_RECORDS {
            let page = page_at(offset)?;
            let known = records.len();
            offset += page.records.len();
            records.extend(page.records.into_iter().map(|record| (id_of(&record).clone(), record)));
            // A server that ignores the offset would give the same page for ever.
            if page.is_last || records.len() == known {
                return Ok(records);
            }
        }
        bail!(
            "{} lists more than the limit of {} records in `{tool}`",
            self.client.name(),
            limits::KNOWLEDGE_BASE_RECORDS
        )
    }

    pub(super) fn decode<T: DeserializeOwned>(&self, tool: &str, part: Option<&Value>) -> Result<T> {
        let decoded = part
            .ok_or_else(|| "a field is missing".to_owned())
            .and_then(|part| T::deserialize(part).map_err(|error| error.to_string()));
        decoded.map_err(|cause| {
            anyhow!("{} gave `{tool}` a reply of another shape: {}", self.client.name(), self.client.quote(&cause))
        })
    }
}
