//! Parsers: text in, values with spans out, no I/O. A span is a byte range of the decoded text.

pub mod anchors;
pub mod conflict;
pub mod date;
pub mod diagram;
pub mod entries;
pub mod generated;
pub mod glob;
pub mod json;
pub mod json_edit;
pub mod languages;
pub mod manifests;
pub mod markdown;
pub mod markdown_lines;
mod node;
pub mod parts;
pub mod script_config;
pub mod shell;
pub mod site_syntax;
pub mod slugs;
pub mod static_regex;
pub mod toml;
pub mod yaml;
pub mod yaml_edit;

pub use crate::base::text::Span;

/// Where `part`, a slice of `whole`, lies in it.
pub fn span_of(part: &str, whole: &str) -> Span {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr()).min(whole.len());
    start..(start + part.len()).min(whole.len())
}

/// Whether two spans have a byte in common.
pub fn overlap(a: &Span, b: &Span) -> bool {
    a.start < b.end && b.start < a.end
}

/// The words of a text on one line, a space apart.
pub fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
