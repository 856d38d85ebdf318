//! pre-commit: the index that git names, against the parents of the commit being made.

use anyhow::Result;

use super::Answer;
use super::call::{self, Call};
use crate::engine::{Occasion, Policy, Run, Scope};
use crate::finding::{Finding, Safety};
use crate::{repair, report};

const CHECK: &str = "trueup check --staged";
const FIX: &str = "trueup fix --staged";

pub fn run() -> Result<Answer> {
    let Some(call) = Call::start(Occasion::PreCommit)? else {
        return Ok(Answer::default());
    };
    let scope = Scope::staged(&call.repo)?;
    let policy = Policy::load(&scope.snapshot)?;
    let options = call.options_under(&policy);
    let mut report = Run::new(&call.repo, &scope, &policy, &call.live, &options)?.report()?;
    let mut account = String::new();
    if policy.config.hooks.fix {
        let repair = repair::fix_pending_commit(&call.repo, &scope, &policy, &call.live, &options, report)?;
        (account, report) = (repair.account(), repair.after);
    }
    if report.passed() {
        let mut remarks = call::remarks(&report, CHECK);
        if let Some(verdict) = account.trim_end().strip_prefix("trueup: ").filter(|verdict| !verdict.contains('\n')) {
            remarks.insert(0, verdict.to_owned());
            account.clear();
        }
        return Ok(Answer { text: account + &call::one_line(&remarks), blocks: false });
    }
    let fix = match report.blocking().any(has_safe_fix) {
        true => format!("run `{FIX}`, or edit and `git add`, then commit again"),
        false => "edit and `git add`, then commit again; only what is staged is checked".to_owned(),
    };
    let mut text = call::details(&report, FIX, CHECK) + &account;
    text += &format!("trueup: the commit was stopped: {}\n", report::tally(&report));
    text += &call::ways_out("commit", &fix, report.blocking());
    Ok(Answer { text, blocks: true })
}

fn has_safe_fix(finding: &Finding) -> bool {
    finding.fix.as_ref().is_some_and(|fix| fix.safety == Safety::Safe)
}
