//! pre-commit: the index that git names, against the parents of the commit being made.

use anyhow::Result;

use super::Answer;
use super::call::{self, Call};
use crate::engine::{Occasion, Policy, Run, Scope};
use crate::finding::Safety;
use crate::{repair, report};

pub fn run() -> Result<Answer> {
    let Some(call) = Call::start(Occasion::PreCommit)? else {
        return Ok(Answer::default());
    };
    let scope = Scope::staged(&call.repo)?;
    let policy = Policy::load(&scope.snapshot)?;
    let options = call.options_under(&policy);
    let mut report = Run::new(&call.repo, &scope, &policy, &call.live, &options)?.report()?;
    // What `git commit -a` or `git commit PATH` added is in no index once the commit has stopped.
    let is_from_disk = call.repo.has_a_pending_index() && !scope.bases.is_empty();
    let flag = if is_from_disk { "--since HEAD" } else { "--staged" };
    let (check, fix) = (format!("trueup check {flag}"), format!("trueup fix {flag}"));
    let mut account = String::new();
    if policy.config.hooks.fix {
        let repair = repair::fix_pending_commit(&call.repo, &scope, &policy, &call.live, &options, report)?;
        (account, report) = (repair.account(), repair.after);
    }
    if report.passed() {
        let mut remarks = call::remarks(&report, &check);
        if let Some(verdict) = account.trim_end().strip_prefix("trueup: ").filter(|verdict| !verdict.contains('\n')) {
            remarks.insert(0, verdict.to_owned());
            account.clear();
        }
        return Ok(Answer { text: account + &call::one_line(&remarks), blocks: false });
    }
    let remedy = match (report.blocking().any(|finding| finding.has_fix(Safety::Safe)), is_from_disk) {
        (true, true) => format!("run `{fix}`, or edit, then commit again with those files too"),
        (true, false) => format!("run `{fix}`, or edit and `git add`, then commit again"),
        (false, true) => "edit, then commit again with those files too".to_owned(),
        (false, false) => "edit and `git add`, then commit again; only what is staged is checked".to_owned(),
    };
    let mut text = call::details(&report, &fix, &check) + &account;
    text += &format!("trueup: the commit was stopped: {}\n", report::tally(&report));
    text += &call::ways_out("commit", &remedy, report.blocking());
    Ok(Answer { text, blocks: true })
}
