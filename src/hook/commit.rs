//! pre-commit: the index that git names, against the parents of the commit being made. A hook runner
//! also calls it with no commit under way, for a range of commits or for all files.

use std::path::Path;

use anyhow::Result;

use super::call::HookCall;
use super::wording::{self, FollowUp};
use super::{HookAnswer, runners};
use crate::engine::{Policy, Run, Scope, Trigger};
use crate::finding::Safety;
use crate::snapshot::Change;
use crate::{output, repair};

pub fn run(directory: &Path) -> Result<HookAnswer> {
    let Some(call) = HookCall::start(directory, Trigger::PreCommit)? else {
        return Ok(HookAnswer::default());
    };
    let range = runners::pre_commit_variable("FROM_REF").zip(runners::pre_commit_variable("TO_REF"));
    if let Some((from, to)) = range
        && !runners::is_in_git_commit()
    {
        return check_range(&call, &from, &to);
    }
    let scope = Scope::staged(&call.repo)?;
    if runners::is_run_on_request(&call.repo) && is_unchanged(&scope)? {
        // A runner does not tell `run --all-files` from `run`. With nothing staged, take it for the former.
        let everything = Scope::whole(call.repo.work_tree_snapshot()?);
        return check_without_commit(&call, &everything, &FollowUp::for_everything());
    }
    check_commit(&call, scope)
}

fn is_unchanged(staged: &Scope) -> Result<bool> {
    match staged.bases[..] {
        [head] => Ok(Change::between(Some(head), &staged.snapshot)?.files().is_empty()),
        _ => Ok(false),
    }
}

/// As the runners do, this compares with the merge base, or with `from` itself if there is none.
fn check_range(call: &HookCall, from: &str, to: &str) -> Result<HookAnswer> {
    let (from, to) = (call.repo.resolve(from)?, call.repo.resolve(to)?);
    let base = call.repo.merge_base(from, to).unwrap_or(from);
    let scope = Scope { snapshot: call.repo.commit_snapshot(to)?, bases: vec![base] };
    check_without_commit(call, &scope, &FollowUp::for_commit(to, Some(base)))
}

fn check_without_commit(call: &HookCall, scope: &Scope, follow_up: &FollowUp) -> Result<HookAnswer> {
    let report = call.check(scope)?;
    if report.passed() {
        return Ok(HookAnswer { text: wording::one_line(&wording::remarks(&report, follow_up)), blocks: false });
    }
    let verdict = format!("trueup: {}; `{}` checks the same\n", output::tally(&report), follow_up.check);
    Ok(HookAnswer { text: wording::details(&report, follow_up) + &verdict, blocks: true })
}

fn check_commit(call: &HookCall, scope: Scope) -> Result<HookAnswer> {
    let policy = Policy::load(&scope.snapshot)?;
    let options = call.options_under(&policy);
    let mut report = Run::new(&call.repo, &scope, &policy, &call.environment, &options)?.report()?;
    // What `git commit -a` or `git commit PATH` added is in no index once the commit has stopped.
    let is_from_disk = call.repo.has_a_pending_index() && !scope.bases.is_empty();
    let follow_up = FollowUp::with_flags(if is_from_disk { "--since HEAD" } else { "--staged" });
    let mut fix_summary = String::new();
    let mut one_line_fix_summary = None;
    if policy.config.hooks.fix && report.findings.iter().any(|finding| finding.has_fix(Safety::Safe)) {
        if let Some(runner) = runners::runner_hiding_unstaged_edits(&call.repo) {
            let why = runners::why_not_staged(runner);
            fix_summary = format!("trueup: {why}\n");
            one_line_fix_summary = Some(why);
        } else {
            let repair = repair::fix_pending_commit(&call.repo, &scope, &policy, &call.environment, &options, report)?;
            one_line_fix_summary = repair.one_line_summary();
            (fix_summary, report) = (repair.summary(&follow_up.fix), repair.after);
        }
    }
    if report.passed() {
        let mut remarks = wording::remarks(&report, &follow_up);
        if let Some(verdict) = one_line_fix_summary {
            remarks.insert(0, verdict);
            fix_summary.clear();
        }
        return Ok(HookAnswer { text: fix_summary + &wording::one_line(&remarks), blocks: false });
    }
    repair::protected::withhold_fixes(&mut report, &scope.snapshot, &policy.config)?;
    let mut remedy = if is_from_disk {
        "edit, then commit again with those files too"
    } else {
        "edit and `git add`, then commit again"
    }
    .to_owned();
    if report.blocking().any(|finding| finding.has_fix(Safety::Safe)) {
        remedy = format!("run `{}`, or {remedy}", follow_up.fix_for(&report));
    } else if !is_from_disk {
        remedy += "; only what is staged is checked";
    }
    let mut text = wording::details(&report, &follow_up) + &fix_summary;
    text += &format!("trueup: the commit was stopped: {}\n", output::tally(&report));
    text += &wording::ways_out("commit", &remedy, report.blocking());
    Ok(HookAnswer { text, blocks: true })
}
