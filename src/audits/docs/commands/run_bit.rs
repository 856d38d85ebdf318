//! Scripts that a doc runs directly, and that are not executable.

use crate::audits::docs::references::{Form, Reference};
use crate::audits::docs::{Doc, rules};
use crate::finding::{Edit, Finding, Fix, Safety, Severity};
use crate::snapshot::{EntryKind, Past, Snapshot};

/// A file with no `#!` line is more likely being listed than run.
pub fn lacks_run_bit(snapshot: &Snapshot, reference: &Reference, script: &str) -> bool {
    let is_run = reference.form == Form::Program
        || (reference.form == Form::CodeSpan && reference.path.starts_with("./") && script.ends_with(".sh"));
    is_run
        && snapshot.entry(script).is_some_and(|entry| entry.kind == EntryKind::File)
        && snapshot.read(script).is_ok_and(|content| content.starts_with(b"#!"))
}

pub fn run_bit_finding(past: &Past, doc: &Doc, reference: &Reference, script: &str) -> Option<Finding> {
    let is_proven = past.bases().iter().any(|base| {
        base.change.get(script).and_then(|file| file.old).is_some_and(|old| old.kind == EntryKind::Executable)
    });
    let message = format!("`{script}` is {} executable", if is_proven { "no longer" } else { "not" });
    let finding =
        Finding::new(&rules::DEAD_COMMAND, doc.location(&reference.subject), doc.at(&reference.subject), message)
            .with_severity(if is_proven { Severity::High } else { Severity::Medium })
            .with_label("has no run bit")
            .with_fix(Fix::edits(
                Safety::Safe,
                format!("make `{script}` executable"),
                vec![Edit::SetExecutable { path: script.to_owned() }],
            ))
            .caused_by(script);
    (is_proven || doc.is_for_agents()).then_some(finding)
}
