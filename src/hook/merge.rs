//! post-merge: what the merge broke, and what is wrong with the clone. It runs no command.

use std::path::Path;

use anyhow::Result;

use super::HookAnswer;
use super::call::HookCall;
use super::wording::{self, FollowUp};
use crate::engine::{Scope, Trigger};
use crate::{git, output};

pub enum MergeKind {
    Committed,
    /// HEAD has not moved, and the change is in the index.
    Squashed,
}

pub fn run(directory: &Path, kind: MergeKind) -> Result<HookAnswer> {
    let Some(call) = HookCall::start(directory, Trigger::PostMerge)? else {
        return Ok(HookAnswer::default());
    };
    let repo = &call.repo;
    let (scope, follow_up) = match kind {
        MergeKind::Squashed => (Scope::staged(repo)?, FollowUp::with_flags("--staged")),
        MergeKind::Committed => {
            let head = repo.resolve("HEAD")?;
            let before = repo.try_resolve("ORIG_HEAD").unwrap_or(head);
            let scope = Scope { snapshot: repo.commit_snapshot(head)?, bases: vec![before] };
            (scope, FollowUp::with_flags(&format!("--since {}", git::short(before))))
        }
    };
    let report = call.check(&scope)?;
    let text = if wording::has_findings(&report) {
        let details = wording::details(&report, &follow_up);
        format!("{details}trueup: the merge is done, and leaves {}\n", output::tally(&report))
    } else {
        wording::one_line(&wording::remarks(&report, &follow_up))
    };
    Ok(HookAnswer { text, blocks: false })
}
