//! A story's artifact files, against the artifacts that the knowledge base stores for it.

use anyhow::Result;

use super::knowledge_base::Connection;
use super::layout::{Epic, Story};
use crate::finding::{Finding, Location, Rule, RuleInput, Severity};
use crate::snapshot::Snapshot;

pub static RULE: Rule = Rule {
    id: "stories/artifact",
    severity: Severity::Low,
    input: RuleInput::KnowledgeBase,
    summary: "A story has an artifact on disk that the knowledge base lacks.",
    explanation: "`CHECKPOINT.yaml`, `EVIDENCE.yaml` and `QA-VERIFY.yaml`, in a story's canonical directory or its \
        `_implementation/`, each need an artifact of the matching type in the knowledge base, where later steps look \
        for them. Nothing is uploaded for you: run the checkpoint or the verification again.",
    example: "plans/future/platform/UAT/CART-12/EVIDENCE.yaml    but no artifact of the type `evidence`",
    ..Rule::DEFAULTS
};

struct ArtifactKind {
    /// The file's name, without `.yaml`.
    name: &'static str,
    /// Any of these stands for it. The first is the usual one.
    types: &'static [&'static str],
}

static ARTIFACTS: [ArtifactKind; 3] = [
    ArtifactKind { name: "CHECKPOINT", types: &["checkpoint"] },
    ArtifactKind { name: "EVIDENCE", types: &["evidence"] },
    ArtifactKind { name: "QA-VERIFY", types: &["qa_gate", "verification"] },
];

pub struct ArtifactGap {
    pub story: String,
    pub on_disk: Vec<&'static str>,
    /// The types that the knowledge base has for the story.
    pub stored: Vec<String>,
    pub missing: Vec<&'static str>,
    /// The first file that is missing from the knowledge base.
    pub path: String,
}

pub fn compare(epic: &Epic, snapshot: &Snapshot, connection: &Connection) -> Result<Vec<ArtifactGap>> {
    epic.stories.iter().filter_map(|story| gap(story, snapshot, connection).transpose()).collect()
}

fn gap(story: &Story, snapshot: &Snapshot, connection: &Connection) -> Result<Option<ArtifactGap>> {
    let locate = |artifact: &'static ArtifactKind| {
        let mut paths = ["", "_implementation/"]
            .iter()
            .map(|folder| format!("{}/{folder}{}.yaml", story.canonical.path, artifact.name));
        Some((artifact, paths.find(|path| snapshot.entry(path).is_some())?))
    };
    let files: Vec<_> = ARTIFACTS.iter().filter_map(locate).collect();
    if files.is_empty() {
        return Ok(None);
    }
    let sought: Vec<_> = files.iter().map(|(artifact, _)| artifact.types).collect();
    let stored = connection.artifact_types(&story.id, &sought)?;
    let missing: Vec<_> =
        files.iter().filter(|(artifact, _)| !artifact.types.iter().any(|kind| stored.contains(*kind))).collect();
    Ok(missing.first().map(|(_, path)| ArtifactGap {
        story: story.id.clone(),
        on_disk: files.iter().map(|(artifact, _)| artifact.name).collect(),
        stored: stored.into_iter().collect(),
        missing: missing.iter().map(|(artifact, _)| artifact.types[0]).collect(),
        path: path.clone(),
    }))
}

impl ArtifactGap {
    pub fn finding(&self) -> Finding {
        let message =
            format!("{} has artifacts on disk that the knowledge base lacks: {}", self.story, self.missing.join(", "));
        Finding::new(&RULE, Location::file(&self.path), &self.story, message)
            .with_help("run the story's checkpoint or verification again, which stores them")
    }
}
