//! Line numbers after a path: `a.py:12`, `a.py:12-20`, `a.py#L12` and `a.py#L12-L20`.

use std::sync::LazyLock;

use regex::Regex;

use crate::audits::docs::Doc;
use crate::audits::docs::references::{PathForm, Reference};
use crate::formats::{Span, span_of};

static NUMBERS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"^(?::L?|(?:\?plain=1)?#L)([1-9][0-9]{0,6})(?:C[0-9]+)?(?:[-–]L?([1-9][0-9]{0,6})(?:C[0-9]+)?|:[0-9]+)?$",
    )
    .ok()
});
static CITED_FILE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?-u)([\w.+-]+)(?::L?|(?:\?plain=1)?#L)[1-9]").ok());

#[derive(Debug, Clone)]
pub struct LineCitation {
    pub reference: Reference,
    pub first: LineNumber,
    pub last: Option<LineNumber>,
}

#[derive(Debug, Clone)]
pub struct LineNumber {
    /// Counted from 1.
    pub value: usize,
    pub span: Span,
}

impl LineCitation {
    /// In a fence, such text is more often a program's output.
    pub(super) fn of(doc: &Doc, reference: &Reference) -> Option<Self> {
        let after_the_path = doc.at(&(reference.written.end..reference.subject.end));
        let is_in_prose = matches!(reference.form, PathForm::CodeSpan | PathForm::Prose | PathForm::Link);
        if !is_in_prose || reference.path.is_empty() || !after_the_path.ends_with(|last: char| last.is_ascii_digit()) {
            return None;
        }
        let found = NUMBERS.as_ref()?.captures(after_the_path)?;
        let number = |group: usize| {
            let digits = found.get(group)?.as_str();
            Some(LineNumber { value: digits.parse().ok()?, span: span_of(digits, doc.source()) })
        };
        let (first, last) = (number(1)?, number(2));
        if last.as_ref().is_some_and(|last| last.value < first.value) {
            return None;
        }
        Some(Self { reference: reference.clone(), first, last })
    }

    /// Where a link's text repeats this number, as in `[a.py:12](a.py#L12)`.
    pub(super) fn repeated_in_the_label(&self, doc: &Doc, number: &LineNumber) -> Option<Span> {
        let before = doc.at(&(0..self.reference.subject.start)).strip_suffix("](")?;
        let label = &before[before.rfind(['[', '\n'])?..];
        let is_whole = |(at, digits): &(usize, &str)| {
            label[..*at].ends_with([':', 'L', ' ', '-', '–', '['])
                && !label[at + digits.len()..].starts_with(|next: char| next.is_alphanumeric() || next == '.')
        };
        let (_, digits) = label.rmatch_indices(doc.at(&number.span)).find(is_whole)?;
        Some(span_of(digits, doc.source()))
    }
}

/// The names of the files whose lines a doc may cite. It does not parse the doc.
pub(super) fn cited_file_names(source: &str) -> Vec<&str> {
    let found = CITED_FILE.iter().flat_map(|pattern| pattern.captures_iter(source));
    found.filter_map(|found| Some(found.get(1)?.as_str().trim_start_matches('_'))).collect()
}
