//! post-merge: what the merge broke, and what is wrong with the clone. It runs no command.

use std::path::Path;

use anyhow::Result;

use super::call::Call;
use super::{Answer, call};
use crate::engine::{Scope, Trigger};
use crate::{git, output};

pub fn run(directory: &Path, was_squashed: bool) -> Result<Answer> {
    let Some(call) = Call::start(directory, Trigger::PostMerge)? else {
        return Ok(Answer::default());
    };
    let repo = &call.repo;
    // After a squash, HEAD has not moved and the change is in the index.
    let (scope, flag) = if was_squashed {
        (Scope::staged(repo)?, "--staged".to_owned())
    } else {
        let head = repo.resolve("HEAD")?;
        let before = repo.try_resolve("ORIG_HEAD").unwrap_or(head);
        (
            Scope { snapshot: repo.commit_snapshot(head)?, bases: vec![before] },
            format!("--since {}", git::short(before)),
        )
    };
    let report = call.check(&scope)?;
    let check = format!("trueup check {flag}");
    let text = match call::has_findings(&report) {
        true => format!(
            "{}trueup: the merge is done, and leaves {}\n",
            call::details(&report, &format!("trueup fix {flag}"), &check),
            output::tally(&report)
        ),
        false => call::one_line(&call::remarks(&report, &check)),
    };
    Ok(Answer { text, blocks: false })
}
