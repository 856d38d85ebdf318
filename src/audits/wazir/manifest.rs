//! The manifest, and the files that it and the composition map name.

use std::collections::BTreeSet;

use anyhow::Result;

use super::conformance::Schema;
use super::{MANIFEST, ROLE_FILE, WORKFLOW_FILE, WazirManifest, hook_definitions};
use crate::audits::kit::read::SourceFile;
use crate::audits::project::inspection::{Inspection, SYNTAX};
use crate::audits::project::part::Part;
use crate::audits::project::registry::{CrossReference, Pattern, RegistryEntries};
use crate::audits::project::schemas;
use crate::audits::project::terms::{LetterCase, PROHIBITED, Terms};
use crate::config::Globs;
use crate::finding::{Finding, Rule};
use crate::formats::yaml;

const SCHEMA: &str = "schemas/wazir-manifest.schema.json";
const COMPOSITION_MAP: &str = "expertise/composition-map.yaml";

static INVALID: Rule = Rule {
    id: "project/manifest",
    summary: "The Wazir manifest is not valid.",
    explanation: "`wazir.manifest.yaml` must fit `schemas/wazir-manifest.schema.json`, be past version 1, name only \
        `paths` that exist inside the repository, and export only to its `hosts`.",
    example: "hosts: [claude]\nexport_targets: [claude, codex]",
    ..Rule::DEFAULTS
};

static MISSING_ROLE: Rule = Rule {
    id: "project/missing-role",
    summary: "A role in the Wazir manifest has no file.",
    explanation: "Each entry of `roles` needs `roles/<name>.md`. Add the file or remove the entry.",
    example: "roles: [editor], and there is no roles/editor.md",
    ..Rule::DEFAULTS
};

static MISSING_WORKFLOW: Rule = Rule {
    id: "project/missing-workflow",
    summary: "A workflow in the Wazir manifest has no file.",
    explanation: "Each entry of `workflows` needs `workflows/<name>.md`, with `-` for each `_` in the name.",
    example: "workflows: [final_pass], and there is no workflows/final-pass.md",
    ..Rule::DEFAULTS
};

static MISSING_EXPERTISE: Rule = Rule {
    id: "project/missing-expertise",
    summary: "The composition map names an expertise module that does not exist.",
    explanation: "Each `.md` path in `expertise/composition-map.yaml` must exist under `expertise/`, or the agents \
        composed from it lack that module. A missing file is reported once, however often it is named.",
    example: "always: {editor: [prose/voice.md]}, and there is no expertise/prose/voice.md",
    ..Rule::DEFAULTS
};

pub static PART: Part = Part {
    rules: &[
        &INVALID,
        &MISSING_ROLE,
        &MISSING_WORKFLOW,
        &MISSING_EXPERTISE,
        &hook_definitions::INVALID,
        &PROHIBITED,
        &SYNTAX,
    ],
    presence: super::presence,
    is_affected_by: |watch| {
        let inputs = [MANIFEST, COMPOSITION_MAP, "roles", "workflows", schemas::DIRECTORY, hook_definitions::DIRECTORY];
        watch.changes_paths || inputs.iter().any(|path| watch.touches_tree(path))
    },
    check,
};

fn check(inspection: &mut Inspection) -> Result<()> {
    if let Some((source, root)) = inspection.load(COMPOSITION_MAP, yaml::parse, &[&MISSING_EXPERTISE]) {
        let mut modules = RegistryEntries::at_key(&root, "**");
        modules.list.retain(|module| module.name.ends_with(".md"));
        require_files(inspection, &source, &modules, "expertise/{entry}", &MISSING_EXPERTISE)?;
    } else if !inspection.snapshot.contains(COMPOSITION_MAP) {
        inspection.skip(&[&MISSING_EXPERTISE], &format!("there is no `{COMPOSITION_MAP}`"));
    }
    let needing_manifest: Vec<_> = PART.rules.iter().copied().filter(|rule| **rule != MISSING_EXPERTISE).collect();
    let Some(manifest) = WazirManifest::load(inspection, &needing_manifest) else { return Ok(()) };
    check_fields(inspection, &manifest);
    let mut paths = manifest.entries("paths.*");
    // A path outside the repository, or with a placeholder, cannot be checked.
    paths.list.retain(|path| !path.name.starts_with(['/', '~']) && !path.name.contains('{'));
    require_files(inspection, &manifest.source, &paths, "{entry}", &INVALID)?;
    require_files(inspection, &manifest.source, &manifest.entries("roles"), ROLE_FILE, &MISSING_ROLE)?;
    require_files(inspection, &manifest.source, &manifest.workflows(), WORKFLOW_FILE, &MISSING_WORKFLOW)?;
    check_terms(inspection, &manifest);
    hook_definitions::check(inspection, &manifest)
}

fn require_files(
    inspection: &mut Inspection,
    source: &SourceFile,
    entries: &RegistryEntries,
    pattern: &str,
    rule: &'static Rule,
) -> Result<()> {
    let list = CrossReference { source, entries, pattern: Pattern::new(pattern)?, except: &Globs::default() };
    let findings = list.missing(inspection, rule)?;
    inspection.outcome.findings.extend(findings);
    Ok(())
}

fn check_fields(inspection: &mut Inspection, manifest: &WazirManifest) {
    let WazirManifest { source, root } = manifest;
    if let Some(version) = root.get("manifest_version")
        && version.as_str() == Some("1")
    {
        let message = "version 1 of the manifest is no longer supported";
        let finding = Finding::new(&INVALID, source.at(version.span.clone()), "manifest_version", message);
        inspection.report(finding.with_help("migrate it to `manifest_version: 2`"));
        return;
    }
    if let Some(schema) = Schema::load(inspection, SCHEMA, &INVALID) {
        inspection.outcome.findings.extend(schema.violations(source, root));
    }
    let hosts: BTreeSet<_> = manifest.entries("hosts").list.into_iter().map(|host| host.name).collect();
    for target in manifest.entries("export_targets").list.into_iter().filter(|target| !hosts.contains(&target.name)) {
        let message = format!("the export target `{}` is not among the `hosts`", target.name);
        inspection.report(Finding::new(&INVALID, source.at(target.span), target.name, message));
    }
}

fn check_terms(inspection: &mut Inspection, manifest: &WazirManifest) {
    let listed = manifest.entries("prohibited_terms").list;
    let terms = Terms::new(listed.iter().map(|term| term.name.as_str()), LetterCase::Ignored);
    for path in manifest.declared_files() {
        if let Some(source) = inspection.read(&path, &[&PROHIBITED]) {
            for finding in terms.findings(&source) {
                inspection.report(finding.caused_by(MANIFEST));
            }
        }
    }
}
