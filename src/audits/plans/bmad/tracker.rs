//! The entries of `sprint-status.yaml`, and the statuses that they may have.

use crate::audits::plans::fields::repeated_keys;
use crate::formats::static_regex::StaticRegex;
use crate::formats::yaml::{Node, SyntaxError};
use crate::formats::{Span, span_of, yaml};

pub const ENTRIES_KEY: &str = "development_status";

static EPIC_KEY: StaticRegex = StaticRegex::new(r"^epic-([0-9]+)(-retrospective)?$");
static STORY_KEY: StaticRegex = StaticRegex::new(r"^(([0-9]+)-[0-9]+[a-z]?)-.");

/// In the order in which a story goes through them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum SprintStatus {
    Optional,
    Backlog,
    Draft,
    ReadyForDev,
    InProgress,
    Review,
    Done,
}

impl SprintStatus {
    /// A status as a story's file may give it, in any letter case and with spaces or dashes.
    pub fn of_story_file(written: &str) -> Option<Self> {
        let words: Vec<_> = written.split([' ', '\t', '-', '_']).filter(|word| !word.is_empty()).collect();
        Some(match &*words.join("-").to_lowercase() {
            "backlog" => Self::Backlog,
            "draft" => Self::Draft,
            "ready-for-dev" | "drafted" => Self::ReadyForDev,
            "in-progress" | "contexted" => Self::InProgress,
            "review" | "in-review" | "ready-for-review" => Self::Review,
            "done" => Self::Done,
            _ => return None,
        })
    }

    /// What the writer of a tracker must have meant.
    fn meant_by(written: &str) -> Option<Self> {
        match &*written.to_lowercase() {
            "optional" => Some(Self::Optional),
            "complete" | "completed" => Some(Self::Done),
            "inprogress" => Some(Self::InProgress),
            _ => Self::of_story_file(written),
        }
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum TrackedKind {
    Epic,
    Retrospective,
    Story,
}

impl TrackedKind {
    pub fn statuses(self) -> &'static [SprintStatus] {
        use SprintStatus::{Backlog, Done, InProgress, Optional, ReadyForDev, Review};
        match self {
            Self::Epic => &[Backlog, InProgress, Done],
            Self::Retrospective => &[Optional, Done],
            Self::Story => &[Backlog, ReadyForDev, InProgress, Review, Done],
        }
    }
}

pub struct TrackerEntry {
    pub kind: TrackedKind,
    pub key: String,
    pub key_span: Span,
    pub epic: String,
    /// Such as `3-2a`. Empty unless it is a story.
    pub number: String,
    pub written: String,
    pub written_span: Span,
    /// What it means, even if BMAD would not accept the spelling.
    pub status: Option<SprintStatus>,
}

impl TrackerEntry {
    /// `None` for a key of a shape that BMAD does not track.
    fn new(key_node: &Node, value: &Node) -> Option<Self> {
        let key = key_node.as_str()?;
        let (kind, epic, number) = match EPIC_KEY.groups(key) {
            Some([epic, ""]) => (TrackedKind::Epic, epic, ""),
            Some([epic, _]) => (TrackedKind::Retrospective, epic, ""),
            None => STORY_KEY.groups(key).map(|[number, epic]| (TrackedKind::Story, epic, number))?,
        };
        // Some teams keep a map of details for each story, with the status among them.
        let value = value.get("status").unwrap_or(value);
        let written = value.as_str().unwrap_or_default();
        Some(Self {
            kind,
            key: key.to_owned(),
            key_span: key_node.span.clone(),
            epic: epic.to_owned(),
            number: number.to_owned(),
            written: written.to_owned(),
            written_span: if written.is_empty() { key_node.span.clone() } else { value.span.clone() },
            status: SprintStatus::meant_by(written).filter(|status| kind.statuses().contains(status)),
        })
    }

    /// Whether BMAD accepts the status as it is written. An official add-on writes `awaiting-operator`.
    pub fn is_legal(&self) -> bool {
        let is_an_old_word = matches!(&*self.written, "drafted" | "contexted");
        self.written == "awaiting-operator"
            || self.status.is_some_and(|status| is_an_old_word || status.name() == self.written)
    }
}

pub struct SprintTracker {
    /// Of a key that is there twice, the last.
    pub entries: Vec<TrackerEntry>,
    pub errors: Vec<SyntaxError>,
}

impl SprintTracker {
    pub fn parse(source: &str) -> Self {
        let (pairs, errors) = match yaml::parse(source) {
            Ok(root) => {
                let map = root.get(ENTRIES_KEY);
                let errors = [Some(&root), map].into_iter().flatten().flat_map(repeated_keys).collect();
                (map.map(|map| map.pairs().to_vec()).unwrap_or_default(), errors)
            }
            Err(error) => (pairs_line_by_line(source), vec![error]),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let latest = pairs.iter().rev().filter(|(key, _)| seen.insert(key.as_str()));
        let mut entries: Vec<_> = latest.filter_map(|(key, value)| TrackerEntry::new(key, value)).collect();
        entries.reverse();
        Self { entries, errors }
    }
}

/// The entries of a broken file that are YAML on their own.
fn pairs_line_by_line(source: &str) -> Vec<(Node, Node)> {
    let below_the_key = source.lines().skip_while(|line| !line.starts_with(ENTRIES_KEY)).skip(1);
    let lines = below_the_key.take_while(|line| !line.starts_with(char::is_alphabetic));
    let maps = lines.filter_map(|line| yaml::parse_part(source, span_of(line.trim(), source)).ok());
    maps.filter_map(|map| map.pairs().first().filter(|(_, value)| !value.is_blank()).cloned()).collect()
}
