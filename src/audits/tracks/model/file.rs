//! One state file: places in it, and edits to it.

use std::sync::Arc;

use crate::base::limits;
use crate::base::text::Text;
use crate::finding::{Edit, Fix, Location, Safety};
use crate::formats::entries::MapEntry;
use crate::formats::yaml::{Node, SyntaxError, Value};
use crate::formats::yaml_edit::Splice;
use crate::formats::{Span, conflict, entries, yaml, yaml_edit};
use crate::snapshot::{EntryKind, Snapshot, Unreadable};

pub struct File {
    pub path: String,
    pub newline: &'static str,
    /// Whether it holds conflict markers. Nothing edits such a file.
    pub is_conflicted: bool,
    text: Text,
}

/// Something that does not parse, or has the wrong shape.
pub struct Flaw {
    pub location: Location,
    pub subject: String,
    pub cause: String,
    /// Whether anything depends on it. If not, it is only a note.
    pub matters: bool,
}

/// What went wrong while reading.
#[derive(Default)]
pub struct Problems {
    pub flaws: Vec<Flaw>,
    /// Why each file that was not read at all was left out.
    pub unread: Vec<String>,
}

impl Problems {
    pub fn absorb(&mut self, other: Self) {
        self.flaws.extend(other.flaws);
        self.unread.extend(other.unread);
    }

    pub fn is_empty(&self) -> bool {
        self.flaws.is_empty() && self.unread.is_empty()
    }

    pub fn mattering_if(mut self, matters: bool) -> Self {
        self.flaws.iter_mut().for_each(|flaw| flaw.matters = matters);
        self
    }

    pub fn flaw(&mut self, file: &File, span: Span, subject: &str, cause: impl Into<String>) {
        self.flaws.push(Flaw {
            location: file.at(&span),
            subject: subject.to_owned(),
            cause: cause.into(),
            matters: true,
        });
    }

    fn syntax_error(&mut self, file: &File, subject: &str, error: &SyntaxError) {
        // An unclosed quote or bracket is noticed only after the last line.
        let start = error.offset.min(file.source().trim_end().len());
        let rest = file.source()[start..].lines().next().unwrap_or_default();
        self.flaw(file, start..start + rest.len(), subject, &error.message);
    }
}

impl File {
    /// A link is not followed: its target could change without any change here.
    pub fn read(snapshot: &Snapshot, path: String, problems: &mut Problems) -> Option<Arc<Self>> {
        let bytes = match snapshot.entry(&path)?.kind {
            EntryKind::Symlink => Err(Unreadable::Failed("it is a symbolic link".to_owned())),
            _ => snapshot.read(&path),
        };
        // The line-based files are parsed entry by entry, so the parser's own limit would not apply.
        let too_large =
            || Unreadable::Failed(format!("it is over the YAML size limit of {} MiB", limits::YAML_BYTES >> 20));
        let bytes = bytes.and_then(|bytes| if bytes.len() > limits::YAML_BYTES { Err(too_large()) } else { Ok(bytes) });
        let text = Text::decode(bytes.map_err(|cause| problems.unread.push(cause.about(&path))).ok()?);
        let is_conflicted = conflict::first_marker(text.as_str()).is_some();
        Some(Arc::new(Self { path, newline: text.newline(), is_conflicted, text }))
    }

    pub fn source(&self) -> &str {
        self.text.as_str()
    }

    pub fn at(&self, span: &Span) -> Location {
        Location::span(&self.path, &self.text, span.clone())
    }

    /// The whole file as a map. A file with nothing but comments is an empty one.
    pub fn map(&self, subject: &str, problems: &mut Problems) -> Option<Node> {
        if self.report_markers(subject, problems) {
            return None;
        }
        let root = yaml::parse(self.source()).map_err(|error| problems.syntax_error(self, subject, &error)).ok()?;
        if matches!(root.value, Value::Map(_) | Value::Null) {
            return Some(root);
        }
        problems.flaw(self, root.span, subject, "expected a map of `key: value` lines");
        None
    }

    /// The file entry by entry, bad ones included.
    pub fn entries(&self, problems: &mut Problems) -> Vec<MapEntry> {
        self.report_markers(crate::base::repo_path::file_name(&self.path), problems);
        let entries = entries::parse(self.source());
        for entry in &entries {
            if let Err(error) = &entry.value {
                problems.syntax_error(self, &entry.key, error);
            }
        }
        entries
    }

    fn report_markers(&self, subject: &str, problems: &mut Problems) -> bool {
        if let Some(marker) = self.is_conflicted.then(|| conflict::first_marker(self.source())).flatten() {
            problems.flaw(self, marker, subject, "it holds the markers of an unfinished merge");
        }
        self.is_conflicted
    }

    pub fn fix(
        &self,
        safety: Safety,
        summary: impl Into<String>,
        splices: impl IntoIterator<Item = Splice>,
    ) -> Option<Fix> {
        let edit = |(span, text)| Edit::Replace { path: self.path.clone(), span, text };
        let edits: Vec<_> = splices.into_iter().map(edit).collect();
        (!self.is_conflicted && !edits.is_empty()).then(|| Fix::edits(safety, summary, edits))
    }

    pub fn fix_scalar(&self, safety: Safety, summary: impl Into<String>, span: &Span, text: &str) -> Option<Fix> {
        self.fix(safety, summary, [yaml_edit::replace_scalar(self.source(), span, text)])
    }
}
