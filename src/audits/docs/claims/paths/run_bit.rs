//! Scripts that a doc runs directly, and that are not executable.

use crate::audits::docs::claims::tasks::DEAD_COMMAND;
use crate::audits::docs::claims::{NEGATED, UNPROVEN};
use crate::audits::docs::life::Life;
use crate::audits::docs::mention::Mention;
use crate::audits::docs::references::{PathForm, Reference};
use crate::audits::docs::resolver::Reading;
use crate::audits::docs::{Doc, classify};
use crate::base::text::Text;
use crate::finding::{Edit, Finding, Fix, Reason, Safety, Severity};
use crate::formats::markdown::BlockKind;
use crate::snapshot::{Base, EntryKind, Snapshot};

static SETS_THE_RUN_BIT: Reason = Reason::new("sets-the-run-bit", "the doc tells the reader to run `chmod`");

/// A file with no `#!` line is more likely being listed than run.
pub fn is_missing(snapshot: &Snapshot, reference: &Reference, script: &str) -> bool {
    let is_run = reference.form == PathForm::Program
        || (reference.form == PathForm::CodeSpan && reference.path.starts_with("./") && script.ends_with(".sh"));
    is_run
        && snapshot.entry(script).is_some_and(|entry| entry.kind == EntryKind::File)
        && snapshot.read(script).is_ok_and(|content| content.starts_with(b"#!"))
}

pub fn became_a_script(old: &Text, new: &Text) -> bool {
    new.as_str().starts_with("#!") && !old.as_str().starts_with("#!")
}

pub fn decide(
    life: Life,
    doc: &Doc,
    reference: &Reference,
    mention: Mention,
    found: &Reading,
) -> Result<Finding, &'static Reason> {
    let script = found.path.as_str();
    if mention == Mention::Negated {
        return Err(&NEGATED);
    }
    if doc.source().contains("chmod ") {
        return Err(&SETS_THE_RUN_BIT);
    }
    let was_executable = |base: &Base| {
        base.change.get(script).and_then(|file| file.old).is_some_and(|old| old.kind == EntryKind::Executable)
    };
    // In a sentence, `tools/sync.py --all` may only be short for running it with its interpreter.
    let is_in_a_fence =
        doc.block_at(reference.subject.start).is_some_and(|it| matches!(it.kind, BlockKind::Code { .. }));
    let is_surely_run = is_in_a_fence || reference.path.starts_with("./");
    let (severity, message) = if life.bases().any(|(base, _)| was_executable(base)) {
        (Severity::High, format!("`{script}` is no longer executable"))
    } else if doc.is_for_agents() {
        // A sample is copied to where it runs, and may be given its mode there.
        let is_run_as_it_is = is_surely_run && !classify::is_among_samples(script);
        (if is_run_as_it_is { Severity::Medium } else { Severity::Low }, format!("`{script}` is not executable"))
    } else {
        return Err(&UNPROVEN);
    };
    let safety = if severity == Severity::Low { Safety::Unsafe } else { Safety::Safe };
    let edits = vec![Edit::SetExecutable { path: script.to_owned() }];
    Ok(Finding::new(&DEAD_COMMAND, doc.location(&reference.subject), doc.at(&reference.subject), message)
        .with_severity(severity)
        .with_label("has no run bit")
        .with_fix(Fix::edits(safety, format!("make `{script}` executable"), edits))
        .caused_by(script))
}
