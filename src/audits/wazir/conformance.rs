//! Validating a YAML file against one of the repository's JSON Schemas.

use jsonschema::error::ValidationErrorKind;
use jsonschema::paths::LocationSegment;
use jsonschema::{ValidationError, Validator};

use super::MANIFEST;
use crate::audits::kit::lookup::once_existed;
use crate::audits::kit::read::SourceFile;
use crate::audits::project::inspection::Inspection;
use crate::audits::project::schemas;
use crate::finding::{Finding, Location, Rule};
use crate::formats::json;
use crate::formats::yaml::Node;

pub(super) struct Schema {
    path: &'static str,
    rule: &'static Rule,
    validator: Validator,
}

impl Schema {
    /// `None` if it cannot be used, which is then reported or shown as a skip of `rule`.
    pub fn load(inspection: &mut Inspection, path: &'static str, rule: &'static Rule) -> Option<Self> {
        if !inspection.cx.wants(rule) {
            return None;
        }
        if inspection.is_missing(path, rule) && once_existed(inspection.cx.past, path) {
            let message = format!("the schema `{path}` no longer exists");
            inspection.report(Finding::new(rule, Location::file(MANIFEST), path, message).caused_by(path));
            return None;
        }
        let source = inspection.read(path, &[rule]);
        let Some(schema) = source.as_ref().and_then(|source| json::parse(source.text.as_str()).ok()) else {
            inspection.skip(&[rule], &format!("there is no `{path}` that parses"));
            return None;
        };
        match jsonschema::options().offline().should_validate_formats(false).build(&schema.to_json()) {
            Ok(validator) => return Some(Self { path, rule, validator }),
            Err(error) if matches!(error.kind(), ValidationErrorKind::Referencing(_)) => {
                inspection.skip(&[rule], &format!("`{path}` has a reference that was not followed: {error}"));
            }
            Err(error) => {
                let message = format!("`{path}` is not a valid JSON Schema: {}", error.masked());
                let location = source?.rest_of_line(ErrorPlace::of(&error, &schema).offset);
                inspection.report(Finding::new(&schemas::INVALID, location, "schema", message));
                inspection.skip(&[rule], &format!("`{path}` is not a valid JSON Schema"));
            }
        }
        None
    }

    pub fn violations(&self, source: &SourceFile, root: &Node) -> Vec<Finding> {
        let instance = root.to_json();
        let mut findings = Vec::new();
        for error in self.validator.iter_errors(&instance) {
            let ErrorPlace { keys, offset, node } = ErrorPlace::of(&error, root);
            let finding = |last_key: Option<&str>, offset, problem: String| {
                let subject = keys.iter().map(String::as_str).chain(last_key).collect::<Vec<_>>().join(".");
                let message = format!("`{}` does not fit `{}`: {problem}", source.path, self.path);
                let subject = if subject.is_empty() { source.path.clone() } else { subject };
                Finding::new(self.rule, source.rest_of_line(offset), subject, message).caused_by(self.path)
            };
            match error.kind() {
                ValidationErrorKind::AdditionalProperties { unexpected } => {
                    findings.extend(unexpected.iter().map(|key| {
                        let offset = node.pair(key).map_or(offset, |(name, _)| name.span.start);
                        finding(Some(key), offset, format!("the key `{key}` is not allowed"))
                    }))
                }
                ValidationErrorKind::Required { property } => {
                    findings.push(finding(property.as_str(), offset, error.to_string()))
                }
                _ if node.as_str().is_some() => findings.push(finding(None, offset, error.to_string())),
                _ => {
                    let name = keys.last().map_or("the file".to_owned(), |key| format!("`{key}`"));
                    findings.push(finding(None, offset, error.masked_with(name).to_string()));
                }
            }
        }
        findings
    }
}

/// Where in a document a validation error is.
struct ErrorPlace<'a> {
    /// The keys that lead to the value at fault. List indexes are left out, since they shift.
    keys: Vec<String>,
    /// Where a finding points.
    offset: usize,
    /// The value at fault.
    node: &'a Node,
}

impl<'a> ErrorPlace<'a> {
    fn of(error: &ValidationError, root: &'a Node) -> Self {
        let (mut keys, mut offset, mut node) = (Vec::new(), root.span.start, root);
        for segment in error.instance_path() {
            let key = match segment {
                LocationSegment::Index(index) if let Some(item) = node.items().get(index) => {
                    (offset, node) = (item.span.start, item);
                    continue;
                }
                LocationSegment::Index(index) => index.to_string(),
                LocationSegment::Property(key) => key.into_owned(),
            };
            let Some((name, value)) = node.pair(&key) else { break };
            (offset, node) = (name.span.start, value);
            keys.push(key);
        }
        Self { keys, offset, node }
    }
}
