//! Registries: lists whose entries each stand for a file.

mod entries;
mod pattern;

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

pub use self::entries::{Entries, Entry};
pub use self::pattern::Pattern;
use super::inspection::{Inspection, Parser, SYNTAX, Source};
use super::{Part, asked_for};
use crate::config::project::Registry;
use crate::config::{self, Globs};
use crate::finding::{Edit, Finding, Fix, Rule, Safety};
use crate::formats::{json, markdown, toml, yaml};
use crate::git::{Located, Unreadable};
use crate::repo_path;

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
    presence: |_, config| asked_for("[[project.registry]]", !config.project.registries.is_empty(), &[], config),
    is_affected_by: |watch| {
        let mut files = watch.cx.config.project.registries.iter().map(file_of);
        watch.reshapes || watch.touches(config::FILE) || files.any(|file| watch.touches(&file))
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
        let replaced =
            || registry.replace.iter().fold(entry.written.clone(), |name, (from, to)| name.replace(from, to));
        let spelled = || if registry.lowercase { replaced().to_lowercase() } else { replaced() };
        entry.name = registry.names.get(&entry.written).cloned().unwrap_or_else(spelled);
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

fn read(inspection: &mut Inspection, registry: &Registry) -> Result<Option<(Source, Entries)>> {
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
    if matches!(inspection.snapshot.text(&file), Err(Unreadable::Absent)) {
        inspection.report(lacking(format!("the registry `{file}` does not exist")));
        return Ok(None);
    }
    let Some(source) = inspection.read(&file, PART.rules) else { return Ok(None) };
    let entries = match &registry.key {
        Some(key) => inspection.parse(&source, parser_for(&file), PART.rules).map(|root| Entries::at_key(&root, key)),
        None => Some(Entries::in_markdown(source.text.as_str(), heading, column)),
    };
    if entries.as_ref().is_some_and(|entries| entries.label.is_none()) {
        let kind = if registry.key.is_some() { "key" } else { column.map_or("heading", |_| "column") };
        let under = column.and(heading).map(|heading| format!(" under `{heading}`")).unwrap_or_default();
        inspection.report(lacking(format!("`{file}` has no {kind} `{sought}`{under}")));
        return Ok(None);
    }
    Ok(entries.map(|entries| (source, entries)))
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

/// A list, and the paths that its entries stand for.
pub struct CrossReference<'a> {
    pub source: &'a Source,
    pub entries: &'a Entries,
    pub pattern: Pattern,
    pub except: &'a Globs,
}

impl CrossReference<'_> {
    /// One finding for each path that is missing, however many entries name it.
    pub fn missing(&self, inspection: &mut Inspection, rule: &'static Rule) -> Result<Vec<Finding>> {
        let by_name = self.by_name();
        let names: Vec<_> = by_name.keys().copied().collect();
        let matched: FxHashSet<_> =
            self.pattern.matches(inspection.snapshot, &names)?.into_iter().map(|(_, at)| names[at]).collect();
        let mut findings = Vec::new();
        for (name, entries) in by_name {
            let Some(first) = entries.first().filter(|first| !self.except.matches(&first.written)) else { continue };
            let written = &first.written;
            let finding = |message: String| Finding::new(rule, self.source.at(first.span.clone()), written, message);
            findings.push(match self.pattern.path_for(name) {
                None => finding(format!("`{written}` leads out of the repository")),
                Some(path) if self.except.matches(&path) || matched.contains(name) => continue,
                Some(glob) if self.pattern.is_glob() => {
                    let directory = pattern::fixed_directory(&glob);
                    if inspection.snapshot.locate(directory) == Located::Elsewhere {
                        continue;
                    }
                    finding(format!("`{written}` is listed, but nothing matches `{glob}`")).caused_by(directory)
                }
                Some(path) if !inspection.is_missing(&path, rule) => continue,
                Some(path) => match inspection.renamed_to(&path) {
                    Some(new_path) => {
                        finding(format!("`{written}` is listed, but `{path}` was renamed to `{new_path}`"))
                            .with_fix(self.renaming(&entries, new_path))
                    }
                    None if *written == path => {
                        finding(format!("`{path}` is listed, but does not exist")).with_fix(stub(&path, written))
                    }
                    None => finding(format!("`{written}` is listed, but there is no `{path}`"))
                        .with_fix(stub(&path, written)),
                }
                .caused_by(path),
            });
        }
        Ok(findings)
    }

    pub fn unlisted(&self, inspection: &Inspection, rule: &'static Rule) -> Result<Vec<Finding>> {
        let names: Vec<_> = self.by_name().into_keys().collect();
        let composed = |path: &str| path.nfc().to_string();
        let mut listed: FxHashSet<_> =
            names.iter().filter_map(|name| self.pattern.path_for(name)).map(|path| composed(&path)).collect();
        listed.extend(self.pattern.matches(inspection.snapshot, &names)?.into_iter().map(|(path, _)| composed(path)));
        let is_exempt = |path: &str| {
            let name = repo_path::file_name(path).to_lowercase();
            name.starts_with('.')
                || name.split('.').next() == Some("readme")
                || path == self.source.path
                || [Some(path), self.pattern.name_in(path)].into_iter().flatten().any(|name| self.except.matches(name))
        };
        let finding = |path: &str| {
            let location = self.source.at(self.entries.label.clone().unwrap_or_default());
            Finding::new(rule, location, path, format!("`{path}` is not listed in `{}`", self.source.path))
                .caused_by(path)
        };
        let candidates = self.pattern.candidates(inspection.snapshot)?.into_iter();
        Ok(candidates.filter(|path| !listed.contains(&composed(path)) && !is_exempt(path)).map(finding).collect())
    }

    fn by_name(&self) -> BTreeMap<&str, Vec<&Entry>> {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for entry in self.entries.list.iter().filter(|entry| !entry.name.is_empty()) {
            by_name.entry(entry.name.as_str()).or_default().push(entry);
        }
        by_name
    }

    /// Renames entries that are written just as their file is named, if the new name needs no quoting.
    fn renaming(&self, entries: &[&Entry], new_path: &str) -> Option<Fix> {
        let is_plain =
            |name: &&str| name.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character));
        let new_name = self.pattern.name_in(new_path).filter(is_plain)?;
        let edit = |entry: &&Entry| {
            let span = self.source.find(&entry.span, &entry.name).filter(|_| entry.name == entry.written)?;
            Some(Edit::Replace { path: self.source.path.clone(), span, text: new_name.to_owned() })
        };
        let edits = entries.iter().map(edit).collect::<Option<_>>()?;
        Some(Fix::edits(Safety::Safe, format!("change it to `{new_name}`"), edits))
    }
}

fn stub(path: &str, title: &str) -> Option<Fix> {
    let edit = Edit::Create { path: path.to_owned(), text: format!("# {title}\n") };
    markdown::is_markdown(path).then(|| Fix::edits(Safety::Unsafe, format!("create `{path}` as a stub"), vec![edit]))
}
