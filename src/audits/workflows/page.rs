//! A Markdown file with its fences and comments blanked out, so that it can be read line by line.

use super::rules;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::finding::{Finding, Location, Outcome, Rule};
use crate::formats::markdown::{Block, BlockKind, Document, starts_with_fence};
use crate::formats::{Span, conflict, single_spaced};
use crate::snapshot::{Snapshot, Unreadable};

pub struct Page {
    pub path: String,
    text: Text,
    /// As long as the text, so that a span means the same in both.
    prose: String,
    pub headings: Vec<Heading>,
}

pub struct Heading {
    pub level: usize,
    pub title: String,
    pub span: Span,
}

/// Why there is no page to check.
pub enum Problem {
    Absent,
    Unread(String),
    Conflicted(Location),
}

impl Problem {
    /// Says why `rules` could not run. What an absent file means is for the caller to say.
    pub fn report(self, subject: &str, rules: &[&'static Rule], outcome: &mut Outcome) {
        let reason = match self {
            Self::Absent => return,
            Self::Unread(reason) => reason,
            Self::Conflicted(location) => {
                let reason = format!("`{}` holds conflict markers", location.path);
                let name = repo_path::file_name(&location.path);
                let message = if name == subject { name.to_owned() } else { format!("{subject}: {name}") };
                let finding =
                    Finding::new(&rules::MERGE_CONFLICT, location, subject, message + " holds conflict markers");
                outcome.report(finding.with_help("finish the merge in this file"));
                reason
            }
        };
        outcome.skip_all(rules, &reason);
    }
}

impl Page {
    pub fn read(snapshot: &Snapshot, path: &str) -> Result<Self, Problem> {
        let text = snapshot.text(path).map_err(|cause| match cause {
            Unreadable::Absent => Problem::Absent,
            cause => Problem::Unread(cause.about(path)),
        })?;
        let page = Self::parse(snapshot.file_at(path).unwrap_or_else(|| path.to_owned()), text);
        match conflict::first_marker(&page.prose) {
            Some(marker) => Err(Problem::Conflicted(page.location(marker))),
            None => Ok(page),
        }
    }

    pub fn parse(path: String, text: Text) -> Self {
        let source = text.as_str();
        let document = Document::parse(source);
        let is_fence = |block: &&Block| {
            matches!(block.kind, BlockKind::Code { .. }) && starts_with_fence(&source[block.span.clone()])
        };
        let fences = document.blocks.iter().filter(is_fence).map(|block| block.span.clone());
        let mut prose = source.as_bytes().to_vec();
        for hidden in fences.chain(document.comments(source)) {
            prose[hidden].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
        let headings = document.blocks.into_iter().filter_map(|block| match block.kind {
            BlockKind::Heading { level, title } => Some(Heading { level, title, span: block.span }),
            _ => None,
        });
        Self { path, prose: String::from_utf8_lossy(&prose).into_owned(), headings: headings.collect(), text }
    }

    pub fn prose(&self) -> &str {
        &self.prose
    }

    pub fn location(&self, span: Span) -> Location {
        Location::span(&self.path, &self.text, span)
    }
}

impl Heading {
    /// Whether the title starts with these lower-case words, past any number or emoji.
    pub fn starts_with(&self, words: &str) -> bool {
        self.title.trim_start_matches(|next: char| !next.is_alphabetic()).to_lowercase().starts_with(words)
    }
}

/// Text for comparing: in lower case, without list, quote and emphasis marks, and evenly spaced.
pub fn plain(text: &str) -> String {
    let text = text.trim_start_matches([' ', '\t', '>', '-', '+', '*']);
    let after_number = text.trim_start_matches(|next: char| next.is_ascii_digit()).strip_prefix(". ");
    let text = after_number.unwrap_or(text).replace(['*', '`', '_', '\\'], "").to_lowercase();
    single_spaced(&text)
}
