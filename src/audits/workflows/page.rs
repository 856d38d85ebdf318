//! A Markdown file with its fences and comments blanked out, so that it can be read line by line.

use super::rules;
use crate::audits::kit::read::{NotRead, SourceFile, read_or_skip};
use crate::base::repo_path;
use crate::base::text::Text;
use crate::finding::{Finding, Location, Outcome, Rule};
use crate::formats::markdown::{Block, BlockKind, Document, starts_with_fence};
use crate::formats::{Span, conflict, single_spaced};
use crate::snapshot::Snapshot;

pub struct Page {
    pub path: String,
    text: Text,
    /// As long as the text, so that a span means the same in both.
    prose: String,
    pub headings: Vec<PageHeading>,
}

pub struct PageHeading {
    pub level: usize,
    pub title: String,
    pub span: Span,
}

impl Page {
    /// A page that cannot be read, or that holds conflict markers, skips `skipped_rules`. The markers are
    /// also a finding about `subject`.
    pub fn read(
        snapshot: &Snapshot,
        path: &str,
        subject: &str,
        skipped_rules: &[&'static Rule],
        outcome: &mut Outcome,
    ) -> Result<Self, NotRead> {
        let SourceFile { path, text } = read_or_skip(snapshot, path, skipped_rules, outcome)?;
        let page = Self::parse(path, text);
        let Some(marker) = conflict::first_marker(&page.prose) else { return Ok(page) };
        let name = repo_path::file_name(&page.path);
        let file = if name == subject { name.to_owned() } else { format!("{subject}: {name}") };
        let message = format!("{file} holds conflict markers");
        let finding = Finding::new(&rules::MERGE_CONFLICT, page.location(marker), subject, message);
        outcome.report(finding.with_help("finish the merge in this file"));
        outcome.skip_all(skipped_rules, &format!("`{}` holds conflict markers", page.path));
        Err(NotRead::Skipped)
    }

    /// [`Self::read`] for a page whose own faults are not being reported.
    pub fn read_quietly(snapshot: &Snapshot, path: &str) -> Option<Self> {
        Self::read(snapshot, path, path, &[], &mut Outcome::default()).ok()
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
            BlockKind::Heading { level, title } => Some(PageHeading { level, title, span: block.span }),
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

impl PageHeading {
    /// Whether the title starts with these lower-case words, past any number or emoji.
    pub fn starts_with(&self, words: &str) -> bool {
        self.title.trim_start_matches(|next: char| !next.is_alphabetic()).to_lowercase().starts_with(words)
    }
}

/// Text for comparing: in lower case, without list, quote and emphasis marks, and evenly spaced.
pub fn normalized(text: &str) -> String {
    let text = text.trim_start_matches([' ', '\t', '>', '-', '+', '*']);
    let after_number = text.trim_start_matches(|next: char| next.is_ascii_digit()).strip_prefix(". ");
    let text = after_number.unwrap_or(text).replace(['*', '`', '_', '\\'], "").to_lowercase();
    single_spaced(&text)
}
