//! The JSON files in `schemas/`.

use anyhow::Result;

use super::inspection::Inspection;
use super::part::Part;
use crate::audits::kit::Presence;
use crate::audits::kit::read::SourceFile;
use crate::base::repo_path::child;
use crate::finding::{Finding, Fix, Rule, Safety, Severity};
use crate::formats::json;
use crate::snapshot::Snapshot;

pub const DIRECTORY: &str = "schemas";

pub static INVALID: Rule = Rule {
    id: "project/invalid-schema",
    summary: "A file in `schemas/` is not valid JSON.",
    explanation: "Whatever validates against this schema will fail to load it. A schema that trueup itself uses, such \
        as a Wazir manifest's, must also be a valid JSON Schema.",
    example: "{\"type\": \"object\",}",
    ..Rule::DEFAULTS
};

static FORMAT: Rule = Rule {
    id: "project/schema-format",
    severity: Severity::Low,
    opt_in: true,
    summary: "A file in `schemas/` is not laid out with two-space indents.",
    explanation: "One layout keeps diffs small. The fix puts each member on its own line and ends the file with a \
        newline. It changes only white space.",
    example: "{\"type\":\"object\",\"required\":[\"id\"]}",
    ..Rule::DEFAULTS
};

pub(super) static PART: Part = Part {
    rules: &[&INVALID, &FORMAT],
    presence: |snapshot, _| match files(snapshot).next() {
        Some(_) => Presence::On(format!("`{DIRECTORY}/` holds JSON files")),
        None => Presence::Off(format!("there is no `{DIRECTORY}/*.json`")),
    },
    is_affected_by: |watch| watch.change.touches(DIRECTORY),
    check,
};

fn files(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let children = snapshot.children(DIRECTORY).into_iter();
    children
        .filter(|(name, entry)| name.ends_with(".json") && entry.is_some_and(|entry| entry.kind.is_file()))
        .map(|(name, _)| child(DIRECTORY, name))
}

fn check(inspection: &mut Inspection) -> Result<()> {
    for path in files(inspection.snapshot) {
        if !inspection.is_in_focus(&path) {
            continue;
        }
        let Some(source) = inspection.read(&path, PART.rules) else { continue };
        match json::validate(source.text.as_str()) {
            Err(error) => {
                let message = format!("`{path}` is not valid JSON: {error}");
                inspection.report(Finding::new(&INVALID, source.rest_of_line(error.offset), "syntax", message));
            }
            Ok(()) if inspection.cx.wants(&FORMAT) => check_layout(inspection, &source),
            Ok(()) => {}
        }
    }
    Ok(())
}

fn check_layout(inspection: &mut Inspection, source: &SourceFile) {
    let (path, text) = (&source.path, source.text.as_str());
    let Some(tidy) = json::laid_out(text, source.text.newline()) else {
        return inspection.skip(&[&FORMAT], &format!("laid out, `{path}` would be over the file size limit"));
    };
    // Many generators leave the last line open.
    if tidy != text && tidy.trim_end() != text {
        let same = text.bytes().zip(tidy.bytes()).take_while(|(old, new)| old == new).count();
        let message = format!("`{path}` is not laid out with two-space indents");
        let fix = Fix::replace(Safety::Safe, "lay it out", path, 0..text.len(), tidy);
        inspection.report(Finding::new(&FORMAT, source.rest_of_line(same), "layout", message).with_fix(fix));
    }
}
