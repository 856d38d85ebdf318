//! Registries: lists whose entries each stand for a file.

mod cross_reference;
mod entries;
mod pattern;

use anyhow::Result;

pub use self::cross_reference::CrossReference;
pub use self::entries::{RegistryEntries, RegistryEntry};
pub use self::pattern::Pattern;
use super::config::Registry;
use super::inspection::{Inspection, Parser, SYNTAX};
use super::part::{Part, configured_by};
use crate::audits::kit::read::{NotRead, SourceFile, read_or_skip};
use crate::base::repo_path;
use crate::config;
use crate::finding::{Finding, Rule};
use crate::formats::{json, markdown, toml, yaml};

static MISSING_FILE: Rule = Rule {
    id: "project/missing-file",
    summary: "An entry of a registry has no file.",
    explanation: "A `[[project.registry]]` in the config says that each entry of a list or table has a file that fits \
        a pattern. Add the file or remove the entry. If this change renamed the file, the fix renames the entry.",
    example: "services.yaml lists `billing`, and there is no docs/services/billing.md",
    ..Rule::DEFAULTS
};

static UNLISTED_FILE: Rule = Rule {
    id: "project/unlisted-file",
    summary: "A file has no entry in its registry.",
    explanation: "With `reverse = true`, each path that fits a registry's pattern needs an entry. READMEs and names \
        that start with a dot are exempt, and `except` exempts more.",
    example: "docs/services/search.md exists, and services.yaml does not list `search`",
    ..Rule::DEFAULTS
};

static MISSING_REGISTRY: Rule = Rule {
    id: "project/missing-registry",
    summary: "The file, key, column or heading of a registry is not there.",
    explanation: "A registry that cannot be found checks nothing. Correct its `[[project.registry]]` in the config.",
    example: "column = \"Service\", after the table's header became \"Name\"",
    ..Rule::DEFAULTS
};

pub(super) static PART: Part = Part {
    rules: &[&MISSING_FILE, &UNLISTED_FILE, &MISSING_REGISTRY, &SYNTAX],
    presence: |_, config| configured_by("[[project.registry]]", !config.project.registries.is_empty()),
    is_affected_by: |watch| {
        let mut files = watch.cx.config.project.registries.iter().map(file_of);
        watch.changes_paths || watch.touches(config::FILE) || files.any(|file| watch.touches(&file))
    },
    check: |inspection| {
        inspection.cx.config.project.registries.iter().try_for_each(|registry| check(inspection, registry))
    },
};

fn file_of(registry: &Registry) -> String {
    repo_path::join("", registry.file.get_ref()).unwrap_or_else(|| registry.file.get_ref().clone())
}

fn check(inspection: &mut Inspection, registry: &Registry) -> Result<()> {
    let config = inspection.cx.config;
    let pattern = Pattern::new(registry.pattern.get_ref());
    let pattern = pattern.map_err(|error| config.error_at(registry.pattern.span().start, &error.to_string()))?;
    let Some((source, mut entries)) = read(inspection, registry)? else { return Ok(()) };
    for entry in &mut entries.list {
        entry.name = name_in_paths(&entry.written, registry);
    }
    let list = CrossReference { source: &source, entries: &entries, pattern, except: &registry.except };
    let mut findings = list.missing(inspection, &MISSING_FILE)?;
    if registry.reverse {
        findings.extend(list.unlisted(inspection, &UNLISTED_FILE)?);
    }
    for finding in findings {
        let severity = registry.severity.unwrap_or(finding.severity);
        inspection.report(finding.with_severity(severity));
    }
    Ok(())
}

/// How an entry is spelled in the path of its file.
fn name_in_paths(written: &str, registry: &Registry) -> String {
    if let Some(name) = registry.names.get(written) {
        return name.clone();
    }
    let mut name = written.to_owned();
    for (from, to) in &registry.replace {
        name = name.replace(from, to);
    }
    if registry.lowercase { name.to_lowercase() } else { name }
}

/// `None` if the registry cannot be found or read, which is then reported or shown as a skip.
fn read(inspection: &mut Inspection, registry: &Registry) -> Result<Option<(SourceFile, RegistryEntries)>> {
    let file = file_of(registry);
    let (heading, column) = (registry.heading.as_deref(), registry.column.as_deref());
    let sought = match (&registry.key, column.or(heading)) {
        (Some(key), None) => key.as_str(),
        (None, Some(name)) if markdown::is_markdown(&file) => name,
        _ => {
            let message = "a registry needs either `key` or, in a Markdown file, `column` or `heading`";
            return Err(inspection.cx.config.error_at(registry.file.span().start, message));
        }
    };
    let location = inspection.in_config(registry.file.span());
    let lacking = |message: String| Finding::new(&MISSING_REGISTRY, location, &file, message).caused_by(&file);
    let source = match read_or_skip(inspection.snapshot, &file, PART.rules, &mut inspection.outcome) {
        Ok(source) => source,
        Err(NotRead::Absent) => {
            inspection.report(lacking(format!("the registry `{file}` does not exist")));
            return Ok(None);
        }
        Err(NotRead::Skipped) => return Ok(None),
    };
    let entries = match &registry.key {
        Some(key) => {
            let Some(root) = inspection.parse(&source, parser_for(&file), PART.rules) else { return Ok(None) };
            RegistryEntries::at_key(&root, key)
        }
        None => RegistryEntries::in_markdown(source.text.as_str(), heading, column),
    };
    if entries.label.is_some() {
        return Ok(Some((source, entries)));
    }
    let missing = match (column, heading) {
        (Some(_), Some(heading)) => format!("column `{sought}` under `{heading}`"),
        (Some(_), None) => format!("column `{sought}`"),
        (None, Some(_)) => format!("heading `{sought}`"),
        (None, None) => format!("key `{sought}`"),
    };
    inspection.report(lacking(format!("`{file}` has no {missing}")));
    Ok(None)
}

/// The parser for a file's extension. Of Markdown, it reads the front matter.
fn parser_for(path: &str) -> Parser {
    match repo_path::extension(path).map(str::to_lowercase).as_deref() {
        Some("json" | "jsonc") => json::parse_relaxed,
        Some("toml") => toml::parse,
        _ if markdown::is_markdown(path) => {
            |source| yaml::parse_part(source, markdown::split_front_matter(source).map_or(0..0, |(yaml, _)| yaml))
        }
        _ => yaml::parse,
    }
}
