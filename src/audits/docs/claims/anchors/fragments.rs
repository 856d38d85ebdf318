//! What a fragment can name in one version of a file.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::audits::docs::Doc;
use crate::base::text::Text;
use crate::formats::anchors;
use crate::formats::markdown::{Document, is_markdown};
use crate::formats::site_syntax::SiteSyntax;
use crate::formats::slugs::SlugStyle;

#[derive(Serialize, Deserialize)]
pub struct Fragments {
    pub lines: usize,
    /// None in a file that is not Markdown.
    pub anchors: BTreeSet<String>,
    pub style: SlugStyle,
    pub syntax: SiteSyntax,
}

impl Fragments {
    pub fn of(path: &str, text: &Text, style: SlugStyle) -> Self {
        let source = text.as_str();
        let document = if is_markdown(path) { Document::parse_page(source) } else { Document::default() };
        let (anchors, syntax) = (anchors::of(&document, source, style), SiteSyntax::of(&document, source));
        Self { lines: count_lines(text), anchors, style, syntax }
    }

    pub fn has(&self, fragment: &str) -> bool {
        if let Some(line) = line_number(fragment) {
            return line <= self.lines;
        }
        let name = fragment.to_lowercase();
        matches!(name.as_str(), "top" | "_top" | "readme")
            || self.anchors.contains(&name.nfc().collect::<String>())
            || self.anchors.contains(name.strip_prefix("user-content-").unwrap_or(&name))
    }
}

/// Under any renderer, since it is not yet known which docs link to this one.
pub fn may_have_lost_an_anchor(old: &Doc, new: &Doc) -> bool {
    let anchors_of = |doc: &Doc, style| anchors::of(&doc.markdown, doc.source(), style);
    let syntax_of = |doc: &Doc| SiteSyntax::of(&doc.markdown, doc.source());
    let lost_one = |style| !anchors_of(new, style).is_superset(&anchors_of(old, style));
    syntax_of(new) < syntax_of(old) || SlugStyle::ALL.into_iter().any(lost_one)
}

pub fn count_lines(text: &Text) -> usize {
    let bytes = text.as_str().as_bytes();
    memchr::memchr_iter(b'\n', bytes).count() + usize::from(bytes.last().is_some_and(|last| *last != b'\n'))
}

/// The first line of `L10`, `L10-L20` or `L10C3`.
pub fn line_number(fragment: &str) -> Option<usize> {
    let numbers = fragment.strip_prefix('L')?;
    if !numbers.chars().all(|character| character.is_ascii_digit() || "-LC".contains(character)) {
        return None;
    }
    numbers.split(['-', 'C']).next()?.parse().ok()
}
