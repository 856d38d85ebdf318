//! Applying an audit's safe fixes to a snapshot of a [`MemoryRepo`](crate::snapshot::memory::MemoryRepo), for tests.

use anyhow::{Result, bail, ensure};

use super::edits::EditBatch;
use super::referents::EditedClaims;
use crate::base::limits;
use crate::engine::Options;
use crate::engine::in_memory::{check_in_memory, with_run_in_memory};
use crate::finding::{Edit, Remedy, Safety};
use crate::git::ObjectId;
use crate::snapshot::Snapshot;

/// The snapshot once no safe fix is left. Where a trial would revert a fix, this fails.
pub fn fix_in_memory(original: &Snapshot, bases: &[ObjectId], audit: &str) -> Result<Snapshot> {
    let (mut snapshot, mut claims) = (original.clone(), EditedClaims::default());
    let mut summaries = Vec::new();
    for _ in 0..limits::REPAIR_IDLE_PASSES {
        let report = check_in_memory(&snapshot, bases, audit)?;
        let mut batch = EditBatch::new(&snapshot);
        for finding in report.problems() {
            let Some(fix) = &finding.fix else { continue };
            let (Safety::Safe, Remedy::Edits(edits)) = (fix.safety, &fix.remedy) else { continue };
            let summary = format!("{}: `{}`: {}", finding.location.path, finding.subject, fix.summary);
            let edits_a_claim = audit == "docs" && edits.iter().any(|edit| matches!(edit, Edit::Replace { .. }));
            ensure!(!edits_a_claim || fix.referent.is_some(), "{summary}: this safe fix names no referent");
            if batch.try_add(edits)? {
                claims.add(summaries.len(), fix);
                summaries.push(summary);
            }
        }
        claims.follow_edits(|path| batch.shifts_in(path));
        let patch = batch.finish()?;
        if !patch.is_empty() {
            snapshot = snapshot.overlaid(&patch);
            continue;
        }
        let misleading = with_run_in_memory(&snapshot, bases, &Options::default(), |run| claims.misleading_fixes(run))?;
        if let Some(fix) = misleading.first() {
            bail!("{}: {}", summaries[fix.id], fix.cause);
        }
        return Ok(snapshot);
    }
    bail!("the safe fixes never settle: {summaries:#?}")
}
