//! The constitution's stack table against the manifests.

use super::tables::without_markup;
use super::{rules, tables};
use crate::audits::docs::{Doc, classify};
use crate::audits::kit::Context;
use crate::finding::{Finding, Fix, Outcome, Safety, Severity};
use crate::formats::manifests::package_names::{is_a_service, package_key};
use crate::formats::manifests::requirement::{HIGHEST_MAJOR, Requirement, leading_number};
use crate::formats::manifests::{self, BareVersion, DeclaredVersion};
use crate::formats::span_of;

/// A technology and its version, as the stack table gives them. The two texts are slices of the doc.
struct StackEntry<'a> {
    name: &'a str,
    version: &'a str,
    requirement: Requirement,
}

/// A version in a manifest that reads as a range of numbers.
struct ManifestVersion {
    written: String,
    requirement: Requirement,
}

pub fn check(doc: &Doc, cx: &Context, outcome: &mut Outcome) {
    let claims = claims(doc);
    if claims.is_empty() {
        return;
    }
    let mut by_package = rustc_hash::FxHashMap::<String, Vec<(&str, ManifestVersion)>>::default();
    for (path, entry) in cx.snapshot.files_below("") {
        let Some(format) = manifests::format_with_versions(path) else { continue };
        if !entry.kind.is_file() || classify::is_foreign(path) || cx.config.exclude.matches(path) {
            continue;
        }
        let text = cx.snapshot.text(path).map_err(|cause| cause.to_string());
        match text.and_then(|text| format.parse(path, text.as_str()).map_err(|error| error.message)) {
            Ok(manifest) => {
                for DeclaredVersion { name, written, bare } in manifest.versions {
                    let Some(requirement) = Requirement::parse(&written, bare) else { continue };
                    by_package
                        .entry(package_key(&name))
                        .or_default()
                        .push((path, ManifestVersion { written, requirement }));
                }
            }
            Err(cause) => outcome.skip(&rules::STACK_VERSION, format!("`{path}` was not read: {cause}")),
        }
    }
    outcome
        .findings
        .extend(claims.iter().filter_map(|claim| disagreement(doc, claim, by_package.get(&package_key(claim.name))?)));
}

/// Packages of one repository may differ, so there is no finding if any one manifest agrees.
fn disagreement(doc: &Doc, claim: &StackEntry, declared: &[(&str, ManifestVersion)]) -> Option<Finding> {
    if declared.iter().any(|(_, it)| it.requirement.overlaps(&claim.requirement)) {
        return None;
    }
    let (manifest, nearest) = declared.iter().min_by_key(|(path, _)| path.matches('/').count())?;
    let actual = nearest.requirement.lowest();
    let StackEntry { name, version, .. } = claim;
    let message = format!("{name} is listed at {version}, but `{manifest}` has `{}`", nearest.written);
    let finding = Finding::new(&rules::STACK_VERSION, doc.location(&span_of(version, doc.source())), *name, message);
    let severity = if actual[0] == claim.requirement.lowest()[0] { Severity::Low } else { Severity::Medium };
    let fix = rewritten(doc, claim, nearest);
    let finding = finding.caused_by_all(declared.iter().map(|(path, _)| *path));
    Some(finding.with_severity(severity).with_fix(fix))
}

/// The declared version, as precise as the doc was. It is a guess: the manifest may be the mistake.
fn rewritten(doc: &Doc, claim: &StackEntry, declared: &ManifestVersion) -> Option<Fix> {
    let old = leading_number(claim.version.trim_start_matches(|next: char| !next.is_ascii_digit()));
    let parts = declared.requirement.lowest().into_iter().take(old.split('.').count());
    let new = parts.map(|part| part.to_string()).collect::<Vec<_>>().join(".");
    let whole = claim.version.replacen(old, &new, 1);
    if !Requirement::parse(&whole, BareVersion::Prefix)?.overlaps(&declared.requirement) {
        return None;
    }
    Some(Fix::replace(Safety::Unsafe, format!("write `{whole}`"), &doc.path, span_of(old, doc.source()), new))
}

fn claims(doc: &Doc) -> Vec<StackEntry<'_>> {
    let mut claims = Vec::new();
    for row in tables::rows(doc) {
        let Some(names) = row.cell(|title| title.starts_with("tech") || title == "tool") else { continue };
        let names = listed(doc.at(&names));
        let versions = row.cell(|title| title.starts_with("version")).map(|cell| listed(doc.at(&cell)));
        let versions = versions.filter(|versions| versions.len() == names.len()).unwrap_or_default();
        for (index, name) in names.into_iter().enumerate() {
            let in_column = versions.get(index).and_then(|version| claim(name, version));
            claims.extend(in_column.or_else(|| name.rsplit_once(' ').and_then(|(name, version)| claim(name, version))));
        }
    }
    claims
}

fn claim<'a>(name: &'a str, version: &'a str) -> Option<StackEntry<'a>> {
    let requirement = Requirement::parse(version, BareVersion::Prefix)?;
    if requirement.lowest()[0] > HIGHEST_MAJOR || is_a_service(name) {
        return None;
    }
    Some(StackEntry { name: without_markup(name), version, requirement })
}

/// The items of a cell such as `Node.js (LTS) / Bun`, without their remarks.
fn listed(cell: &str) -> Vec<&str> {
    let items = cell.split(" / ").flat_map(|part| part.split(", ")).flat_map(|part| part.split(" + "));
    items.map(|item| without_markup(without_markup(item).split(" (").next().unwrap_or(item))).collect()
}
