//! The skills and schemas that a Wazir repository's docs name.

use anyhow::Result;

use crate::audits::kit::Context;
use crate::audits::kit::lookup::once_existed;
use crate::audits::kit::read::SourceFile;
use crate::audits::project::inspection::Inspection;
use crate::audits::project::part::Part;
use crate::finding::{Finding, Rule, Severity};
use crate::formats::markdown::{BlockKind, Document, Inline, InlineKind};
use crate::formats::{markdown, span_of};
use crate::snapshot::{Located, Snapshot};

const SKILL_PREFIX: &str = "wz:";
const SCHEMA_PREFIX: &str = "schemas/";
/// Folders of docs about the past or the future.
const HISTORICAL_OR_PLANNED: [&str; 4] = ["audit", "decisions", "plans", "research"];

static UNKNOWN_SKILL: Rule = Rule {
    id: "project/unknown-skill",
    severity: Severity::Low,
    summary: "A Wazir repository's docs name a skill that does not exist.",
    explanation: "In README.md and `docs/`, `wz:<name>` must be a folder in `skills/` or a file in `agents/`. Code \
        blocks are left out, as are plans, research, audits and decisions.",
    example: "Start with `wz:triage`, and there is no skills/triage/",
    ..Rule::DEFAULTS
};

static UNKNOWN_SCHEMA: Rule = Rule {
    id: "project/unknown-schema",
    severity: Severity::Low,
    summary: "A Wazir repository's docs name a schema that does not exist.",
    explanation: "In the same docs as for `project/unknown-skill`, `schemas/<name>.json` must exist. A link, or a \
        schema that used to exist, is left to the `docs` audit when that runs too.",
    example: "Reports follow schemas/report.schema.json, and there is no such file",
    ..Rule::DEFAULTS
};

pub static PART: Part = Part {
    rules: &[&UNKNOWN_SKILL, &UNKNOWN_SCHEMA],
    presence: super::presence,
    is_affected_by: |watch| watch.changes_paths || watch.change.files().iter().any(|file| is_current_doc(&file.path)),
    check,
};

fn is_current_doc(path: &str) -> bool {
    let is_in_docs =
        path.starts_with("docs/") && !path.split('/').any(|folder| HISTORICAL_OR_PLANNED.contains(&folder));
    path == "README.md" || (is_in_docs && markdown::is_markdown(path))
}

fn check(inspection: &mut Inspection) -> Result<()> {
    // If a skill or a schema may be gone, a doc that did not change can now be wrong.
    let may_have_removed_a_target = inspection.watch.as_ref().is_some_and(|watch| {
        let touches_targets = ["skills", "agents", "schemas"].iter().any(|directory| watch.touches_tree(directory));
        watch.changes_links || (watch.changes_paths && touches_targets) || watch.change.touches(super::MANIFEST)
    });
    let paths = if may_have_removed_a_target { inspection.files_below("") } else { inspection.files_in_focus("") };
    for path in paths.into_iter().filter(|path| is_current_doc(path)) {
        let Some(source) = inspection.read(path, PART.rules) else { continue };
        if [SKILL_PREFIX, SCHEMA_PREFIX].iter().any(|prefix| source.text.as_str().contains(prefix)) {
            check_doc(inspection, &source);
        }
    }
    Ok(())
}

fn check_doc(inspection: &mut Inspection, source: &SourceFile) {
    let text = source.text.as_str();
    let document = Document::parse(text);
    let prose = document.blocks.iter().filter(|block| !matches!(block.kind, BlockKind::Code { .. }));
    let is_in_name = |character: char| character.is_alphanumeric() || "_-./:*<>{}".contains(character);
    for inline in prose.flat_map(|block| &block.inlines) {
        if inline.kind == InlineKind::Html || inline.struck_out {
            continue;
        }
        for word in text[inline.span.clone()].split(|character| !is_in_name(character)) {
            let word = word.trim_end_matches(['.', ':']);
            let finding = |rule, message: String| Finding::new(rule, source.at(span_of(word, text)), word, message);
            if let Some(folder) = missing_skill_folder(word, inspection.snapshot) {
                let message = format!("`{word}` is not a skill: there is no `{folder}/`");
                inspection.report(finding(&UNKNOWN_SKILL, message).caused_by(folder));
            } else if is_missing_schema(word, inspection.snapshot) && !docs_audit_reports(word, inline, &inspection.cx)
            {
                inspection.report(finding(&UNKNOWN_SCHEMA, format!("there is no schema `{word}`")).caused_by(word));
            }
        }
    }
}

/// The folder that the skill would have, if the word names a skill that is neither there nor an agent.
fn missing_skill_folder(word: &str, snapshot: &Snapshot) -> Option<String> {
    let name = name_after(word.trim_start_matches('/'), SKILL_PREFIX)?;
    let folder = format!("skills/{name}");
    let is_missing = |path: &str| snapshot.locate(path) == Located::Missing;
    if is_missing(&folder) && is_missing(&format!("agents/{name}.md")) { Some(folder) } else { None }
}

fn is_missing_schema(word: &str, snapshot: &Snapshot) -> bool {
    name_after(word, SCHEMA_PREFIX).is_some_and(|name| name.ends_with(".json"))
        && snapshot.locate(word) == Located::Missing
}

/// Whether the `docs` audit has a finding of its own for this missing path.
fn docs_audit_reports(path: &str, inline: &Inline, cx: &Context) -> bool {
    if !cx.wanted.iter().any(|rule| rule.id == "docs/dead-path") {
        return false;
    }
    inline.in_link || (inline.kind == InlineKind::Code && once_existed(cx.past, path))
}

/// What follows a prefix, unless it is a placeholder or a glob.
fn name_after<'a>(word: &'a str, prefix: &str) -> Option<&'a str> {
    let name = word.strip_prefix(prefix)?;
    let is_plain = name.chars().all(|character| character.is_alphanumeric() || "_-.".contains(character));
    if is_plain && name.ends_with(char::is_alphanumeric) { Some(name) } else { None }
}
