//! Reading a file for some rules. A file that cannot be read skips them, so that they never pass unseen.

use crate::base::text::Text;
use crate::finding::{Location, Outcome, Rule};
use crate::formats::Span;
use crate::snapshot::{Snapshot, Unreadable};

/// A file's text, under the path that any symbolic links lead to.
pub struct SourceFile {
    pub path: String,
    pub text: Text,
}

/// Why there is no file to check.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NotRead {
    /// There is no such file. Whether that is a finding is for the caller to say.
    Absent,
    /// The outcome already says which rules were skipped, and why.
    Skipped,
}

/// Reads a file through any symbolic links. If it is there but cannot be read, `rules` are skipped.
pub fn read_or_skip(
    snapshot: &Snapshot,
    path: &str,
    rules: &[&'static Rule],
    outcome: &mut Outcome,
) -> Result<SourceFile, NotRead> {
    let text = skip_if_unreadable(snapshot.text(path), path, rules, outcome)?;
    let real_path = snapshot.file_at(path).unwrap_or_else(|| path.to_owned());
    Ok(SourceFile { path: real_path, text })
}

/// The second half of [`read_or_skip`], for a caller that loads the file in a way of its own.
pub fn skip_if_unreadable<T>(
    loaded: Result<T, Unreadable>,
    path: &str,
    rules: &[&'static Rule],
    outcome: &mut Outcome,
) -> Result<T, NotRead> {
    match loaded {
        Ok(content) => Ok(content),
        Err(Unreadable::Absent) => Err(NotRead::Absent),
        Err(cause) => {
            outcome.skip_all(rules, &cause.about(path));
            Err(NotRead::Skipped)
        }
    }
}

impl SourceFile {
    pub fn at(&self, span: Span) -> Location {
        Location::span(&self.path, &self.text, span)
    }

    /// From an offset to the end of its line.
    pub fn rest_of_line(&self, offset: usize) -> Location {
        let line = self.text.line_span(self.text.position(offset).line).unwrap_or_default();
        self.at(offset..line.end.max(offset))
    }

    /// The first place within a span where `part` is written.
    pub fn find(&self, within: &Span, part: &str) -> Option<Span> {
        let start = within.start + self.text.as_str().get(within.clone())?.find(part)?;
        Some(start..start + part.len())
    }
}
