//! Matching a list's entries with their files, in both directions.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use super::entries::{RegistryEntries, RegistryEntry};
use super::pattern;
use super::pattern::Pattern;
use crate::audits::kit::duplicates::group_by_key;
use crate::audits::kit::read::SourceFile;
use crate::audits::project::inspection::Inspection;
use crate::base::repo_path;
use crate::config::Globs;
use crate::finding::{Edit, Finding, Fix, Rule, Safety};
use crate::formats::markdown;
use crate::snapshot::Located;

/// A list, and the paths that its entries stand for.
pub struct CrossReference<'a> {
    pub source: &'a SourceFile,
    pub entries: &'a RegistryEntries,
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
            if !matched.contains(name) || self.pattern.path_for(name).is_none() {
                findings.extend(self.check_name(name, &entries, inspection, rule));
            }
        }
        Ok(findings)
    }

    /// `entries` all have this name. If the pattern is a glob, no path matched it.
    fn check_name(
        &self,
        name: &str,
        entries: &[&RegistryEntry],
        inspection: &mut Inspection,
        rule: &'static Rule,
    ) -> Option<Finding> {
        let RegistryEntry { written, span, .. } = entries.first()?;
        if self.except.matches(written) {
            return None;
        }
        let finding = |message: String| Finding::new(rule, self.source.at(span.clone()), written, message);
        let Some(path) = self.pattern.path_for(name) else {
            return Some(finding(format!("`{written}` leads out of the repository")));
        };
        if self.except.matches(&path) {
            return None;
        }
        if self.pattern.is_glob() {
            let directory = pattern::fixed_directory(&path);
            if inspection.snapshot.locate(directory) == Located::Elsewhere {
                return None;
            }
            return Some(finding(format!("`{written}` is listed, but nothing matches `{path}`")).caused_by(directory));
        }
        if !inspection.is_missing(&path, rule) {
            return None;
        }
        let finding = match inspection.renamed_to(&path) {
            Some(new_path) => finding(format!("`{written}` is listed, but `{path}` was renamed to `{new_path}`"))
                .with_fix(self.renaming(entries, new_path)),
            None if *written == path => {
                finding(format!("`{path}` is listed, but does not exist")).with_fix(stub(&path, written))
            }
            None => finding(format!("`{written}` is listed, but there is no `{path}`")).with_fix(stub(&path, written)),
        };
        Some(finding.caused_by(path))
    }

    /// One finding for each path that fits the pattern and has no entry.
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

    fn by_name(&self) -> BTreeMap<&str, Vec<&RegistryEntry>> {
        let named = self.entries.list.iter().filter(|entry| !entry.name.is_empty());
        group_by_key(named, |&entry| entry.name.as_str())
    }

    /// Renames entries that are written just as their file is named, if the new name needs no quoting.
    fn renaming(&self, entries: &[&RegistryEntry], new_path: &str) -> Option<Fix> {
        let new_name = self.pattern.name_in(new_path)?;
        if !new_name.chars().all(|character| character.is_alphanumeric() || "/._-".contains(character)) {
            return None;
        }
        let mut edits = Vec::new();
        for entry in entries {
            if entry.name != entry.written {
                return None;
            }
            let span = self.source.find(&entry.span, &entry.name)?;
            edits.push(Edit::Replace { path: self.source.path.clone(), span, text: new_name.to_owned() });
        }
        Some(Fix::edits(Safety::Safe, format!("change it to `{new_name}`"), edits))
    }
}

fn stub(path: &str, title: &str) -> Option<Fix> {
    if !markdown::is_markdown(path) {
        return None;
    }
    let edit = Edit::Create { path: path.to_owned(), text: format!("# {title}\n") };
    Some(Fix::edits(Safety::Unsafe, format!("create `{path}` as a stub"), vec![edit]))
}
