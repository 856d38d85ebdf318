//! One state file: places in it, and edits to it.

use std::sync::Arc;

use crate::audits::tracks::problems::Problems;
use crate::base::text::Text;
use crate::base::{limits, repo_path};
use crate::finding::{Edit, Fix, Location, Safety};
use crate::formats::entries::MapEntry;
use crate::formats::yaml::{Node, SyntaxError, Value};
use crate::formats::yaml_edit::Splice;
use crate::formats::{Span, conflict, entries, yaml, yaml_edit};
use crate::snapshot::{EntryKind, Snapshot, Unreadable};

pub struct StateFile {
    pub path: String,
    pub newline: &'static str,
    /// The first one. Nothing edits a file that has any.
    conflict_marker: Option<Span>,
    text: Text,
}

impl StateFile {
    /// `None` if the file is absent or cannot be read.
    pub fn read(snapshot: &Snapshot, path: String, problems: &mut Problems) -> Option<Arc<Self>> {
        let text = Text::decode(problems.skip_if_unreadable(read_bytes(snapshot, &path), &path)?);
        let conflict_marker = conflict::first_marker(text.as_str());
        Some(Arc::new(Self { path, newline: text.newline(), conflict_marker, text }))
    }

    pub fn source(&self) -> &str {
        self.text.as_str()
    }

    pub fn at(&self, span: &Span) -> Location {
        Location::span(&self.path, &self.text, span.clone())
    }

    /// The whole file as a map. A file with nothing but comments is an empty one.
    pub fn map(self: Arc<Self>, subject: &str, problems: &mut Problems) -> Option<YamlMap> {
        if let Some(marker) = &self.conflict_marker {
            problems.add_conflict_markers(self.at(marker), subject);
            return None;
        }
        match yaml::parse(self.source()) {
            Ok(root) if matches!(root.value, Value::Map(_) | Value::Null) => {
                return Some(YamlMap { file: self, map: Arc::new(root) });
            }
            Ok(root) => problems.add(self.at(&root.span), subject, "expected a map of `key: value` lines"),
            Err(error) => problems.add(self.location_of_error(&error), subject, &error.message),
        }
        None
    }

    /// The file entry by entry, bad ones included.
    pub fn entries(&self, problems: &mut Problems) -> Vec<MapEntry> {
        if let Some(marker) = &self.conflict_marker {
            problems.add_conflict_markers(self.at(marker), repo_path::file_name(&self.path));
        }
        let entries = entries::parse(self.source());
        for entry in &entries {
            if let Err(error) = &entry.value {
                problems.add(self.location_of_error(error), &entry.key, &error.message);
            }
        }
        entries
    }

    fn location_of_error(&self, error: &SyntaxError) -> Location {
        // An unclosed quote or bracket is noticed only after the last line.
        let start = error.offset.min(self.source().trim_end().len());
        let rest_of_line = self.source()[start..].lines().next().unwrap_or_default();
        self.at(&(start..start + rest_of_line.len()))
    }

    /// `None` if there is nothing to change, or the file holds conflict markers.
    pub fn fix(
        &self,
        safety: Safety,
        summary: impl Into<String>,
        splices: impl IntoIterator<Item = Splice>,
    ) -> Option<Fix> {
        let edit = |(span, text)| Edit::Replace { path: self.path.clone(), span, text };
        let edits: Vec<_> = splices.into_iter().map(edit).collect();
        if self.conflict_marker.is_some() || edits.is_empty() {
            return None;
        }
        Some(Fix::edits(safety, summary, edits))
    }

    pub fn fix_scalar(&self, safety: Safety, summary: impl Into<String>, span: &Span, text: &str) -> Option<Fix> {
        self.fix(safety, summary, [yaml_edit::replace_scalar(self.source(), span, text)])
    }
}

fn read_bytes(snapshot: &Snapshot, path: &str) -> Result<Vec<u8>, Unreadable> {
    let bytes = match snapshot.entry(path).ok_or(Unreadable::Absent)?.kind {
        EntryKind::File | EntryKind::Executable => snapshot.read(path)?,
        // A link is not followed: its target could change without any change to the state directory.
        EntryKind::Symlink => return Err(Unreadable::Failed("it is a symbolic link".to_owned())),
        // It has no content, but must not pass for a file that is absent.
        EntryKind::Submodule => return Err(Unreadable::Failed(Unreadable::Absent.to_string())),
    };
    // The line-based files are parsed entry by entry, so the parser's own limit would not apply.
    if bytes.len() > limits::YAML_BYTES {
        return Err(Unreadable::Failed(format!("it is over the YAML size limit of {} MiB", limits::YAML_BYTES >> 20)));
    }
    Ok(bytes)
}

/// A map, with the file that it is written in.
#[derive(Clone)]
pub struct YamlMap {
    pub file: Arc<StateFile>,
    pub map: Arc<Node>,
}

impl YamlMap {
    /// A key's value and its text, unless that is blank or the value is no scalar.
    pub fn text(&self, key: &str) -> Option<(&Node, &str)> {
        self.map.text_field(key)
    }

    /// Where a key is written, whatever its value.
    pub fn key_location(&self, key: &str) -> Option<Location> {
        self.map.pair(key).map(|(key, _)| self.file.at(&key.span))
    }

    /// Where the value that [`Self::text`] gives is written.
    pub fn text_location(&self, key: &str) -> Option<Location> {
        self.text(key).map(|(value, _)| self.file.at(&value.span))
    }
}
