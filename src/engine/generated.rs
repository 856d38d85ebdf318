//! Text that a program writes is reported and not edited, since the program's next run would undo the edit.

use rustc_hash::FxHashMap;

use crate::finding::{Edit, Finding, Remedy};
use crate::formats::Span;
use crate::formats::generated::GeneratedParts;
use crate::snapshot::Snapshot;

/// Takes away each fix that would edit generated text, and gives its finding other advice.
pub(super) fn withhold_fixes(findings: &mut [Finding], snapshot: &Snapshot) {
    let mut files = GeneratedFiles { snapshot, parts: FxHashMap::default() };
    for finding in findings {
        let Some(Remedy::Edits(edits)) = finding.fix.as_ref().map(|fix| &fix.remedy) else { continue };
        let objection = edits.iter().find_map(|edit| match edit {
            Edit::Replace { path, span, .. } => files.objection_to_editing(path, span),
            Edit::Create { .. } | Edit::Delete { .. } | Edit::SetExecutable { .. } => None,
        });
        if let Some(objection) = objection {
            finding.fix = None;
            finding.help = Some(format!("{objection}, so change its source and regenerate it"));
        }
    }
}

struct GeneratedFiles<'a> {
    snapshot: &'a Snapshot,
    parts: FxHashMap<String, GeneratedParts>,
}

impl GeneratedFiles<'_> {
    fn objection_to_editing(&mut self, path: &str, span: &Span) -> Option<String> {
        if self.snapshot.is_marked_generated(path) {
            return Some(format!("`.gitattributes` marks `{path}` as generated"));
        }
        let read = || self.snapshot.text(path).map(|text| GeneratedParts::of(path, text.as_str())).unwrap_or_default();
        let parts = self.parts.entry(path.to_owned()).or_insert_with(read);
        if parts.is_whole_file {
            return Some(format!("`{path}` says that it is generated"));
        }
        if parts.sections.iter().any(|section| section.contains(&span.start)) {
            return Some(format!("this part of `{path}` is generated"));
        }
        None
    }
}
