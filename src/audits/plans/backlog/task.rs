//! One task's file.

use std::borrow::Cow;

use super::rules;
use crate::audits::kit::read::SourceFile;
use crate::audits::plans::fields::{repeated_keys, syntax_finding};
use crate::finding::{Finding, Location};
use crate::formats::yaml::Node;
use crate::formats::{Span, span_of, yaml};

/// What the findings of a task that cannot be read are about.
const FRONT_MATTER: &str = "the front matter";

pub struct BacklogTask {
    pub path: String,
    pub id: TaskField,
    pub status: Option<TaskField>,
    pub dependencies: Vec<TaskField>,
}

pub struct TaskField {
    pub text: String,
    /// Within any quotes.
    pub location: Location,
}

impl BacklogTask {
    /// The task, or the finding that says why Backlog.md cannot read it.
    pub fn parse(path: &str, file: &SourceFile) -> Result<Self, Box<Finding>> {
        let lacks = |message: &str| {
            let finding = Finding::new(&rules::UNREADABLE_TASK, Location::file(&file.path), FRONT_MATTER, message);
            Box::new(finding.with_help("start the file with `---`, its `id`, `title` and `status`, and `---`"))
        };
        let broken = |error| {
            let finding = syntax_finding(&rules::UNREADABLE_TASK, file, FRONT_MATTER, &error);
            Box::new(finding.with_help("Backlog.md cannot open this task; a value that holds `: ` needs quotes"))
        };
        let source = file.text.as_str();
        let part = front_matter_of(source).ok_or_else(|| lacks("this task has no front matter"))?;
        let fields = yaml::parse_part(&without_people(&source[..part.end]), part).map_err(broken)?;
        if let Some(error) = repeated_keys(&fields).first() {
            let finding = syntax_finding(&rules::UNREADABLE_TASK, file, FRONT_MATTER, error);
            return Err(Box::new(finding.with_help("Backlog.md cannot open this task; keep one of the two")));
        }
        let field = |node: &Node| {
            let text = node.as_str().map(str::trim).filter(|text| !text.is_empty())?;
            let span = file.find(&node.span, text).unwrap_or_else(|| node.span.clone());
            Some(TaskField { text: text.to_owned(), location: file.at(span) })
        };
        Ok(Self {
            path: path.to_owned(),
            id: fields.get("id").and_then(field).ok_or_else(|| lacks("this task has no `id`"))?,
            status: fields.get("status").and_then(field),
            dependencies: fields.get("dependencies").into_iter().flat_map(Node::items).filter_map(field).collect(),
        })
    }
}

/// Backlog.md ends it at the next line that starts with `---`, whatever follows that, or else with the file.
fn front_matter_of(source: &str) -> Option<Span> {
    let opening = source.split_inclusive('\n').next().filter(|line| line.trim_end() == "---")?;
    Some(opening.len()..source.find("\n---").map_or(source.len(), |line_end| line_end + 1))
}

/// Backlog.md quotes what follows `assignee:` and `reporter:` before it parses, so `@sam` is legal there.
/// Here it is overwritten with as many letters, which keeps every offset.
fn without_people(front_matter: &str) -> Cow<'_, str> {
    let mut yaml = Cow::Borrowed(front_matter);
    for (key, value) in front_matter.lines().filter_map(|line| line.split_once(':')) {
        let value = value.trim();
        let goes_on_below = value.starts_with('[') && !value.contains(']');
        if matches!(key.trim(), "assignee" | "reporter") && !value.is_empty() && !goes_on_below {
            yaml.to_mut().replace_range(span_of(value, front_matter), &"x".repeat(value.len()));
        }
    }
    yaml
}
