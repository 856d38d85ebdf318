//! The contracts in `hooks/definitions/`, one for each required hook.

use anyhow::Result;

use super::WazirManifest;
use super::conformance::Schema;
use crate::audits::kit::read::SourceFile;
use crate::audits::project::inspection::Inspection;
use crate::audits::project::registry::{CrossReference, Pattern, RegistryEntry};
use crate::base::repo_path;
use crate::config::Globs;
use crate::finding::{Finding, Rule};
use crate::formats::yaml;
use crate::formats::yaml::Node;

pub(super) const DIRECTORY: &str = "hooks/definitions";
const SCHEMA: &str = "schemas/hook.schema.json";

pub(super) static INVALID: Rule = Rule {
    id: "project/hook-definition",
    summary: "The hook definitions do not match the Wazir manifest.",
    explanation: "`hooks/definitions/` must hold exactly one file for each of the `required_hooks`. Each must fit \
        `schemas/hook.schema.json`, have its file's name as its `id`, and give a `host_fallback` for every host.",
    example: "required_hooks: [session_start], and there is no hooks/definitions/session_start.yaml",
    ..Rule::DEFAULTS
};

pub(super) fn check(inspection: &mut Inspection, manifest: &WazirManifest) -> Result<()> {
    let required = CrossReference {
        source: &manifest.source,
        entries: &manifest.entries("required_hooks"),
        pattern: Pattern::new(&format!("{DIRECTORY}/{{entry}}.{{yaml,yml}}"))?,
        except: &Globs::default(),
    };
    let mismatches = [required.missing(inspection, &INVALID)?, required.unlisted(inspection, &INVALID)?].concat();
    inspection.outcome.findings.extend(mismatches);
    let paths = required.pattern.candidates(inspection.snapshot)?;
    let schema = if paths.is_empty() { None } else { Schema::load(inspection, SCHEMA, &INVALID) };
    let hosts = manifest.entries("hosts").list;
    for path in paths {
        let Some((source, root)) = inspection.load(path, yaml::parse, &[&INVALID]) else { continue };
        let mut findings = mismatches_in(path, &source, &root, &hosts);
        // The schema may require the same keys, which must not be reported twice.
        let mut violations = schema.as_ref().map(|schema| schema.violations(&source, &root)).unwrap_or_default();
        violations.retain(|violation| findings.iter().all(|finding| finding.subject != violation.subject));
        findings.extend(violations);
        inspection.outcome.findings.extend(findings);
    }
    Ok(())
}

fn mismatches_in(path: &str, source: &SourceFile, root: &Node, hosts: &[RegistryEntry]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let at_key = |key| source.rest_of_line(root.pair(key).map_or(0, |(name, _)| name.span.start));
    let stem = repo_path::file_name(path).rsplit_once('.').map_or(path, |(stem, _)| stem);
    if root.get("id").and_then(Node::as_str) != Some(stem) {
        let message = format!("the hook's `id` must be `{stem}`, as its file is named");
        findings.push(Finding::new(&INVALID, at_key("id"), "id", message));
    }
    let has_fallback = |host: &str| {
        let fallback = root.get("host_fallback").and_then(|fallbacks| fallbacks.get(host)?.as_str());
        fallback.is_some_and(|text| !text.is_empty())
    };
    for host in hosts.iter().filter(|host| !has_fallback(&host.name)) {
        let subject = format!("host_fallback.{}", host.name);
        let message = format!("the hook has no fallback for `{}`", host.name);
        findings.push(Finding::new(&INVALID, at_key("host_fallback"), subject, message).caused_by(super::MANIFEST));
    }
    findings
}
