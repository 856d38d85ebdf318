//! pre-commit: the index that git names, against the parents of the commit being made. A hook runner
//! also calls it with no commit under way, for a range of commits or for all files.

use std::path::Path;

use anyhow::Result;

use super::call::Call;
use super::{Answer, call, runners};
use crate::engine::{Policy, Run, Scope, Trigger};
use crate::finding::Safety;
use crate::snapshot::Change;
use crate::{git, output, repair};

pub fn run(directory: &Path) -> Result<Answer> {
    let Some(call) = Call::start(directory, Trigger::PreCommit)? else {
        return Ok(Answer::default());
    };
    let range = runners::pre_commit_variable("FROM_REF").zip(runners::pre_commit_variable("TO_REF"));
    if let Some((from, to)) = range
        && !runners::is_in_git_commit()
    {
        return check_range(&call, &from, &to);
    }
    let scope = Scope::staged(&call.repo)?;
    if runners::is_run_on_request(&call.repo) && is_unchanged(&scope)? {
        // `run --all-files` looks just like `run` from here, and with nothing staged only it makes sense.
        let everything = Scope::whole(call.repo.work_tree_snapshot()?);
        return check_without_commit(&call, &everything, "trueup check", "trueup fix");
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
fn check_range(call: &Call, from: &str, to: &str) -> Result<Answer> {
    let (from, to) = (call.repo.resolve(from)?, call.repo.resolve(to)?);
    let base = call.repo.merge_base(from, to).unwrap_or(from);
    let scope = Scope { snapshot: call.repo.commit_snapshot(to)?, bases: vec![base] };
    let since = format!("--since {}", git::short(base));
    let check = format!("trueup check --rev {} {since}", git::short(to));
    check_without_commit(call, &scope, &check, &format!("trueup fix {since}"))
}

/// `check` and `fix` are the commands that have the same scope.
fn check_without_commit(call: &Call, scope: &Scope, check: &str, fix: &str) -> Result<Answer> {
    let report = call.check(scope)?;
    if report.passed() {
        return Ok(Answer { text: call::one_line(&call::remarks(&report, check)), blocks: false });
    }
    let verdict = format!("trueup: {}; `{check}` checks the same\n", output::tally(&report));
    Ok(Answer { text: call::details(&report, fix, check) + &verdict, blocks: true })
}

fn check_commit(call: &Call, scope: Scope) -> Result<Answer> {
    let policy = Policy::load(&scope.snapshot)?;
    let options = call.options_under(&policy);
    let mut report = Run::new(&call.repo, &scope, &policy, &call.environment, &options)?.report()?;
    // What `git commit -a` or `git commit PATH` added is in no index once the commit has stopped.
    let is_from_disk = call.repo.has_a_pending_index() && !scope.bases.is_empty();
    let flag = if is_from_disk { "--since HEAD" } else { "--staged" };
    let (check, fix) = (format!("trueup check {flag}"), format!("trueup fix {flag}"));
    let mut account = String::new();
    let mut one_line_account = None;
    if policy.config.hooks.fix && report.findings.iter().any(|finding| finding.has_fix(Safety::Safe)) {
        if let Some(runner) = runners::hider_of_unstaged_edits(&call.repo) {
            let why = runners::why_not_staged(runner);
            account = format!("trueup: {why}\n");
            one_line_account = Some(why);
        } else {
            let repair = repair::fix_pending_commit(&call.repo, &scope, &policy, &call.environment, &options, report)?;
            one_line_account = repair.one_line_summary();
            (account, report) = (repair.summary(), repair.after);
        }
    }
    if report.passed() {
        let mut remarks = call::remarks(&report, &check);
        if let Some(verdict) = one_line_account {
            remarks.insert(0, verdict);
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
    text += &format!("trueup: the commit was stopped: {}\n", output::tally(&report));
    text += &call::ways_out("commit", &remedy, report.blocking());
    Ok(Answer { text, blocks: true })
}
