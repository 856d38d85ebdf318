//! Single fields of a file that is mostly free text, or whose other fields may be broken.

use crate::audits::kit::read::SourceFile;
use crate::finding::{Finding, Location, Rule};
use crate::formats::static_regex::StaticRegex;
use crate::formats::yaml::{Node, SyntaxError};
use crate::formats::{Span, markdown, markdown_lines, span_of, yaml};

/// A status further down belongs to a review or to some other part of the file.
const STATUS_LINES: usize = 30;

/// `Status: X`, `- **Status:** X` or `| Status | X |`.
static STATUS_FIELD: StaticRegex =
    StaticRegex::new(r"(?i)^\s*(?:[-*+>|]\s+|#+\s*)?[*_]*status[*_]*\s*[:|][*_\s]*(\S.*)");
static STATUS_HEADING: StaticRegex = StaticRegex::new(r"(?i)^\s*#+\s*[*_]*status[*_:\s]*$");

/// The value of one top-level key within a span of YAML. Only that key's own lines need to parse.
pub fn yaml_field(source: &str, within: Span, key: &str) -> Result<Option<Node>, SyntaxError> {
    let starts_it = |line: &str| line.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with(':'));
    let mut lines = source[within].lines().skip_while(|line| !starts_it(line));
    let Some(first) = lines.next() else { return Ok(None) };
    let continues_it = |line: &&str| line.is_empty() || line.starts_with([' ', '\t', '-', '#', ']']);
    let last = lines.take_while(continues_it).last().unwrap_or(first);
    let part = span_of(first, source).start..span_of(last, source).end;
    Ok(yaml::parse_part(source, part)?.get(key).cloned())
}

/// The text of a top-level key of a YAML file.
pub fn yaml_text(source: &str, key: &str) -> Option<String> {
    Some(yaml_field(source, 0..source.len(), key).ok()??.as_str()?.trim().to_owned())
}

pub fn front_matter_field(source: &str, key: &str) -> Result<Option<Node>, SyntaxError> {
    let Some((front_matter, _)) = markdown::split_front_matter(source) else { return Ok(None) };
    yaml_field(source, front_matter, key)
}

/// The status that a Markdown file gives itself near its top, without the markup around it.
pub fn stated_status(source: &str) -> Option<&str> {
    let written = match front_matter_field(source, "status") {
        Ok(Some(node)) if node.as_str().is_some() => &source[node.span],
        _ => status_in_body(markdown_lines::body(source))?,
    };
    without_markup(written)
}

fn status_in_body(body: &str) -> Option<&str> {
    let top: usize = body.split_inclusive('\n').take(STATUS_LINES).map(str::len).sum();
    let mut lines = markdown_lines::prose(&body[..top]).filter(|line| !line.is_empty());
    while let Some(line) = lines.next() {
        if STATUS_HEADING.is_match(line) {
            return lines.next().filter(|next| !next.starts_with('#'));
        }
        if let Some([status]) = STATUS_FIELD.groups(line) {
            return Some(status);
        }
    }
    None
}

/// A status without quotes, emphasis, emoji or a comment. One that is struck out says nothing.
pub fn without_markup(written: &str) -> Option<&str> {
    if written.contains("~~") {
        return None;
    }
    let status = written.split("<!--").next()?.trim_matches(|character: char| !character.is_alphanumeric());
    if status.is_empty() { None } else { Some(status) }
}

/// The keys of a map that repeat an earlier one, which the tools' YAML parsers refuse.
pub fn repeated_keys(map: &Node) -> Vec<SyntaxError> {
    let repeats = crate::audits::kit::duplicates::repeats(map.pairs(), |(key, _)| key.as_str());
    let error_at = |key: &Node| SyntaxError {
        offset: key.span.start,
        message: format!("the key `{}` is there twice", key.as_str().unwrap_or_default()),
    };
    repeats.iter().map(|repeat| error_at(&repeat.later.0)).collect()
}

/// A finding about a file that does not parse. `what` names the broken part, such as "the front matter".
pub fn syntax_finding(rule: &'static Rule, file: &SourceFile, what: &str, error: &SyntaxError) -> Finding {
    Finding::new(rule, file.rest_of_line(error.offset), what, format!("{what} cannot be read: {error}"))
}

/// Where a slice of a file's text lies.
pub fn location_of(part: &str, file: &SourceFile) -> Location {
    file.at(span_of(part, file.text.as_str()))
}
